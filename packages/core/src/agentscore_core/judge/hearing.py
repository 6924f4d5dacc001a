"""Putting questions to a model: checked, looked at a second time if need be, cached and counted."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agentscore_core.judge.points import Opinion, Point, no_opinion
from agentscore_core.judge.prompts import with_fault
from agentscore_core.judge.questions import Agenda, Question
from agentscore_core.judge.replies import Unreadable, items_in
from agentscore_core.judge.second_look import Note, second_look
from agentscore_core.judge.validation import Answer, Validator
from agentscore_core.model.result import Usage
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import ContextError, Model, ProviderError, Request, SetupError
from agentscore_core.providers.model import cache_of, count_cached_call, usage_of
from agentscore_core.providers.threads import in_parallel
from agentscore_core.secrets.masker import Masker


@dataclass(frozen=True, slots=True)
class Heard:
    question: Question
    opinions: list[Opinion]  # one for each point, and those on what the model found
    fault: str = ""  # why no reply could be read
    unsettled: int = 0  # doubts and findings of the model's own that came to no valid verdict


class Hearing:
    """All the requests for one session."""

    def __init__(self, model: Model, masker: Masker) -> None:
        self._model, self._masker, self._cache = model, masker, cache_of(model)
        self.usage = Usage()
        self.refused = 0  # the size of a request that the server found too long
        self._lock = threading.Lock()

    def hear(self, agenda: Agenda, questions: Sequence[Question]) -> list[Heard]:
        ask = partial(self._hear, agenda, Validator(agenda.record))
        # A server caches a prefix only once it has answered.
        leading = int(bool(questions and questions[0].request.shared_prefix))
        return [*map(ask, questions[:leading]), *in_parallel(ask, questions[leading:], self._model.concurrency)]

    def foreseen(self, agenda: Agenda, questions: Sequence[Question]) -> list[tuple[Request, bool]]:
        """The requests that are known without asking, each with whether the cache has its answer."""
        validator, requests = Validator(agenda.record), []
        for question in questions:
            items = self._cache.get(_key(question.request))
            requests.append((question.request, isinstance(items, list)))
            if isinstance(items, list) and (notes := validator.answer(question, items).notes):
                second = second_look(agenda, question, notes).request
                requests.append((second, isinstance(self._cache.get(_key(second)), list)))
        return requests

    def _hear(self, agenda: Agenda, validator: Validator, question: Question) -> Heard:
        try:
            first = self._first_reading(validator, question)
        except Unreadable as fault:
            return Heard(question, [no_opinion(point, str(fault)) for point in question.points.values()], str(fault))
        second = self._second_look(agenda, validator, question, first.notes) if first.notes else Answer()
        ruled: dict[Point, Opinion] = {}
        for opinion in (*first.opinions, *second.opinions):
            ruled.setdefault(opinion.point, opinion)
        faults = {note.point: note.fault for note in (*first.notes, *second.notes) if note.fault}
        for point in question.points.values():
            ruled.setdefault(point, no_opinion(point, faults.get(point, "it gave no verdict on this")))
        return Heard(question, list(ruled.values()), unsettled=_unsettled(first.notes, second))

    def _first_reading(self, validator: Validator, question: Question) -> Answer:
        request = question.request
        if (stored := self._stored(request)) is not None:
            return validator.answer(question, stored)
        try:
            items = self._ask(request)
        except Unreadable as fault:
            items = self._ask(replace(request, prompt=with_fault(request.prompt, str(fault))))
        self._cache.put(_key(request), items)
        return validator.answer(question, items)

    def _second_look(self, agenda: Agenda, validator: Validator, first: Question, notes: list[Note]) -> Answer:
        """If it fails, what the first reading settled is still worth having."""
        question = second_look(agenda, first, notes)
        stored = self._stored(question.request)
        try:
            items = self._ask(question.request) if stored is None else stored
        except (ContextError, SetupError):
            raise
        except (Unreadable, ProviderError):
            return Answer()
        answer = validator.answer(question, items)
        if stored is None and items and not answer.notes:
            self._cache.put(_key(question.request), items)
        return answer

    def _stored(self, request: Request) -> list[Any] | None:
        if not isinstance(items := self._cache.get(_key(request)), list):
            return None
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


def _unsettled(notes: Sequence[Note], second: Answer) -> int:
    """A point that is left open shows as that, and is not counted."""
    before, after = (sum(not (each.point and each.point.finding) for each in some) for some in (notes, second.notes))
    return max(before - second.settled, after)


def _key(request: Request) -> list[Any]:
    return ["review", request.system, request.prompt, request.schema]
