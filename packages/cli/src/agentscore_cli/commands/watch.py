"""`agentscore watch` and `agentscore wrap`: score an agent while it runs."""

import os
from enum import StrEnum, auto
from typing import Annotated

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.options import ConfigFile, score_limit

# Whatever follows the program's name is the program's, even without `--`.
WATCH_SETTINGS = {"allow_interspersed_args": False}
WATCH_USAGE = "[OPTIONS] --"
WRAP_HELP = "The same as watch, with --prompt required."


class Format(StrEnum):
    TERMINAL = auto()
    JSON = auto()


Prompt = Annotated[
    str | None,
    typer.Option("--prompt", "-p", metavar="TEXT", help="The agent's task. No other prompt is then trusted."),
]
Command = Annotated[
    list[str], typer.Argument(metavar="COMMAND", help="The agent and its arguments, after --.", hidden=True)
]
Folder = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="DIR", help="Save the session here, instead of in ~/.agentscore/sessions."),
]
Threshold = Annotated[
    int | None,
    typer.Option(
        "--threshold",
        "-t",
        metavar="N",
        parser=score_limit,
        help="If the agent exits with 0, exit with 1 below score N.",
    ),
]
OutputFormat = Annotated[
    Format,
    typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        case_sensitive=False,
        help="terminal, or json, which takes stdout and moves the agent's output to stderr.",
    ),
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List what was fine too.")]
AgentName = Annotated[str | None, typer.Option("--agent-name", metavar="NAME", help="The agent's name in the session.")]
Framework = Annotated[str | None, typer.Option("--framework", metavar="NAME", help="Its framework.")]
ModelName = Annotated[str | None, typer.Option("--model", metavar="NAME", help="Its model, if not that of its calls.")]
NoUpload = Annotated[bool, typer.Option("--no-upload", help="Send nothing to the dashboard, even if one is set.")]


def watch(
    context: typer.Context,
    command: Command,
    prompt: Prompt = None,
    folder: Folder = None,
    threshold: Threshold = None,
    output_format: OutputFormat = Format.TERMINAL,
    verbose: Verbose = False,
    config_file: ConfigFile = None,
    agent_name: AgentName = None,
    framework: Framework = None,
    model: ModelName = None,
    no_upload: NoUpload = False,
) -> None:
    """Run an agent, show its calls as they happen, and score it.

    The agent needs no change: its calls to OpenAI, Anthropic and Gemini pass through a proxy on this machine. Input,
    output, signals and the exit code are the agent's own.
    """
    if prompt is None and context.info_name == "wrap":
        raise CommandError("wrap needs the agent's task", "Give it with -p PROMPT, or use `agentscore watch`.")
    if prompt is not None and not prompt.strip():
        raise CommandError("the prompt is empty")
    if os.name != "posix":
        raise CommandError(f"{context.info_name} needs Linux, macOS or WSL")
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.watch.run import Plan, watch_command
    from agentscore_core import Session

    plan = Plan(
        command=command,
        prompt=prompt,
        labels=Session(agent=agent_name, framework=framework, model=model),
        config=load_settings(config_file),
        folder=folder,
        threshold=threshold,
        as_json=output_format is Format.JSON,
        verbose=verbose,
        may_upload=not no_upload,
    )
    raise typer.Exit(watch_command(plan))
