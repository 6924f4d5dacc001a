"""A session from messages that a program holds, by way of the same readers as a file's."""

from collections.abc import Iterable, Mapping
from typing import Any

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.formats.table import format_named
from agentscore_core.readers.io.dispatch import Place, read_out, sessions_in
from agentscore_core.readers.io.records import FormatError, Record
from agentscore_core.readers.memory.plain import Copier

_NAME = "messages"


def session_from_messages(
    messages: Iterable[Any],
    *,
    format: str | None = None,
    system: str | None = None,
    id: str | None = None,
    agent: str | None = None,
    model: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Session:
    """The session that a list of messages tells of. They may be plain data, a framework's own objects, or both."""
    place, copier = Place(_NAME, None, forced=format_named(format)), Copier()
    try:
        document = {"messages": [copier.copy(message) for message in messages]}
    except FormatError as error:
        raise place.error(str(error)) from None
    session = next(read_out(sessions_in(iter([Record(1, document)]), place)))
    if isinstance(session, SessionError):
        raise session
    session.source = None
    session.id = id or "session"
    session.agent, session.model = agent or session.agent, model or session.model
    session.system_prompt = "\n\n".join(filter(None, (system, session.system_prompt))) or None
    session.metadata |= metadata or {}
    return session
