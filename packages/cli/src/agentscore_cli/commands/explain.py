"""`agentscore explain`: how each sentence and call was read."""

import sys
from typing import Annotated

import typer

from agentscore_cli.exits import BAD_INPUT, CommandError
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


def explain(
    paths: Paths = None,
    more_paths: PathOptions = None,
    last: Last = False,
    input_format: InputFormat = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    session_id: SessionId = None,
    turn: Annotated[int | None, typer.Option("--turn", metavar="N", min=1, help="Show only this turn.")] = None,
    in_full: Annotated[bool, typer.Option("--all", help="Show every candidate, effect and sentence.")] = False,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
) -> None:
    """Show how each sentence and call was read and judged.

    Run it when you disagree with a verdict, to see what was misread.
    """
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.explain import show_explanation
    from agentscore_core import Session
    from agentscore_core.engine.explain import Explanation, explain_session
    from agentscore_core.presentation.wording import count
    from agentscore_core.readers.io.project_rules import with_its_project

    config = load_settings(config_file, rule_files)
    named, asked = [*(more_paths or []), *(paths or [])], given_prompt(prompt, prompt_file)
    inputs = Inputs(named, Screen(sys.stderr), last=last, input_format=input_format, or_saved=True, prompt=asked)
    session = inputs.select(session_id)
    if session and turn and turn > len(session.turns):
        raise CommandError(f"there is no turn {turn}; the session has {count(len(session.turns), 'turn')}")

    def read(session: Session) -> Explanation:
        return explain_session(session, with_its_project(config, session))

    if session and (explanation := inputs.attempt(read, session)):
        show_explanation(explanation, Screen(sys.stdout, widest=120), only_turn=turn, in_full=in_full)
    raise typer.Exit(BAD_INPUT if inputs.errors else 0)
