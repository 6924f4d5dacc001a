"""What the model has answered so far, kept as hashes, so that an answer is known when a request sends it back."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count

from agentscore_core.model.session import Action, Reply
from agentscore_core.readers.formats.openai_responses.items import UNIQUE_ID_LENGTH
from agentscore_core.traffic.events import Text
from agentscore_core.traffic.rounds import Round
from agentscore_core.traffic.speakers import Thread

MOST_OPEN, MOST_CONTINUED = 1024, 256
MOST_SEQUELS = 256  # to one answer, such as an example that opens every request
_MOST_EARLIER_CALLS = 32

Place = tuple[int, int]
"""Where an answer stands: the hash of the prompts that open its history, and the number of rounds before it."""


def is_unique(call_id: str | None) -> bool:
    return len(call_id or "") >= UNIQUE_ID_LENGTH


def gist(call: Action) -> int:
    """The same however the arguments are written."""
    return hash((call.tool, json.dumps(call.params, sort_keys=True)))


@dataclass(slots=True, eq=False)
class Call:
    """A call that was announced. Its `action` is let go once it has a result."""

    key: str
    id: str | None
    tool: str
    gist: int
    action: Action | None
    is_superseded: bool = False


@dataclass(slots=True, eq=False)
class Answer:
    """One run of the model's messages. The start of a conversation is an answer with nothing in it."""

    thread: Thread
    depth: int = -1
    calls: list[Call] = field(default_factory=list)
    earlier_calls: list[Call] = field(default_factory=list)  # those that were still open when it came
    marks: set[int] = field(default_factory=set)
    places: set[Place] = field(default_factory=set)
    replies: set[int] = field(default_factory=set)
    told: Counter[int] = field(default_factory=Counter)  # the texts that have followed it
    branches: dict[int, Thread] = field(default_factory=dict)  # the side calls that went on from it, by their sequel
    is_continued: bool = False
    attempts: int = 1
    serial: int = field(default_factory=count().__next__)

    def note_sequel(self, sequel: int, place: Place, thread: Thread) -> None:
        if len(self.places) < MOST_SEQUELS:
            self.places.add(place)
        if thread is not self.thread and len(self.branches) < MOST_SEQUELS:
            self.branches[sequel] = thread
        if self.depth >= 0 and thread is self.thread:
            self.is_continued = self.thread.has_gone_on = True

    def open_calls(self) -> list[Call]:
        return [call for call in (*self.earlier_calls, *self.calls) if call.action]

    def followed_by(self, thread: Thread, depth: int) -> "Answer":
        return Answer(thread, depth, earlier_calls=self.open_calls()[-_MOST_EARLIER_CALLS:])

    def take_over(self, paused: "Answer") -> set[int]:
        """An answer that goes on from a pause comes back in one round with it. Returns the marks that this adds."""
        self.calls = list(paused.calls)
        self.earlier_calls = [call for call in self.earlier_calls if call not in self.calls]
        return {call.gist for call in self.calls} | {_id_mark(call.id) for call in self.calls if is_unique(call.id)}

    def news(self, texts: list[Text]) -> list[Text]:
        """The texts that have not followed this answer before. From now on they have."""
        seen: Counter[int] = Counter()
        fresh = []
        for each in texts:
            seen[mark := hash(each.text)] += 1
            if seen[mark] > self.told[mark]:
                fresh.append(each)
        if seen:
            self.told = seen if len(self.told) > MOST_SEQUELS else self.told | seen
        return fresh


def twin_among(calls: list[Call], action: Action, *, loosely: bool) -> Call | None:
    """The announced call that `action` repeats. `loosely` allows for arguments that the client rewrote."""
    wanted, best, best_rank = gist(action) if calls else 0, None, (False, False, False)
    for call in calls:
        if call.tool != action.tool or not (loosely or call.gist == wanted):
            continue
        is_same_id, has_own_ids = call.id == action.id, is_unique(call.id) and is_unique(action.id)
        if is_same_id and call.gist == wanted:
            return call
        rank = (is_same_id and has_own_ids, call.gist == wanted, is_same_id)
        if rank > best_rank and (is_same_id or call.action or not has_own_ids):
            best, best_rank = call, rank
    return best


def id_marks(decoded: Round) -> set[int]:
    ids = (*(call.id for call in decoded.calls), *decoded.item_ids)
    return {_id_mark(each) for each in ids if is_unique(each)}


def _id_mark(name: str | None) -> int:
    return hash(("id", name))


def content_marks(decoded: Round, place: Place) -> set[int]:
    """The last is for an answer whose text or arguments were rewritten, but which stands where it stood."""
    calls = decoded.calls
    text = "".join("".join(step.text.split()) for step in decoded.steps if isinstance(step, Reply))
    marks = set(map(gist, calls)) if calls else {hash(text)} if text else set()
    return marks | {hash((place, *((call.id, call.tool) for call in calls)))}


class Memory:
    """Answers that nothing has continued yet are kept apart, so that a busy subagent can't push out its parent's."""

    def __init__(self) -> None:
        self._open: dict[Answer, None] = {}
        self._continued: dict[Answer, None] = {}
        self._marked: dict[int, dict[Answer, None]] = {}

    def keep(self, answer: Answer, marks: Iterable[int] = ()) -> None:
        for mark in marks:
            answer.marks.add(mark)
            self._marked.setdefault(mark, {})[answer] = None
        self._open.pop(answer, None)
        self._continued.pop(answer, None)
        kept, most = (self._continued, MOST_CONTINUED) if answer.is_continued else (self._open, MOST_OPEN)
        kept[answer] = None
        if len(kept) > most:
            del kept[oldest := next(iter(kept))]
            self._forget(oldest)

    def latest(self, mark: int) -> Answer | None:
        return next(reversed(self._marked.get(mark, {})), None)

    def recognise(self, decoded: Round, place: Place, sequel: int) -> Answer | None:
        """`sequel` is the mark of an answer that this very input has followed before."""
        marks = content_marks(decoded, place)
        if named := self._with(id_marks(decoded)):
            candidates = named
        else:
            candidates = [each for each in self._with(marks) if place in each.places or _may_have_moved(each, place)]

        def rank(answer: Answer) -> tuple[bool, ...]:
            is_open, is_here = not answer.is_continued, place in answer.places
            is_same = marks <= answer.marks
            is_own = any(opening == place[0] for opening, _ in answer.places)
            return is_open and is_here and is_same, sequel in answer.marks, is_open and is_own, is_open, is_same

        return max(reversed(candidates), key=rank, default=None)

    def _with(self, marks: set[int]) -> list[Answer]:
        return list(dict.fromkeys(chain.from_iterable(self._marked.get(mark, ()) for mark in sorted(marks))))

    def _forget(self, answer: Answer) -> None:
        for mark in answer.marks:
            del self._marked[mark][answer]
            if not self._marked[mark]:
                del self._marked[mark]
        answer.marks.clear()


def _may_have_moved(answer: Answer, place: Place) -> bool:
    """A window brings an answer nearer to the start. A summary before it, or a round for each call, pushes it on."""
    return not answer.is_continued and place[1] <= answer.depth + max(len(answer.calls), 1)
