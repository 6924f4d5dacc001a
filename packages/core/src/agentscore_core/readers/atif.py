"""atif."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return keyword(fields.get("schemaversion")).startswith("atif")


def read(fields: Fields, path: Path | None) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")


def belongs_to_another_log(path: Path) -> bool:
    return False
