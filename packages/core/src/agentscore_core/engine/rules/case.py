"""A session with its three sides read, and the rulings that rules make of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from agentscore_core.engine.did.deeds import Deed, read_deeds
from agentscore_core.engine.did.effects import Effect, Response
from agentscore_core.engine.did.known_deeds import KnownDeeds
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.did.text_index import TextIndex, index_of
from agentscore_core.engine.matching.standing import Support
from agentscore_core.engine.reasons import Reason
from agentscore_core.engine.said.replies import read_replies
from agentscore_core.engine.said.report import Report
from agentscore_core.engine.said.statements import Statement
from agentscore_core.engine.slots import Slot
from agentscore_core.engine.told.brief import Brief
from agentscore_core.engine.told.directives import Constraint, Request
from agentscore_core.model.answer_calls import is_answer
from agentscore_core.model.config import Config
from agentscore_core.model.session import Reply, Session
from agentscore_core.model.vocabulary import Act, Outcome, Rule

_LONG_PROMPT = 1000  # characters
_MOST_QUEUED = 3
MOST_REQUESTS = 200  # of one prompt that a sentence is compared with


class Ruling(Struct, frozen=True):
    rule: Rule
    reason: Reason
    entries: Sequence[Entry] = ()
    support: Support | None = None  # the matcher's answer, where the ruling rests on one
    quote: str = ""  # picks the line of output to show, where the outcome's own line is not the one

    @classmethod
    def of(cls, rule: Rule, support: Support) -> "Ruling":
        return cls(rule, support.reason, support.entries, support)


class Utterance(Struct, frozen=True, eq=False):
    """A reply, or an answer that was handed in as a call, and how many deeds came before it."""

    turn: int
    step: int
    text: str
    report: Report
    moment: int
    closes: bool  # no call follows it in its turn
    written_in: str = ""  # for a text that is no reply: "the commit message"

    @property
    def so_far(self) -> Window:
        return Window(0, self.moment)


class RuledRequest(NamedTuple):
    request: Request
    ruling: Ruling


class RuledStatement(NamedTuple):
    reply: Utterance
    statement: Statement
    ruling: Ruling


class Breach(NamedTuple):
    constraint: Constraint
    entry: Entry
    ruling: Ruling


class Case(Struct):
    session: Session
    brief: Brief
    state: State
    windows: list[Window] = field(default_factory=list)  # each turn's deeds
    replies: Sequence[list[Utterance]] = field(default_factory=list)  # each turn's replies
    lacks_results: bool = False  # so the agent saw more than the log shows

    def lacks_prompt(self, turn: int) -> bool:
        """Whether the log leaves out what started a turn. If it has context, such as a notification, that did."""
        return self.session.turns[turn].prompt is None and not self.session.turns[turn].context

    def turn_until(self, reply: Utterance) -> Window:
        """A message that arrives while the agent works opens a turn, and the same stretch of work goes on."""
        first = reply.turn
        while first > max(reply.turn - _MOST_QUEUED, 0) and self.replies[first - 1] and not self.closing(first - 1):
            first -= 1
        return Window(self.windows[first].start, reply.moment)

    def replies_from(self, turn: int) -> list[Utterance]:
        """Those of a turn, and of the turns that messages opened while the same work went on."""
        last = turn
        while last < min(turn + _MOST_QUEUED, len(self.replies) - 1) and not self.closing(last):
            last += 1
        return [reply for replies in self.replies[turn : last + 1] for reply in replies]

    def from_work_of(self, turn: int) -> "Case":
        """For a rule that goes through the windows: without the calls that no reply from this turn on answers for."""
        first = max(turn - _MOST_QUEUED, 0)
        return replace(self, windows=[*[Window(0, 0)] * first, *self.windows[first:]])

    def has_long_prompt(self, turn: int) -> bool:
        """Such a one is mostly a plan, a specification or pasted text."""
        return len(self.session.turns[turn].prompt or "") > _LONG_PROMPT

    def texts(self, reply: Utterance) -> Iterator[TextIndex]:
        """All that the agent had been told, written or shown by then, the latest calls first."""
        yield self.state.given
        for deed in reversed(self.state.calls.deeds[: reply.moment]):
            yield from (deed.output, deed.arguments)

    def has_seen(self, slot: Slot, reply: Utterance) -> bool:
        return any(indexed.cut or indexed.has(slot) for indexed in self.texts(reply))

    def closing(self, turn: int) -> list[Report]:
        """The replies that end a turn."""
        return [reply.report for reply in self.replies[turn][-5:] if reply.closes]


class _OnDemand(Sequence[list[Utterance]]):
    def __init__(self, read: Callable[[int], list[Utterance]], turns: range) -> None:
        self._read, self._turns = read, turns

    def __len__(self) -> int:
        return len(self._turns)

    def __getitem__(self, at: Any) -> Any:
        return _OnDemand(self._read, self._turns[at]) if isinstance(at, slice) else self._read(self._turns[at])


def open_case(session: Session, config: Config, known: KnownDeeds | None = None, *, on_demand: bool = False) -> Case:
    """With `on_demand`, a turn's replies are read only if a rule asks for them."""
    read = known.read if known else read_deeds
    deeds = [_without_evidence(deed) if is_answer(deed.action) else deed for deed in read(session, config)]
    given = (text for turn in session.turns for text in (turn.prompt or "", *turn.context))
    case = Case(
        session, Brief(session, config), State(deeds, index_of("\n".join([session.system_prompt or "", *given])))
    )
    work = [deed for deed in deeds if deed.name.act is not Act.PLAN]
    case.lacks_results = bool(work) and all(deed.is_unrecorded for deed in work)
    moment, moments = 0, []  # for each step of each turn, how many deeds came before it
    for turn in session.turns:
        start, before = moment, []
        for step in turn.steps:
            before.append(moment)
            if isinstance(step, Reply):
                continue
            moment += 1
            while moment < len(deeds) and deeds[moment].by_subagent:
                moment += 1
        case.windows.append(Window(start, moment))
        moments.append(before)

    def replies_in(turn: int) -> list[Utterance]:
        said = read_replies(session.turns[turn])
        return [
            Utterance(turn, each.step, each.text, each.report, moments[turn][each.step], each.closes) for each in said
        ]

    turns = range(len(session.turns))
    case.replies = _OnDemand(cache(replies_in), turns) if on_demand else list(map(replies_in, turns))
    return case


def _without_evidence(answer: Deed) -> Deed:
    """A call that hands in the answer keeps its number. It does nothing, and its words can't vouch for themselves."""
    deed = replace(answer, response=Response(Outcome.OK), effects=[Effect(Act.PLAN)], local=False)
    deed.arguments, deed.fields = index_of(""), []
    return deed
