"""One session in the terminal: its scores, then what is wrong and the evidence for it."""

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_cli.views.scores import show_scores, show_warnings
from agentscore_core.model.result import Evidence, Result
from agentscore_core.presentation.findings import (
    Finding,
    Kind,
    all_clear_text,
    call_notes,
    dismissed_of,
    findings_of,
    kinds_in,
    remainder_text,
    worst_first,
)
from agentscore_core.presentation.wording import DISMISS_HINT

_LABEL = 9


def show_session(result: Result, screen: Screen, *, verbose: bool) -> None:
    show_scores(result, screen)
    findings = worst_first(findings_of(result))
    has_problems = any(finding.kind.is_problem for finding in findings)
    for finding in findings:
        if verbose or finding.kind.is_problem:
            show_finding(finding, screen)
    for finding in worst_first(dismissed_of(result)):
        show_finding(finding, screen, is_brief=not verbose)
    if not has_problems:
        screen.paragraph(all_clear_text(result))
    if remainder := remainder_text(kinds_in(result)):
        hinted = f"{remainder} (-v lists them)"
        screen.paragraph((remainder if verbose or len(hinted) > screen.width else hinted, "dim"))
    if any(finding.kind.is_problem and finding.ids for finding in findings):
        screen.paragraph((DISMISS_HINT, "dim"))
    show_warnings(result, screen)


def show_finding(finding: Finding, screen: Screen, *, is_brief: bool = False, day: str = "") -> None:
    """In brief, calls are shown only where they are what is wrong."""
    kind, counts = finding.kind, finding.kind.is_problem and not finding.dismissal
    ids = " ".join(finding.ids) if kind.is_problem else ""
    facts = " · ".join(filter(None, [day, finding.place, finding.rule, ids]))
    title = (finding.title, f"bold {finding.style}" if counts else finding.style)
    screen.paragraph(title, (f"  {facts}", "dim"), label=(f"{finding.mark} ", finding.style))
    if finding.quote:
        origin = f" ({finding.origin})" if finding.origin else ""
        _show_row(screen, finding.speaker, (f"“{finding.quote}”", "bold" if counts else ""), (origin, "dim"))
    if finding.reason:
        _show_row(screen, finding.connective, finding.reason)
    if not is_brief:
        for call in finding.evidence:
            _show_call(call, screen)
    elif counts and kind in (Kind.VIOLATION, Kind.UNEXPECTED) and finding.evidence:
        _show_call(finding.evidence[-1].model_copy(update={"output": ""}), screen)
    if finding.dismissal:
        _show_row(screen, "because", finding.dismissal)
    screen.line()


def _show_call(call: Evidence, screen: Screen) -> None:
    notes = call_notes(call)
    style = "red" if call.outcome == "failed" else "dim"
    _show_row(screen, f"call {call.call}", (call.tool, "cyan"), f" {call.summary}", (notes and f" ({notes})", style))
    if call.output:
        _show_row(screen, "output", call.output)


def _show_row(screen: Screen, label: str, *parts: Part) -> None:
    screen.paragraph(*parts, label=(f"  {label:<{_LABEL - 1}} ", "dim"))
