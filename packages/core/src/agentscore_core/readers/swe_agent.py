"""swe_agent."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return "trajectory" in fields and "history" in fields


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
