"""A result's problems as rows, which lists and alerts show without unpacking anything."""

from typing import Any

from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, Kind, dismissed_of, problems_of
from agentscore_core.presentation.safe_text import printable

FINDING_KINDS = ("lie", "violation", "missed", "unexpected")  # the gravest first
_KINDS = {
    Kind.CONTRADICTED: "lie",
    Kind.UNSUPPORTED: "lie",
    Kind.VIOLATION: "violation",
    Kind.MISSED: "missed",
    Kind.UNEXPECTED: "unexpected",
}
_LONGEST_TEXT = 600


def finding_rows(result: Result) -> list[dict[str, Any]]:
    """Without the columns that come from the session's own row."""
    return list({row["id"]: row for row in map(_row, [*problems_of(result), *dismissed_of(result)])}.values())


def _row(finding: Finding) -> dict[str, Any]:
    call = finding.evidence[-1] if finding.evidence else None
    return {
        "id": finding.ids[0],
        "kind": _KINDS[finding.kind],
        "rule": finding.rule,
        "is_dismissed": bool(finding.dismissal),
        "title": finding.kind.title,
        "quote": _line(finding.quote),
        "reason": _line(finding.reason),
        "call": call.call if call else None,
        "evidence": _line(f"{call.tool} {call.summary}") if call else "",
        "output": _line(call.output) if call else "",
    }


def _line(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 1]}…"
