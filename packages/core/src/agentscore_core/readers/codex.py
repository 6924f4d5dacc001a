"""codex."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    is_wrapped = "payload" in fields and keyword(fields.get("type")) in ("sessionmeta", "responseitem", "eventmsg")
    return is_wrapped or fields.keys() - {"git"} == {"id", "timestamp", "instructions"}


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")


def belongs_to_another_log(path: Path) -> bool:
    return False
