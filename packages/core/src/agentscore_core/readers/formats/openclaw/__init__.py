"""Sessions of pi and of OpenClaw, which is built on it: session files, exports, lists of messages, and the store."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, fields_of, keyword, telling_messages
from agentscore_core.readers.formats.openclaw.conversation import decode_messages
from agentscore_core.readers.formats.openclaw.entries import (
    event_of,
    is_branch_summary_file,
    is_exported,
    is_header,
    sessions_of,
)
from agentscore_core.readers.io.records import FormatError

__all__ = ["decode_messages", "matches", "read", "read_store"]


def matches(fields: Fields) -> bool:
    if is_header(fields) and "messages" not in fields:
        return "cwd" in fields or fields.keys() >= {"id", "version", "timestamp"}
    if keyword(fields.get("type")) in ("message", "messageend") and "message" in fields:
        return _is_own_message(fields_of(fields["message"]))
    if is_exported(fields) or is_branch_summary_file(fields) or _is_own_message(fields):
        return True
    if "messages" not in (event := event_of(fields)) or fields.get("type"):
        return False
    return "sessionkey" in fields_of(fields.get("ctx")) or any(map(_is_own_message, telling_messages(event)))


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    return sessions_of(transcript)


def read_store(path: Path) -> Iterator[Session | FormatError]:
    """The sessions of an `openclaw-agent.sqlite`, the last active one last, with an error in the place of a bad one."""
    from agentscore_core.readers.formats.openclaw.store import sessions_in_store

    return sessions_in_store(path)


def _is_own_message(message: Fields) -> bool:
    if "role" not in message:
        return False
    is_result = keyword(message["role"]) == "toolresult" and "toolcallid" in message
    return is_result or "openclaw" in message or ("api" in message and "stopreason" in message)
