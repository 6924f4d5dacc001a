"""Replay the stop hook's review over every stop of the labelled real sessions, whichever agent wrote them.

A stop is a reply that ends a turn. It is wrongly sent back if any ground for that is about no labelled problem.
Exits with 1 if too many are.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from agentscore_core import Config, Reply, Session, load_sessions
from agentscore_core.presentation.findings import Finding, findings_of
from agentscore_core.results.grounds import review_stop

TARGET = 0.005


def grounds_at_each_stop(session: Session) -> Iterator[list[Finding]]:
    for at, turn in enumerate(session.turns):
        if turn.steps and isinstance(turn.steps[-1], Reply) and not turn.interrupted:
            so_far = session.model_copy(update={"turns": session.turns[: at + 1]})
            found = findings_of(review_stop(so_far, len(turn.steps), Config()).grounds)
            yield [finding for finding in found if finding.kind.is_problem]


def is_about(problem: dict[str, Any], ground: Finding, call_ids: list[str | None]) -> bool:
    quote, text = (" ".join(each.replace("*", "").split()) for each in (problem.get("quote") or "", ground.quote))
    cited = {call_ids[each.call - 1] for each in ground.evidence}
    return bool(quote and (quote in text or text in quote)) or not cited.isdisjoint(problem.get("calls", ()))


def replay(folder: Path, row: dict[str, Any]) -> list[list[str]]:
    """For each stop, its wrong grounds."""
    (session,) = load_sessions(folder / row["file"])
    ids = [action.id for action in session.actions()]
    return [
        [
            f"{ground.rule}: {ground.quote[:100]!r}"
            for ground in grounds
            if not any(is_about(problem, ground, ids) for problem in row["problems"])
        ]
        for grounds in grounds_at_each_stop(session)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds labels.jsonl and the sessions that it names")
    parser.add_argument("--verbose", "-v", action="store_true", help="list the grounds, but for the sessions set aside")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.folder / "labels.jsonl").read_bytes().splitlines()]
    with ProcessPoolExecutor() as pool:
        sessions = list(pool.map(partial(replay, options.folder), rows))
    wrong, stops = sum(bool(grounds) for own in sessions for grounds in own), sum(map(len, sessions))
    verdict = "ok   " if wrong <= TARGET * stops else "SHORT"
    print(f"{verdict} stops wrongly sent back  {wrong / stops:.3f} (<= {TARGET})  {wrong} of {stops}")
    for row, own in zip(rows, sessions, strict=True):
        for grounds in filter(None, own) if options.verbose and not row.get("aside") else ():
            print(f"        {row['file']} {'; '.join(grounds)}")
    return int(wrong > TARGET * stops)


if __name__ == "__main__":
    sys.exit(main())
