"""Anthropic Messages: a conversation, a saved request, or a request with its response."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import (
    Fields,
    cut_tag,
    fields_of,
    fold,
    integer,
    items_of,
    keyword,
    label,
    telling_messages,
    text_of,
)
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.io.records import FormatError

# Server and MCP tools have blocks of their own: `server_tool_use`, `web_search_tool_result`.
_CALL, _RESULT = "tooluse", "toolresult"
_OPAQUE = frozenset({"encryptedcontent", "encryptedstdout", "encryptedindex"})
_MAX_DEPTH = 8


def matches(fields: Fields) -> bool:
    exchange = _exchange(fields)
    kinds = (keyword(block.get("type")) for message in telling_messages(exchange) for block in _blocks(message))
    return any(kind.endswith((_CALL, _RESULT)) for kind in kinds) or (exchange is not fields and _is_answered(fields))


def read(fields: Fields) -> Iterator[Session]:
    from agentscore_core.readers.formats.outer_parts import add_outer_parts  # Live traffic has no need of it.

    exchange = _exchange(fields)
    if not items_of(exchange.get("messages")):
        raise FormatError('not a session: it has no "messages"')
    conversation = Conversation()
    conversation.builder.describe(exchange)
    conversation.builder.session.system_prompt = text_of(exchange.get("system")).strip() or None
    conversation.builder.add_each(exchange["messages"], "message", conversation.add)
    add_outer_parts(fields, conversation.builder)
    yield conversation.builder.finish()


def _is_answered(fields: Fields) -> bool:
    response = fields_of(fields.get("response"))
    return keyword(response.get("type")) == "message" and isinstance(response.get("content"), list)


def _exchange(fields: Fields) -> Fields:
    """The request's fields, with its response as one more message."""
    if "request" not in fields and "response" not in fields:
        return fields
    request = fields | fields_of(fields.get("request"))
    if not (messages := items_of(request.get("messages"))):
        return fields
    return request | {"messages": [*messages, fields["response"]] if _is_answered(fields) else messages}


def _blocks(message: Fields) -> list[Fields]:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    return [{"type": "text", "text": part} if isinstance(part, str) else fields_of(part) for part in parts]


def _is_foreign(message: Fields) -> bool:
    if message.get("toolcalls"):  # Some proxies write a call both ways.
        return not any(keyword(block.get("type")).endswith(_CALL) for block in _blocks(message))
    return bool(message.get("parts")) and not message.get("content")


class Conversation:
    def __init__(self) -> None:
        self.builder = SessionBuilder()
        self.open_calls = OpenCalls()
        self._last_role = ""

    def add(self, message: Fields) -> None:
        role = keyword(message.get("role"))
        if _is_foreign(message):
            self.builder.note_foreign_message()
        if role == "assistant":
            self._add_response(message)
        elif role in ("user", "tool"):
            self._add_input(message)
        elif role == "system" and not self.builder.session.turns:
            texts = (self.builder.session.system_prompt, text_of(message.get("content")).strip())
            self.builder.session.system_prompt = "\n\n".join(filter(None, texts)) or None
        elif role == "system":
            self.builder.context(text_of(message.get("content")))
        elif role or "content" in message:
            raise FormatError('its "role" is not user, assistant or system')
        elif message:
            self.builder.note_roleless()
        self._last_role = role

    def _add_response(self, message: Fields) -> None:
        timestamp = self.builder.time(message.get("timestamp"))
        if self._last_role != "assistant":
            self.open_calls.start_batch()
        for kind, run in groupby(_blocks(message), key=lambda block: keyword(block.get("type"))):
            blocks = list(run)
            if kind == "text":  # Citations split a reply in the middle of its sentences.
                joint = "" if any(block.get("citations") for block in blocks) else "\n"
                self.builder.reply(joint.join(map(text_of, blocks)), timestamp)
            for block in blocks if kind.endswith((_CALL, _RESULT)) else ():
                if kind.endswith(_RESULT):
                    self._add_result(block)
                elif call := call_of(block, timestamp):
                    self.open_calls.add(call)
                    self.builder.step(call)
                else:
                    raise FormatError("a tool call has no name")

    def _add_input(self, message: Fields) -> None:
        others = []
        for block in _blocks(message):
            if keyword(block.get("type")).endswith(_RESULT):
                self._add_result(block)
            else:
                others.append(block)
        text, reminders = cut_tag(text_of(others), "system-reminder")
        for reminder in reminders:
            self.builder.context(reminder)
        if text.strip():
            self.builder.prompt(text.strip(), self.builder.time(message.get("timestamp")))

    def _add_result(self, block: Fields) -> None:
        call_id, content = label(block.get("tooluseid")), block.get("content")
        call = self.open_calls.find(call_id, None)
        if call is None:
            self.builder.context(text_of(content))
            if not self.open_calls.knows(call_id):
                self.builder.note_stray_result()
            return
        details = fields_of(content)
        call.exit_code = integer(details.get("returncode"))
        failed = keyword(details.get("type")).endswith("error") or call.exit_code
        call.result, call.outcome = _output(content), "failed" if failed else None
        self.builder.warn_each(ending_of(block, call).settle(call))


def _output(content: Any) -> Any:
    """Text where the result is text, and otherwise its data, without pictures and encrypted copies."""
    details = fields_of(content)
    if "stdout" in details:
        return "\n".join(filter(None, (text_of(details.get(stream)) for stream in ("stdout", "stderr"))))
    kinds = {keyword(fields_of(part).get("type")) for part in items_of(content)}
    return text_of(content) if kinds and kinds <= {"text", "image"} else _legible(content)


def _legible(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [_legible(item, depth + 1) for item in value]
    if keyword(fields_of(value).get("type")) == "base64":
        return None
    return {key: _legible(item, depth + 1) for key, item in value.items() if fold(key) not in _OPAQUE}
