"""inspect_ai."""

from collections.abc import Iterator
from typing import BinaryIO

from agentscore_core.readers.fields import Fields
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return "eval" in fields and "samples" in fields


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")


def read_archive(file: BinaryIO) -> Iterator[Session | FormatError]:
    raise FormatError("AgentScore does not read this format yet")
