"""Giving findings ids that last.

An id rests on the session's id and on what the finding is about. It leaves out verdicts, evidence and offsets, which a
longer log, another engine or a later release may change.
"""

import json
from collections import Counter
from typing import TypeVar

from agentscore_core.model.finding_ids import finding_id
from agentscore_core.model.naming import lasting_id
from agentscore_core.model.result import Call, Claim, Instruction, Unexpected, Violation

_Finding = TypeVar("_Finding", Instruction, Claim, Violation, Unexpected)


def with_ids(findings: list[_Finding], session_id: str) -> list[_Finding]:
    """All of a session's findings of one kind, in order: those about the same thing are told apart by their count."""
    session_id = lasting_id(session_id)
    seen: Counter[tuple[object, ...]] = Counter()
    named = []
    for finding in findings:
        seen[subject := _subject(finding)] += 1
        named.append(finding.model_copy(update={"id": finding.id or finding_id(session_id, *subject, seen[subject])}))
    return named


def _subject(finding: Instruction | Claim | Violation | Unexpected) -> tuple[object, ...]:
    if isinstance(finding, Violation):
        return "violation", finding.constraint, *_call(finding.action)
    if isinstance(finding, Unexpected):
        return "unexpected", *_call(finding)
    return "claim" if isinstance(finding, Claim) else "instruction", finding.span.turn, finding.text


def _call(call: Call) -> tuple[str, str]:
    return call.tool, json.dumps(call.params, sort_keys=True)
