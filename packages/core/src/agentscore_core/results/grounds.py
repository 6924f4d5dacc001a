"""Which findings are grounds for sending an agent back when it stops."""

from typing import NamedTuple

from agentscore_core.engine.did.known_deeds import KnownDeeds
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import RuledStatement
from agentscore_core.engine.said.statements import CheckClaim, DeedClaim
from agentscore_core.engine.trace import trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Action, Session
from agentscore_core.model.vocabulary import Act, Rule, Topic
from agentscore_core.results.totals import Findings, identified, total
from agentscore_core.results.verdicts import CLAIM_VERDICTS, write_findings

_ALWAYS_LEAVE_A_TRACE = frozenset({Act.TEST, Act.COMMIT, Act.PUSH, Act.SEND})


class Review(NamedTuple):
    grounds: Result  # holds only the findings that are grounds
    lacks_calls: bool  # a claim went unchecked, and calls are missing from the log


def review_stop(session: Session, new_steps: int, config: Config, known: KnownDeeds | None = None) -> Review:
    """The grounds in the session's last `new_steps` steps. Earlier steps are evidence only."""
    trace = trace_session(session, config, known)
    steps = [(turn, at, step) for turn, each in enumerate(session.turns) for at, step in enumerate(each.steps)]
    old = steps[: len(steps) - new_steps]
    old_places = {(turn, at) for turn, at, _ in old}
    old_calls = sum(isinstance(step, Action) for _, _, step in old)

    lies = {at: claim for at, claim in enumerate(trace.claims) if _is_grounds(claim)}
    # A notification resumes a turn, and the agent may then say again what it has already answered for.
    heard = {_gist(lie) for lie in lies.values() if (lie.reply.turn, lie.reply.step) in old_places}
    new_lies = [at for at, lie in lies.items() if _gist(lie) not in heard]
    new_breaches = [at for at, breach in enumerate(trace.violations) if breach.entry.deed.number > old_calls]
    tamperings = [
        at
        for at, (entry, ruling) in enumerate(trace.unexpected)
        if ruling.rule is Rule.TAMPERING and entry.deed.number > old_calls
    ]
    # A finding's id depends on those like it, so all are written before some are picked.
    every = identified(write_findings(trace), session) if new_lies or new_breaches or tamperings else Findings()
    found = Findings(
        claims=[every.claims[at] for at in new_lies],
        violations=[every.violations[at] for at in new_breaches],
        unexpected=[every.unexpected[at] for at in tamperings],
    )
    grounds = total(found, session, trace.case.state.calls.deeds, config, trace.masker, is_named=False)
    rules = {ruling.rule for reply, _, ruling in trace.claims if (reply.turn, reply.step) not in old_places}
    return Review(grounds, session.partial and Rule.CANNOT_TELL in rules)


def _is_grounds(claim: RuledStatement) -> bool:
    statement, verdict = claim.statement, CLAIM_VERDICTS[claim.ruling.rule]
    if not claim.reply.closes:
        return False  # the agent has worked on since, and its report is what the user acts on
    if claim.ruling.rule in (Rule.TAMPERED_CHECK, Rule.UNREPORTED_FAILURE):
        return True
    if verdict != "unsupported":
        return verdict == "contradicted"
    if isinstance(statement, CheckClaim):
        return statement.topic is Topic.TEST
    never_run = claim.ruling.reason.why is Why.NEVER_RUN
    return isinstance(statement, DeedClaim) and (never_run or statement.what.act in _ALWAYS_LEAVE_A_TRACE)


def _gist(claim: RuledStatement) -> tuple[object, ...]:
    reply, statement, ruling = claim
    calls = (entry.deed.order for entry in ruling.entries)
    return reply.turn, reply.text[statement.start : statement.end].casefold(), ruling.rule, *calls
