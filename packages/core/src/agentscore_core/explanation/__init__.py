"""How each sentence and call of a session was read, as plain data. It describes a trace, and decides nothing."""

from agentscore_core.config import Config
from agentscore_core.explanation.calls import Calls
from agentscore_core.explanation.model import Call, Explanation, Passage, Turn
from agentscore_core.explanation.passages import Passages
from agentscore_core.explanation.rulings import Rulings
from agentscore_core.redaction import session_redactor
from agentscore_core.session import Session
from agentscore_core.trace import trace_session
from agentscore_core.verdicts import write_result


def explain_session(session: Session, config: Config) -> Explanation:
    trace = trace_session(session, config)
    case = trace.case
    redactor = session_redactor(case, config.rules)
    rulings = Rulings(case.ledger.deeds, redactor)
    passages, calls = Passages(trace, rulings, redactor), Calls(trace, rulings, redactor)
    turns = []
    for index, (turn, window) in enumerate(zip(session.turns, case.windows, strict=True)):
        steps: list[Call | Passage] = []
        done = window.start
        for reply in case.replies[index]:
            steps += [*map(calls.describe, case.ledger.deeds[done : reply.moment]), passages.reply(reply)]
            done = reply.moment
        steps += map(calls.describe, case.ledger.deeds[done : window.end])
        turns.append(Turn(index + 1, passages.prompt(index), steps, turn.interrupted))
    return Explanation(write_result(trace, config), passages.settings(config.rules), passages.system(), turns)
