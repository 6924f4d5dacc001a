"""Whether a record is one message of a list, and no whole session."""

from agentscore_core.readers.fields import Fields, fields_of, keyword


def is_message(fields: Fields) -> bool:
    """Whether this is one item of a bare list of messages, in any provider's shape."""
    has_speaker = fields.get("role") is not None or keyword(fields.get("type")) in ("human", "ai", "constructor")
    is_stored = keyword(fields.get("type")) in ("human", "ai") and isinstance(fields.get("data"), dict)  # LangChain's
    if is_stored or is_pydantic_ai_message(fields) or is_strands_message(fields):
        return True
    return has_speaker and bool(fields.keys() & {"content", "toolcalls", "functioncall", "parts", "kwargs"})


def is_pydantic_ai_message(fields: Fields) -> bool:
    return "parts" in fields and keyword(fields.get("kind")) in ("request", "response")


def is_strands_message(fields: Fields) -> bool:
    """Whether this is a message as Strands' session managers wrap it."""
    return "messageid" in fields and "redactmessage" in fields and "role" in fields_of(fields.get("message"))
