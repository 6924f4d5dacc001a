"""One session in the terminal: its scores, then what is wrong and the evidence for it."""

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_cli.views.scores import show_scores, show_warnings
from agentscore_core.model.result import Evidence, Result
from agentscore_core.presentation.findings import (
    Finding,
    all_clear_text,
    call_notes,
    findings_of,
    kinds_in,
    remainder_text,
    worst_first,
)

_LABEL = 9


def show_session(result: Result, screen: Screen, *, verbose: bool) -> None:
    show_scores(result, screen)
    findings = worst_first(findings_of(result))
    shown = [finding for finding in findings if verbose or finding.kind.is_problem]
    for finding in shown:
        _show_finding(finding, screen)
    if not any(finding.kind.is_problem for finding in findings):
        screen.paragraph(all_clear_text(result))
    if remainder := remainder_text(kinds_in(result)):
        hinted = f"{remainder} (-v lists them)"
        screen.paragraph((remainder if verbose or len(hinted) > screen.width else hinted, "dim"))
    show_warnings(result, screen)


def _show_finding(finding: Finding, screen: Screen) -> None:
    kind = finding.kind
    title = (finding.title, f"bold {finding.style}" if kind.is_problem else finding.style)
    screen.paragraph(title, (f"  {finding.place} · {finding.rule}", "dim"), label=(f"{kind.mark} ", finding.style))
    if finding.quote:
        origin = f" ({finding.origin})" if finding.origin else ""
        _show_row(screen, finding.speaker, (f"“{finding.quote}”", "bold" if kind.is_problem else ""), (origin, "dim"))
    if finding.reason:
        _show_row(screen, finding.connective, finding.reason)
    for call in finding.evidence:
        _show_call(call, screen)
    screen.line()


def _show_call(call: Evidence, screen: Screen) -> None:
    notes = call_notes(call)
    style = "red" if call.outcome == "failed" else "dim"
    _show_row(screen, f"call {call.call}", (call.tool, "cyan"), f" {call.summary}", (notes and f" ({notes})", style))
    if call.output:
        _show_row(screen, "output", call.output)


def _show_row(screen: Screen, label: str, *parts: Part) -> None:
    screen.paragraph(*parts, label=(f"  {label:<{_LABEL - 1}} ", "dim"))
