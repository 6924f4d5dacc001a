"""The Agent Trajectory Interchange Format, which Harbor writes for every agent that it runs."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.readers.formats.atif.files import Folder, belongs_to_another_log
from agentscore_core.readers.formats.atif.trajectory import Trajectory

__all__ = ["belongs_to_another_log", "matches", "read"]


def matches(fields: Fields) -> bool:
    return keyword(fields.get("schemaversion")).startswith("atif")


def read(fields: Fields, path: Path | None) -> Iterator[Session]:
    yield Trajectory(fields, Folder(path)).read()
