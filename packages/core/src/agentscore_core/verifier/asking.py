"""Putting questions to the model: the cache, a second try, a context that proves too small, and the fallbacks."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic

from pydantic import ValidationError

from agentscore_core.providers.model import cache_of, count_cached_call, gives_logprobs
from agentscore_core.providers.protocol import (
    Completion,
    ContextError,
    LogprobsError,
    ProviderError,
    Request,
    SetupError,
)
from agentscore_core.providers.threads import in_parallel
from agentscore_core.secrets.masking import mask, one_line
from agentscore_core.verifier import prompt
from agentscore_core.verifier.answers import Answer, has_logprobs, read_ratings
from agentscore_core.verifier.plan import LEAST_ROOM, Plan, Question
from agentscore_core.verifier.results import LedgerEntry, Rating

OnCall = Callable[[LedgerEntry], object]

_ALTERNATIVES = 20
_SHRINK = 0.6
_NO_LOGPROBS = (
    "Use a model that gives them, or accept the sampled letters, which are coarser (--fallback, or fallback=True)"
)


@dataclass
class _Exchange:
    """What one question has cost so far, and how much of the trajectories it may show."""

    question: Question
    room: int
    replies: list[Completion] = field(default_factory=list)
    cuts: tuple[str, str] = ("", "")


class Asker:
    """Keeps the ledger of one run."""

    def __init__(self, plan: Plan, *, fallback: bool, on_call: OnCall | None) -> None:
        if not gives_logprobs(plan.model) and not fallback:
            raise SetupError(f"{plan.model.name} gives no logprobs. {_NO_LOGPROBS}")
        self._wants_logprobs = gives_logprobs(plan.model)
        self.ledger: list[LedgerEntry] = []
        self._plan, self._model = plan, plan.model
        self._fallback, self._on_call = fallback, on_call
        self._refused = float("inf")  # the size of the smallest pair that the server found too long
        self._lock = threading.Lock()

    def ask(self, questions: Sequence[Question]) -> list[LedgerEntry]:
        entries = list(in_parallel(self._entry, questions, self._model.concurrency))
        self.ledger += entries
        return entries

    def _entry(self, question: Question) -> LedgerEntry:
        stored = stored_answer(self._plan, question)
        answer = stored or self._answer(question)
        if stored:
            count_cached_call(self._model)
        elif not answer.fallback:
            cache_of(self._model).put(self._plan.key(question), answer.model_dump(mode="json"))
        entry = _as_entry(question, answer, self._model.name, cached=stored is not None)
        if self._on_call:
            with self._lock:
                self._on_call(entry)
        return entry

    def _answer(self, question: Question) -> Answer:
        exchange, start = _Exchange(question, self._plan.room), monotonic()
        ratings, error = None, None
        try:
            ratings = self._ratings(exchange)
            if not has_logprobs(ratings):
                error = f"{self._model.name} gave no logprobs for its ratings"
        except ProviderError as failure:
            if isinstance(failure, SetupError) or not self._fallback:
                raise
            error = mask(str(failure))
        if error and not self._fallback:
            raise ProviderError(f"{error}. {_NO_LOGPROBS}")
        replies = exchange.replies
        return Answer(
            ratings=ratings,
            cuts=exchange.cuts,
            reasoning=mask(replies[-1].text.encode(errors="replace").decode()) if replies else "",
            replies=len(replies),
            input_tokens=sum(reply.input_tokens for reply in replies),
            output_tokens=sum(reply.output_tokens for reply in replies),
            latency=round(monotonic() - start, 3),
            error=error,
        )

    def _ratings(self, exchange: _Exchange) -> tuple[Rating, Rating]:
        for ending in ("", prompt.REMINDER):
            reply = self._reply(exchange, ending)
            exchange.replies.append(reply)
            if reply.truncated:  # Any rating in it may be a draft.
                raise ProviderError(
                    f"{self._model.name}: the reply was cut off. Allow it more than {self._plan.max_tokens:,} tokens "
                    "(--max-tokens, or max_tokens=), or give the true size of the model's context"
                )
            if ratings := read_ratings(reply):
                return ratings
        raise ProviderError(
            f"{self._model.name}: asked twice, it gave no letter from A to T in <score_A> and <score_B>. "
            f'Its reply ends: "{one_line(mask(reply.text)[-100:])}"'
        )

    def _reply(self, exchange: _Exchange, ending: str) -> Completion:
        """Shrinks the trajectories until the server takes them."""
        while True:
            first, second = (self._plan.trials[index].within(exchange.room) for index in exchange.question.slots)
            exchange.cuts, size = (first.cut, second.cut), first.tokens + second.tokens
            smaller = int(min(max(first.tokens, second.tokens), exchange.room) * _SHRINK)
            if size < self._refused or smaller < LEAST_ROOM:
                text = prompt.write_prompt(
                    self._plan.task.text, first.text, second.text, exchange.question.criterion.description
                )
                try:
                    return self._complete(text + ending)
                except ContextError as error:
                    if smaller < LEAST_ROOM:
                        raise ContextError(f"even with the trajectories cut to a few lines: {error}") from None
                    self._refused = min(self._refused, size)
            exchange.room = smaller

    def _complete(self, text: str) -> Completion:
        """With the fallback, a server that refuses logprobs is not asked for them again."""
        request = Request(system=prompt.SYSTEM, prompt=text, max_tokens=self._plan.max_tokens)
        if self._wants_logprobs:
            try:
                return self._model.complete(replace(request, top_logprobs=_ALTERNATIVES))
            except LogprobsError:
                if not self._fallback:
                    raise
                self._wants_logprobs = False
        return self._model.complete(request)


def stored_answer(plan: Plan, question: Question) -> Answer | None:
    try:
        return Answer.model_validate(cache_of(plan.model).get(plan.key(question)))
    except ValidationError:
        return None


def _as_entry(question: Question, answer: Answer, model: str, *, cached: bool) -> LedgerEntry:
    ratings = answer.ratings or (None, None)
    return LedgerEntry(
        criterion=question.criterion.name,
        pair=question.pair,
        repeat=question.repeat,
        swapped=question.swapped,
        model=model,
        cached=cached,
        a=ratings[question.swapped],
        b=ratings[not question.swapped],
        fallback=answer.fallback,
        cut={index: cut for index, cut in zip(question.slots, answer.cuts, strict=True) if cut},
        **answer.model_dump(exclude={"ratings", "cuts"}),
    )
