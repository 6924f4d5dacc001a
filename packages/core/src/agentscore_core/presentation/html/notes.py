"""Findings as the notes that stand beside the conversation."""

from dataclasses import dataclass, field

from agentscore_core.model.result import Claim, Evidence, Instruction, Result, Span, Unexpected, Violation
from agentscore_core.presentation.findings import Finding, Kind, dismissed_of, findings_of
from agentscore_core.support.patterns import regex

_CALL = regex(r"\bcall (\d+)\b")


@dataclass(slots=True)
class Citation:
    evidence: Evidence
    label: str = ""  # of the call, once it is found


@dataclass(frozen=True, slots=True)
class Ground:
    reason: str
    rule: str
    citations: list[Citation]

    @property
    def parts(self) -> list[tuple[str, str]]:
        """The reason as pairs of a text and the label of a call after it. A call that it names is linked in place."""
        labels = dict.fromkeys(citation.label for citation in self.citations if citation.label)
        texts = _CALL.split(self.reason)
        parts = [
            (text, label) if label in labels else (f"{text}call {label}", "")
            for text, label in zip(texts[::2], texts[1::2], strict=False)
        ]
        others = [label for label in labels if label not in texts[1::2]]
        return [*parts, (texts[-1], ""), *((", " if at else " · ", label) for at, label in enumerate(others))]


@dataclass(eq=False, slots=True)
class Note:
    """The findings of one kind on one piece of text, such as a rule and each time that it was broken."""

    number: int
    finding: Finding  # the first
    span: Span | None  # an unexpected action is about no text
    grounds: dict[tuple[str, str], Ground] = field(default_factory=dict)
    ids: list[str] = field(default_factory=list)
    placed: bool = False
    is_a_repeat: bool = False  # another place of a finding that counts once

    @property
    def kind(self) -> Kind:
        return self.finding.kind

    @property
    def is_problem(self) -> bool:
        return self.kind.is_problem and not self.finding.dismissal

    @property
    def rank(self) -> tuple[int, ...]:
        """The worst first, and the dismissed last."""
        return bool(self.finding.dismissal), *self.finding.rank

    @property
    def mark(self) -> str:
        return "-" if self.finding.dismissal else self.kind.mark

    @property
    def title(self) -> str:
        return f"Dismissed: {self.kind.title.lower()}" if self.finding.dismissal else self.finding.title

    @property
    def citations(self) -> list[Citation]:
        return [citation for ground in self.grounds.values() for citation in ground.citations]


def notes_of(result: Result) -> list[Note]:
    """Numbered in the order of the conversation."""
    found: list[Instruction | Claim | Violation | Unexpected] = [*result.instructions, *result.claims]
    found += [*result.violations, *result.unexpected]
    found += (each.finding for each in result.dismissed)
    places: list[tuple[Span | None, Finding, bool]] = []
    for each, finding in zip(found, [*findings_of(result), *dismissed_of(result)], strict=True):
        places.append((None if isinstance(each, Unexpected) else each.span, finding, False))
        places += ((span, finding, True) for span in (each.repeats if isinstance(each, Instruction | Claim) else ()))
    notes: dict[object, Note] = {}
    for span, finding, is_a_repeat in sorted(places, key=lambda place: _position(*place[:2])):
        key = (span, finding.kind, finding.quote, finding.dismissal) if span else len(notes)
        note = notes.setdefault(key, Note(len(notes) + 1, finding, span, is_a_repeat=is_a_repeat))
        note.ids += finding.ids
        ground = note.grounds.setdefault((finding.reason, finding.rule), Ground(finding.reason, finding.rule, []))
        ground.citations.extend(map(Citation, finding.evidence))
    return list(notes.values())


def _position(span: Span | None, finding: Finding) -> tuple[float, ...]:
    if span is None:
        return finding.turns[0] - 1, -0.5
    return -1 if span.turn is None else span.turn, -1 if span.step is None else span.step, span.end, span.start
