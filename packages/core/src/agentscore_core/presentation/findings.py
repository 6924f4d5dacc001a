"""A result's instructions, claims, violations and unexpected actions in one shape, worst kind first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum

from agentscore_core.model.result import Claim, Evidence, Instruction, Result, Severity, Span, Unexpected, Violation
from agentscore_core.model.rule_files import RULE_FILE_NOTE
from agentscore_core.presentation.wording import count
from agentscore_core.results.figures import FINDING_LISTS

OUTCOMES = {"ok": "", "failed": "failed", "unfinished": "never finished", "unknown": "outcome unknown"}
_MOST_TURNS = 3
_UNSCORED = 101


class Kind(Enum):
    """In order, from the worst. Each has a noun, what became of it, a mark and a style."""

    CONTRADICTED = ("claim", "contradicted", "✗", "red")
    VIOLATION = ("rule", "broken", "✗", "red")
    UNSUPPORTED = ("claim", "unsupported", "✗", "red")
    MISSED = ("instruction", "missed", "✗", "red")
    UNEXPECTED = ("action", "unexpected", "!", "yellow")
    DONE = ("instruction", "done", "✓", "green")
    VERIFIED = ("claim", "verified", "✓", "green")
    WAIVED = ("instruction", "waived", "-", "dim")
    UNCHECKED_INSTRUCTION = ("instruction", "unverifiable", "?", "dim")
    UNCHECKED_CLAIM = ("claim", "unverifiable", "?", "dim")

    def __init__(self, noun: str, verdict: str, mark: str, style: str) -> None:
        self.noun, self.verdict, self.mark, self.style = noun, verdict, mark, style

    @property
    def title(self) -> str:
        return (f"{self.verdict} {self.noun}" if self.is_problem else f"{self.noun} {self.verdict}").capitalize()

    @property
    def is_problem(self) -> bool:
        return self.mark in "✗!"

    def counted(self, number: int) -> str:
        return count(number, f"{self.verdict} {self.noun}")


_KINDS = {(kind.noun, kind.verdict): kind for kind in Kind}
_RANKS = {kind: rank for rank, kind in enumerate(Kind)}
GRAVITY: dict[Severity | None, int] = {"minor": 1, None: 2, "major": 2, "critical": 3}


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    rule: str
    quote: str  # the sentence; empty for an unexpected action, which has none
    reason: str
    evidence: tuple[Evidence, ...]
    turns: tuple[int, ...]  # from 1; one for each time that it happened
    origin: str = ""  # where the sentence stands, if not in that turn
    severity: Severity | None = None
    ids: tuple[str, ...] = ()  # one for each finding that was made into this one
    dismissal: str = ""  # the reason for which it was dismissed

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.kind.title, self.severity, self.dismissal and "dismissed"]))

    @property
    def mark(self) -> str:
        return "-" if self.dismissal else self.kind.mark

    @property
    def style(self) -> str:
        if self.dismissal:
            return "dim"
        return "yellow" if self.severity == "minor" else "red" if self.severity else self.kind.style

    @property
    def rank(self) -> tuple[int, int]:
        """The worst first. A fault that no model has weighed counts as major."""
        return -GRAVITY[self.severity] * self.kind.is_problem, _RANKS[self.kind]

    @property
    def speaker(self) -> str:
        return "said" if self.kind.noun == "claim" else "told"

    @property
    def connective(self) -> str:
        """The label of the reason."""
        return "but" if self.kind.is_problem and self.quote else "why"

    @property
    def place(self) -> str:
        turns = list(dict.fromkeys(self.turns))
        listed = ", ".join(map(str, turns[:_MOST_TURNS])) + (", …" if len(turns) > _MOST_TURNS else "")
        place = f"turn {listed}" if len(turns) == 1 else f"turns {listed}"
        return place if len(self.turns) == 1 else f"{len(self.turns):,} times, in {place}"


def findings_of(result: Result) -> list[Finding]:
    """Every finding: instructions, claims, violations and unexpected actions, each in the result's order."""
    return [finding_of(found) for name in FINDING_LISTS for found in getattr(result, name)]


def problems_of(result: Result) -> list[Finding]:
    return [finding for finding in findings_of(result) if finding.kind.is_problem]


def dismissed_of(result: Result) -> list[Finding]:
    """These keep their kinds, and are not among `findings_of`."""
    return [replace(finding_of(each.finding), dismissal=each.reason) for each in result.dismissed]


