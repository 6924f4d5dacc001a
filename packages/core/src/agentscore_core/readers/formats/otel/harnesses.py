"""Text that smolagents, Google ADK and ReAct loops put in the mouth of the user or the model."""

import re

_TASK_PREFIX = "New task:\n"
_INJECTED = (
    "Now proceed and carry out this plan.",
    "For context:",
    "Handle the requests as specified in the System Instruction.",
    "Continue processing previous requests as instructed.",
    "<system-reminder>",
)
_STOCK_SYSTEM_PROMPT = "You are an expert assistant who can solve any task using "
_OBSERVATION = re.compile(r"(?:Call id: \S{1,200}\n)?(Observation:|Error:(?=\n))")
_RETRY_ADVICE = "Now let's retry"
_CALL_AS_TEXT = re.compile(r"^(?:Action Input:|Code:\n```|<code>$|<tool_call>)", re.MULTILINE)


def spoken_by_user(text: str) -> str:
    """What the user asked in a message of that role; empty if the harness wrote it all."""
    return "" if text.startswith(_INJECTED) or observation_in(text) else text.removeprefix(_TASK_PREFIX).strip()


def observation_in(text: str) -> tuple[str, bool] | None:
    """A tool's output, handed back as a user's message, and whether it is an error."""
    if not (header := _OBSERVATION.match(text)):
        return None
    is_error = header[1] == "Error:"
    if is_error and header.start(1) == 0 and _RETRY_ADVICE not in text:  # A user may paste an error too.
        return None
    return text[header.end() :].partition(_RETRY_ADVICE)[0].strip(), is_error


def has_call_as_text(text: str) -> bool:
    return bool(_CALL_AS_TEXT.search(text))


def is_stock_system_prompt(text: str) -> bool:
    return text.startswith(_STOCK_SYSTEM_PROMPT)
