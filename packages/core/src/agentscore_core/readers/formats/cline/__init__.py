"""Cline's tasks, and those of Roo Code and Kilo Code: `api_conversation_history.json`, or Cline 3's `*.messages.json`.

They look like Anthropic messages, but calls may be XML in a reply, and results plain text of the user's.
"""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, text_of
from agentscore_core.readers.formats.cline.conversation import Conversation
from agentscore_core.readers.formats.cline.task_folder import add_task_files
from agentscore_core.readers.io.records import FormatError

_OPENING_MESSAGES = 3
_AGENTS = ("lead", "subagent", "teammate")


def matches(fields: Fields) -> bool:
    messages = items_of(fields.get("messages"))
    if not messages or not (_is_stored_by_cline_3(fields) or any(map(_is_clines, messages[:_OPENING_MESSAGES]))):
        return False
    return not any(fields_of(message).get("toolcalls") for message in messages)  # as it was sent to OpenAI's API


def read(fields: Fields, path: Path | None) -> Iterator[Session]:
    if not (messages := items_of(fields.get("messages"))):
        raise FormatError('not a session: it has no "messages"')
    conversation = Conversation(messages)
    conversation.builder.name(fields.get("sessionid"))
    conversation.builder.add_each(messages, "message", conversation.add)
    if path:
        add_task_files(conversation, path.absolute())
    yield conversation.builder.finish()


def _is_stored_by_cline_3(fields: Fields) -> bool:
    return fields.keys() >= {"sessionid", "updatedat", "version"} and keyword(fields.get("agent")) in _AGENTS


def _is_clines(message: object) -> bool:
    if not isinstance(message, dict):
        return False
    text = text_of(fields_of(message).get("content"))
    return text.startswith('<user_input mode="') or (
        "</environment_details>" in text and any(mark in text for mark in ("<task>", "<user_message>", "] Result:"))
    )
