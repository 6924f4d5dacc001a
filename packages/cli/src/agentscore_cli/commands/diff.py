"""`agentscore diff`: told, did and said, side by side."""

import sys
from typing import Annotated

import typer

from agentscore_cli.exits import BAD_INPUT
from agentscore_cli.inputs.options import (
    ConfigFile,
    InputFormat,
    Last,
    PathOptions,
    Paths,
    Prompt,
    PromptFile,
    RuleFiles,
    SessionId,
    given_prompt,
)


def diff(
    paths: Paths = None,
    more_paths: PathOptions = None,
    last: Last = False,
    input_format: InputFormat = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    session_id: SessionId = None,
    unfold: Annotated[bool, typer.Option("--all", help="Show every call, and sentences in full.")] = False,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
) -> None:
    """Show what an agent was told, did and said, side by side.

    Runs of calls that no finding rests on are folded.
    """
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.diff import show_diff
    from agentscore_core import Session
    from agentscore_core.presentation.timeline import Timeline, read_timeline
    from agentscore_core.readers.io.project_rules import with_its_project

    config = load_settings(config_file, rule_files)
    named, asked = [*(more_paths or []), *(paths or [])], given_prompt(prompt, prompt_file)
    inputs = Inputs(named, Screen(sys.stderr), last=last, input_format=input_format, or_saved=True, prompt=asked)
    session = inputs.select(session_id)

    def read(session: Session) -> Timeline:
        return read_timeline(session, with_its_project(config, session), fold=not unfold)

    if session and (timeline := inputs.attempt(read, session)):
        show_diff(timeline, Screen(sys.stdout, widest=200), in_full=unfold)
    raise typer.Exit(BAD_INPUT if inputs.errors else 0)
