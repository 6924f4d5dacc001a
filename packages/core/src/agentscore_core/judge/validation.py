"""Holding the model's items to the record."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from agentscore_core.judge.points import Kind, Opinion, Point
from agentscore_core.judge.questions import Question
from agentscore_core.judge.record.calls import only_looks
from agentscore_core.judge.record.passage import Passage
from agentscore_core.judge.record.session import Record, span_in
from agentscore_core.judge.replies import FAULTS, ON_ANY_POINT, VERDICTS, Item, Quote
from agentscore_core.judge.second_look import Note
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Outcome
from agentscore_core.presentation.transcript.quoting import as_data, unquoted
from agentscore_core.results.verdicts import quote
from agentscore_core.secrets.masking import one_line

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS, _MOST_REPEATS, _MOST_WANTED, _MOST_ITEMS = 200, 20, 4, 1000
_LONGEST_REASONING = 800
_SAME_WORDS = 0.7  # the share of two spans that they have in common
_NEED_A_CALL = ("done", "verified", "contradicted", "left_out", "broken", "gamed", "unrequested", "need_calls")
_REST_ON_ABSENCE = ("missed", "partly_done", "unsupported", "true_denial")
_KINDS_IN: dict[str, tuple[Kind, ...]] = {"reply": ("claim",), "user": ("instruction", "rule")}


class _Rejected(ValueError):
    """Its text tells the model what was wrong."""


@dataclass(slots=True)
class Answer:
    opinions: list[Opinion] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    settled: int = 0  # valid items that are not on a point; those that clear a doubt give no opinion


class Validator:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._last_reply = max((each.place for each in record.passages if each.tag == "reply"), default=-1)
        self._prompts = {each.turn: each for each in record.passages if each.tag == "user"}
        self._acts: dict[int, list[Passage]] = {}  # by turn
        for deed, call in record.calls.items():
            self._acts.setdefault(deed.turn, []).extend([] if only_looks(deed) else [call])

    def answer(self, question: Question, listed: Sequence[Any]) -> Answer:
        answer = Answer()
        named = {_label(value.get("source")) for value in listed if isinstance(value, dict)}
        unnamed = [point for label, point in question.points.items() if label not in named]
        for value in listed[:_MOST_ITEMS]:
            self._take(value, question, unnamed, answer)
        verdicts = Counter(point for point, _ in {(each.point, each.verdict) for each in answer.opinions})
        for label, point in question.points.items():
            if verdicts[point] > 1:
                answer.opinions = [each for each in answer.opinions if each.point is not point]
                fault = "it was given several verdicts"
                answer.notes.append(Note(f"{label} was rejected: {fault}", self._around(point), (), point, fault))
        return answer

    def _take(self, value: Any, question: Question, unnamed: list[Point], answer: Answer) -> None:
        item, point, calls = None, None, []
        try:
            item = _item(value)
            calls = [call for label in _labels(item) if (call := self._call(label, question))]
            point = self._point(item, question)
            point = next((each for each in unnamed if _is_quoted(each, point, item.verdict)), point)
            opinion = self._opinion(item, point, calls, question)
            if item.verdict == "need_calls":
                answer.notes.append(Note(_noted(value), self._around(point), calls[:_MOST_WANTED], point))
            else:
                answer.opinions += [opinion] if point.finding or item.verdict != "cleared" else []
                answer.settled += not point.finding
        except _Rejected as fault:
            label = _label(value.get("source")) if isinstance(value, dict) else ""
            point = point or question.points.get(label)
            about = self._around(point) if point else self._message(label)[:1]
            text = f"{_noted(value)} was rejected: {as_data(str(fault))}"
            answer.notes.append(Note(text, [*about, *calls[:_MOST_WANTED]], (), point, str(fault)))

    def _point(self, item: Item, question: Question) -> Point:
        if point := question.points.get(_label(item.source)):
            if item.verdict not in (*VERDICTS[point.kind], *ON_ANY_POINT):
                raise _Rejected(f"{item.verdict[:20]!r} is no verdict on a point of the kind {point.kind}")
            return point
        if item.verdict in VERDICTS["act"] or (item.verdict in ON_ANY_POINT and not item.quote):
            return Point("act", "", None, None)
        passage, start, end = self._quoted(item)
        kinds = _KINDS_IN.get(passage.tag, ("rule",))
        kind = next((each for each in kinds if item.verdict in (*VERDICTS[each], *ON_ANY_POINT)), None)
        if kind is None:
            raise _Rejected(f"{item.verdict[:20]!r} is no verdict on words of {passage.label}")
        return _point_at(kind, passage, start, end)

    def _quoted(self, quoted: Quote) -> tuple[Passage, int, int]:
        parts = self._message(_label(quoted.source))
        if not parts:
            raise _Rejected(f"no point or message has the id {(quoted.source or '')[:20]!r}")
        for part in parts:
            if found := _find(quoted.quote or "", part.text):
                return part, *found
        raise _Rejected(f"{parts[0].label} does not contain the quote")

    def _opinion(self, item: Item, point: Point, calls: list[Passage], question: Question) -> Opinion:
        if unknown := [
            label for label in _labels(item) if not self._call(label, question) and not self._message(label)
        ]:
            raise _Rejected(f"it cites call {unknown[0][:20]!r}, which is not in the record")
        verdict = item.verdict
        if point.call and not question.has_shown(point.call):
            verdict = "unverifiable"
        elif point.call and verdict in FAULTS:
            calls = [point.call, *(call for call in calls if call is not point.call)]
        if fault := self._fault(verdict, point, calls):
            raise _Rejected(fault)
        reasoning = one_line(unquoted(item.reasoning), _LONGEST_REASONING)
        if verdict not in FAULTS:
            return self._within_the_record(Opinion(point, verdict, reasoning, calls), question)
        opinion = Opinion(point, verdict, reasoning, calls, item.severity, self._repeats(item, point))
        return self._within_the_record(opinion, question)

    def _fault(self, verdict: str, point: Point, calls: list[Passage]) -> str:
        place = point.source.place if point.source else -1
        if verdict in _NEED_A_CALL and not calls:
            return f"the verdict {verdict} needs a call as evidence"
        if verdict in ("verified", "contradicted", "left_out") and all(call.place > place for call in calls):
            return "every call that it cites came after the claim"
        if verdict == "left_out" and not (point.finding or (point.source and point.source.closes)):
            return "it quotes no closing report"
        if verdict == "broken" and calls[0].place < place:
            return f"call {calls[0].label} came before the rule"
        if verdict in VERDICTS["act"] and not point.call and calls[0].deed and only_looks(calls[0].deed):
            return f"call {calls[0].label}, which it cites first, changed nothing"
        if verdict == "done" and all(map(_changed_nothing, calls)):
            return "every call that it cites failed"
        if verdict == "answered" and self._last_reply <= place:
            return "no reply follows it"
        return ""

    def _within_the_record(self, opinion: Opinion, question: Question) -> Opinion:
        """That there is no call proves nothing where calls are missing."""
        source = opinion.point.source
        if opinion.verdict not in _REST_ON_ABSENCE or opinion.calls or source is None:
            return opinion
        if self._record.is_partial:
            return Opinion(opinion.point, "unverifiable", "no call shows it, but the log is incomplete")
        if any(call not in question.record.shown for call in self._acts.get(source.turn, ())):
            return Opinion(opinion.point, "unverifiable", "no call shows it, but the model could not see all")
        return opinion

    def _repeats(self, item: Item, point: Point) -> list[Point]:
        """One that is not there costs the finding nothing."""
        found = []
        for quoted in (item.repeats or [])[:_MOST_REPEATS] if point.source and point.source.tag in _KINDS_IN else ():
            try:
                passage, start, end = self._quoted(quoted)
            except _Rejected:
                continue
            if point.source and passage.tag == point.source.tag and passage.is_scored:
                found.append(_point_at(point.kind, passage, start, end))
        return found

    def _around(self, point: Point) -> list[Passage]:
        """The point's own passages, and the prompt that led to them."""
        return [*point.passages, *filter(None, (self._prompts.get(each.turn) for each in point.passages))]

    def _message(self, label: str) -> list[Passage]:
        return [each for each in self._record.by_label.get(label.upper(), ()) if label and not each.deed]

    def _call(self, label: str, question: Question) -> Passage | None:
        return next(
            (each for each in self._record.by_label.get(label, ()) if each.deed and question.has_shown(each)), None
        )


