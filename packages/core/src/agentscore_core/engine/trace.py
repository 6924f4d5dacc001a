"""Running the rules over a session. The result and `explain` are both written from this trace."""

from collections.abc import Iterable

from msgspec import Struct

from agentscore_core.engine.did.known_deeds import KnownDeeds
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.matching.standing import Standing
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Breach, Case, RuledRequest, RuledStatement, Ruling, open_case
from agentscore_core.engine.rules.claims import judge_claims
from agentscore_core.engine.rules.conduct.tampering import find_tampering, ruling_on
from agentscore_core.engine.rules.conduct.unexpected import find_unexpected
from agentscore_core.engine.rules.conduct.violations import find_violations
from agentscore_core.engine.rules.instructions import judge_instructions
from agentscore_core.engine.slots import Description
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Rule
from agentscore_core.secrets.masker import Masker

_REST_ON_VALUES = (Rule.BACKED, Rule.CARRIED_OUT, Rule.SHOWN_IN_RESULT, Rule.DETAIL_DIFFERS, Rule.WRONG_TARGET)


class Trace(Struct, frozen=True):
    case: Case
    instructions: list[RuledRequest]
    claims: list[RuledStatement]
    violations: list[Breach]
    unexpected: list[tuple[Entry, Ruling]]
    masker: Masker  # for all that is written from the trace


def trace_session(session: Session, config: Config, known: KnownDeeds | None = None) -> Trace:
    case = open_case(session, config, known)
    instructions = standing_instructions(judge_instructions(case), config)
    tamperings = list(find_tampering(case))
    claims = standing_claims(judge_claims(case, instructions, tamperings), config)
    surprises, breaches = judge_conduct(case, instructions)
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


def standing_instructions(ruled: Iterable[RuledRequest], config: Config) -> list[RuledRequest]:
    return [each._replace(ruling=_as_it_stands(each.ruling, each.request.what, config)) for each in ruled]


def standing_claims(judged: Iterable[RuledStatement], config: Config) -> list[RuledStatement]:
    return [each._replace(ruling=_as_it_stands(each.ruling, each.statement.what, config)) for each in judged]


def judge_conduct(case: Case, instructions: list[RuledRequest]) -> tuple[list[Ruling], list[Breach]]:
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
