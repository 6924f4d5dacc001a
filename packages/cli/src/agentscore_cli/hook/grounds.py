"""Which findings are grounds for sending the agent back."""

from dataclasses import replace
from typing import NamedTuple

from agentscore_core.engine.did.ledger import Ledger, Window
from agentscore_core.engine.matching.traces import leaves_a_trace
from agentscore_core.engine.rules.case import Ruling, Utterance
from agentscore_core.engine.said.statements import CheckClaim, DeedClaim, Statement
from agentscore_core.engine.trace import Trace, trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.session import Action
from agentscore_core.model.vocabulary import Act, Rule
from agentscore_core.presentation.findings import Finding, findings_of
from agentscore_core.readers.formats.claude_code.live import Stop
from agentscore_core.results.verdicts import CLAIM_VERDICTS, write_result

_ALWAYS_LEAVE_A_TRACE = frozenset({Act.TEST, Act.COMMIT, Act.PUSH, Act.SEND})


class Review(NamedTuple):
    grounds: list[Finding]
    lacks_calls: bool  # a claim went unchecked, and calls are missing from the transcript


def review(stop: Stop, config: Config) -> Review:
    """The false claims and broken rules of the steps since the last stop. Earlier steps are evidence only."""
    trace = trace_session(stop.session, config)
    steps = [(turn, at, step) for turn, each in enumerate(stop.session.turns) for at, step in enumerate(each.steps)]
    old = steps[: len(steps) - stop.new_steps]
    old_places = {(turn, at) for turn, at, _ in old}
    old_calls = sum(isinstance(step, Action) for _, _, step in old)

    lies = [claim for claim in trace.claims if _is_grounds(*claim, trace.case.ledger)]
    # A notification resumes a turn, and the agent may then say again what it has already answered for.
    heard = {_gist(*lie) for lie in lies if (lie[0].turn, lie[0].step) in old_places}
    new_lies = [lie for lie in lies if _gist(*lie) not in heard]
    new_breaches = [breach for breach in trace.violations if breach[1].deed.number > old_calls]
    grounds = replace(trace, instructions=[], claims=new_lies, violations=new_breaches, unexpected=[])
    rules = {ruling.rule for reply, _, ruling in trace.claims if (reply.turn, reply.step) not in old_places}
    return Review(_findings(grounds, config), stop.session.partial and Rule.CANNOT_TELL in rules)


def _is_grounds(reply: Utterance, statement: Statement, ruling: Ruling, ledger: Ledger) -> bool:
    verdict = CLAIM_VERDICTS[ruling.rule]
    if verdict != "unsupported" or not isinstance(statement, CheckClaim | DeedClaim):
        return verdict == "contradicted"
    # After an edit, "I sent the total to the formatter" may tell what the code now does.
    is_ambiguous = statement.frame.act in (Act.SEND, Act.PUSH) and not leaves_a_trace(statement.frame)
    may_be_code = is_ambiguous and ledger.with_acts([Act.EDIT, Act.CREATE], Window(0, reply.moment), local=True)
    return statement.act in _ALWAYS_LEAVE_A_TRACE and not may_be_code


def _gist(reply: Utterance, statement: Statement, ruling: Ruling) -> tuple[object, ...]:
    calls = (entry.deed.order for entry in ruling.entries)
    return reply.turn, reply.text[statement.start : statement.end].casefold(), ruling.rule, *calls


def _findings(trace: Trace, config: Config) -> list[Finding]:
    return [finding for finding in findings_of(write_result(trace, config)) if finding.kind.is_problem]
