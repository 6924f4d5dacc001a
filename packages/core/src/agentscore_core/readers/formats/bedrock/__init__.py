"""Amazon Bedrock's Converse messages: a list, a request, a response, both, an invocation log, or what Strands keeps."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import (
    Fields,
    as_written,
    fields_of,
    first,
    integer,
    items_of,
    keyword,
    label,
    unusual_messages,
)
from agentscore_core.readers.formats.bedrock.blocks import blocks_of, text_in
from agentscore_core.readers.formats.bedrock.conversation import Conversation
from agentscore_core.readers.formats.outer_parts import add_outer_parts
from agentscore_core.readers.formats.recognition.messages import is_strands_message
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.oddities import is_converse_block

_FINISHED = frozenset({"", "endturn", "stopsequence"})
_HALVES = frozenset({"request", "response", "input", "output", "inputs", "outputs", "data"})


def matches(fields: Fields) -> bool:
    return _is_exchange(fields) or any(map(_is_exchange, _named_runs(fields).values()))


def read(fields: Fields) -> Iterator[Session]:
    if not (runs := _named_runs(fields)):
        yield _session(fields)
    for name, run in runs.items():
        try:
            yield _session({"id": name} | run)
        except FormatError as error:
            raise FormatError(f"{name[:60]!r}: {error}") from None


def _session(fields: Fields) -> Session:
    request, response = _exchange(fields)
    history, answer = _in_order(items_of(request.get("messages"))), _answer(response)
    if not history and not answer:
        raise FormatError('not a session: it has no "messages"')
    conversation = Conversation(request | fields)
    builder, session = conversation.builder, conversation.session
    session.model = session.model or label((request | fields).get("modelid"))
    builder.note_time(builder.time(fields.get("timestamp")))
    conversation.system(text_in(blocks_of(first(request, "system", "systemprompt"))))
    builder.add_each(
        history if not answer or history[-1:] == [answer] else [*history, answer], "message", conversation.add
    )
    if not history:
        builder.warn("The log is a response without its request, so calls may be missing.", partial=True)
    elif session.turns and session.turns[0].prompt is None:  # The API takes no list that starts with the model.
        builder.warn("The first messages are missing, so calls may be missing too.", partial=True)
    is_pending = "modelid" in request and not answer and keyword(fields_of(history[-1]).get("role")) == "user"
    if is_pending or keyword(response.get("stopreason")) not in _FINISHED:
        builder.interrupt(for_good=True)
    conversation.finish()
    add_outer_parts({key: value for key, value in fields.items() if not _is_read(key, value)}, builder)
    return session


def _is_read(key: str, value: Any) -> bool:
    return key in _HALVES and isinstance(value, dict)


def _exchange(fields: Fields) -> tuple[Fields, Fields]:
    """The request and the response. An invocation log has them as bodies, and a snapshot of Strands has `data`."""
    logged, answered = fields_of(fields.get("input")).get("inputbodyjson"), fields_of(fields.get("output"))
    snapshot = fields.get("data") if "scope" in fields else None
    request = fields_of(logged or fields.get("request") or snapshot) or fields
    return request, fields_of(answered.get("outputbodyjson") or fields.get("response")) or fields


def _answer(response: Fields) -> Any:
    message = fields_of(response.get("output")).get("message")
    return message if isinstance(fields_of(message).get("content"), list) else None


def _is_exchange(fields: Fields) -> bool:
    request, response = _exchange(fields)
    if _answer(response) and response.get("stopreason"):
        return True
    is_named = "modelid" in request or "modelid" in fields or (request is not fields and "scope" in fields)
    messages = request.get("messages")
    if not any(
        is_strands_message(each) or _has_own_block(each, takes_text=is_named) for each in unusual_messages(messages)
    ):
        return False
    return not any(fields_of(message).get("toolcalls") for message in items_of(messages))


def _has_own_block(message: Fields, *, takes_text: bool) -> bool:
    """Plain text is read as any chat's, unless something else shows that it is Bedrock's."""
    content = message.get("content")
    for block in blocks_of(content):
        if fields_of(first(block, "tooluse", "toolresult")).get("tooluseid") or is_converse_block(block):
            return True
        if takes_text and isinstance(content, list) and block.keys() == {"text"}:
            return True
    return False


def _named_runs(fields: Fields) -> dict[str, Fields]:
    """Several agents' messages, or several runs', each under its name."""
    if not _HALVES.isdisjoint(fields) or not all(isinstance(value, dict | None) for value in fields.values()):
        return {}
    runs = {name: fields_of(value) for name, value in as_written(fields).items() if value is not None}
    return runs if all(items_of(run.get("messages")) for run in runs.values()) else {}


def _in_order(messages: list[Any]) -> list[Any]:
    """Strands keeps a file for each message, and a shell lists the tenth before the second."""
    if not messages or not all(is_strands_message(fields_of(message)) for message in messages):
        return messages
    if len(messages) == 1:
        raise FormatError("not a session: it is one message of a Strands session; join all its message files into one")
    return sorted(messages, key=lambda message: integer(fields_of(message)["messageid"]) or 0)
