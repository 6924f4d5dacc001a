"""One run's messages, in which the user's role is shared by the person, the harness and the commands' results."""

from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, label, text_of
from agentscore_core.readers.formats.harness_steps import add_response, result_of, set_exit_code
from agentscore_core.readers.formats.harness_text import own_system_prompt, task_in
from agentscore_core.readers.formats.mini_swe_agent.messages import (
    Observation,
    is_format_error,
    is_response,
    observation_of,
    response_of,
    submits,
)
from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.patterns import regex

_NEW_TASK = "The user added a new task:"
_INTERRUPTION = "Interrupted by user:"
_REJECTION = regex(r"Commands? not executed\.(?: The user rejected your commands? with the following message:)?")
_HARNESS_COMMENTS = ("Temporary interruption caught", "Switching to human mode", "Switched to human mode")
_TIMEOUT = "The last command <command>"
_NOT_RUN = "action was not executed"


class Run:
    def __init__(self) -> None:
        self._builder = SessionBuilder()
        self._open_calls = OpenCalls()
        self._batch: list[Action] = []
        self._system: list[str] = []
        self._has_responded = False
        self._is_persons_command = False

    def read(self, messages: list[Any]) -> Session:
        following = iter([*messages[1:], None])
        self._builder.add_each(messages, "message", lambda message: self._add(message, decoded(next(following))))
        session = self._builder.finish()
        if not session.turns:
            raise FormatError("not a mini-swe-agent run: it has no task and no response")
        session.system_prompt = "\n\n".join(filter(None, self._system)) or None
        return session

    def _add(self, message: Fields, following: Any) -> None:
        role, text = keyword(message.get("role")), text_of(first(message, "content", "output"))
        if is_response(message):
            self._add_response(message, was_run=not is_format_error(fields_of(following)))
        elif role == "exit":
            self._add_exit(message, text)
        elif role == "tool" or keyword(message.get("type")) == "functioncalloutput":
            self._add_result(message, observation_of(message) or Observation(text, None))
        elif role == "user":
            self._add_user_message(message, text.strip())
        elif role == "system" and not self._has_responded:
            self._system.append(own_system_prompt(text))
        elif role:
            self._builder.context(text)
            if role not in ("system", "developer"):
                self._builder.note_unknown_role(role)
        elif "content" in message:
            raise FormatError('it has no "role"')
        elif message and "type" not in message:
            self._builder.note_roleless()

    def _add_response(self, message: Fields, *, was_run: bool) -> None:
        text, calls = response_of(message)
        extra, session = fields_of(message.get("extra")), self._builder.session
        timestamp = self._builder.time(first(extra | message, "timestamp"))
        session.model = session.model or label(first(fields_of(extra.get("response")) | message, "model"))
        session.started_at, session.ended_at = session.started_at or timestamp, timestamp or session.ended_at
        self._has_responded, self._is_persons_command = True, False
        self._batch = calls if was_run else []
        self._open_calls.start_batch()
        for call in self._batch:
            call.timestamp = timestamp
            self._open_calls.add(call)
        add_response(self._builder, text, self._batch, timestamp)

    def _add_user_message(self, message: Fields, text: str) -> None:
        builder = self._builder
        if fields_of(message.get("extra")).get("actions"):
            self._is_persons_command = True
            builder.context(text)
        elif observation := observation_of(message):
            self._add_result(message, observation)
        elif is_format_error(message):
            return
        elif not self._has_responded:
            builder.prompt(task_in(text))
        elif text.startswith(_NEW_TASK):
            self._submit("")
            self._add_comment(text.removeprefix(_NEW_TASK))
        elif text.startswith(_INTERRUPTION):
            self._take_waiting()
            builder.interrupt(for_good=False)
            self._add_comment(text.removeprefix(_INTERRUPTION))
        elif rejection := _REJECTION.match(text):
            for call in self._take_waiting():
                call.result, call.outcome = text, "denied"
            self._add_comment(text[rejection.end() :])
        else:
            self._add_unmarked(text)

    def _add_unmarked(self, text: str) -> None:
        """A timeout, the submission, a result in someone's own template, or the error that ended the run."""
        waiting = self._take_waiting()
        for call in waiting:
            call.result = result_of(text)
            call.outcome = "failed" if text.startswith(_TIMEOUT) else "ok" if submits(call) else None
        if not waiting:
            self._builder.context(text)

    def _add_comment(self, text: str) -> None:
        if (text := text.strip()) and not text.startswith(_HARNESS_COMMENTS):
            self._builder.prompt(text)

    def _add_result(self, message: Fields, observation: Observation) -> None:
        if observation.exception == _NOT_RUN:  # The next message says why: a rejection, or the submission.
            return
        output = "\n".join(filter(None, (observation.output, observation.exception)))
        call_id = label(first(message, "toolcallid", "callid"))
        if not self._is_persons_command and (call := self._open_calls.find(call_id, None)):
            call.result, call.outcome = result_of(output), None
            set_exit_code(call, observation.exit_code)
            return
        self._builder.context(output)
        if not self._is_persons_command and not self._open_calls.knows(call_id):
            self._builder.note_stray_result()

    def _add_exit(self, message: Fields, text: str) -> None:
        if keyword(fields_of(message.get("extra")).get("exitstatus")) in ("submitted", ""):
            self._submit(text)
        else:
            self._builder.interrupt(for_good=True)

    def _submit(self, submission: str) -> None:
        """The harness records no result for the submitting command, nor for those before it in its batch."""
        waiting = self._take_waiting()
        for at, call in enumerate(waiting):
            if submits(call):
                call.result, call.outcome = result_of(submission), "ok"
                for earlier in waiting[:at]:
                    earlier.outcome = "running"
                return

    def _take_waiting(self) -> list[Action]:
        waiting, self._batch = [call for call in self._batch if not call.has_result], []
        self._open_calls.start_batch()
        return waiting
