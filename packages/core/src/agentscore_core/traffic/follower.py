"""Following conversations from request to response to request, and announcing only what is new in each."""

from dataclasses import dataclass, replace
from typing import Any

from agentscore_core.model.session import Action, Reply
from agentscore_core.readers.formats.harness_text import own_system_prompt
from agentscore_core.traffic.announcer import Announcer
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.events import Listener, Text
from agentscore_core.traffic.history import History, Passage
from agentscore_core.traffic.memory import MOST_SEQUELS, Answer, Call, Memory, Place, content_marks, id_marks
from agentscore_core.traffic.outputs import Output
from agentscore_core.traffic.requests import ModelRequest
from agentscore_core.traffic.rounds import decode
from agentscore_core.traffic.speakers import Speakers, Thread

_MOST_ATTEMPTS = _MOST_PAUSED = 16
_STORED = "The traffic continues a stored conversation, whose calls it lacks."
_REFERENCES = "Some items are given by their id alone, so calls may be missing."


@dataclass(frozen=True, slots=True)
class Question:
    """A request that waits for its response. `mark` is the same when it is sent again."""

    api: Api
    thread: Thread
    after: Answer
    place: Place
    mark: int
    extends_answer: bool
    conversation: str | None
    is_background: bool
    begun: tuple[Any, ...] = ()  # the messages of an answer that paused, which the response goes on with


