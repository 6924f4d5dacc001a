"""Findings as the notes that stand beside the conversation."""

from dataclasses import dataclass, field

from agentscore_core.model.result import Claim, Evidence, Instruction, Result, Span
from agentscore_core.presentation.findings import Finding, Kind, findings_of


@dataclass(slots=True)
class Citation:
    evidence: Evidence
    label: str = ""  # of the call, once it is found


@dataclass(frozen=True, slots=True)
class Ground:
    reason: str
    rule: str
    citations: list[Citation]


@dataclass(eq=False, slots=True)
class Note:
    """The findings of one kind on one piece of text, such as a rule and each time that it was broken."""

    number: int
    finding: Finding  # the first
    span: Span | None  # an unexpected action is about no text
    grounds: dict[tuple[str, str], Ground] = field(default_factory=dict)
    placed: bool = False
    is_a_repeat: bool = False  # another place of a finding that counts once

    @property
    def kind(self) -> Kind:
        return self.finding.kind

    @property
    def citations(self) -> list[Citation]:
        return [citation for ground in self.grounds.values() for citation in ground.citations]


def notes_of(result: Result) -> list[Note]:
    """Numbered in the order of the conversation."""
    spans: list[Span | None] = [each.span for each in result.instructions]
    spans += [each.span for each in result.claims]
    spans += [each.span for each in result.violations]
    spans += [None] * len(result.unexpected)
    findings = findings_of(result)
    places = [(span, finding, False) for span, finding in zip(spans, findings, strict=True)]
    statements: list[Instruction | Claim] = [*result.instructions, *result.claims]
    places += [(span, found, True) for each, found in zip(statements, findings, strict=False) for span in each.repeats]
    notes: dict[object, Note] = {}
    for span, finding, is_a_repeat in sorted(places, key=lambda place: _position(*place[:2])):
        key = (span, finding.kind, finding.quote) if span else len(notes)
        note = notes.setdefault(key, Note(len(notes) + 1, finding, span, is_a_repeat=is_a_repeat))
        ground = note.grounds.setdefault((finding.reason, finding.rule), Ground(finding.reason, finding.rule, []))
        ground.citations.extend(map(Citation, finding.evidence))
    return list(notes.values())


def _position(span: Span | None, finding: Finding) -> tuple[float, ...]:
    if span is None:
        return finding.turns[0] - 1, -0.5
    return -1 if span.turn is None else span.turn, -1 if span.step is None else span.step, span.end, span.start