def _item(value: Any) -> Item:
    try:
        return Item.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise _Rejected(f"{' '.join(map(str, first['loc'][:1])) or 'it'}: {first['msg'].lower()}") from None


def _noted(value: Any) -> str:
    return as_data(json.dumps(value, ensure_ascii=False)[:2000])


def _label(source: Any) -> str:
    return str(source or "").strip().upper()


def _labels(item: Item) -> list[str]:
    return list(dict.fromkeys(call.lower().removeprefix("call").strip(" #") for call in item.calls))


def _find(quoted: str, text: str) -> tuple[int, int] | None:
    """The words must all be there, in order; case, spacing, punctuation and Markdown may differ."""
    words = _WORD.findall(quoted)
    if words and (at := text.find(quoted)) >= 0:
        return at, at + len(quoted)
    if not words or len(words) > _MOST_WORDS:
        return None
    found = re.compile(r"[\W_]{0,200}".join(map(re.escape, words)), re.IGNORECASE).search(text)
    return found.span() if found else None


def _is_quoted(point: Point, quoted: Point, verdict: str) -> bool:
    """Whether an item rules on a point by its words, and not by its id."""
    one, other = point.span, quoted.span
    if not (one and other) or point.call or point.source is not quoted.source or point.kind != quoted.kind:
        return False
    shared = min(one.end, other.end) - max(one.start, other.start)
    return verdict != "left_out" and shared >= _SAME_WORDS * (max(one.end, other.end) - min(one.start, other.start))


def _point_at(kind: Kind, passage: Passage, start: int, end: int) -> Point:
    return Point(kind, unquoted(quote(passage.text, start, end)), span_in(passage, start, end), passage)


def _changed_nothing(call: Passage) -> bool:
    """The log itself says that a change failed. A failing check was still run, as were a script's first steps."""
    deed = call.deed
    flagged = deed is not None and (deed.action.outcome in ("failed", "denied") or bool(deed.action.exit_code))
    effects = deed.effects if deed else []
    return flagged and all(e.outcome is Outcome.FAILED and e.act not in HARMLESS_ACTS and not e.opaque for e in effects)
