"""`agentscore dismiss`: stop counting a finding."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import BAD_INPUT, CommandError
from agentscore_cli.inputs import model_options as llm
from agentscore_cli.inputs.engine_options import Engine, EngineName, choose_engine
from agentscore_cli.inputs.options import (
    ConfigFile,
    InputFormat,
    Last,
    PathOptions,
    Prompt,
    PromptFile,
    RuleFiles,
    SessionId,
    given_prompt,
)

if TYPE_CHECKING:
    from agentscore_cli.checking.engines import ScoringRun
    from agentscore_cli.dismiss.finding import Located
    from agentscore_core import Config

_LONGEST_REASON = 400

Words = Annotated[list[str] | None, typer.Argument(metavar="ID | PATH", hidden=True)]
Reason = Annotated[str | None, typer.Option("--reason", metavar="TEXT", help="Why it should not count.")]
Everything = Annotated[
    bool, typer.Option("--all", help="Dismiss every problem that the named logs have now, as a baseline for CI.")
]
Listing = Annotated[bool, typer.Option("--list", help="Show what is dismissed.")]
Undo = Annotated[bool, typer.Option("--undo", help="Count these findings again.")]


def dismiss(
    words: Words = None,
    reason: Reason = None,
    everything: Everything = False,
    listing: Listing = False,
    undo: Undo = False,
    more_paths: PathOptions = None,
    last: Last = False,
    input_format: InputFormat = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    session_id: SessionId = None,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
    engine: EngineName = Engine.RULES,
    model_name: llm.ModelName = None,
    base_url: llm.BaseUrl = None,
    model_options: llm.ModelOptions = None,
    context_tokens: llm.ContextTokens = llm.CONTEXT_TOKENS,
    concurrency: llm.Concurrency = llm.CONCURRENCY,
    timeout: llm.Timeout = llm.TIMEOUT,
    retries: llm.Retries = llm.RETRIES,
    no_cache: llm.NoCache = False,
) -> None:
    """Stop counting a finding that is wrong, or accepted.

    It goes into the project's .agentscore-dismissed.json, which you can commit. The options from --path on are for
    scoring the logs that you name, as `check` would.

    \b
      agentscore dismiss ID --reason TEXT
      agentscore dismiss --all logs/ --reason TEXT
      agentscore dismiss --list
      agentscore dismiss --undo ID
    """
    from agentscore_cli.dismiss import actions
    from agentscore_cli.dismiss.finding import Located, audited, is_a_problem, refuse_what_is_fine
    from agentscore_cli.inputs.settings import current_folder, load_settings
    from agentscore_cli.terminal.screen import Screen

    ids, paths = _ids_and_paths(words or [], are_paths=everything)
    paths, screen, here = [*(more_paths or []), *paths], Screen(sys.stdout), current_folder()
    has_logs = bool(paths or last)
    if listing:
        _refuse_beside("--list", ids or has_logs or reason is not None or everything or undo)
        actions.show_list(screen)
        return
    if not (ids or everything):
        raise CommandError("no finding was named", "Give the id that `check` or `audit` shows beside it.")
    if undo:
        _refuse_beside("--undo ID", has_logs or reason is not None or everything)
        actions.undo(ids, screen)
        return
    reason, errors = _checked(reason), 0
    if everything and ids:
        raise CommandError("--all takes logs, and no ids")
    if has_logs or everything:
        from agentscore_cli.checking.engines import ScoringRun
        from agentscore_cli.inputs.sessions import Inputs

        scoring = choose_engine(
            engine, model_name, base_url, model_options, context_tokens, concurrency, timeout, retries, no_cache
        )
        config, asked = load_settings(config_file, rule_files), given_prompt(prompt, prompt_file)
        inputs = Inputs(paths, Screen(sys.stderr), last=last, input_format=input_format, prompt=asked)
        inputs.narrow(session_id)
        found, errors = _scored(ScoringRun(inputs, scoring), config, ids), inputs.errors
    else:
        found = dict.fromkeys(ids, Located(here)) | audited(ids)
    if everything:
        ids = [
            name for name, each in found.items() if is_a_problem(each) and each.finding and not each.finding.dismissal
        ]
    refuse_what_is_fine(ids, found)
    if ids:
        actions.record({name: found[name] for name in ids}, reason, screen)
    elif not errors:
        screen.line("These logs have no problem left to dismiss.")
    raise typer.Exit(BAD_INPUT if errors else 0)


def _ids_and_paths(words: list[str], *, are_paths: bool) -> tuple[list[str], list[str]]:
    from agentscore_cli.dismiss.finding import as_id

    ids, paths = [], []
    for word in words:
        if name := as_id(word):
            ids.append(name)
        elif are_paths or word == "-" or os.path.lexists(word):
            paths.append(word)
        else:
            hint = "An id is twelve digits and letters, and one that is mistyped is refused."
            raise CommandError(f"'{word}' is neither a finding's id nor a log", hint)
    return list(dict.fromkeys(ids)), paths


def _refuse_beside(flag: str, others: object) -> None:
    if others:
        raise CommandError(f"{flag} takes nothing else")


def _checked(reason: str | None) -> str:
    if not (reason := (reason or "").strip()):
        raise CommandError("a reason is needed", 'Add one, such as --reason "the tests ran in CI".')
    if len(reason) > _LONGEST_REASON:
        raise CommandError(f"the reason is too long: the limit is {_LONGEST_REASON} characters")
    return reason


def _scored(run: "ScoringRun", config: "Config", ids: list[str]) -> dict[str, "Located"]:
    """The logs' problems, and whatever else has one of the ids."""
    from contextlib import closing

    from agentscore_cli.checking.gate import Gate
    from agentscore_cli.checking.scored import Needs
    from agentscore_cli.dismiss.finding import is_a_problem, located_in
    from agentscore_cli.inputs.settings import current_folder
    from agentscore_cli.terminal.progress import with_progress
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.readers.io.project_rules import folder_of, is_local

    needs = Needs("terminal", Gate(), is_tallied=False, sessions=True)
    found: dict[str, Located] = {}
    with closing(run.results(config, needs)) as scored, with_progress(scored, run.inputs, Screen(sys.stderr)) as each:
        for one in each:
            folder = folder_of(one.session.cwd) if one.session and is_local(one.session) else current_folder()
            located = located_in([one.result()], folder)
            found.update({name: it for name, it in located if name in ids or is_a_problem(it)})
    return found
