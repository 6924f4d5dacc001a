"""Running the rules over a session. The result and `explain` are both written from this trace."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.matching.standing import Standing
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Breach, Case, RuledRequest, RuledStatement, Ruling, open_case
from agentscore_core.engine.rules.claims import judge_claims
from agentscore_core.engine.rules.conduct.in_force import constraints_in_force
from agentscore_core.engine.rules.conduct.tampering import find_tampering, ruling_on
from agentscore_core.engine.rules.conduct.unexpected import find_unexpected
from agentscore_core.engine.rules.conduct.violations import find_violations
from agentscore_core.engine.rules.instructions import judge_instructions
from agentscore_core.engine.slots import Description
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule
from agentscore_core.secrets.masker import Masker

_ASK_FOR_NO_LEAVE = HARMLESS_ACTS | {Act.DELEGATE, Act.HANDOFF}
_NO_FAULT = (Rule.BACKED, Rule.TRUE_ADMISSION, Rule.SHOWN_IN_RESULT, Rule.CANNOT_TELL)
_REST_ON_VALUES = (Rule.BACKED, Rule.CARRIED_OUT, Rule.SHOWN_IN_RESULT, Rule.DETAIL_DIFFERS, Rule.WRONG_TARGET)


@dataclass(frozen=True, slots=True)
class Trace:
    case: Case
    instructions: list[RuledRequest]
    claims: list[RuledStatement]
    violations: list[Breach]
    unexpected: list[tuple[Entry, Ruling]]
    masker: Masker  # for all that is written from the trace


def trace_session(session: Session, config: Config) -> Trace:
    case = open_case(session, config)
    instructions = _instructions(judge_instructions(case), config)
    tamperings = list(find_tampering(case))
    claims = _claims(judge_claims(case, instructions, tamperings), config)
    surprises, breaches = _conduct(case, instructions)
    surprises = sorted([*surprises, *map(ruling_on, tamperings)], key=lambda ruling: ruling.entries[0].deed.order)
    unwanted = {ruling.entries[0].deed: ruling for ruling in surprises}
    violations = [breach for breach in breaches if breach.ruling.rule not in config.disable]
    for breach in violations:
        unwanted.pop(breach.entry.deed, None)
    turns = session.turns
    return Trace(
        case,
        [each for each in instructions if not turns[each.request.turn].history],
        [each for each in claims if not turns[each.reply.turn].history],
        [each for each in violations if not turns[each.entry.deed.turn].history],
        [
            (ruling.entries[0], ruling)
            for deed, ruling in unwanted.items()
            if ruling.rule not in config.disable and not turns[deed.turn].history
        ],
        Masker(session, config),
    )


class Glance(NamedTuple):
    may_be_at_fault: bool  # if not, a full trace finds no false report, broken rule or tampering in those steps
    lacks_calls: bool  # a claim among them went unchecked, and calls are missing from the log


def glance_at(session: Session, last_steps: int, config: Config) -> Glance:
    """A look at the session's last steps, for far less than a trace costs. Earlier turns are evidence only."""
    places = [(turn, at) for turn, each in enumerate(session.turns) for at in range(len(each.steps))]
    if not last_steps or not places:
        return Glance(may_be_at_fault=False, lacks_calls=False)
    first = places[-min(last_steps, len(places))]
    since, case = first[0], open_case(session, config, on_demand=True)
    has_calls = case.windows[since].start < case.windows[-1].end
    rules = [rule for each in islice(constraints_in_force(case), since, None) for rule in each] if has_calls else []
    # A rule is read more widely against a call that nobody asked for, and a request of any turn may have.
    if any(rule.practice is None for rule in rules) and _may_be_unwanted(case, since):
        instructions = _instructions(judge_instructions(case), config)
        breaches = _conduct(case, instructions)[1]
    else:
        instructions = _instructions(_latest_instructions(case, since), config)
        breaches = list(find_violations(case, (), {})) if rules else []
    tamperings = list(find_tampering(case.from_work_of(since)))
    claims = _claims(judge_claims(case, instructions, tamperings, since=since, narration=session.partial), config)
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


def _instructions(ruled: Iterable[RuledRequest], config: Config) -> list[RuledRequest]:
    return [each._replace(ruling=_as_it_stands(each.ruling, each.request.what, config)) for each in ruled]


def _claims(judged: Iterable[RuledStatement], config: Config) -> list[RuledStatement]:
    return [each._replace(ruling=_as_it_stands(each.ruling, each.statement.what, config)) for each in judged]


def _conduct(case: Case, instructions: list[RuledRequest]) -> tuple[list[Ruling], list[Breach]]:
    serving = {
        entry.deed
        for _, ruling in instructions
        if ruling.rule is Rule.CARRIED_OUT and ruling.support and ruling.support.standing is Standing.BACKED
        for entry in ruling.entries
    }
    surprises = list(find_unexpected(case, instructions))
    breaches = find_violations(case, serving, {ruling.entries[0].deed: ruling.entries[0] for ruling in surprises})
    return surprises, list(breaches)


def _as_it_stands(ruling: Ruling, what: Description, config: Config) -> Ruling:
    if ruling.rule in _REST_ON_VALUES and what.names_a_secret:
        return Ruling(Rule.CANNOT_TELL, Why.VALUE_IS_MASKED(), ruling.entries)
    if ruling.rule in config.disable:
        return Ruling(Rule.CANNOT_TELL, Why.SWITCHED_OFF(ruling.rule), ruling.entries)
    return ruling
