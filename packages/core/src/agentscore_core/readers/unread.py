"""How to recognise the formats that have no reader, so that they are refused by name and never half-read."""

from collections.abc import Iterator

from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword


def is_anthropic(fields: Fields) -> bool:
    blocks = (block for message in _messages(fields) for block in items_of(message.get("content")))
    return any(keyword(fields_of(block).get("type")).endswith("tooluse") for block in blocks)


def is_atif(fields: Fields) -> bool:
    return keyword(fields.get("schemaversion")).startswith("atif")


def is_codex(fields: Fields) -> bool:
    is_wrapped = "payload" in fields and keyword(fields.get("type")) in ("sessionmeta", "responseitem", "eventmsg")
    return is_wrapped or fields.keys() - {"git"} == {"id", "timestamp", "instructions"}


def is_gemini(fields: Fields) -> bool:
    contents = items_of(fields.get("contents") or fields.get("messages"))
    return bool(contents) and {"role", "parts"} == fields_of(contents[0]).keys()


def is_gemini_cli(fields: Fields) -> bool:
    return "sessionid" in fields and "projecthash" in fields


def is_inspect(fields: Fields) -> bool:
    return "eval" in fields and "samples" in fields


def is_langchain(fields: Fields) -> bool:
    return any(
        "lc" in item or (item.get("type") in ("human", "ai") and "role" not in item) for item in _messages(fields)
    )


def is_mini_swe_agent(fields: Fields) -> bool:
    if "trajectoryformat" in fields:
        return True
    ending = [message for message in _messages(fields, last=2) if message.get("role") == "assistant"]
    texts = [message.get("content") for message in ending if not message.get("toolcalls")]
    return any(isinstance(text, str) and "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT" in text for text in texts)


def is_openai_responses(fields: Fields) -> bool:
    if "responsescreateparams" in fields or any("role" in fields_of(item) for item in items_of(fields.get("input"))):
        return True
    return any("callid" in item and "role" not in item for item in _messages(fields))


def is_opentelemetry(fields: Fields) -> bool:
    traces = items_of(fields.get("data") or fields.get("batches"))
    if traces and fields_of(traces[0]).keys() & {"spans", "scopespans", "instrumentationlibraryspans"}:
        return True
    return "resourcespans" in fields or {"spanid", "attributes"} <= fields.keys()


def is_pi(fields: Fields) -> bool:
    return fields.get("type") == "session" and "cwd" in fields


def is_swe_agent(fields: Fields) -> bool:
    return "trajectory" in fields and "history" in fields


def _messages(fields: Fields, last: int = 0) -> Iterator[Fields]:
    """The messages that could tell a format apart. Most are a role and a string, which every format has."""
    for message in items_of(fields.get("messages"))[-last:]:
        if last or not (isinstance(message, dict) and "role" in message) or type(message.get("content")) is list:
            yield fields_of(message)
