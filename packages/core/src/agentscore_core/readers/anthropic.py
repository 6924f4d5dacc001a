"""anthropic."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, telling_messages
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    blocks = (block for message in telling_messages(fields) for block in items_of(message.get("content")))
    return any(keyword(fields_of(block).get("type")).endswith("tooluse") for block in blocks)


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
