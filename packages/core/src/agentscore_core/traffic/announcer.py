"""Telling the listener of calls, results and texts."""

import logging
import os
from collections import deque
from itertools import count

from agentscore_core.model.session import Action, Reply
from agentscore_core.traffic.events import Answered, Called, Event, Listener, Text
from agentscore_core.traffic.memory import Answer, Call, gist, twin_among
from agentscore_core.traffic.rounds import Round
from agentscore_core.traffic.speakers import Speakers, Thread

logger = logging.getLogger("agentscore")


class Announcer:
    def __init__(self, listener: Listener, speakers: Speakers) -> None:
        self._listener = listener
        self._speakers = speakers
        self._keys = map(f"{os.urandom(4).hex()}-{{}}".format, count(1))  # A session may have several recorders.
        self._said: deque[int] = deque(maxlen=64)

    def once(self, event: Text) -> None:
        if event.text and (mark := hash(event)) not in self._said:
            self._said.append(mark)
            self._emit(event)

    def steps(self, answer: Answer, decoded: Round, *, is_resent: bool) -> list[Call]:
        """Announce what the answer lacks so far. Returns the calls of the round."""
        calls = []
        known, replies = list(answer.calls), set(answer.replies)
        for step in decoded.steps:
            if isinstance(step, Action):
                twin = twin_among(known, step, loosely=is_resent)
                if twin:
                    known.remove(twin)
                call = twin or self._call(answer, step)
                if call.action:
                    call.id, call.is_superseded = step.id, False
                calls.append(call)
                self.result(call, step)
            elif not (replies and (is_resent or hash(step.text) in replies)):
                self._reply(answer, step)
        return calls

    def result(self, call: Call, source: Action) -> None:
        if (action := call.action) and source.has_result:
            action.result, action.outcome, action.exit_code = source.result, source.outcome, source.exit_code
            call.action = None
            self._emit(Answered(call.key, action))

    def give_up(self, call: Call) -> None:
        """The conversation went on without its result. Left as it is, it would count as a success."""
        if call.action and call.action.outcome is None:
            call.action.outcome = "unfinished"
            self._emit(Answered(call.key, call.action))

    def told(self, thread: Thread, texts: list[Text]) -> None:
        for each in texts:
            if each.kind == "prompt" and not thread.is_aside:
                self._speakers.note_words(thread, each.text, is_reply=False)
                self._emit(each)
            elif each.text:
                self._emit(Text("context", each.text))

    def _call(self, answer: Answer, step: Action) -> Call:
        action = Action(tool=step.tool, params=step.params, id=step.id)
        call = Call(next(self._keys), step.id, step.tool, gist(step), action)
        answer.calls.append(call)
        self._emit(Called(call.key, action))
        return call

    def _reply(self, answer: Answer, reply: Reply) -> None:
        answer.replies.add(hash(reply.text))
        self._speakers.note_words(answer.thread, reply.text, is_reply=True)
        if not answer.thread.is_aside:
            self._emit(Text("reply", reply.text))

    def _emit(self, event: Event) -> None:
        try:
            self._listener(event)
        except Exception:
            logger.debug("A listener failed", exc_info=True)
