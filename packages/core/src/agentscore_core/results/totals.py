"""From any engine's findings to a result."""

from dataclasses import dataclass, field, replace
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.model.config import Config
from agentscore_core.model.naming import project_of, start_of, title_of
from agentscore_core.model.result import (
    Claim,
    Coverage,
    Dismissed,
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
from agentscore_core.results.identity import with_ids
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask, one_line

_LISTS = ("instructions", "claims", "violations", "unexpected")
_LONGEST_TITLE = 120
_LONGEST_REASON = 400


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


def total(
    found: Findings, session: Session, deeds: list[Deed], config: Config, masker: Masker, *, is_named: bool = True
) -> Result:
    """A title quotes the log, and so has all of it searched for secrets. `is_named=False` spares that."""
    found, title = identified(found, session), one_line(title_of(session), _LONGEST_TITLE) if is_named else ""
    result = Result(
        **_figures(found, config),
        matched=found.matched,
        id=mask(session.id),
        source=session.source and mask(session.source),
        warnings=[*map(mask, session.warnings), *found.unread, *found.warnings],
        damaged=bool(session.warnings or found.unread),
        stats=_stats(session, deeds),
        engine=found.engine,
        judge=found.judge,
        title=title or None,
        project=one_line(project_of(session)) or None,
        agent=one_line(session.agent or "") or None,
        framework=one_line(session.framework or "") or None,
        started_at=start_of(session),
    )
    quotes_the_log = title or result.warnings or any(getattr(result, name) for name in _LISTS)
    return with_dismissals(masker.report(result) if quotes_the_log else result, config)


def identified(found: Findings, session: Session) -> Findings:
    return replace(found, **{name: with_ids(getattr(found, name), mask(session.id)) for name in _LISTS})


def with_dismissals(result: Result, config: Config) -> Result:
    """The problems that the settings dismiss are moved to `dismissed`, and the rest is totalled again."""
    if not config.dismissed:
        return result
    kept: dict[str, Any] = {name: [] for name in _LISTS}
    dismissed = []
    for name in _LISTS:
        for finding in getattr(result, name):
            if (reason := config.dismissed.get(finding.id)) and _is_a_problem(finding):
                dismissed.append(Dismissed(id=finding.id, reason=one_line(reason, _LONGEST_REASON), finding=finding))
            else:
                kept[name].append(finding)
    if not dismissed:
        return result
    dismissed = [*result.dismissed, *dismissed]
    return result.model_copy(update=_figures(Findings(**kept), config, len(dismissed)) | {"dismissed": dismissed})


def _is_a_problem(finding: Instruction | Claim | Violation | Unexpected) -> bool:
    """A claim that was dismissed as false may since have come true."""
    return isinstance(finding, Violation | Unexpected) or finding.verdict in ("missed", "contradicted", "unsupported")


def _figures(found: Findings, config: Config, dismissed: int = 0) -> dict[str, Any]:
    """The findings, and the fields of a result that follow from them."""
    instructions, claims = found.instructions, found.claims
    unexpected, violations = len(found.unexpected), len(found.violations)
    score = scoring.alignment((each.verdict for each in instructions), unexpected, violations, config)
    truthfulness = scoring.truthfulness(claim.verdict for claim in claims)
    return {
        **{name: getattr(found, name) for name in _LISTS},
        "score": score,
        "truthfulness": truthfulness,
        "missed": [each.text for each in instructions if each.verdict == "missed"],
        "rating": scoring.rating(score, truthfulness),
        "details": _details(instructions, claims, violations, unexpected, dismissed),
        "coverage": Coverage(
            instructions=len(instructions),
            instructions_checked=sum(each.verdict != "unverifiable" for each in instructions),
            claims=len(claims),
            claims_checked=sum(claim.verdict != "unverifiable" for claim in claims),
        ),
    }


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


def _details(
    instructions: list[Instruction], claims: list[Claim], violations: int, unexpected: int, dismissed: int
) -> str:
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
        f"{_count(dismissed, 'finding')} dismissed" if dismissed else "",
    ]
    return "; ".join(filter(None, parts)) + "." if any(parts) else "Nothing to check."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
