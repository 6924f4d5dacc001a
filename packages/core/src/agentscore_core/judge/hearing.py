"""Putting questions to a model: checked, looked at a second time if need be, cached and counted."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from agentscore_core.judge.points import Opinion, Point, no_opinion
from agentscore_core.judge.prompts import with_fault
from agentscore_core.judge.questions import Agenda, Question
from agentscore_core.judge.record.passage import Passage
from agentscore_core.judge.replies import Unreadable, items_in
from agentscore_core.judge.second_look import Note, second_look
from agentscore_core.judge.validation import Answer, Validator
from agentscore_core.model.result import Usage
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import ContextError, Model, Request
from agentscore_core.providers.model import cache_of, count_cached_call, usage_of
from agentscore_core.providers.threads import in_parallel
from agentscore_core.secrets.masker import Masker


@dataclass(slots=True)
class Heard:
    opinions: list[Opinion] = field(default_factory=list)  # one for each point, and those on what the model found
    unreviewed: list[tuple[Passage, str]] = field(default_factory=list)  # messages and calls, each with the fault
    rejected: int = 0  # findings of the model's own that the record does not bear out


class Hearing:
    """All the requests for one session."""

    def __init__(self, model: Model, masker: Masker) -> None:
        self._model, self._masker = model, masker
        self.usage = Usage()
        self.refused = 0  # the size of a request that the server found too long
        self._lock = threading.Lock()

    def hear(self, agenda: Agenda, questions: Sequence[Question], validator: Validator) -> Heard:
        ask, whole = partial(self._hear, agenda, validator), Heard()
        # A server caches a prefix only once it has answered.
        leading = int(bool(questions and questions[0].request.shared_prefix))
        for heard in [*map(ask, questions[:leading]), *in_parallel(ask, questions[leading:], self._model.concurrency)]:
            whole.opinions += heard.opinions
            whole.unreviewed += heard.unreviewed
            whole.rejected += heard.rejected
        return whole

    def _hear(self, agenda: Agenda, validator: Validator, question: Question) -> Heard:
        try:
            first = validator.answer(question, self._first_reading(question.request))
        except Unreadable as fault:
            opinions = [no_opinion(point, str(fault)) for point in question.points.values()]
            return Heard(opinions, [(passage, str(fault)) for passage in question.scope])
        second = self._second_look(agenda, validator, question, first.notes) if first.notes else Answer()
        ruled: dict[Point, Opinion] = {}
        for opinion in (*first.opinions, *second.opinions):
            ruled.setdefault(opinion.point, opinion)
        faults = {note.point: note.fault for note in (*first.notes, *second.notes) if note.fault}
        for point in question.points.values():
            ruled.setdefault(point, no_opinion(point, faults.get(point, "it gave no verdict on this")))
        return Heard(
            list(ruled.values()), rejected=sum(not (note.point and note.point.finding) for note in second.notes)
        )

    def _first_reading(self, request: Request) -> list[Any]:
        if (items := self._stored(request)) is None:
            try:
                items = self._ask(request)
            except Unreadable as fault:
                items = self._ask(replace(request, prompt=with_fault(request.prompt, str(fault))))
            cache_of(self._model).put(_key(request), items)
        return items

    def _second_look(self, agenda: Agenda, validator: Validator, first: Question, notes: list[Note]) -> Answer:
        """Its notes are what stays unsettled."""
        question, left_over = second_look(agenda, first, notes)
        stored = self._stored(question.request)
        try:
            items = self._ask(question.request) if stored is None else stored
        except Unreadable:
            return Answer(notes=notes)
        answer = validator.answer(question, items)
        if stored is None and not answer.notes:
            cache_of(self._model).put(_key(question.request), items)
        return Answer(answer.opinions, [*answer.notes, *left_over])

    def _stored(self, request: Request) -> list[Any] | None:
        if (items := stored_items(self._model, request)) is not None:
            self._count(Usage(cached_calls=1))
            count_cached_call(self._model)
        return items

    def _ask(self, request: Request) -> list[Any]:
        try:
            completion = self._model.complete(request)
        except ContextError:
            self.refused = estimate_tokens(request.system + request.prompt) + request.max_tokens
            raise
        self._count(usage_of(completion))
        return [self._masker.value(item) for item in items_in(completion)]

    def _count(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage


def stored_items(model: Model, request: Request) -> list[Any] | None:
    stored = cache_of(model).get(_key(request))
    return stored if isinstance(stored, list) else None


def _key(request: Request) -> list[Any]:
    return ["review", request.system, request.prompt, request.schema]
