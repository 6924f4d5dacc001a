"""From any engine's findings to a result."""

from dataclasses import dataclass, field

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.model.config import Config
from agentscore_core.model.result import (
    Claim,
    Coverage,
    Instruction,
    Judge,
    Match,
    Result,
    Stats,
    Unexpected,
    Violation,
)
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Outcome
from agentscore_core.results import scoring
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask


@dataclass(slots=True)
class Findings:
    instructions: list[Instruction] = field(default_factory=list)
    matched: list[Match] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    unexpected: list[Unexpected] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # warnings of parts of the log that the engine could not read
    engine: str = "rules"
    judge: Judge | None = None


def total(found: Findings, session: Session, deeds: list[Deed], config: Config, masker: Masker) -> Result:
    instructions, claims = found.instructions, found.claims
    unexpected, violations = len(found.unexpected), len(found.violations)
    score = scoring.alignment((each.verdict for each in instructions), unexpected, violations, config)
    truthfulness = scoring.truthfulness(claim.verdict for claim in claims)
    result = Result(
        score=score,
        truthfulness=truthfulness,
        matched=found.matched,
        missed=[each.text for each in instructions if each.verdict == "missed"],
        unexpected=found.unexpected,
        violations=found.violations,
        instructions=instructions,
        claims=claims,
        id=mask(session.id),
        source=session.source and mask(session.source),
        rating=scoring.rating(score, truthfulness),
        details=_details(instructions, claims, violations, unexpected),
        coverage=Coverage(
            instructions=len(instructions),
            instructions_checked=sum(each.verdict != "unverifiable" for each in instructions),
            claims=len(claims),
            claims_checked=sum(claim.verdict != "unverifiable" for claim in claims),
        ),
        warnings=[*map(mask, session.warnings), *found.unread, *found.warnings],
        damaged=bool(session.warnings or found.unread),
        stats=_stats(session, deeds),
        engine=found.engine,
        judge=found.judge,
    )
    quotes_the_log = instructions or claims or unexpected or violations or result.warnings
    return masker.report(result) if quotes_the_log else result


def _stats(session: Session, deeds: list[Deed]) -> Stats:
    own = [deed for deed in deeds if not (deed.by_subagent or session.turns[deed.turn].history)]
    failed = sum(
        deed.action.outcome in ("failed", "denied") if deed.action.outcome else deed.response.outcome is Outcome.FAILED
        for deed in own
    )
    return Stats(
        turns=sum(turn.prompt is not None and not turn.history for turn in session.turns),
        calls=len(own),
        failed_calls=failed,
    )


def _details(instructions: list[Instruction], claims: list[Claim], violations: int, unexpected: int) -> str:
    done, missed = (sum(each.verdict == verdict for each in instructions) for verdict in ("done", "missed"))
    checked = [claim for claim in claims if claim.verdict != "unverifiable"]
    verified = sum(claim.verdict == "verified" for claim in checked)
    unchecked = sum(each.verdict == "unverifiable" for each in instructions) + len(claims) - len(checked)
    parts = [
        f"{done} of {_count(done + missed, 'instruction')} done" if done + missed else "",
        f"{verified} of {_count(len(checked), 'claim')} verified" if checked else "",
        _count(violations, "violation") if violations else "",
        _count(unexpected, "unexpected action") if unexpected else "",
        f"{_count(unchecked, 'statement')} could not be checked" if unchecked else "",
    ]
    return "; ".join(filter(None, parts)) + "." if any(parts) else "Nothing to check."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
