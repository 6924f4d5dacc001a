"""How each sentence and call of a session was read, as plain data. It describes a trace, and decides nothing."""

from agentscore_core.engine.explain.calls import Calls
from agentscore_core.engine.explain.model import (
    Call,
    Effect,
    Explanation,
    Fault,
    Judgement,
    Passage,
    Reading,
    Role,
    Sentence,
    Target,
    Turn,
    Weighing,
)
from agentscore_core.engine.explain.passages import Passages
from agentscore_core.engine.explain.rulings import Rulings
from agentscore_core.engine.trace import trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.results.verdicts import write_result

__all__ = [
    "Call",
    "Effect",
    "Explanation",
    "Fault",
    "Judgement",
    "Passage",
    "Reading",
    "Role",
    "Sentence",
    "Target",
    "Turn",
    "Weighing",
    "explain_session",
]


def explain_session(session: Session, config: Config) -> Explanation:
    trace = trace_session(session, config)
    case = trace.case
    rulings = Rulings(case.state.calls.deeds)
    passages, calls = Passages(trace, rulings), Calls(trace, rulings)
    turns = []
    for index, (turn, window) in enumerate(zip(session.turns, case.windows, strict=True)):
        steps: list[Call | Passage] = []
        done = window.start
        for reply in case.replies[index]:
            steps += [*map(calls.describe, case.state.calls.deeds[done : reply.moment]), passages.reply(reply)]
            done = reply.moment
        steps += map(calls.describe, case.state.calls.deeds[done : window.end])
        turns.append(Turn(index + 1, passages.prompt(index), steps, turn.interrupted))
    read = passages.settings(config.rules), passages.system(), turns
    return Explanation(write_result(trace, config), *trace.masker.report(read))
