"""openclaw."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return fields.get("type") == "session" and "cwd" in fields


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")


def read_store(path: Path) -> Iterator[Session | FormatError]:
    raise FormatError("AgentScore does not read this format yet")
