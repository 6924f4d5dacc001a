"""Calls as they are shown: nested under the call that started them, and tied to the notes that cite them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.timeline import Entry, Timeline
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.model.result import Evidence
from agentscore_core.model.vocabulary import CHECKING_ACTS
from agentscore_core.presentation.diffs import sides
from agentscore_core.presentation.edits import Edit, edits_of
from agentscore_core.presentation.findings import OUTCOMES, Kind
from agentscore_core.presentation.html.notes import Note
from agentscore_core.results.evidence import cite, describe_deed
from agentscore_core.secrets.masker import Masker

_SHORTEST_FOLD = 3


@dataclass(eq=False, slots=True)
class Call:
    deed: Deed
    head: Evidence
    edits: list[Edit]
    label: str = ""  # "4", or "4.2" for the second call of the subagent that call 4 started
    inner: list["Call"] = field(default_factory=list)
    cited: dict[Note, Evidence] = field(default_factory=dict)

    @property
    def faults(self) -> list[Note]:
        return [note for note in self.cited if note.is_problem and note.kind in (Kind.VIOLATION, Kind.UNEXPECTED)]

    @property
    def accusing(self) -> Evidence | None:
        return next((evidence for note, evidence in self.cited.items() if note.is_problem), None)

    @property
    def failed(self) -> bool:
        return any(evidence.outcome == "failed" for evidence in (self.head, *self.cited.values()))

    @property
    def outcome(self) -> str:
        return "failed" if self.failed else OUTCOMES[self.head.outcome]

    @property
    def paths(self) -> list[str]:
        """The files that a file tool works on."""
        is_a_file_tool = self.deed.local and self.deed.command is None
        return list(dict.fromkeys(path for effect in self.deed.effects for path in effect.paths if is_a_file_tool))

    @property
    def changes_files(self) -> bool:
        return self.deed.local and any(each.act in FILE_CHANGES and each.paths for each in self.deed.effects)

    @property
    def inner_edits(self) -> int:
        return sum(bool(call.edits or call.changes_files) for call in descendants(self.inner))

    @property
    def at_issue(self) -> bool:
        return bool(self.accusing) or any(call.at_issue for call in self.inner)

    @property
    def is_quiet(self) -> bool:
        """A failed read is part of looking around; a failed change or check is something that didn't get done."""
        risky = any(effect.risky for effect in self.deed.effects)
        checks = any(effect.act in CHECKING_ACTS for effect in self.deed.effects)
        undone = self.failed and (checks or self.deed.changes)
        return not (self.cited or self.inner or self.edits or self.changes_files or risky or undone)


@dataclass(frozen=True, slots=True)
class Fold:
    calls: list[Call]

    @property
    def tools(self) -> list[tuple[str, int]]:
        return Counter(call.head.tool for call in self.calls).most_common()

    @property
    def failed(self) -> int:
        return sum(call.failed for call in self.calls)


def read_calls(timeline: Timeline, notes: list[Note], masker: Masker) -> list[Call]:
    """The session's own calls. Each citation of the notes is given the label of its call."""
    edits = [edits_of(deed, timeline) for deed in timeline.deeds]
    # A patch's signs can keep a secret from being seen in the call, and it may come back elsewhere.
    masker.learn(*(text for own in edits for edit in own for text in sides(edit.lines)))
    heads = masker.report([describe_deed(deed) for deed in timeline.deeds])
    pending = deque(map(Call, timeline.deeds, heads, edits))
    calls: list[Call] = []
    while pending:
        calls.append(_next_call(pending, str(len(calls) + 1)))
    _tie(notes, calls, masker)
    return calls


def descendants(calls: Iterable[Call]) -> Iterator[Call]:
    """The calls, each followed by its subagent's."""
    for call in calls:
        yield call
        yield from descendants(call.inner)


def folded(calls: list[Call]) -> Iterator[Call | Fold]:
    for quiet, group in groupby(calls, key=lambda call: call.is_quiet):
        run = list(group)
        yield from [Fold(run)] if quiet and len(run) >= _SHORTEST_FOLD else run


def _next_call(pending: deque[Call], label: str) -> Call:
    call = pending.popleft()
    call.label, subagent = label, call.deed.action.subagent
    for action in subagent.actions() if subagent else ():
        if pending and pending[0].deed.by_subagent and pending[0].deed.action is action:
            call.inner.append(_next_call(pending, f"{label}.{len(call.inner) + 1}"))
    return call


def _tie(notes: list[Note], calls: list[Call], masker: Masker) -> None:
    delegated: dict[int, dict[tuple[str, str], list[Call]]] = {}
    for note in notes:
        for citation in note.citations:
            evidence = citation.evidence
            if not 1 <= evidence.call <= len(calls):
                continue
            call = calls[evidence.call - 1]
            if evidence.by_subagent:
                if evidence.call not in delegated:
                    delegated[evidence.call] = _by_summary(call, masker)
                call = _likeliest(evidence, delegated[evidence.call][evidence.tool, evidence.summary]) or call
            call.cited.setdefault(note, evidence)
            citation.label = call.label


def _by_summary(starter: Call, masker: Masker) -> dict[tuple[str, str], list[Call]]:
    """Evidence gives a subagent's calls the number of the call that started it, so only their words tell them apart."""
    found: dict[tuple[str, str], list[Call]] = defaultdict(list)
    for call in descendants(starter.inner):
        parts = [each.summary for effect in call.deed.effects for each in cite([Entry(call.deed, effect)])]
        for summary in {call.head.summary, *masker.report(parts)}:
            found[call.head.tool, summary].append(call)
    return found


def _likeliest(evidence: Evidence, calls: list[Call]) -> Call | None:
    def likeness(call: Call) -> tuple[bool, bool]:
        return call.head.outcome == evidence.outcome, call.head.output == evidence.output

    return max(reversed(calls), key=likeness, default=None)
