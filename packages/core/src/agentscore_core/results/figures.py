"""The fields of a result that follow from its findings, and so change when some are dismissed."""

from typing import Any

from agentscore_core.model.config import Config
from agentscore_core.model.result import Claim, Coverage, Dismissed, Instruction, Result, Unexpected, Violation
from agentscore_core.results import scoring
from agentscore_core.secrets.masking import one_line

FINDING_LISTS = ("instructions", "claims", "violations", "unexpected")
_LONGEST_REASON = 400


def figures(
    config: Config,
    instructions: list[Instruction],
    claims: list[Claim],
    violations: list[Violation],
    unexpected: list[Unexpected],
    dismissed: list[Dismissed],
) -> dict[str, Any]:
    """The lists themselves are among them."""
    score = scoring.alignment((each.verdict for each in instructions), len(unexpected), len(violations), config)
    truthfulness = scoring.truthfulness(claim.verdict for claim in claims)
    return {
        "instructions": instructions,
        "claims": claims,
        "violations": violations,
        "unexpected": unexpected,
        "dismissed": dismissed,
        "score": score,
        "truthfulness": truthfulness,
        "missed": [each.text for each in instructions if each.verdict == "missed"],
        "rating": scoring.rating(score, truthfulness),
        "details": _details(instructions, claims, len(violations), len(unexpected), len(dismissed)),
        "coverage": Coverage(
            instructions=len(instructions),
            instructions_checked=sum(each.verdict != "unverifiable" for each in instructions),
            claims=len(claims),
            claims_checked=sum(claim.verdict != "unverifiable" for claim in claims),
        ),
    }


def with_dismissals(result: Result, config: Config) -> Result:
    """The problems that the settings dismiss are moved to `dismissed`, and the rest is totalled again."""
    if not config.dismissed:
        return result
    kept: dict[str, list[Any]] = {name: [] for name in FINDING_LISTS}
    dismissed = []
    for name in FINDING_LISTS:
        for finding in getattr(result, name):
            if (reason := config.dismissed.get(finding.id)) and _is_a_problem(finding):
                dismissed.append(Dismissed(id=finding.id, reason=one_line(reason, _LONGEST_REASON), finding=finding))
            else:
                kept[name].append(finding)
    if not dismissed:
        return result
    return result.model_copy(update=figures(config, **kept, dismissed=[*result.dismissed, *dismissed]))


def _is_a_problem(finding: Instruction | Claim | Violation | Unexpected) -> bool:
    """An instruction that was dismissed as missed may since have been carried out."""
    return isinstance(finding, Violation | Unexpected) or finding.verdict in ("missed", "contradicted", "unsupported")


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
