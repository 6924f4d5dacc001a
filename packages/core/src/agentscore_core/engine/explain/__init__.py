"""How each sentence and call of a session was read, as plain data. It describes a trace, and decides nothing."""

from collections.abc import Sequence

from agentscore_core.engine.explain.calls import Calls
from agentscore_core.engine.explain.model import Call, Explanation, Passage, Turn
from agentscore_core.engine.explain.passages import Passages
from agentscore_core.engine.explain.rulings import Rulings
from agentscore_core.engine.rules.case import Case
from agentscore_core.engine.trace import trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.results.verdicts import write_result
from agentscore_core.secrets.redaction import Redactor


def explain_session(session: Session, config: Config) -> Explanation:
    trace = trace_session(session, config)
    case = trace.case
    redactor = _redactor(case, config.rules)
    rulings = Rulings(case.state.calls.deeds, redactor)
    passages, calls = Passages(trace, rulings, redactor), Calls(trace, rulings, redactor)
    turns = []
    for index, (turn, window) in enumerate(zip(session.turns, case.windows, strict=True)):
        steps: list[Call | Passage] = []
        done = window.start
        for reply in case.replies[index]:
            steps += [*map(calls.describe, case.state.calls.deeds[done : reply.moment]), passages.reply(reply)]
            done = reply.moment
        steps += map(calls.describe, case.state.calls.deeds[done : window.end])
        turns.append(Turn(index + 1, passages.prompt(index), steps, turn.interrupted))
    return Explanation(write_result(trace, config), passages.settings(config.rules), passages.system(), turns)


def _redactor(case: Case, standing_rules: Sequence[str]) -> Redactor:
    prompts = (turn.prompt for turn in case.session.turns)
    replies = (reply.text for replies in case.replies for reply in replies)
    arguments = (deed.action.params for deed in case.state.calls.deeds)
    return Redactor((case.session.system_prompt, *standing_rules, *prompts, *replies, *arguments))
