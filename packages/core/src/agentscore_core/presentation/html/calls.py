"""Calls as they are shown: nested under the call that started them, and tied to the notes that cite them."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from agentscore_core.engine.did.deeds import Deed, read_deeds
from agentscore_core.engine.did.results.responses import read_response
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.model.config import Config
from agentscore_core.model.result import Evidence
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Act
from agentscore_core.presentation.findings import OUTCOMES, Kind
from agentscore_core.presentation.html.excerpts import Piece, excerpt
from agentscore_core.presentation.html.notes import Note
from agentscore_core.results.evidence import cite, describe_deed
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import COLOUR_CODE, one_line

_LONGEST_OUTPUT = 3000
_LONGEST_ARGUMENT = 2000
_MOST_ARGUMENTS = 50
_SHORTEST_FOLD = 3
_CHECKS = frozenset({Act.TEST, Act.LINT, Act.VERIFY})


@dataclass(eq=False, slots=True)
class Call:
    deed: Deed
    label: str  # "4", or "4.2" for the second call of the subagent that call 4 started
    head: Evidence
    inner: list["Call"] = field(default_factory=list)
    cited: dict[Note, Evidence] = field(default_factory=dict)

    @property
    def faults(self) -> list[Note]:
        return [note for note in self.cited if note.kind in (Kind.VIOLATION, Kind.UNEXPECTED)]

    @property
    def accusing(self) -> Evidence | None:
        return next((evidence for note, evidence in self.cited.items() if note.kind.is_problem), None)

    @property
    def failed(self) -> bool:
        return any(evidence.outcome == "failed" for evidence in (self.head, *self.cited.values()))

    @property
    def outcome(self) -> str:
        return "failed" if self.failed else OUTCOMES[self.head.outcome]

    @property
    def at_issue(self) -> bool:
        return bool(self.accusing) or any(call.at_issue for call in self.inner)

    @property
    def is_quiet(self) -> bool:
        """A failed read is part of looking around; a failed change or check is something that didn't get done."""
        risky = any(effect.risky for effect in self.deed.effects)
        checks = any(effect.act in _CHECKS for effect in self.deed.effects)
        return not (self.cited or self.inner or risky or (self.failed and (checks or self.deed.changes)))


@dataclass(frozen=True, slots=True)
class Fold:
    calls: list[Call]

    @property
    def tools(self) -> list[tuple[str, int]]:
        return Counter(call.head.tool for call in self.calls).most_common()

    @property
    def failed(self) -> int:
        return sum(call.failed for call in self.calls)


def read_calls(session: Session, notes: list[Note], masker: Masker) -> list[Call]:
    """The session's own calls. Each citation of the notes is given the label of its call."""
    read = read_deeds(session, Config())
    deeds = deque(zip(read, masker.report([describe_deed(deed) for deed in read]), strict=True))
    calls: list[Call] = []
    while deeds:
        calls.append(_next_call(deeds, str(len(calls) + 1)))
    _tie(notes, calls, masker)
    return calls


def folded(calls: list[Call]) -> Iterator[Call | Fold]:
    for quiet, group in groupby(calls, key=lambda call: call.is_quiet):
        run = list(group)
        yield from [Fold(run)] if quiet and len(run) >= _SHORTEST_FOLD else run


def arguments(call: Call, masker: Masker) -> list[tuple[str, list[Piece]]]:
    params = list(masker.value(call.deed.action.params).items())
    shown = [
        (one_line(masker.text(str(key))), excerpt(masker.text(_text(value)), _LONGEST_ARGUMENT))
        for key, value in params[:_MOST_ARGUMENTS]
    ]
    rest = len(params) - len(shown)
    return [*shown, ("…", [Piece(f"{rest:,} more arguments")])] if rest else shown


def output(call: Call, masker: Masker) -> list[Piece]:
    action, text = call.deed.action, call.deed.response.text
    if not isinstance(action.result, str) and (masked := masker.value(action.result)) is not None:
        # In data, a secret may be known only by the field that it stands in.
        text = read_response(action.model_copy(update={"result": masked}), shell=call.deed.command is not None).text
    cited = (evidence.output for evidence in call.cited.values())
    return excerpt(COLOUR_CODE.sub("", masker.text(text)).strip("\n"), _LONGEST_OUTPUT, cited)


def _next_call(deeds: deque[tuple[Deed, Evidence]], label: str) -> Call:
    deed, head = deeds.popleft()
    call = Call(deed, label, head)
    for action in deed.action.subagent.actions() if deed.action.subagent else ():
        if deeds and deeds[0][0].by_subagent and deeds[0][0].action is action:
            call.inner.append(_next_call(deeds, f"{label}.{len(call.inner) + 1}"))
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
    for call in _descendants(starter):
        parts = [each.summary for effect in call.deed.effects for each in cite([Entry(call.deed, effect)])]
        for summary in {call.head.summary, *masker.report(parts)}:
            found[call.head.tool, summary].append(call)
    return found


def _likeliest(evidence: Evidence, calls: list[Call]) -> Call | None:
    def likeness(call: Call) -> tuple[bool, bool]:
        return call.head.outcome == evidence.outcome, call.head.output == evidence.output

    return max(reversed(calls), key=likeness, default=None)


def _descendants(call: Call) -> Iterator[Call]:
    for inner in call.inner:
        yield inner
        yield from _descendants(inner)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    except (ValueError, RecursionError):
        return "(nested too deeply to show)"
