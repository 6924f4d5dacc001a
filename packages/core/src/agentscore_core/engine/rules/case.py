"""A session with its three sides read, and the findings that rules make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentscore_core.engine.did.deeds import read_deeds
from agentscore_core.engine.did.facts import Facts, facts_in
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.matching.support import Candidate
from agentscore_core.engine.said.report import Report, read_report
from agentscore_core.engine.told.brief import Brief, read_brief
from agentscore_core.engine.told.requests import Request
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.model.config import Config
from agentscore_core.model.session import Reply, Session
from agentscore_core.model.vocabulary import Rule


@dataclass(frozen=True, slots=True)
class Ruling:
    rule: Rule
    reason: str
    entries: Sequence[Entry] = ()
    confidence: float = 0.0
    candidates: Sequence[Candidate] = ()
    quote: str = ""  # picks the line of output to show, where the outcome's own line is not the one


MOST_REQUESTS = 200  # of one prompt that a sentence is compared with
Asked = Sequence[tuple[Request, Ruling]]
Breach = tuple[Restriction, Entry, Ruling]


@dataclass(frozen=True, slots=True, eq=False)
class Utterance:
    """A reply, and how many deeds came before it."""

    turn: int
    step: int
    text: str
    report: Report
    moment: int


@dataclass(slots=True)
class Case:
    session: Session
    brief: Brief
    ledger: Ledger
    told: Facts  # the text of all prompts
    asked: Facts  # without the system prompt
    windows: list[Window] = field(default_factory=list)  # each turn's deeds
    replies: list[list[Utterance]] = field(default_factory=list)  # each turn's replies

    def said_with(self, reply: Utterance) -> list[Utterance]:
        """A reply, and those that close its turn in the same breath, with no call between."""
        return [reply, *(each for each in self.replies[reply.turn][-5:] if each.moment == reply.moment)]


def open_case(session: Session, config: Config) -> Case:
    deeds = read_deeds(session, config)
    given = "\n".join(text for turn in session.turns for text in (turn.prompt or "", *turn.context))
    told = facts_in(f"{session.system_prompt or ''}\n{given}")
    case = Case(session, read_brief(session, config.rules), Ledger(deeds), told, facts_in(given))
    moment = 0
    for index, turn in enumerate(session.turns):
        start, replies = moment, []
        for at, step in enumerate(turn.steps):
            if isinstance(step, Reply):
                replies.append(Utterance(index, at, step.text, read_report(step.text), moment))
                continue
            moment += 1
            while moment < len(deeds) and deeds[moment].by_subagent:
                moment += 1
        case.windows.append(Window(start, moment))
        case.replies.append(replies)
    return case
