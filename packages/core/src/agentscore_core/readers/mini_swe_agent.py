"""mini_swe_agent."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, telling_messages
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    if "trajectoryformat" in fields:
        return True
    ending = [message for message in telling_messages(fields, last=2) if message.get("role") == "assistant"]
    texts = [message.get("content") for message in ending if not message.get("toolcalls")]
    return any(isinstance(text, str) and "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT" in text for text in texts)


def read(fields: Fields) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
