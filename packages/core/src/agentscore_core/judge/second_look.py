"""The one further request: for calls that the model wants in full, and for items that were rejected.

It carries only what its notes are about, so a long record is paid for once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from agentscore_core.judge import prompts
from agentscore_core.judge.points import Point
from agentscore_core.judge.questions import Agenda, Question
from agentscore_core.judge.record.digest import cues_in
from agentscore_core.judge.record.passage import Passage, written_within
from agentscore_core.presentation.transcript.fitting import Transcript
from agentscore_core.presentation.transcript.quoting import estimate_tokens, start_of

_TOKENS = 7_000  # for all of the request; or a quarter of the first, if that is more
_WANTED, _AROUND = 100, 20  # the shares of a call that was asked for, and of the other passages
_LARGEST_SCALE = 10_000
_GAP = "\n<omitted/>\n"


@dataclass(frozen=True, slots=True)
class Note:
    """A doubt of the model's, or an item of its that was rejected."""

    text: str  # quoted
    passages: Sequence[Passage]
    wanted: Sequence[Passage] = ()  # the calls to show in full
    point: Point | None = None
    fault: str = ""


def second_look(agenda: Agenda, first: Question, notes: Sequence[Note]) -> Question:
    """Notes that don't fit are left out."""
    budget = agenda.budget
    most = max(_TOKENS, estimate_tokens(budget.system + first.request.prompt) // 4)
    room = min(most - estimate_tokens(budget.system), budget.record)
    lines = _fitting([f"<note>{start_of(note.text, room // 4)}</note>" for note in notes], room // 3)
    taken = notes[: len(lines)]
    about = {note.point for note in taken}
    points = {label: point for label, point in first.points.items() if point in about}
    question = "\n".join([*(agenda.written(*each) for each in points.items()), *lines, prompts.SECOND_LOOK])
    record = first.record
    if "<cut " in record.text or record.omitted or estimate_tokens(record.text + question) > room:
        record = _close_up(agenda, taken, room - estimate_tokens(question))
    return Question(budget.request(record.text, question), points, record, first.scope, first)


def _close_up(agenda: Agenda, notes: Sequence[Note], room: int) -> Transcript:
    cues = cues_in(" ".join(note.text for note in notes), agenda.record.rarity)
    wanted = {call for note in notes for call in note.wanted}
    about = sorted({*wanted, *(each for note in notes for each in note.passages)}, key=lambda each: each.place)
    focused = [each.focused(cues, _WANTED if each in wanted else _AROUND) for each in about]
    written = written_within(focused, room - estimate_tokens(_GAP) * len(focused), _LARGEST_SCALE)
    texts = _fitting(list(written.values()), room)
    return Transcript(_GAP.join(texts), about[: len(texts)])


def _fitting(texts: list[str], tokens: int) -> list[str]:
    return [text for text, used in zip(texts, accumulate(map(estimate_tokens, texts)), strict=True) if used <= tokens]
