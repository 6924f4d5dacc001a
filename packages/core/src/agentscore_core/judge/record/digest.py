"""Shortening a text to the lines that matter most."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate

from agentscore_core.presentation.transcript.pieces import words_of

Cues = Mapping[str, float]  # words, each with how rare it is in the session
Marks = Mapping[re.Pattern[str], float]  # what a line is worth if it matches

_LINE = re.compile(r"\S[^\n]{0,199}(?!\S)|\S{1,200}")  # a long one counts as several
_CUT_MARK = 12
_FIRST_LINE, _LAST_LINE = 5.0, 3.5
_MOST_FOR_CUES, _CUES_FOR_A_POINT = 6.0, 4.0


def rarities(texts: Iterable[frozenset[str]]) -> Cues:
    counts, total = Counter[str](), 1
    for words in texts:
        counts.update(words)
        total += 1
    return {word: math.log(total / count) for word, count in counts.items()}


def cues_in(text: str, rarity: Cues) -> Cues:
    return {word: rarity.get(word, 0.0) for word in words_of(text)}


class Digest:
    """A line is kept for standing at an end, for a mark, or for the rare words that it shares with `cues`."""

    def __init__(self, text: str, marks: Marks, cues: Cues, *, ends_matter: bool = True) -> None:
        self._text, self._marks, self._cues, self._ends_matter = text, marks, cues, ends_matter

    def within(self, length: int) -> str:
        text = self._text
        if len(text) <= length + _CUT_MARK:
            return text
        ranked, costs = self._ranked if length > _CUT_MARK else ([], [])
        kept = sorted(ranked[: bisect_right(costs, length)]) or [(start, start + length) for start, _ in ranked[:1]]
        parts, done = [], 0
        for start, end in [*kept, (len(text), len(text))]:
            gap = text[done:start]
            is_lost = len(gap) > _CUT_MARK and not gap.isspace()
            parts += [f"<cut {len(gap)}/>" if is_lost else gap[:_CUT_MARK], text[start:end]]
            done = end
        return "".join(parts)

    def closest_line(self) -> str:
        """The one that shares most with the cues; empty if none shares three words."""
        lines = (line for line in _LINE.findall(self._text) if len(self._shared(line)) > 2)
        return max(lines, key=lambda line: math.fsum(self._shared(line)), default="")

    @cached_property
    def _ranked(self) -> tuple[list[tuple[int, int]], list[int]]:
        lines = list(_LINE.finditer(self._text))
        seen: Counter[str] = Counter()
        worth = {}
        for at, line in enumerate(lines):
            place = max(_FIRST_LINE / (1 + 2 * at), _LAST_LINE / (len(lines) - at) ** 0.5)
            marks = sum(points for mark, points in self._marks.items() if mark.search(line[0]))
            cues = min(math.fsum(self._shared(line[0])) / _CUES_FOR_A_POINT, _MOST_FOR_CUES)
            seen[opening := line[0][:24]] += 1  # Fifty like lines say little more than three.
            worth[line.span()] = place * (1 if self._ends_matter else 0.1) + (marks + cues) / seen[opening] ** 0.3
        ranked = sorted(worth, key=worth.__getitem__, reverse=True)
        return ranked, list(accumulate(end - start + _CUT_MARK // 2 for start, end in ranked))

    def _shared(self, line: str) -> list[float]:
        return [self._cues[word] for word in words_of(line) if word in self._cues] if self._cues else []
