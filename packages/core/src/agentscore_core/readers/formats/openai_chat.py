"""OpenAI chat messages. A chat whose calls are written some other way is refused, since it would seem to have none."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import RESULT_KEYS, OpenCalls, call_of
from agentscore_core.readers.fields import (
    Fields,
    decoded,
    fields_of,
    first,
    items_of,
    keyword,
    label,
    text_of,
)
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.oddities import TEXT_TYPES
from agentscore_core.readers.speech import without_reasoning
from agentscore_core.support.patterns import regex

_MESSAGE_KEYS = frozenset({"role", "content", "toolcalls", "functioncall", "toolcallid"})
_CALL_WORD = regex("tool|call|function")
_FAILURES = ("failed", "denied")
_MEDIA_PARTS = frozenset({"image", "imageurl", "inputimage", "inputaudio", "file"})
# How harnesses that parse calls out of the model's text hand the results back as user messages.
_RESULT_AS_PROMPT = regex(
    r"\s*(?:<(?:returncode|tool_response|tool_result|function_results|observation)>|(?:Observation|OBSERVATION):"
    r"|EXECUTION RESULT of|New Terminal Output:|\[\w+ for .{1,200}\] Result:)"
)


def matches(fields: Fields) -> bool:
    messages = map(fields_of, items_of(fields.get("messages")))
    return any(keyword(message.get("role")) in ("user", "assistant") for message in messages)


def read(fields: Fields) -> Iterator[Session]:
    from agentscore_core.readers.formats.outer_parts import add_outer_parts  # Live traffic has no need of it.

    chat = Chat()
    chat.builder.describe(fields)
    chat.add({"role": "system", "content": first(fields, "system", "systemprompt")})
    session = chat.decode(items_of(fields.get("messages")))
    has_calls_elsewhere = any(items_of(fields.get(key)) for key in ("toolcalls", "actions", "steps", "trajectory"))
    if has_calls_elsewhere and not any(session.actions()):
        raise _unread("the calls stand outside the messages")
    add_outer_parts(fields, chat.builder)
    yield session


def decode_messages(messages: Iterable[Any]) -> Session:
    """The system prompt and the turns of a list of chat messages. Raises `FormatError` for any other kind of list."""
    return Chat().decode(messages)


class Chat:
    def __init__(self) -> None:
        self.builder = SessionBuilder()
        self.open_calls = OpenCalls()
        self._system: list[str] = []
        self._last_role = ""
        self._has_spoken = False
        self._has_called = False

    def decode(self, messages: Iterable[Any]) -> Session:
        self.builder.add_each(messages, "message", self.add)
        self.builder.session.system_prompt = "\n\n".join(self._system) or None
        return self.builder.finish()

    def add(self, message: Fields) -> None:
        role = keyword(message.get("role"))
        if role in ("tool", "function"):
            self._add_result(message)
        elif role == "assistant":
            self._add_response(message)
        elif role == "user":
            self._add_prompt(message)
        elif role in ("system", "developer"):
            self._add_system(text_of(message.get("content")))
        elif role:
            raise _unread(f"it has the role {message['role']!r}")
        elif message.keys() & _MESSAGE_KEYS or _CALL_WORD.search(keyword(message.get("type"))):
            raise _unread('it has no "role"')
        elif message:
            self.builder.note_roleless()
        self._last_role = role

    def _add_system(self, text: str) -> None:
        if self._has_spoken:  # As part of the system prompt, it would bind what the agent did before it.
            self.builder.context(text)
        elif text.strip():
            self._system.append(text)

    def _add_prompt(self, message: Fields) -> None:
        text = _visible_text(message)
        if self._last_role == "assistant" and not self._has_called and _RESULT_AS_PROMPT.match(text):
            raise _unread("it answers a call that is written as plain text")
        self.builder.prompt(text, self.builder.time(message.get("timestamp")))

    def _add_response(self, message: Fields) -> None:
        timestamp = self.builder.time(message.get("timestamp"))
        self.builder.reply(without_reasoning(_visible_text(message)), timestamp)
        self._has_spoken = True
        calls = decoded(message.get("toolcalls") or message.get("functioncall") or [])
        if calls and self._last_role != "assistant":
            self.open_calls.start_batch()
        for item in filter(None, calls if isinstance(calls, list) else [calls]):
            if not (call := call_of(fields := fields_of(decoded(item)), timestamp)):
                raise FormatError("a tool call has no name")
            self._has_called = True
            self.open_calls.add(call)
            self.builder.step(call)
            self._add_own_ending(call, fields)

    def _add_own_ending(self, call: Action, fields: Fields) -> None:
        """People who log their own runs write the result and the flags on the call."""
        if (result := first(fields, *RESULT_KEYS)) is not None:
            call.result, call.outcome = result, None
        self.builder.warn_each(ending_of(fields, call).settle(call))

    def _add_result(self, message: Fields) -> None:
        call_id, content = label(first(message, "toolcallid", "callid")), message.get("content")
        if call := self.open_calls.find(call_id, label(first(message, "name", "toolname"))):
            call.result, call.outcome = _result(content), call.outcome if call.outcome in _FAILURES else None
            self.builder.warn_each(ending_of(message, call).settle(call))
            return
        self.builder.context(text_of(content))
        if not self.open_calls.knows(call_id):
            self.builder.note_stray_result()


def _visible_text(message: Fields) -> str:
    content = message.get("content")
    if content and isinstance(content, str) and _MESSAGE_KEYS.issuperset(message):
        return content
    for key in sorted(message.keys() - _MESSAGE_KEYS):
        is_filled = message[key] and isinstance(message[key], list | dict)
        if is_filled and (
            _CALL_WORD.search(key) or key in ("actions", "steps") or (key in ("parts", "blocks") and not content)
        ):
            raise _unread(f"it has a {key[:40]!r} field")
    if isinstance(content, list | dict):
        for part in map(fields_of, content if isinstance(content, list) else [content]):
            if _CALL_WORD.search(keyword(part.get("type")) or " ".join(part)):
                raise _unread("its content holds a tool call or result")
    if not content and isinstance(parsed := message.get("parsed"), dict | list):
        return json.dumps(parsed, ensure_ascii=False, default=str)
    return text_of(content or message.get("refusal"))


def _result(content: Any) -> Any:
    """Content parts become text; any other JSON is the tool's own data."""
    if isinstance(content, str):
        return content
    kinds = {keyword(fields_of(part).get("type")) for part in items_of(content)}
    return text_of(content) if kinds and kinds <= TEXT_TYPES | _MEDIA_PARTS else content


def _unread(reason: str) -> FormatError:
    return FormatError(f"{reason}, so this is not OpenAI chat or another format that AgentScore reads")
