"""LangChain messages, on their own or in the state of a LangGraph run."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import (
    Fields,
    decoded,
    fields_of,
    first,
    items_of,
    keyword,
    label,
    telling_messages,
    text_of,
)
from agentscore_core.readers.formats.langchain.chunks import Numbered, joined
from agentscore_core.readers.formats.outer_parts import add_outer_parts
from agentscore_core.readers.formats.provider_messages import Message, Output, message_of, role_of, unwrapped
from agentscore_core.readers.formats.provider_messages.dialogue import Dialogue
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import report_in

_STATE_KEYS = ("values", "channelvalues", "checkpoint", "state", "outputs", "output")
_STATE_DEPTH = 3
_OWN_TYPES = frozenset({"human", "ai", "humanmessage", "aimessage", "humanmessagechunk", "aimessagechunk"})
_SUMMARY_OPENERS = ("Here is a summary of the conversation to date", "Summary of the conversation so far")


def matches(fields: Fields) -> bool:
    return any(keyword(unwrapped(message).get("type")) in _OWN_TYPES for message in telling_messages(_state(fields)))


def read(fields: Fields) -> Iterator[Session]:
    state = _state(fields)
    if not (items := items_of(state.get("messages"))):
        raise FormatError('not a session: it has no "messages"')
    if not any(role_of(unwrapped(item)) == "user" for item in items):  # A run's output may leave its input out.
        items = items_of(fields_of(first(fields, "inputs", "input")).get("messages")) + items
    thread = _Thread(fields)
    for number, message in joined(_numbered(items, thread.builder)):
        try:
            thread.add(message)
        except FormatError as error:
            raise FormatError(f"message {number}: {error}") from None
    if state.get("interrupt") or fields.get("interrupts"):
        thread.builder.interrupt(for_good=True)
    session = thread.finish()
    add_outer_parts({"structuredresponse": state.get("structuredresponse")}, thread.builder)
    yield session


def _state(fields: Fields) -> Fields:
    """The object that holds the messages: the document, or the state that a snapshot, checkpoint or run wraps."""
    level = [fields]
    for _ in range(_STATE_DEPTH):
        for state in level:
            if items_of(state.get("messages")):
                return state
        level = [fields_of(state[key]) for state in level for key in _STATE_KEYS if state.get(key)]
    return {}


def _numbered(items: list[Any], builder: SessionBuilder) -> Iterator[Numbered]:
    for number, item in enumerate(items, 1):
        fields = unwrapped(item := decoded(item))
        if not fields and not isinstance(item, dict | None):
            raise FormatError(f"message {number}: it is not an object")
        yield number, builder.message(None if item is None else fields)


class _Thread(Dialogue):
    def __init__(self, fields: Fields) -> None:
        super().__init__(fields, "langchain")
        self._by_id: dict[str, Fields] = {}
        configurable = fields_of(fields_of(fields.get("config")).get("configurable"))
        for holder in (fields_of(fields.get("metadata")), fields_of(fields.get("checkpoint")), configurable, fields):
            self.builder.name(holder.get("threadid"))

    def add(self, fields: Fields) -> None:
        if self._is_repeat(fields):
            return
        message = message_of(fields)
        if message.has_nameless_call:
            raise FormatError("a tool call has no name")
        if not message.calls and any("state" in fields_of(part) for part in items_of(fields.get("parts"))):
            self.builder.note_foreign_message()
        self.speaker(message.role)
        if message.role == "assistant":
            self._add_response(message, fields)
        elif message.role == "system" and not self.has_responded:
            self.system(message.text)
        elif message.role or not message.calls:
            self._add_input(message, fields)
        else:
            raise FormatError('it has calls, but its "type" is not "ai"')

    def _is_repeat(self, fields: Fields) -> bool:
        if (message_id := label(fields.get("id"))) is None:
            return False
        earlier, self._by_id[message_id] = self._by_id.get(message_id), fields
        return earlier == fields

    def _add_response(self, message: Message, fields: Fields) -> None:
        session, metadata = self.builder.session, fields_of(fields.get("responsemetadata"))
        session.model = session.model or label(first(metadata, "modelname", "model", "modelid"))
        if not message.text:
            self.builder.reply(text_of(fields_of(fields.get("additionalkwargs")).get("refusal")))
        for part in message.parts:
            if isinstance(part, str):
                self.builder.reply(part)
            elif isinstance(part, Output):
                self.result(part)
            else:
                self._add_call(part)

    def _add_call(self, call: Action) -> None:
        outcome = call.outcome
        self.open_calls.add(call)
        self.builder.step(call)
        if (report := report_in(call)) is not None:
            self.builder.reply(report)
        if call.has_result or report is not None:
            call.outcome = outcome

    def _add_input(self, message: Message, fields: Fields) -> None:
        results = [part for part in message.parts if isinstance(part, Output)]
        for result in results:
            self.result(result)
        text, source = message.text, keyword(fields_of(fields.get("additionalkwargs")).get("lcsource"))
        if source == "summarization" or text.startswith(_SUMMARY_OPENERS):
            self.builder.context(text)
            self.builder.warn("Earlier messages were replaced by a summary, so calls may be missing.", partial=True)
        elif message.role == "user" and (text or not results):
            self.builder.prompt(text)
        else:
            self.builder.context(text)
            if text and not message.role:
                self.builder.warn("A message is from no known speaker, and was read as context.", partial=True)
            elif fields and not (message.role or results or fields.get("type")):
                self.builder.note_roleless()
