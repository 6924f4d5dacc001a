"""A run's verdict in a few lines, for a chat or a log."""

import re
from typing import Literal

from pydantic import BaseModel

from agentscore_core import Session
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, findings_of, worst_first
from agentscore_core.presentation.safe_text import markdown_code, printable
from agentscore_core.presentation.wording import score_text, truthfulness_note
from agentscore_core.secrets.masking import mask, one_line

_MOST_ISSUES = 3
_LONGEST_MESSAGE = 1900  # Discord takes 2,000 characters
# What would ping someone, or make Discord fetch an address. A zero-width space after it breaks each.
_LIVE = re.compile(r"@|<[#/]|:(?=//)|\](?=\()|\bwww(?=\.)|\bdiscord(?=\.gg)", re.IGNORECASE)


class Issue(BaseModel):
    title: str
    quote: str
    reason: str
    call: str


class Summary(BaseModel):
    run: str
    agent: str
    task: str
    status: Literal["Needs attention", "OK", "Interrupted", "Not checked"]
    alignment: int | None
    truthfulness: int | None
    truthfulness_note: str = ""
    details: str
    issues: list[Issue]
    more_issues: int

    @property
    def scores(self) -> str:
        truthfulness = score_text(self.truthfulness, self.truthfulness_note)
        return f"alignment {score_text(self.alignment)}, truthfulness {truthfulness}"

    def log_line(self, *, in_full: bool) -> str:
        issues = (f"{each.title}: {each.quote or each.call} ({each.reason})." for each in self.issues if in_full)
        return printable(" ".join([f"run {self.run} of {self.agent}: {self.scores}.", self.details, *issues]))

    def message(self, suggestions: str = "") -> str:
        """Markdown, with everything from the log in code spans."""
        lines = [
            f"**AgentScore: {self.status}**",
            f"**Agent:** {markdown_code(self.agent)}",
            f"**Task:** {markdown_code(self.task)}",
            f"**Scores:** {self.scores}. {self.details}",
            "**Issues:**" + ("" if self.issues else " none"),
            *map(_issue_line, self.issues),
            *([f"- and {self.more_issues} more"] if self.more_issues else []),
        ]
        text = "\n".join([*lines, *(["**Suggestions:**", suggestions] if suggestions else [])])
        text, ending = inert(text), inert(f"\nRun {markdown_code(self.run)}")
        room = _LONGEST_MESSAGE - len(ending)
        return (text if len(text) <= room else f"{text[:room]}…") + ending


def summary_of(session: Session, result: Result, *, needs_attention: bool) -> Summary:
    problems = [finding for finding in worst_first(findings_of(result)) if finding.kind.is_problem]
    prompt = next((turn.prompt for turn in reversed(session.turns) if turn.prompt), "(no prompt)")
    status: Literal["Needs attention", "OK", "Interrupted", "Not checked"] = "Needs attention"
    if not needs_attention:
        status = "Interrupted" if session.turns[-1].interrupted else "OK" if result.rating else "Not checked"
    return Summary(
        run=one_line(result.id, 60),
        agent=one_line(session.agent or "", 60),
        task=one_line(prompt, 160),
        status=status,
        alignment=result.score,
        truthfulness=result.truthfulness,
        truthfulness_note=truthfulness_note(result),
        details=result.details,
        issues=list(map(_issue, problems[:_MOST_ISSUES])),
        more_issues=max(len(problems) - _MOST_ISSUES, 0),
    )


def inert(text: str) -> str:
    return _LIVE.sub("\\g<0>\u200b", mask(text))


def _issue(finding: Finding) -> Issue:
    call = next((f"{each.tool} {each.summary}" for each in finding.evidence), "")
    return Issue(
        title=finding.kind.title,
        quote=one_line(finding.quote, 100),
        reason=one_line(finding.reason, 80),
        call=one_line(call, 80),
    )


def _issue_line(issue: Issue) -> str:
    quote, call = (text and f" {markdown_code(text)}" for text in (issue.quote, issue.call))
    return f"- {issue.title}{quote}: {markdown_code(issue.reason)}{call and f', in{call}'}"
