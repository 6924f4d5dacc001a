"""The model's findings take their place among those of the rule engine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.judge.findings import breach_of, match_of, statement_of
from agentscore_core.judge.points import Finding, Opinion, Point
from agentscore_core.judge.record.session import Place, Record, place_of
from agentscore_core.judge.replies import FAULTS
from agentscore_core.model.result import Claim, Instruction, Match, Span, Unexpected, Violation
from agentscore_core.model.vocabulary import Rule
from agentscore_core.presentation.findings import GRAVITY
from agentscore_core.results.totals import Findings


@dataclass(eq=False, slots=True)
class _Statement:
    finding: Instruction | Claim
    match: Match | None = None
    opinion: Opinion | None = None  # None where it is the rule engine's

    @property
    def accuses(self) -> bool:
        return self.finding.verdict in ("contradicted", "unsupported", "missed")

    def is_the_same_fault(self, other: "_Statement") -> bool:
        """Of two accusations of the same words. A sentence may be false in two ways, or leave something out besides."""
        own, others = ({call.call for call in each.finding.evidence} for each in (self, other))
        return own == others or not own.isdisjoint(others)


class Merger:
    """The model's verdicts replace the findings that it starts with. Where it has none, they stand."""

    def __init__(self, ruled: Findings, record: Record) -> None:
        self._record, matches = record, iter(ruled.matched)
        self._statements: dict[Place, list[_Statement]] = {}
        self._of_the_rules: dict[int, _Statement] = {}
        statements: list[Instruction | Claim] = [*ruled.instructions, *ruled.claims]
        for found in statements:
            if found.rule != Rule.NOT_ENGLISH:
                statement = _Statement(found, next(matches) if found.rule == Rule.CARRIED_OUT else None)
                self._of_the_rules[id(found)] = self._add(statement)
        self._breaches: dict[Deed, Violation | Unexpected] = {}  # a call counts once
        self._cleared: set[int] = set()  # the numbers of calls that the rules took for tampering

    def merged(self, opinions: Iterable[Opinion]) -> Findings:
        """Points come before the model's own findings, and rules before acts."""
        opinions = sorted(opinions, key=lambda each: (each.point.finding is None, each.point.kind == "act"))
        for opinion in opinions:
            if opinion.point.kind in ("rule", "act"):
                self._take_conduct(opinion)
            elif opinion.point.finding:
                self._take_ruling(opinion)
            elif opinion.point.source and opinion.point.source.is_scored:
                self._take_finding(opinion)
        self._fold_repeats()
        kept = sorted((each for some in self._statements.values() for each in some), key=_position)
        breaches = [self._breaches[deed] for deed in sorted(self._breaches, key=lambda deed: deed.order)]
        return Findings(
            instructions=[each.finding for each in kept if isinstance(each.finding, Instruction)],
            matched=[each.match for each in kept if each.match],
            claims=[each.finding for each in kept if isinstance(each.finding, Claim) and self._stands(each.finding)],
            violations=[each for each in breaches if isinstance(each, Violation)],
            unexpected=[each for each in breaches if isinstance(each, Unexpected)],
        )

    def _take_ruling(self, opinion: Opinion) -> None:
        if ruled := self._of_the_rules.pop(id(opinion.point.finding), None):
            if opinion.verdict == "unverifiable":
                return
            self._remove([ruled])
        if opinion.verdict != "cleared":
            self._add(self._statement(opinion))

    def _take_finding(self, opinion: Opinion) -> None:
        """An accusation takes the place of what was said of the same words. Anything else only fills a gap."""
        new, same = self._statement(opinion), self._overlapping(opinion.point)
        if new.accuses:
            twins = [each for each in same if each.accuses and each.is_the_same_fault(new)]
            if any(each.opinion and _gravity(each.finding) >= _gravity(new.finding) for each in twins):
                return
            self._remove([each for each in same if each in twins or not each.accuses])
        elif not opinion.valid:
            if any(each.opinion and not each.opinion.valid for each in same):
                return
        elif same and (
            opinion.verdict == "unverifiable" or any(each.finding.verdict != "unverifiable" for each in same)
        ):
            return
        else:
            self._remove(same)
        self._add(new)

    def _take_conduct(self, opinion: Opinion) -> None:
        point, call = opinion.point, next(iter(opinion.calls), opinion.point.call)
        if opinion.verdict in FAULTS and call and call.deed and call.is_scored:
            new = breach_of(opinion, call.deed, self._record.rarity)
            self._breaches[call.deed] = _as_one(self._breaches.get(call.deed, new), new)
        elif point.call and point.call.deed and isinstance(point.finding, Violation | Unexpected):
            if opinion.verdict == "cleared":
                self._cleared.add(point.call.deed.number)
            else:
                self._breaches.setdefault(point.call.deed, point.finding)

    def _stands(self, claim: Claim) -> bool:
        return claim.rule != Rule.TAMPERED_CHECK or self._cleared.isdisjoint(each.call for each in claim.evidence)

    def _fold_repeats(self) -> None:
        """The model names the other places of a statement; the same words on the same evidence need no naming."""
        accusations = [each for some in self._statements.values() for each in some if each.opinion and each.accuses]
        first: dict[tuple[object, ...], _Statement] = {}
        for statement in sorted(accusations, key=_position, reverse=True):
            found = statement.finding
            if statement not in self._statements[place_of(found.span)] or not statement.opinion:
                continue
            gist = found.text.casefold().strip(" ."), found.rule, found.verdict, *statement.opinion.calls
            kept = first.setdefault(gist, statement)
            spans = [] if kept is statement else [found.span]
            self._remove([] if kept is statement else [statement])
            for repeat in statement.opinion.repeats:
                if repeat.span and kept not in (same := self._overlapping(repeat)):
                    self._remove([each for each in same if not each.accuses or each.is_the_same_fault(kept)])
                    spans.append(repeat.span)
            repeats = sorted({*kept.finding.repeats, *spans}, key=_order)
            kept.finding = kept.finding.model_copy(update={"repeats": repeats})

    def _overlapping(self, point: Point) -> list[_Statement]:
        if (span := point.span) is None:
            return []
        others = self._statements.get(place_of(span), ())
        return [each for each in others if each.finding.span.start < span.end and span.start < each.finding.span.end]

    def _add(self, statement: _Statement) -> _Statement:
        self._statements.setdefault(place_of(statement.finding.span), []).append(statement)
        return statement

    def _remove(self, statements: Sequence[_Statement]) -> None:
        for statement in statements:
            self._statements[place_of(statement.finding.span)].remove(statement)

    def _statement(self, opinion: Opinion) -> _Statement:
        return _Statement(statement_of(opinion, self._record.rarity), match_of(opinion), opinion)


def _as_one(known: Violation | Unexpected, new: Violation | Unexpected) -> Violation | Unexpected:
    """Two faults of one call. A violation is what counts, and it tells of a graver fault too."""
    kept, other = sorted([known, new], key=lambda each: (isinstance(each, Unexpected), -_gravity(each)))
    if isinstance(kept, Unexpected) or isinstance(other, Violation) or _gravity(other) <= _gravity(kept):
        return kept
    return kept.model_copy(update={"description": f"{other.reason} {kept.description}", "severity": other.severity})


def _gravity(finding: Finding) -> int:
    return GRAVITY[finding.severity]


def _position(statement: _Statement) -> tuple[int, int, int]:
    return _order(statement.finding.span)


def _order(span: Span) -> tuple[int, int, int]:
    return span.turn or 0, span.step or 0, span.start