class Follower:
    """Not safe to share among threads."""

    def __init__(self, listener: Listener) -> None:
        self._memory = Memory()
        self._speakers = Speakers()
        self._announcer = Announcer(listener, self._speakers)
        self._paused: dict[int, Question] = {}

    def gap(self, text: str) -> None:
        self._announcer.once(Text("gap", text))

    def ask(self, request: ModelRequest) -> Question:
        if request.token and (paused := self._paused.get(_token_mark(request.token))):
            return paused
        history = History(request)
        known, passages = history.find(self._memory)
        answer = known or self._stored(request) or self._start(history)
        self._introduce(answer.thread, history.system)
        thread = self._take(history, answer, passages[0])
        for passage in passages[1:]:
            self._pass_over(answer)
            answer = answer.followed_by(thread, passage.depth)
            self._memory.keep(answer, id_marks(passage.decoded) | content_marks(passage.decoded, passage.place))
            if passage.decoded.has_references:
                self.gap(_REFERENCES)
            thread = self._take(history, answer, passage)
        self._speakers.note(thread, is_working=True, open_calls=[])
        if request.model and not thread.is_aside:
            self._announcer.once(Text("model", request.model))
        mark = hash((answer.serial, request.tools, passages[-1].sequel))
        place = (history.name, len(request.rounds) - request.ends_with_model)
        return Question(
            request.api,
            thread,
            answer,
            place,
            mark,
            request.ends_with_model,
            request.conversation,
            request.is_background,
        )

    def answer(self, question: Question, output: Output) -> None:
        waiting = _stand_ins([call for call in question.after.open_calls() if not call.is_superseded])
        messages = [*question.begun, *output.messages]
        decoded = decode(question.api, messages, waiting.values())
        if output.token:
            self._pause(output.token, replace(question, begun=tuple(messages)))
            if decoded.steps and isinstance(decoded.steps[-1], Reply):  # It may break off in the middle of a word.
                decoded.steps.pop()
        for call, stand_in in waiting.items():
            self._announcer.result(call, stand_in)
        for gap in decoded.gaps:
            self.gap(gap)
        if not (decoded.steps or output.id):
            return
        answer = self._answer_to(question)
        if question.thread is question.after.thread:
            self._pass_over(question.after)
        calls = self._announcer.steps(answer, decoded, is_resent=False)
        names = [hash(name) for name in (("response", output.id), ("conversation", question.conversation)) if name[1]]
        self._memory.keep(answer, [question.mark, *names, *id_marks(decoded), *content_marks(decoded, question.place)])
        open_calls = [call.action for call in calls if call.action]
        self._speakers.note(question.thread, is_working=bool(open_calls), open_calls=open_calls)

    def _pause(self, token: str, question: Question) -> None:
        self._paused[_token_mark(token)] = question
        if len(self._paused) > _MOST_PAUSED:
            del self._paused[next(iter(self._paused))]

    def _answer_to(self, question: Question) -> Answer:
        """A second response to the same request takes the place of the first, unless the client went on from that."""
        answer = self._memory.latest(question.mark)
        if answer and not answer.is_continued and answer.attempts < _MOST_ATTEMPTS:
            answer.attempts += not question.begun
            for call in answer.calls:
                call.is_superseded = True
            return answer
        answer = question.after.followed_by(question.thread, question.place[1])
        answer.places.add(question.place)
        if question.extends_answer:
            self._memory.keep(answer, answer.take_over(question.after))
        return answer

    def _pass_over(self, answer: Answer) -> None:
        """The model has spoken again. Only a tool that Anthropic runs is expected to stay open that long."""
        for call in answer.open_calls():
            if not (call.id or "").startswith("srvtoolu_"):
                self._announcer.give_up(call)

    def _stored(self, request: ModelRequest) -> Answer | None:
        for name in (("response", request.previous_response), ("conversation", request.conversation)):
            if name[1] and (answer := self._memory.latest(hash(name))):
                return answer
        if request.previous_response:
            self.gap(_STORED)
        return None

    def _start(self, history: History) -> Answer:
        """The same opening is a retry until its conversation has gone on. After that it is the same task again."""
        request, prompts = history.request, history.opening.decoded.prompts
        own_mark = hash(("start", history.name, request.tools, request.conversation))
        if (start := self._memory.latest(own_mark)) and (request.rounds or not start.thread.has_gone_on):
            return start
        start = Answer(self._speakers.start(request.tools, history.system, prompts))
        # These prompts were shown to a classifier first, or their request failed and the user added to them.
        for shown in (prompts, prompts[:-1]):
            earlier = self._memory.latest(hash((request.conversation, *shown)))
            if earlier and not (earlier.thread.is_aside or earlier.thread.has_gone_on):
                start.told |= earlier.told
        self._memory.keep(start, [own_mark, hash((request.conversation, *prompts))])
        return start

    def _introduce(self, thread: Thread, system: str) -> None:
        """Only a conversation's first system prompt counts, since many are rebuilt for each request."""
        if system and not (thread.has_system_prompt or thread.is_aside):
            thread.has_system_prompt = True
            self._announcer.once(Text("system", own_system_prompt(system)))

    def _take(self, history: History, answer: Answer, passage: Passage) -> Thread:
        """Announce what is new in one round of a request. Returns the thread that goes on from it."""
        resent = self._announcer.steps(answer, passage.decoded, is_resent=True)
        if passage.sequel in answer.marks:
            return answer.branches.get(passage.sequel, answer.thread)
        others = [call for call in answer.open_calls() if call not in resent]
        if others and (passage.decoded.gaps or passage.depth < 0):  # It may answer calls that it doesn't repeat.
            waiting = _stand_ins(others)
            passage = passage._replace(decoded=history.decode(passage.messages, list(waiting.values())))
            for call, stand_in in waiting.items():
                self._announcer.result(call, stand_in)
        for gap in passage.decoded.gaps:
            self.gap(gap)
        thread = self._tell(history.request, answer, passage)
        answer.note_sequel(passage.sequel, passage.place, thread)
        self._memory.keep(answer, [passage.sequel] if len(answer.marks) < MOST_SEQUELS else [])
        return thread

    def _tell(self, request: ModelRequest, answer: Answer, passage: Passage) -> Thread:
        notes = [Text("context", text) for text in passage.decoded.system if passage.depth >= 0]
        texts, thread = answer.news([*passage.decoded.told, *notes]), answer.thread
        prompts = [each.text for each in texts if each.kind == "prompt"]
        if answer.depth < 0:
            texts = [Text("context", each.text) if self._speakers.is_summary(each.text) else each for each in texts]
        elif passage.depth == len(request.rounds) - 1:
            thread = self._speakers.branch(thread, request.tools, prompts)
        for call in answer.open_calls():
            if thread is answer.thread and (prompts or call.is_superseded):
                self._announcer.give_up(call)
        self._announcer.told(thread, texts)
        return thread


def _token_mark(token: str) -> int:
    """A client may send it back in base64's other alphabet."""
    return hash(token.replace("+", "-").replace("/", "_").rstrip("="))


def _stand_ins(calls: list[Call]) -> dict[Call, Action]:
    """Copies for a reader to fill in. Of calls with one id, only the latest can be answered."""
    latest = {call.id or call.key: call for call in calls}
    return {
        call: Action(tool=call.tool, params=call.action.params, id=call.id) for call in latest.values() if call.action
    }
