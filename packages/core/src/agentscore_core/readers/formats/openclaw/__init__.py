"""Sessions of pi and of OpenClaw, which is built on it: session files, exports, lists of messages, and the store."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.openclaw.conversation import decode_messages
from agentscore_core.readers.formats.openclaw.entries import (
    sessions_of,
)
from agentscore_core.readers.io.records import FormatError

__all__ = ["decode_messages", "read", "read_store"]


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    return sessions_of(transcript)


def read_store(path: Path) -> Iterator[Session | FormatError]:
    """The sessions of an `openclaw-agent.sqlite`, the last active one last, with an error in the place of a bad one."""
    from agentscore_core.readers.formats.openclaw.store import sessions_in_store

    return sessions_in_store(path)
