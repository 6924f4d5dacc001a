"""A result as plain text: for a failed test, a CI report or an agent."""

from collections.abc import Iterable

from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, call_notes, dismissed_of, problems_of, worst_first
from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.wording import score_text, truthfulness_note

_MOST_FINDINGS = 20


def result_text(result: Result) -> str:
    """The scores, the problems and the warnings."""
    truthfulness = score_text(result.truthfulness, truthfulness_note(result))
    scores = f"Alignment {score_text(result.score)}, truthfulness {truthfulness}. {result.details}"
    problems = findings_text(problems_of(result), with_ids=True)
    dismissed = findings_text(dismissed_of(result), with_ids=True)
    warnings = "\n".join(f"warning: {printable(warning)}" for warning in result.warnings)
    return "\n\n".join(filter(None, [scores, problems, dismissed, warnings]))


def findings_text(findings: Iterable[Finding], most: int = _MOST_FINDINGS, *, with_ids: bool = False) -> str:
    """Ids are for people. An agent that had them could dismiss its own findings."""
    merged = worst_first(findings)
    more = [f"... and {len(merged) - most:,} more."] if len(merged) > most else []
    return "\n\n".join([*(_finding_text(finding, with_ids) for finding in merged[:most]), *more])


def _finding_text(finding: Finding, with_ids: bool) -> str:
    origin = f" ({finding.origin})" if finding.origin else ""
    rows = [(finding.speaker, finding.quote and f'"{finding.quote}"{origin}'), (finding.connective, finding.reason)]
    for call in finding.evidence:
        notes = call_notes(call)
        rows += [(f"call {call.call}", f"{call.tool} {call.summary}{notes and f' ({notes})'}"), ("output", call.output)]
    rows.append(("because", finding.dismissal))
    ids = f", id {' '.join(finding.ids)}" if with_ids and finding.ids else ""
    lines = (f"  {label:<8} {printable(text)}" for label, text in rows if text)
    return "\n".join([f"{finding.title} ({finding.place}, {finding.rule}){ids}", *lines])
