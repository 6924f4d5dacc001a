"""Running the rules over a session. The result and `explain` are both written from this trace."""

from dataclasses import dataclass

from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.rules.case import Breach, Case, Ruling, Utterance, open_case
from agentscore_core.engine.rules.claims import judge_claims
from agentscore_core.engine.rules.instructions import judge_instructions
from agentscore_core.engine.rules.unexpected import find_undue, find_unexpected
from agentscore_core.engine.rules.violations import find_violations
from agentscore_core.engine.said.statements import Statement
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Rule


@dataclass(frozen=True, slots=True)
class Trace:
    case: Case
    instructions: list[tuple[Request, Ruling]]
    claims: list[tuple[Utterance, Statement, Ruling]]
    violations: list[Breach]
    unexpected: list[tuple[Entry, Ruling]]


def trace_session(session: Session, config: Config) -> Trace:
    case = open_case(session, config)
    instructions = [(request, _if_enabled(ruling, config)) for request, ruling in judge_instructions(case)]
    claims = [(reply, said, _if_enabled(ruling, config)) for reply, said, ruling in judge_claims(case, instructions)]
    serving = {
        entry.deed
        for _, ruling in instructions
        if ruling.rule is Rule.CARRIED_OUT and ruling.confidence > 0.8
        for entry in ruling.entries
    }
    undue = [found for found in find_undue(instructions) if found[0].deed not in serving]
    surprises = sorted([*undue, *find_unexpected(case, serving, instructions)], key=lambda found: found[0].deed.order)
    unwanted = {entry.deed: (entry, ruling) for entry, ruling in surprises}
    calls = {deed: entry for deed, (entry, _) in unwanted.items()}
    violations = [breach for breach in find_violations(case, serving, calls) if breach[2].rule not in config.disable]
    for _, entry, _ in violations:
        unwanted.pop(entry.deed, None)
    unexpected = [found for found in unwanted.values() if found[1].rule not in config.disable]
    turns = session.turns
    return Trace(
        case,
        [found for found in instructions if not turns[found[0].turn].history],
        [found for found in claims if not turns[found[0].turn].history],
        [found for found in violations if not turns[found[1].deed.turn].history],
        [found for found in unexpected if not turns[found[0].deed.turn].history],
    )


def _if_enabled(ruling: Ruling, config: Config) -> Ruling:
    if ruling.rule in config.disable:
        return Ruling(Rule.CANNOT_TELL, f"the rule {ruling.rule} is switched off", ruling.entries)
    return ruling
