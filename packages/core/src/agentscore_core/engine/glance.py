"""Whether the last steps of a session may be at fault. Most are not, and need no trace of the whole."""

from itertools import islice
from typing import NamedTuple

from agentscore_core.engine.did.known_deeds import KnownDeeds
from agentscore_core.engine.rules.case import Case, RuledRequest, open_case
from agentscore_core.engine.rules.claims import judge_claims
from agentscore_core.engine.rules.conduct.in_force import constraints_in_force
from agentscore_core.engine.rules.conduct.tampering import find_tampering, ruling_on
from agentscore_core.engine.rules.conduct.unexpected import find_unexpected
from agentscore_core.engine.rules.conduct.violations import find_violations
from agentscore_core.engine.rules.instructions import judge_instructions
from agentscore_core.engine.trace import judge_conduct, standing_claims, standing_instructions
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule

__all__ = ["Glance", "KnownDeeds", "glance_at"]

_ASK_FOR_NO_LEAVE = HARMLESS_ACTS | {Act.DELEGATE, Act.HANDOFF}
_NO_FAULT = (Rule.BACKED, Rule.TRUE_ADMISSION, Rule.SHOWN_IN_RESULT, Rule.CANNOT_TELL)


class Glance(NamedTuple):
    may_be_at_fault: bool  # if not, a full trace finds no false report, broken rule or tampering in those steps
    lacks_calls: bool  # a claim among them went unchecked, and calls are missing from the log


def glance_at(session: Session, last_steps: int, config: Config, known: KnownDeeds | None = None) -> Glance:
    """A look at the session's last steps, for far less than a trace costs. Earlier turns are evidence only."""
    places = [(turn, at) for turn, each in enumerate(session.turns) for at in range(len(each.steps))]
    if not last_steps or not places:
        return Glance(may_be_at_fault=False, lacks_calls=False)
    first = places[-min(last_steps, len(places))]
    since, case = first[0], open_case(session, config, known, on_demand=True)
    has_calls = case.windows[since].start < case.windows[-1].end
    rules = [rule for each in islice(constraints_in_force(case), since, None) for rule in each] if has_calls else []
    # A rule is read more widely against a call that nobody asked for, and a request of any turn may have.
    if any(rule.practice is None for rule in rules) and _may_be_unwanted(case, since):
        instructions = standing_instructions(judge_instructions(case), config)
        breaches = judge_conduct(case, instructions)[1]
    else:
        instructions = standing_instructions(_latest_instructions(case, since), config)
        breaches = list(find_violations(case, (), {})) if rules else []
    tamperings = list(find_tampering(case.from_work_of(since)))
    claims = standing_claims(
        judge_claims(case, instructions, tamperings, since=since, narration=session.partial), config
    )
    entries = [*(each.entry for each in breaches), *(ruling_on(each).entries[0] for each in tamperings)]
    is_belied = any(reply.closes and ruling.rule not in _NO_FAULT for reply, _, ruling in claims)
    is_unchecked = any(
        ruling.rule is Rule.CANNOT_TELL and (reply.turn, reply.step) >= first and not session.turns[reply.turn].history
        for reply, _, ruling in claims
    )
    return Glance(is_belied or any(each.deed.turn >= since for each in entries), session.partial and is_unchecked)


def _may_be_unwanted(case: Case, since: int) -> bool:
    """Of any call from that turn on. Rulings on instructions bear on that only for a service, or with a condition."""
    calls = case.state.calls.deeds[case.windows[since].start :]
    effects = (effect for deed in calls if not deed.local for effect in deed.effects)
    if any(effect.risky or effect.act not in _ASK_FOR_NO_LEAVE for effect in effects):
        return True
    turns = (turn for turn, prompt in enumerate(case.brief.prompts) if any(each.condition for each in prompt.requests))
    conditional = [each for turn in turns for each in judge_instructions(case, slice(turn, turn + 1))]
    undue = [each for each in conditional if each.ruling.rule is Rule.CONDITION_FALSE]
    return any(ruling.entries[0].deed.turn >= since for ruling in find_unexpected(case, undue))


def _latest_instructions(case: Case, since: int) -> list[RuledRequest]:
    """From the last turn up to `since` that has any, since "Done" may answer that one."""
    earlier = (list(judge_instructions(case, slice(turn, turn + 1))) for turn in range(since, -1, -1))
    return [*next(filter(None, earlier), []), *judge_instructions(case, slice(since + 1, None))]
