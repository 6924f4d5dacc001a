"""openai_responses."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, fields_of, items_of, telling_messages
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    if "responsescreateparams" in fields or any("role" in fields_of(item) for item in items_of(fields.get("input"))):
        return True
    return any("callid" in item and "role" not in item for item in telling_messages(fields))


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
