"""To be written."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields


def matches(fields: Fields) -> bool:
    return False


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    raise NotImplementedError
