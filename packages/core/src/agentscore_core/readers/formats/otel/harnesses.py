"""Text that frameworks, ReAct loops and tracers put in the mouth of the user or the model."""

import re

from agentscore_core.support.patterns import regex

_TASK_PREFIX = "New task:\n"
_INJECTED = (
    "Now proceed and carry out this plan.",
    "For context:",
    "Handle the requests as specified in the System Instruction.",
    "Continue processing previous requests as instructed.",
    "<system-reminder>",
    "Your previous response failed the application's validation (this is automated feedback",
    "Validation feedback:\n",
    "<pyai:",
)
_STOCK_SYSTEM_PROMPT = "You are an expert assistant who can solve any task using "
_OBSERVATION = regex(r"(?:Call id: \S{1,200}\n)?(Observation:|Error:(?=\n))")
_RETRY_ADVICE = "Now let's retry"
_CALL_AS_TEXT = regex(r"^(?:Action Input:|Code:\n```|<code>$|<tool_call>)", re.MULTILINE)
# One tracer of the OpenAI Agents SDK prints what is no text as Python would. Tool spans tell those calls.
_PRINTED_CALL = regex(r"Response\w{1,40}Call\(\w+=|\{'content': None, '.{0,300}'tool_calls': \[")
_PRINTED_REASONING = "ResponseReasoningItem("
_PRINTED_TEXT = regex(r"""\{'annotations': \[\], 'text': (['"])(.*)\1, 'type': 'output_text'[^{}]{0,40}\}""")


def spoken_by_user(text: str) -> str:
    """What the user asked in a message of that role; empty if the harness wrote it all."""
    is_injected = text.startswith(_INJECTED) or (text.startswith("<system>") and text.endswith("</system>"))
    return "" if is_injected or observation_in(text) else text.removeprefix(_TASK_PREFIX).strip()


def spoken_by_model(text: str) -> str:
    if printed := _PRINTED_TEXT.fullmatch(text):
        return printed[2].replace("\\n", "\n").replace("\\'", "'")
    return "" if is_printed_call(text) or text.startswith(_PRINTED_REASONING) else text


def is_printed_call(text: str) -> bool:
    return any(map(_PRINTED_CALL.match, text.splitlines()))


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
