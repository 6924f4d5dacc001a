"""A prompt or a reply, split so that each note stands beside the lines that it is about."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from agentscore_core.presentation.findings import Finding
from agentscore_core.presentation.html.excerpts import Piece, excerpt
from agentscore_core.presentation.html.notes import Note

_LONGEST_OPEN = 1500  # characters with no mark, beyond which they are folded
_LEAD = 400
_LONGEST_FOLDED = 20_000


@dataclass(frozen=True, slots=True)
class Run:
    """Text that the same notes cover throughout."""

    pieces: list[Piece]
    worst: Finding | None = None
    ending: list[Note] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Passage:
    runs: list[Run]
    notes: list[Note] = field(default_factory=list)
    folded: int = 0  # its length, if it is folded


@dataclass(frozen=True, slots=True)
class _Mark:
    start: int
    end: int
    note: Note


def passages(text: str, notes: list[Note]) -> list[Passage]:
    """Marks each note whose span lies in the text as placed."""
    marks = [_Mark(note.span.start, note.span.end, note) for note in notes if note.span]
    marks = [mark for mark in marks if 0 <= mark.start < mark.end <= len(text)]
    found: list[Passage] = []
    done = 0
    for start, end, group in _marked_lines(text, sorted(marks, key=lambda mark: mark.start)):
        found += _unmarked(text[done:start])
        found.append(Passage(list(_runs(text, start, end, group)), sorted((m.note for m in group), key=_number)))
        done = end + 1
    for mark in marks:
        mark.note.placed = True
    return [*found, *_unmarked(text[done:])]


def _marked_lines(text: str, marks: list[_Mark]) -> list[tuple[int, int, list[_Mark]]]:
    groups: list[tuple[int, int, list[_Mark]]] = []
    for mark in marks:
        joins = bool(groups) and mark.start <= groups[-1][1]
        start, end, group = groups.pop() if joins else (text.rfind("\n", 0, mark.start) + 1, 0, [])
        if mark.end > end:
            end = text.find("\n", mark.end)
        group.append(mark)
        groups.append((start, len(text) if end < 0 else end, group))
    return groups


def _runs(text: str, start: int, end: int, marks: list[_Mark]) -> Iterator[Run]:
    """Spans may overlap and elements may not, so the text is cut at every edge."""
    starting: dict[int, list[Note]] = defaultdict(list)
    ending: dict[int, list[Note]] = defaultdict(list)
    for mark in marks:
        starting[mark.start].append(mark.note)
        ending[mark.end].append(mark.note)
    covering: Counter[Note] = Counter()
    for left, right in pairwise(sorted({start, end, *starting, *ending})):
        covering -= Counter(ending[left])
        covering.update(starting[left])
        worst = min(covering, key=lambda note: note.rank, default=None)
        pieces = excerpt(text[left:right], _LONGEST_FOLDED)
        yield Run(pieces, worst.finding if worst else None, sorted(ending[right], key=_number))


def _unmarked(text: str) -> list[Passage]:
    if not text:
        return []
    if len(text) <= _LONGEST_OPEN:
        return [Passage([Run([Piece(text)])])]
    cut = next((at for gap in "\n " if (at := text.rfind(gap, _LEAD // 4, _LEAD)) > 0), _LEAD)
    rest = text[cut:].removeprefix("\n")
    return [Passage([Run([Piece(text[:cut])])]), Passage([Run(excerpt(rest, _LONGEST_FOLDED))], folded=len(rest))]


def _number(note: Note) -> int:
    return note.number
