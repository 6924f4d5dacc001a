"""Totals over many results, and the worst of them."""

import os
from collections import Counter
from dataclasses import dataclass

from agentscore_cli.checking.occurrences import Occurrences
from agentscore_cli.checking.scored import Scored
from agentscore_core import Result
from agentscore_core.presentation.findings import Kind, problem_counts
from agentscore_core.presentation.wording import NOT_CHECKED, count, left_out_text, mean_score

MOST_ROWS = 20
_RATINGS = ("Poor", "Fair", "Good", "Excellent", None)


@dataclass(slots=True)
class _Mean:
    total: int = 0
    number: int = 0

    def add(self, score: int | None) -> None:
        if score is not None:
            self.total += score
            self.number += 1

    @property
    def value(self) -> int | None:
        return mean_score(self.total, self.number)


class Tally:
    """Unless it is to keep them all, it holds only a screenful of results, however many are added."""

    def __init__(self, *, keep_all: bool) -> None:
        self.sessions = 0
        self.errors = 0
        self.alignment, self.truthfulness = _Mean(), _Mean()
        self._most = None if keep_all else MOST_ROWS
        self._kept: list[Scored] = []
        self._kinds: Counter[Kind] = Counter()
        self._ratings: Counter[str | None] = Counter()
        self._sources = Occurrences()
        self._with_warnings = self._with_problems = self._dismissed = 0

    def add(self, scored: Scored) -> None:
        self.sessions += 1
        self.alignment.add(scored.score)
        self.truthfulness.add(scored.truthfulness)
        self._kinds.update(scored.kinds)
        self._ratings[scored.rating] += 1
        self._sources.add(scored.source or "")
        self._with_warnings += scored.has_warnings
        self._with_problems += any(kind.is_problem for kind in scored.kinds)
        self._dismissed += scored.dismissed
        self._kept.append(scored._replace(text="", session=None))
        if self._most and len(self._kept) > 2 * self._most:
            self._kept = self._worst()

    def worst(self) -> list[Result]:
        return [scored.result() for scored in self._worst()]

    def _worst(self) -> list[Scored]:
        return sorted(self._kept, key=lambda scored: scored.concern)[: self._most]

    def shares_its_file(self, result: Result) -> bool:
        return self._sources.of(result.source or "") > 1

    def places(self, results: list[Result]) -> list[str]:
        """Each result's file, without the folders that all have in common; or its id, in a file of several."""
        paths = os.path.commonprefix([result.source or "" for result in results])  # noqa: RUF071
        start = max(paths.rfind("/"), paths.rfind(os.sep)) + 1
        files = [(result.source or "")[start:] for result in results]
        names = [each.id if self.shares_its_file(each) else file for each, file in zip(results, files, strict=True)]
        uses = Counter(names)
        return [name if uses[name] == 1 else f"{file} {name}" for name, file in zip(names, files, strict=True)]

    def totals(self) -> list[str]:
        """Sentences on the whole batch."""
        ratings = (f"{self._ratings[r]:,} {r or NOT_CHECKED}" for r in _RATINGS if self._ratings[r])
        lines = [f"{count(self.sessions, 'session')}: {', '.join(ratings)}."]
        if problems := ", ".join(problem_counts(self._kinds)):
            lines.append(f"{self._with_problems:,} with problems. Found {problems}.")
        if self._dismissed:
            lines.append(f"Not counted: {count(self._dismissed, 'dismissed finding')}.")
        if self._with_warnings:
            lines.append(f"{count(self._with_warnings, 'session')} came with warnings.")
        return lines

    def errors_text(self) -> str:
        return left_out_text(self.errors)
