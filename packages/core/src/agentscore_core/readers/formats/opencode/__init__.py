"""OpenCode's sessions: an export, the events of `run --format json`, the database, or the older tree of files."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import fields_of, items_of, keyword, label
from agentscore_core.readers.formats.opencode import tree
from agentscore_core.readers.formats.opencode.conversation import Conversation
from agentscore_core.readers.formats.recognition.transcripts import is_opencode_session


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    conversation = Conversation()
    for fields in transcript:
        is_whole = "messages" in fields or is_opencode_session(fields)
        session_id = label(fields.get("sessionid") or fields_of(fields.get("info")).get("sessionid"))
        if is_whole or (session_id and session_id != conversation.session.id):
            yield from _finished(conversation)
            conversation = Conversation()
            conversation.builder.name(session_id)
        if "messages" in fields:
            conversation.describe(fields_of(fields.get("info")))
            conversation.builder.add_each(items_of(fields["messages"]), "message", conversation.add_message)
        elif is_whole:
            yield tree.session_in(path, fields)
        elif "info" in fields:
            conversation.add_message(fields)
        elif "part" in fields:
            conversation.add_part(fields_of(fields["part"]), conversation.builder.time(fields.get("timestamp")))
        elif keyword(fields.get("type")) == "error":
            conversation.builder.interrupt(for_good=False)
    yield from _finished(conversation)


def _finished(conversation: Conversation) -> Iterator[Session]:
    if (session := conversation.finish()).turns:
        yield session
