"""`agentscore compare`: set two sets of runs side by side."""

import os
import sys
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import BAD_INPUT, BELOW_THRESHOLD, CommandError
from agentscore_cli.inputs.options import ConfigFile, InputFormat, Jobs, OutputFile, RuleFiles, format_of_file
from agentscore_cli.views.analyses import Format, OutputFormat, write_analysis
from agentscore_cli.workers.tuning import tuned_for_scoring

if TYPE_CHECKING:
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core import Config, Result, Session
    from agentscore_core.drift.runs.model import RunComparison
    from agentscore_core.drift.runs.run import Run

SideA = Annotated[str, typer.Argument(metavar="A", hidden=True)]
SideB = Annotated[str, typer.Argument(metavar="B", hidden=True)]
PairBy = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD", help="What makes runs one task: prompt (the default), id or metadata.KEY. Repeatable."
    ),
]
Unpaired = Annotated[bool, typer.Option("--unpaired", help="Compare all tasks, and not only those on both sides.")]
FailOnWorse = Annotated[
    bool, typer.Option("--fail-on-worse", help="Exit with 1 if B is significantly worse in any measure.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List every task that changed.")]


def compare(
    context: typer.Context,
    a: SideA,
    b: SideB,
    pair_by: PairBy = None,
    unpaired: Unpaired = False,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    fail_on_worse: FailOnWorse = False,
    verbose: Verbose = False,
    input_format: InputFormat = None,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
    jobs: Jobs = None,
) -> None:
    """Set two sets of runs side by side, paired by task.

    A and B are each a log, a folder of logs, results saved by check -f json, or - for standard input. Exits with 1 if
    --fail-on-worse finds B worse, with 2 if some input could not be read, and otherwise with 0.
    """
    context.with_resource(tuned_for_scoring())
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.terminal.output import open_output
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.comparison import show_comparison
    from agentscore_core.drift.runs.analysis import comparison_of
    from agentscore_core.drift.runs.run import PAIR_BY, check_pair_by

    fields = pair_by or list(PAIR_BY)
    try:
        check_pair_by(fields)
    except ValueError as error:
        raise CommandError(str(error)) from None
    if a == b == "-":
        raise CommandError("standard input can be only one side of the comparison")
    config, stderr = load_settings(config_file, rule_files), Screen(sys.stderr)
    sides = [_Side(path, fields, config, input_format, stderr) for path in (a, b)]
    chosen = output_format or format_of_file(output, Format.TERMINAL, stderr)
    with open_output(output, (file for side in sides for file in side.inputs.files)) as stream:
        old, new = (side.runs(jobs) for side in sides)
        errors = sum(side.inputs.errors for side in sides)
        if errors and not (old and new) and stream is sys.stdout and chosen is Format.TERMINAL:
            raise typer.Exit(BAD_INPUT)
        unread = [message for side in sides for message in side.inputs.messages]
        try:
            found = comparison_of(
                old, new, pair_by=fields, unpaired=unpaired, labels=(a, b), unread=unread, unread_inputs=errors
            )
        except ValueError as error:
            raise CommandError(str(error), "`agentscore check -f csv` shows the metadata that the runs have.") from None
        write_analysis(found, chosen, stream, _page, partial(show_comparison, verbose=verbose))
    code = _gate(found, stderr) if fail_on_worse else 0
    raise typer.Exit(BAD_INPUT if errors else code)


class _Side:
    def __init__(self, path: str, pair_by: list[str], config: "Config", input_format: str | None, stderr: "Screen"):
        from agentscore_cli.inputs.saved_results import LogsOrResults

        self.inputs = LogsOrResults(path, stderr, input_format, self._keep)
        self._pair_by, self._config, self._stderr = pair_by, config, stderr
        self._saved: list[Run] = []

    def runs(self, jobs: int | None) -> list["Run"]:
        from agentscore_cli.terminal.progress import with_progress
        from agentscore_cli.workers.spread import spread
        from agentscore_core.presentation.wording import count

        with (
            closing(spread(partial(_scored, self._config, self._pair_by), self.inputs, jobs)) as found,
            with_progress(found, self.inputs, self._stderr) as each,
        ):
            scored = list(each)
        places = {_place(run) for run in scored}
        saved = [run for run in self._saved if _place(run) not in places]
        if twice := len(self._saved) - len(saved):
            self._stderr.line(("note: ", "bold"), f"left out {count(twice, 'saved result')} of logs that are here too")
        return scored + saved

    def _keep(self, result: "Result", file: str) -> None:
        from agentscore_core.drift.runs.run import run_of
        from agentscore_core.results.figures import with_dismissals

        self._saved.append(run_of(with_dismissals(result, self._config), self._pair_by, os.path.realpath(file)))


def _place(run: "Run") -> tuple[str | None, str]:
    return run.source and os.path.realpath(run.source), run.id


def _scored(config: "Config", pair_by: list[str], session: "Session") -> "Run":
    from agentscore_core import score_session
    from agentscore_core.drift.runs.run import run_of
    from agentscore_core.readers.io.project_rules import with_its_project

    result = score_session(session, config=with_its_project(config, session))
    return run_of(result, pair_by, session.source and os.path.realpath(session.source))


def _page(found: "RunComparison") -> str:
    from agentscore_core.presentation.html.comparison import comparison_page

    return comparison_page(found)


def _gate(found: "RunComparison", stderr: "Screen") -> int:
    from agentscore_core.presentation.drift import title

    if found.status == "too-few-tasks":
        stderr.line(("note: ", "bold"), "too few tasks to tell whether B is worse")
    if found.status == "incomplete":
        return BAD_INPUT
    if worse := [title(each).lower() for each in found.measures if each.verdict == "regression"]:
        stderr.line(("failed: ", "bold red"), f"B is worse in: {', '.join(worse)}")
    return BELOW_THRESHOLD if worse else 0
