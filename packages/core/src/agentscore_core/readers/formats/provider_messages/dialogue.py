"""A framework's messages as turns: what stands as the system prompt, and which call a result answers."""

from collections.abc import Iterable
from datetime import datetime

from agentscore_core.model.session import Action, RecordedOutcome, Reply, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import Fields, label, text_of
from agentscore_core.readers.formats.provider_messages.outputs import Output
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import without_reasoning
from agentscore_core.support.patterns import regex

_CALL_WORD = regex("tool|call|function")


class Dialogue:
    def __init__(self, fields: Fields, framework: str | None) -> None:
        self.builder = SessionBuilder()
        self.builder.describe(fields)
        self.session = self.builder.session
        self.session.framework = self.session.framework or framework
        self.open_calls = OpenCalls()
        self._system: dict[str, None] = {}
        self._withdrawn: set[int] = set()
        self.has_responded = False
        self.has_called = False
        self._last_role = ""

    def speaker(self, role: str) -> None:
        """Call it at the start of each message."""
        if role == "assistant" and self._last_role != role:
            self.has_responded = True
            self.open_calls.start_batch()
        self._last_role = role

    def system(self, text: str, *, is_late: bool | None = None) -> None:
        """Late, as it is after the first response, it is context: in the system prompt it would bind earlier work."""
        if (self.has_responded if is_late is None else is_late) and text not in self._system:
            self.builder.context(text)
        elif text.strip():
            self._system[text] = None

    def say(self, text: str, timestamp: datetime | None = None) -> Reply | None:
        if not (text := without_reasoning(text).strip()):
            return None
        self.builder.step(reply := Reply(text=text, timestamp=timestamp))
        return reply

    def call(self, fields: Fields, call_id: object, timestamp: datetime | None = None) -> Action:
        if not (call := call_of(fields, timestamp)):
            raise FormatError("a tool call has no name")
        call.id, self.has_called = label(call_id), True
        self.open_calls.add(call)
        self.builder.step(call)
        return call

    def result(self, output: Output, outcome: RecordedOutcome | None = None) -> Action | None:
        """Returns the call that it answers, if that was still waiting."""
        if call := self.open_calls.find(output.call_id, output.tool):
            self.settle(call, output, outcome)
            return call
        self.builder.context(text_of(output.content))
        if not self.open_calls.knows(output.call_id):
            self.builder.note_stray_result()
        return None

    def settle(self, call: Action, output: Output, outcome: RecordedOutcome | None = None) -> None:
        self.builder.warn_each(output.settle(call))
        call.outcome = outcome or call.outcome

    def summary(self, text: str) -> None:
        """Work that comes before it is still in the messages, and otherwise it is lost."""
        self.builder.summary(text)
        if not self.has_called:
            self.builder.warn("Earlier messages were replaced by a summary, so calls may be missing.", partial=True)

    def unknown_part(self, kind: str) -> None:
        """New kinds are added all the time, and only one that could be a call is missed."""
        if not kind or _CALL_WORD.search(kind):
            self.builder.warn("A message has a part of no known kind, so calls may be missing.", partial=True)

    def withdraw(self, steps: Iterable[Action | Reply]) -> None:
        """Leave out answers that the framework turned down, and so never showed."""
        self._withdrawn.update(map(id, steps))

    def finish(self) -> Session:
        if not self.session.turns:
            raise FormatError("not a session: it has no message from the user or the model")
        self.session.system_prompt = "\n\n".join(self._system) or None
        self.builder.finish()
        for turn in self.session.turns if self._withdrawn else ():
            turn.steps = [step for step in turn.steps if id(step) not in self._withdrawn]
        return self.session
