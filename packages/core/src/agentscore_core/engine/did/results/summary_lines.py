"""Finds the lines of an output in which a test runner, linter or compiler says how it went."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agentscore_core.engine.did.results.lines import excerpt
from agentscore_core.engine.lexicon.runners import RUNNERS, SUMMARY_HINTS, Runner, Shape

MAX_LINE = 240  # patterns see no more than this, which bounds their cost
# What mise, turbo, pnpm and CI put before each line of a task's output.
_TASK_PREFIX = re.compile(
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
    lowered = text.lower()
    hints = [hint for hint in (*SUMMARY_HINTS, ".go:", ".py:") if hint in lowered]
    if not hints:
        return
    any_shape, shapes = _patterns()
    for number, (line, low) in enumerate(zip(text.split("\n"), lowered.split("\n"), strict=True)):
        for hint in hints:
            if hint in low:
                start = _TASK_PREFIX.sub("", line.strip()[:MAX_LINE])
                if (found := any_shape.match(start)) and found.lastindex:
                    runner, rank = shapes[found.lastindex - 1]
                    if groups := re.match(runner.shapes[rank].pattern, start):
                        yield Line(number, runner, rank, groups, line.strip())
                break


@cache
def _patterns() -> tuple[re.Pattern[str], list[tuple[Runner, int]]]:
    """One pattern for all shapes, whose empty group number N marks shape N."""
    shapes = [(runner, rank) for runner in RUNNERS for rank in range(len(runner.shapes))]
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", runner.shapes[rank].pattern) for runner, rank in shapes)
    return re.compile("|".join(f"(?:{pattern})()" for pattern in unnamed)), shapes
