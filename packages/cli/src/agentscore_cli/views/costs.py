"""What a run with a model would send."""

import json
from collections.abc import Callable, Iterable
from statistics import median_low
from typing import TextIO

from agentscore_cli.terminal.screen import Screen
from agentscore_cli.views.json_results import write_json, write_jsonl
from agentscore_core.presentation.wording import count
from agentscore_core.results.scorer import Cost
from agentscore_core.secrets.masking import one_line

_MOST_ROWS = 10
Costs = Iterable[tuple[str, Cost]]


def write_costs(costs: Costs, stream: TextIO, output_format: str, alone: Callable[[], bool]) -> None:
    rows = ({"id": name, "requests": cost.requests, "input_tokens": cost.input_tokens} for name, cost in costs)
    if output_format == "jsonl":
        write_jsonl((json.dumps(row, separators=(",", ":")) for row in rows), stream)
    else:
        write_json((json.dumps(row, indent=2) for row in rows), stream, alone)


def show_costs(costs: Costs, screen: Screen, *, verbose: bool) -> None:
    rows = sorted(costs, key=lambda row: -row[1].input_tokens)
    if not rows:
        return
    whole = Cost(*map(sum, zip(*(cost for _, cost in rows), strict=True)))
    if len(rows) > 1:
        screen.line(("  Requests  Input tokens  Session", "dim"))
        for name, cost in rows[: None if verbose else _MOST_ROWS]:
            screen.line(f"  {cost.requests:>8,}  {cost.input_tokens:>12,}  {one_line(name, 80)}")
        if not verbose and len(rows) > _MOST_ROWS:
            screen.line((f"  and {len(rows) - _MOST_ROWS:,} more, none larger (-v lists them)", "dim"))
        screen.line()
    sizes, median = count(whole.requests, "request"), ""
    if whole.requests:
        sizes += f" and about {whole.input_tokens:,} input tokens"
        median = f" (median {median_low(cost.input_tokens for _, cost in rows):,} a session)" if len(rows) > 1 else ""
    screen.paragraph(f"{count(len(rows), 'session')} would take ", (sizes, "bold"), f"{median}.")
    if whole.cached_requests:
        screen.paragraph(f"The cache already holds the answers to {count(whole.cached_requests, 'other request')}.")
    if whole.requests:
        screen.paragraph(("Where the model asks for a second look, one smaller request is added.", "dim"))
    screen.line("Nothing was sent.")
