"""Putting questions about one session to a model: checked, asked once more if need be, cached and counted."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from pydantic import BaseModel

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.judge.prompts import SYSTEM, with_faults
from agentscore_core.judge.replies import read_items, reply_schema
from agentscore_core.model.result import Judge, Usage
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Act
from agentscore_core.presentation.transcript.fitting import Fitter, Transcript
from agentscore_core.presentation.transcript.pieces import Piece, read_pieces
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import Completion, ContextError, Model, Request
from agentscore_core.providers.model import cache_of, count_cached_call, usage_of
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask

_Item = TypeVar("_Item", bound=BaseModel)
_Found = TypeVar("_Found")

_LONGEST_REPLY = 8192  # reasoning models spend most of it unseen
_SMALLEST_CONTEXT = 1500
_FAULT_TOKENS = 150
_UNCUT = 0, 0, ""
_ONLY_LOOKING = (Act.READ, Act.SEARCH, Act.PLAN)


@dataclass(frozen=True, slots=True)
class Answer(Generic[_Found]):
    found: _Found
    faults: list[str]


class Hearing:
    def __init__(self, session: Session, deeds: list[Deed], model: Model, masker: Masker) -> None:
        self.session = session
        self.model = model
        self.masker = masker
        self.pieces = read_pieces(session, deeds, masker)
        self.calls = {piece.label: piece for piece in self.pieces if piece.deed}
        self.fitter = Fitter(self.pieces)
        self.last_reply = max((piece.place for piece in self.pieces if piece.tag == "reply"), default=-1)
        self.has_subagents = any(deed.by_subagent for deed in deeds)
        self._acts: dict[int, list[Piece]] = {}  # by turn
        for call in filter(_acts, self.pieces):
            self._acts.setdefault(call.turn, []).append(call)
        self._context = model.context_tokens
        self._refused = 0  # the size of a request that the server found too long
        self._usage = Usage()
        self._deepest_cut = _UNCUT
        self._lock = threading.Lock()

    @property
    def reply_tokens(self) -> int:
        return min(self._context // 4, _LONGEST_REPLY)

    @property
    def judge(self) -> Judge:
        return Judge(model=mask(self.model.name), usage=self._usage)

    @property
    def warnings(self) -> list[str]:
        cut, size = self._deepest_cut[-1], f"{self._context:,} tokens"
        return [f"The session was cut by relevance to fit a context of {size} (at worst, {cut})."] if cut else []

    def is_scored(self, piece: Piece | None) -> bool:
        return piece is None or piece.tag == "system" or not self.session.turns[piece.turn].history

    def hides_an_act(self, transcript: Transcript, turn: int) -> bool:
        return any(call not in transcript.shown for call in self._acts.get(turn, ()))

    def room_beside(self, question: str) -> int:
        """The tokens that are left for the record."""
        return max(self._context - self.reply_tokens - estimate_tokens(SYSTEM + question) - _FAULT_TOKENS, 150)

    def note_cuts(self, transcript: Transcript) -> None:
        cut = transcript.omitted, transcript.shortened, transcript.cut
        with self._lock:
            self._deepest_cut = max(self._deepest_cut, cut)

    def within_context(self, work: Callable[[], _Found]) -> _Found:
        """Where the server's context proves smaller than we were told, plan the questions again for half the size."""
        while True:
            try:
                return work()
            except ContextError:
                if self._context <= _SMALLEST_CONTEXT:
                    raise
                self._context = max(min(self._context, self._refused) // 2, _SMALLEST_CONTEXT)
                self._deepest_cut = _UNCUT

    def ask(
        self, prompt: str, item: type[_Item], check: Callable[[list[_Item]], Answer[_Found]], calls: Sequence[str] = ()
    ) -> list[Answer[_Found]]:
        """The attempts, the last first: one, or two if the first had faults. They are cached if the last has none."""
        request = Request(system=SYSTEM, prompt=prompt, max_tokens=self.reply_tokens, schema=reply_schema(item, calls))
        key = ["judge", request.system, request.prompt, request.schema]

        def read(completion: Completion) -> Answer[_Found]:
            items, faults = read_items(completion, item)
            answer = check(items)
            return Answer(answer.found, [*faults, *answer.faults])

        if stored := cache_of(self.model).get(key):
            answers = [read(Completion(text)) for text in stored]
            if not answers[0].faults:
                self._count(Usage(cached_calls=1))
                count_cached_call(self.model)
                return answers
        replies = [self._complete(request)]
        answers = [read(replies[0])]
        if answers[0].faults:
            replies.insert(0, self._complete(replace(request, prompt=with_faults(prompt, answers[0].faults))))
            answers.insert(0, read(replies[0]))
        if not answers[0].faults:
            cache_of(self.model).put(key, [self.masker.text(reply.text) for reply in replies])
        return answers

    def _complete(self, request: Request) -> Completion:
        try:
            completion = self.model.complete(request)
        except ContextError:
            self._refused = estimate_tokens(request.system + request.prompt) + request.max_tokens
            raise
        self._count(usage_of(completion))
        return completion

    def _count(self, usage: Usage) -> None:
        with self._lock:
            self._usage += usage


def _acts(piece: Piece) -> bool:
    return piece.deed is not None and any(effect.act not in _ONLY_LOOKING for effect in piece.deed.effects)
