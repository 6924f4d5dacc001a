"""`--dry-run`: what a model would be sent."""

import sys
from collections.abc import Callable
from typing import TextIO

from agentscore_cli.checking.engines import ScoringRun
from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.options import Format
from agentscore_cli.terminal.progress import with_progress
from agentscore_cli.terminal.screen import Screen
from agentscore_cli.views.costs import show_costs, write_costs
from agentscore_core import Config, Session


def refuse_format(chosen: Format) -> None:
    if chosen not in (Format.TERMINAL, Format.JSON, Format.JSONL):
        raise CommandError(f"a dry run has no results to write as {chosen}", "Use -f terminal, json or jsonl.")


def count_costs(
    run: ScoringRun, settings: Callable[[Session], Config | None], chosen: Format, stream: TextIO, *, verbose: bool
) -> None:
    with with_progress(run.costs(settings), run.inputs, Screen(sys.stderr), "Counting") as each:
        costs = list(each)
    if chosen is Format.TERMINAL:
        show_costs(costs, Screen(stream), verbose=verbose)
    else:
        write_costs(costs, stream, chosen, run.inputs.is_one_session)
