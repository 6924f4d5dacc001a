"""The history in one request, which is read backwards until a round turns out to be an answer that is known.

Of what lies before that round only the opening is looked at, so the client may rewrite, shorten or drop the rest.
"""

from typing import Any, NamedTuple

from agentscore_core.model.session import Action
from agentscore_core.traffic.memory import Answer, Memory, Place, gist
from agentscore_core.traffic.requests import ModelRequest
from agentscore_core.traffic.rounds import Round, decode


class Passage(NamedTuple):
    """A round in its place. The opening has a depth of -1. `sequel` marks what the model was told there."""

    decoded: Round
    messages: list[Any]
    place: Place
    sequel: int

    @property
    def depth(self) -> int:
        return self.place[1]


class History:
    def __init__(self, request: ModelRequest) -> None:
        self.request = request
        opening = decode(request.api, request.opening)
        self._is_gemini_cli = opening.is_gemini_cli
        self.name = hash((request.api, *opening.prompts))
        self.system = "\n\n".join(dict.fromkeys(filter(None, [request.system, *opening.system])))
        self.opening = self._passage(opening, request.opening, -1)

    def decode(self, messages: list[Any], waiting: list[Action] | None = None) -> Round:
        return decode(self.request.api, messages, waiting or (), is_gemini_cli=self._is_gemini_cli)

    def find(self, memory: Memory) -> tuple[Answer | None, list[Passage]]:
        """The latest known answer, and the rounds from that one on. Failing one, the opening and all rounds."""
        passages: list[Passage] = []
        for depth in reversed(range(len(self.request.rounds))):
            passage = self._rounds(depth, depth)
            if answer := memory.recognise(passage.decoded, passage.place, passage.sequel):
                return answer, [self._widened(passage, answer), *reversed(passages)]
            passages.append(passage)
        return None, [self.opening, *reversed(passages)]

    def _widened(self, passage: Passage, answer: Answer) -> Passage:
        """Some clients put each result straight after its call, which makes several rounds of one answer."""
        waiting = [(call.id, call.gist) for call in answer.calls if call.action and not call.is_superseded]
        start, found = passage.depth, len(passage.decoded.calls)
        while start and 0 < found < len(waiting):
            calls = self._rounds(start - 1, start - 1).decoded.calls
            if not any((call.id, gist(call)) in waiting for call in calls):
                break
            start, found = start - 1, found + len(calls)
        if start == passage.depth:
            return passage
        return self._rounds(start, passage.depth)._replace(sequel=passage.sequel)

    def _rounds(self, first: int, last: int) -> Passage:
        messages = self.request.slice(first, last)
        return self._passage(self.decode(messages), messages, last)

    def _passage(self, decoded: Round, messages: list[Any], depth: int) -> Passage:
        results = [(call.id, call.outcome, repr(call.result)) for call in decoded.calls[-1:]]
        return Passage(decoded, messages, (self.name, depth), hash((self.name, depth, *results, *decoded.told)))
