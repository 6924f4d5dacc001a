"""pydantic-ai's requests and responses, as `all_messages()` and `all_messages_json()` give them."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, items_of, text_of
from agentscore_core.readers.formats.pydantic_ai.run import Run
from agentscore_core.readers.formats.recognition.messages import is_pydantic_ai_message
from agentscore_core.readers.io.records import FormatError

_MESSAGES_TO_RECOGNISE = 5


def matches(fields: Fields) -> bool:
    return any(
        is_pydantic_ai_message(fields_of(decoded(message))) for message in _messages(fields)[:_MESSAGES_TO_RECOGNISE]
    )


def read(fields: Fields) -> Iterator[Session]:
    if not (messages := _messages(fields)):
        raise FormatError('not a session: it has no "messages"')
    run = Run(fields, _lasting_instructions(messages))
    run.builder.add_each(messages, "message", run.add)
    yield run.finish()


def _messages(fields: Fields) -> list[Any]:
    """`all_messages_json()` is often put into a record as the string that it is."""
    return items_of(decoded(first(fields, "messages", "allmessages", "messagehistory", "newmessages")))


def _lasting_instructions(messages: list[Any]) -> str:
    """The lines that every request had. Another agent may take over a history, and is not bound by the first one's."""
    given = (text_of(fields_of(decoded(message)).get("instructions")) for message in messages)
    versions = [text.splitlines() for text in dict.fromkeys(given) if text.strip()]
    if not versions:
        return ""
    lasting = set(versions[0]).intersection(*versions[1:])
    return "\n".join(line for line in versions[0] if line in lasting or not line.strip()).strip()
