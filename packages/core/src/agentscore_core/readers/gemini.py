"""gemini."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, fields_of, items_of
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    contents = items_of(fields.get("contents") or fields.get("messages"))
    return bool(contents) and {"role", "parts"} == fields_of(contents[0]).keys()


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
