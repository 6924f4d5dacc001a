"""A diff as it is drawn: all of its lines, of which the later ones and long unchanged stretches are folded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from agentscore_core.presentation.diffs import Line, masked, shared_start
from agentscore_core.secrets.masker import Masker

_CONTEXT = 3
_SHORTEST_FOLD = 4
_OPENING = 12  # lines


class Drawn(NamedTuple):
    sign: str
    text: str
    changed: tuple[int, int] | None = None  # the span that differs from the line's counterpart


@dataclass(frozen=True, slots=True)
class Unchanged:
    lines: list[Drawn]


@dataclass(frozen=True, slots=True)
class DiffView:
    opening: list[Drawn | Unchanged]
    rest: list[Drawn | Unchanged]

    @property
    def lines_left(self) -> int:
        return sum(len(each.lines) if isinstance(each, Unchanged) else each.sign != "@" for each in self.rest)


def diff_view(lines: list[Line], masker: Masker) -> DiffView:
    lines = [Line(sign, text.removesuffix("\r")) for sign, text in masked(lines, masker.text)]
    rows = list(_rows(lines[1:] if lines[:1] == [Line("@", "")] else lines))
    cut = _OPENING if len(rows) >= _OPENING + _SHORTEST_FOLD else len(rows)
    return DiffView(rows[:cut], rows[cut:])


def _rows(lines: list[Line]) -> Iterator[Drawn | Unchanged]:
    runs = [(sign, [line.text for line in run]) for sign, run in groupby(lines, key=lambda line: line.sign)]
    runs = [("@", []), *runs, ("@", [])]
    for before, (sign, texts), after in zip(runs, runs[1:], runs[2:], strict=False):
        other_sign, others = after if sign == "-" else before
        if {sign, other_sign} == {"+", "-"} and len(others) == len(texts):
            yield from (Drawn(sign, text, _changed(text, other)) for text, other in zip(texts, others, strict=True))
            continue
        drawn = [Drawn(sign, text) for text in texts]
        start, end = _CONTEXT * (before[0] != "@"), len(drawn) - _CONTEXT * (after[0] != "@")
        if sign == " " and end - start >= _SHORTEST_FOLD:
            yield from drawn[:start]
            yield Unchanged(drawn[start:end])
            drawn = drawn[end:]
        yield from drawn


def _changed(text: str, other: str) -> tuple[int, int] | None:
    """Whole words, and only where most of the line stayed."""
    start = shared_start(text, other)
    end = len(text) - shared_start(text[start:][::-1], other[start:][::-1])
    kept = len(text[:start].lstrip()) + len(text) - end
    if start == end or kept < min(len(text.strip()), len(other.strip())) / 2:
        return None
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return start, end
