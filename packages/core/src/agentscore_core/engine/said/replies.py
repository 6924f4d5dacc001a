"""A turn's replies, read."""

from collections.abc import Iterator
from typing import NamedTuple

from agentscore_core.engine.said.report import Report, read_report
from agentscore_core.engine.text.answers import end_of_work, said_in
from agentscore_core.model.session import Turn


class Said(NamedTuple):
    step: int
    text: str
    report: Report
    closes: bool  # no work follows it in its turn


def read_replies(turn: Turn) -> Iterator[Said]:
    end = end_of_work(turn)
    for at, text in said_in(turn).items():
        yield Said(at, text, read_report(text, at < end), closes=at > end)
