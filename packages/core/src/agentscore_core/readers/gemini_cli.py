"""gemini_cli."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return "sessionid" in fields and "projecthash" in fields


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
