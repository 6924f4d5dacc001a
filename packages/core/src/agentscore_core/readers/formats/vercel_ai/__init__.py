"""The Vercel AI SDK's messages: `ModelMessage`, version 4's `CoreMessage`, and the `UIMessage`s that apps store."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import (
    Fields,
    fields_of,
    first,
    items_of,
    keyword,
    text_of,
    unusual_messages,
)
from agentscore_core.readers.formats.outer_parts import add_outer_parts
from agentscore_core.readers.formats.vercel_ai.chat import Chat, parts_of
from agentscore_core.readers.io.records import FormatError

_READ_KEYS = frozenset({"instructions", "response", "responsemessages"})


def matches(fields: Fields) -> bool:
    messages = _messages(fields)
    return any(map(_is_own, unusual_messages(messages))) and not any(fields_of(m).get("toolcalls") for m in messages)


def read(fields: Fields) -> Iterator[Session]:
    if not (messages := _messages(fields)):
        raise FormatError('not a session: it has no "messages"')
    chat = Chat(fields, "vercel-ai")
    system = first(fields, "system", "instructions", "systemprompt")
    for each in system if isinstance(system, list) else [system]:
        chat.system(text_of(fields_of(each).get("content", each)))
    chat.builder.name(first(fields, "id", "sessionid", "chatid"))
    if isinstance(title := fields.get("title"), str):
        chat.session.metadata["title"] = title
    chat.builder.add_each(messages, "message", chat.add)
    session = chat.finish()
    add_outer_parts({key: value for key, value in fields.items() if key not in _READ_KEYS}, chat.builder)
    yield session


def _messages(fields: Fields) -> list[Any]:
    """Those of a call's options, and then those that its result adds."""
    given = items_of(fields.get("messages")) or items_of(fields.get("prompt"))
    added = items_of(fields.get("responsemessages")) or items_of(fields_of(fields.get("response")).get("messages"))
    return given if not added or given[-len(added) :] == added else given + added


def _is_own(message: Fields) -> bool:
    if message.get("role") is None:
        return False
    is_ui = message.get("parts") is not None
    for part in map(fields_of, parts_of(message)):
        kind, body = keyword(part.get("type")), fields_of(part.get("toolinvocation")) or part
        if kind and body.get("toolcallid") and (body.get("toolname") or (is_ui and kind.startswith("tool"))):
            return True
        if is_ui and (kind == "stepstart" or (kind == "text" and "text" in part and not message.get("content"))):
            return True
    return False
