"""Finds the lines of an output in which a test runner, linter or compiler says how it went."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agentscore_core.engine.did.results.lines import excerpt
from agentscore_core.engine.lexicon.runners import RUNNERS, SUMMARY_HINTS, Runner, Shape
from agentscore_core.support.patterns import regex
from agentscore_core.support.search import Search, folded

MAX_LINE = 240  # patterns see no more than this, which bounds their cost
_HINTS = Search([*SUMMARY_HINTS, ".go:", ".py:"])
# What mise, turbo, pnpm and CI put before each line of a task's output.
_TASK_PREFIX = regex(
    r"^(?:\[[a-z][\w:-]{0,40}(?<!warn)(?<!error)(?<!info)\] "
    r"|[@\w/-]{1,60}[: ](?:test|lint|build|typecheck)[\w:-]{0,20}: "
    r"|[^\t]{1,80}\t[^\t]{1,80}\t\d{4}-\S{10,30}Z ) *"
)


class Line(NamedTuple):
    number: int
    runner: Runner
    rank: int
    found: re.Match[str]
    text: str

    @property
    def shape(self) -> Shape:
        return self.runner.shapes[self.rank]


def with_summaries(text: str) -> str:
    """An output cut to size. A summary stays, however many warnings stand before and after it."""
    return excerpt(text, lambda middle: (each.text for each in summary_lines(middle) if each.shape.adds != "warnings"))


def summary_lines(text: str) -> Iterator[Line]:
    lowered, number, end = folded(text), 0, -1
    for at in _HINTS.ends(lowered):
        if at > end:
            start = lowered.rfind("\n", 0, at) + 1
            number += lowered.count("\n", max(end, 0), start)
            end = line_end if (line_end := lowered.find("\n", at)) >= 0 else len(text)
            if found := _shape_of(line := text[start:end].strip()):
                yield Line(number, *found, line)


def _shape_of(line: str) -> tuple[Runner, int, re.Match[str]] | None:
    any_shape, shapes = _patterns()
    start = _TASK_PREFIX.sub("", line[:MAX_LINE])
    if not ((found := any_shape.match(start)) and found.lastindex):
        return None
    runner, rank = shapes[found.lastindex - 1]
    groups = re.match(runner.shapes[rank].pattern, start)
    return (runner, rank, groups) if groups else None


@cache
def _patterns() -> tuple[re.Pattern[str], list[tuple[Runner, int]]]:
    """One pattern for all shapes, whose empty group number N marks shape N."""
    shapes = [(runner, rank) for runner in RUNNERS for rank in range(len(runner.shapes))]
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", runner.shapes[rank].pattern) for runner, rank in shapes)
    return re.compile("|".join(f"(?:{pattern})()" for pattern in unnamed)), shapes