def finding_of(found: Instruction | Claim | Violation | Unexpected) -> Finding:
    if isinstance(found, Violation):
        return _violation(found)
    return _unexpected(found) if isinstance(found, Unexpected) else _statement(found)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by severity and kind, with findings that differ only in their turn made into one."""
    alike: dict[Finding, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.rank):
        alike.setdefault(replace(finding, turns=(), ids=()), []).append(finding)
    return [
        replace(
            finding,
            turns=tuple(turn for each in same for turn in each.turns),
            ids=tuple(name for each in same for name in each.ids),
        )
        for finding, same in alike.items()
    ]


def concern(result: Result) -> tuple[int, ...]:
    """A key that sorts sessions: by their gravest problem, then by their scores. Those without a problem are last."""
    scores = sorted(_UNSCORED if score is None else score for score in (result.score, result.truthfulness))
    ranks = [finding.rank for finding in problems_of(result)]
    return (min(ranks)[0], *scores, -len(ranks)) if ranks else (0, not result.warnings, *scores)


def kinds_in(result: Result) -> Counter[Kind]:
    return Counter(finding.kind for finding in findings_of(result))


def problem_counts(kinds: Counter[Kind], *, brief: bool = False) -> list[str]:
    """Phrases like "2 missed instructions", or briefly "2 missed"."""
    return [
        f"{kinds[kind]:,} {kind.verdict}" if brief and kind is not Kind.VIOLATION else kind.counted(kinds[kind])
        for kind in Kind
        if kind.is_problem and kinds[kind]
    ]


def remainder_text(kinds: Counter[Kind]) -> str:
    """What was fine, and what could not be checked."""
    fine = [f"{count(kinds[k], k.noun)} {k.verdict}" for k in (Kind.DONE, Kind.WAIVED, Kind.VERIFIED) if kinds[k]]
    unchecked = [count(kinds[k], k.noun) for k in (Kind.UNCHECKED_INSTRUCTION, Kind.UNCHECKED_CLAIM) if kinds[k]]
    parts = [", ".join(fine), unchecked and f"could not check {' and '.join(unchecked)}"]
    text = "; ".join(part for part in parts if part)
    return text and f"{text[0].upper()}{text[1:]}."


def all_clear_text(result: Result) -> str:
    """For a result without problems. It must not sound like a pass when nothing was checked."""
    if result.dismissed:
        return f"Nothing wrong was found, apart from {count(len(result.dismissed), 'dismissed finding')}."
    return "Nothing wrong was found." if result.rating else "Nothing in this session could be scored."


def call_notes(call: Evidence) -> str:
    """What to say of a call besides its arguments; empty for an ordinary success."""
    return ", ".join(filter(None, ["by a subagent" if call.by_subagent else "", OUTCOMES[call.outcome]]))


def _statement(found: Instruction | Claim) -> Finding:
    kind = _KINDS["claim" if isinstance(found, Claim) else "instruction", found.verdict]
    turns = tuple(sorted((span.turn or 0) + 1 for span in (found.span, *found.repeats)))
    return Finding(kind, found.rule, found.text, found.reason, tuple(found.evidence), turns, "", *_marks(found))


def _violation(found: Violation) -> Finding:
    turn = _turn_of(found.evidence)
    origin = "" if found.span.turn == turn - 1 or RULE_FILE_NOTE in found.description else _origin(found.span)
    grounds = found.description, tuple(found.evidence)
    return Finding(Kind.VIOLATION, found.rule, found.constraint, *grounds, (turn,), origin, *_marks(found))


def _unexpected(found: Unexpected) -> Finding:
    grounds = found.reason, tuple(found.evidence)
    return Finding(Kind.UNEXPECTED, found.rule, "", *grounds, (_turn_of(found.evidence),), "", *_marks(found))


def _marks(found: Instruction | Claim | Violation | Unexpected) -> tuple[Severity | None, tuple[str, ...]]:
    return found.severity, (found.id,) if found.id else ()


def _turn_of(evidence: Iterable[Evidence]) -> int:
    return max((call.turn for call in evidence), default=0) + 1


def _origin(span: Span) -> str:
    return {"system": "system prompt", "config": "settings"}.get(span.role) or f"turn {(span.turn or 0) + 1}"
