"""langchain."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, telling_messages
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    return any(
        "lc" in item or (item.get("type") in ("human", "ai") and "role" not in item)
        for item in telling_messages(fields)
    )


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
