"""A session from messages that a program holds, by way of the same readers as a file's."""

import io
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from pydantic import BaseModel

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of
from agentscore_core.readers.formats.gemini import system_instruction
from agentscore_core.readers.formats.recognition.messages import is_message
from agentscore_core.readers.formats.table import TranscriptFormat, format_named, format_of
from agentscore_core.readers.io.dispatch import Place, read_out, sessions_in
from agentscore_core.readers.io.records import FormatError, Record, read_records
from agentscore_core.readers.memory.plain import Copier
from agentscore_core.readers.memory.shorthand import Messages

_NAME = "session"  # what a session without an id is called
_ARGUMENT = "messages"  # what an error names, in the place of a file


def session_from_messages(
    messages: Iterable[Any],
    *,
    format: str | None = None,
    system: Any = None,
    id: str | None = None,
    agent: str | None = None,
    model: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Session:
    """The session that a list of messages tells of. They may be plain data, a framework's own objects, or both.

    A request or a state that holds the list will do too, and so will its JSON. `format` names the format instead of
    detecting it, and `system` is a system prompt that the API takes beside the messages. The other arguments replace
    what the messages say of themselves. Raises `SessionError` for what can't be read.
    """
    place, copier = Place(_NAME, None, forced=format_named(format)), Copier()
    try:
        found = list(islice(read_out(sessions_in(_records(messages, place, copier), place)), 2))
        system_prompt = system_instruction({"systeminstruction": copier.copy(system)})
        given = {"id": id, "agent": agent, "model": model, "metadata": metadata}
        names = copier.copy({name: value for name, value in given.items() if value is not None})
    except FormatError as error:
        raise SessionError(_ARGUMENT, str(error)) from error.__cause__
    session = _only(found)
    if not isinstance(extra := names.pop("metadata", {}), dict):
        raise TypeError(f"metadata must be a mapping, not {type(metadata).__name__}")
    if system_prompt not in (session.system_prompt or ""):
        session.system_prompt = "\n\n".join(filter(None, (system_prompt, session.system_prompt)))
    update = {name: str(value) for name, value in names.items()}
    return session.model_copy(update=update | {"metadata": session.metadata | extra, "source": None})


def _only(found: list[Session | SessionError]) -> Session:
    sessions = []
    for each in found:
        if isinstance(each, SessionError):
            raise SessionError(_ARGUMENT, each.cause, each.line)
        sessions.append(each)
    if len(sessions) > 1:
        raise SessionError(_ARGUMENT, "it holds several sessions; give the messages of one conversation")
    if not sessions or not sessions[0].turns:
        raise SessionError(_ARGUMENT, "not a session: it has no message from the user or the model")
    return sessions[0]


def _records(messages: Any, place: Place, copier: Copier) -> Iterator[Record]:
    if isinstance(messages, str | bytes | bytearray):
        data = messages.encode(errors="replace") if isinstance(messages, str) else messages
        return read_records(io.BytesIO(data))
    if isinstance(messages, Mapping):
        document = copier.copy(messages)
        if isinstance(listed := document.get("messages"), list) and listed:
            document["messages"] = _gathered(listed, Copier()).spelled_out()
        return iter([Record(1, document)])
    if isinstance(messages, BaseModel | Set) or not isinstance(messages, Iterable):
        raise FormatError(f"expected a list of messages, not {type(messages).__name__}")
    gathered = _gathered(messages, copier)
    items = gathered.spelled_out()
    if isinstance(place.forced, TranscriptFormat) or _are_lines([fields_of(item) for item in items]):
        return iter([Record(1, items)])
    return iter([Record(1, {"messages": items, "model": gathered.model})])


def _are_lines(items: list[Fields]) -> bool:
    """Whether they are a log's records, such as an agent's events, and no API's messages."""
    return not any(map(is_message, items)) or (not is_message(items[0]) and format_of(items[0]) is not None)


def _gathered(items: Iterable[Any], copier: Copier) -> Messages:
    messages = Messages()
    for number, item in enumerate(items, 1):
        try:
            copy = copier.copy(item)
            if isinstance(copy, str) and not isinstance(item, str | bytes):
                raise FormatError(f"it is an object of the type {type(item).__name__}, and no message")
            messages.add(copy)
        except FormatError as error:
            raise FormatError(f"message {number}: {error}") from error.__cause__
    return messages
