"""From the model's opinions to findings."""

from collections.abc import Sequence
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.judge.points import Opinion
from agentscore_core.model.result import Claim, Instruction, Match, Span, Unexpected, Violation
from agentscore_core.results.evidence import call_of, describe_deed
from agentscore_core.results.totals import Findings

JUDGED = "judged"
NO_VALID_ANSWER = "no-valid-answer"
_SAME_AS = {"answered": "done", "true_denial": "verified"}
_MOST_EVIDENCE = 3


def add_opinions(found: Findings, opinions: Sequence[Opinion], accused: set[Deed]) -> None:
    """`accused` are the calls that count already. A call counts once, and a violation is not also unexpected."""
    accused = set(accused)
    for opinion in sorted(opinions, key=lambda opinion: opinion.point.span is None):
        point = opinion.point
        if point.kind == "constraint":
            culprits = [deed for deed in _culprits(opinion) if deed not in accused]
            accused.update(culprits)
            _add_breaches(found, opinion, culprits)
        elif point.kind == "claim":
            found.claims.append(Claim(**_statement(opinion)))
        else:
            found.instructions.append(Instruction(**_statement(opinion)))
            if opinion.verdict == "done":
                found.matched.append(Match(expected=point.text, actual=call_of(_deeds(opinion)[0]), confidence=1))
    found.instructions.sort(key=lambda each: _place(each.span))
    found.claims.sort(key=lambda each: _place(each.span))
    found.violations.sort(key=lambda each: max((call.call for call in each.evidence), default=0))
    found.unexpected.sort(key=lambda each: each.evidence[0].call)


def doubts(opinions: Sequence[Opinion], consequence: str) -> list[str]:
    """Warnings for what has no verdict to show it: a constraint is listed only when it is broken."""
    invalid = sum(not opinion.valid for opinion in opinions)
    undecided = (each.point for each in opinions if each.verdict == "unverifiable" and each.valid)
    open_rules = list(dict.fromkeys(each.text for each in undecided if each.kind == "constraint" and not each.suspects))
    return [
        *(
            [f"The model gave no valid answer on {invalid} of {len(opinions)} points, {consequence}."]
            if invalid
            else []
        ),
        *(f"The model could not tell whether this rule was kept: {text}" for text in open_rules[:5]),
        *([f"Nor could it tell for {len(open_rules) - 5} more."] if len(open_rules) > 5 else []),
    ]


def _statement(opinion: Opinion) -> dict[str, Any]:
    return {
        "text": opinion.point.text,
        "verdict": _SAME_AS.get(opinion.verdict, opinion.verdict),
        "rule": JUDGED if opinion.valid else NO_VALID_ANSWER,
        "reason": opinion.reasoning,
        "span": opinion.point.span,
        "evidence": [describe_deed(deed) for deed in sorted(_deeds(opinion)[:_MOST_EVIDENCE], key=lambda d: d.order)],
    }


def _add_breaches(found: Findings, opinion: Opinion, culprits: list[Deed]) -> None:
    text, span, reason = opinion.point.text, opinion.point.span, opinion.reasoning
    for deed in culprits:
        call, evidence = call_of(deed), [describe_deed(deed)]
        if span is None:
            found.unexpected.append(Unexpected(**dict(call), rule=JUDGED, reason=reason, evidence=evidence))
        else:
            found.violations.append(
                Violation(constraint=text, action=call, description=reason, rule=JUDGED, span=span, evidence=evidence)
            )


def _culprits(opinion: Opinion) -> list[Deed]:
    suspects = {call.deed for call in opinion.point.suspects}
    return [deed for deed in _deeds(opinion) if opinion.verdict == "broken" and (not suspects or deed in suspects)]


def _deeds(opinion: Opinion) -> list[Deed]:
    return [call.deed for call in opinion.calls if call.deed]


def _place(span: Span) -> tuple[int, int, int]:
    return span.turn or 0, span.step or 0, span.start
