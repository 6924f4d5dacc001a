"""Laying a review out in requests: one, unless the session or the answer would outgrow the model."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from agentscore_core.engine.trace import Trace
from agentscore_core.judge import prompts
from agentscore_core.judge.budget import FRAME, USUAL_RECORD, Budget
from agentscore_core.judge.points import Point
from agentscore_core.judge.record.passage import Passage, written_within
from agentscore_core.judge.record.session import Place, Record, place_of, span_in
from agentscore_core.judge.stretches import Stretch, stretches
from agentscore_core.model.config import Config
from agentscore_core.presentation.transcript.fitting import GAP_TOKENS, Fitter, Transcript
from agentscore_core.presentation.transcript.quoting import as_data, estimate_tokens, start_of
from agentscore_core.providers import Request

_LARGEST_SCALE = 40
_SHARE_FOR_A_STRETCH, _SHARE_FOR_ORDERS = 0.5, 0.15  # of a record that can't hold the whole session


@dataclass(frozen=True, slots=True)
class Question:
    request: Request
    points: Mapping[str, Point]  # by their ids
    record: Transcript
    scope: Sequence[Passage]  # what the model is to look for faults in
    first: "Question | None" = None  # for a second look

    def has_shown(self, passage: Passage) -> bool:
        return passage in self.record.shown or (self.first is not None and self.first.has_shown(passage))


class Agenda:
    def __init__(self, trace: Trace, config: Config, context: int) -> None:
        self._masker = trace.masker
        self.budget = Budget(context)
        self.record = Record(trace, config, self.budget.record // 4)
        passages = self.record.passages
        self._fitter = Fitter(passages)
        self._whole: Transcript | None = None
        if self._fitter.brief_tokens <= self.budget.record:
            texts = written_within(passages, min(USUAL_RECORD, self.budget.record), _LARGEST_SCALE)
            self._whole = Transcript("\n".join(texts.values()), texts)
        orders = (each for each in passages if each.tag in ("system", "rules", "user"))
        self._orders = sorted(orders, key=lambda each: (each.tag == "user", -each.place))

    def questions(self, points: Iterable[Point], to_list: Collection[Place]) -> list[Question]:
        """`to_list` are the messages of which the model is to list every statement."""
        scored = [each for each in self.record.passages if each.is_scored and each.tag in ("user", "reply", "call")]
        if not scored:
            return []
        listed = {each for each in scored if not each.deed and place_of(span_in(each, 0, 0)) in to_list}
        room = math.inf if self._whole else self.budget.record * _SHARE_FOR_A_STRETCH
        written = {point: self.written("", point) for point in points}
        parts = list(stretches(self.record.passages, written, listed, self.budget, room))
        return [self._question(each, listed, is_alone=len(parts) == 1) for each in parts]

    def written(self, label: str, point: Point) -> str:
        source = f' from="{point.source.label}"' if point.source else ""
        call = f' call="{point.call.label}"' if point.call else ""
        text = start_of(as_data(self._masker.report(point.text)), self.budget.points)
        return f'<point id="{label}" kind="{point.kind}"{source}{call}>{text}</point>'

    def _question(self, stretch: Stretch, listed: Collection[Passage], *, is_alone: bool) -> Question:
        points = {f"P{number}": point for number, point in enumerate(stretch.points, 1)}
        scope = [each for each in stretch.passages if each.label and each.is_scored]
        lines = [self.written(label, point) for label, point in points.items()] + [prompts.POINTS] * bool(points)
        if messages := [each for each in scope if each in listed]:
            lines.append(prompts.LISTING.format(other="other " * bool(points), messages=_named(messages)))
        if reports := [each for each in scope if each.closes]:
            lines.append(prompts.REPORTS.format(reports=_named(reports)))
        if scope:
            lines.append(prompts.FAULTS.format(scope="" if is_alone else f" from {_id(scope[0])} to {_id(scope[-1])}"))
        question = "\n".join(lines)
        record = self._whole or self._around(stretch, question)
        request = self.budget.request(record.text, question, is_shared=bool(self._whole) and not is_alone)
        return Question(request, points, record, scope)

    def _around(self, stretch: Stretch, question: str) -> Transcript:
        """The stretch, and what the rest of the session has to say about it."""
        reports = (each.text for each in stretch.passages if each.closes)
        focus = " ".join([*(point.text for point in stretch.points), *reports])
        end = max((each.place for each in stretch.needed), default=0)
        needed = {*stretch.needed, *self._orders_before(end)}
        room = self.budget.record + min(self.budget.points + FRAME // 2 - estimate_tokens(question), 0)
        return self._fitter.fit(room, focus, {each.turn for each in stretch.needed}, needed)

    def _orders_before(self, place: int) -> Iterator[Passage]:
        """A call may break a rule that was given long before. Rule files go first, then prompts from the latest."""
        left = self.budget.record * _SHARE_FOR_ORDERS
        for order in self._orders:
            if order.place < place and order.brief_tokens + GAP_TOKENS <= left:
                left -= order.brief_tokens + GAP_TOKENS
                yield order


def _named(messages: Sequence[Passage]) -> str:
    return ", ".join(dict.fromkeys(each.label for each in messages))


def _id(passage: Passage) -> str:
    return f"call {passage.label}" if passage.deed else passage.label
