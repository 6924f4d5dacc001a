"""Telling a bare list of Inspect's `ChatMessage`s from the chats that they look like."""

from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, unusual_messages

_KEYS = frozenset("id role content source metadata model internal toolcalls toolcallid function error".split())
_PARTS = frozenset("text reasoning image audio video document data".split())


def are_chat_messages(fields: Fields) -> bool:
    messages = fields.get("messages")
    return any(map(_is_own, unusual_messages(messages))) and not any(
        map(_is_foreign, map(fields_of, items_of(messages)))
    )


def _is_own(message: Fields) -> bool:
    role = keyword(message.get("role"))
    if not role or "id" not in message or not _KEYS.issuperset(k for k, v in message.items() if v is not None):
        return False
    if role == "tool" and isinstance(message.get("function"), str):
        return True
    source = message.get("source", "")
    return source == "generate" or (source in (None, "input") and "metadata" in message)


def _is_foreign(message: Fields) -> bool:
    """In Inspect's calls, the tool's name is the `function` itself."""
    calls, parts = (map(fields_of, items_of(message.get(key))) for key in ("toolcalls", "content"))
    if any(not isinstance(call.get("function"), str) for call in calls) or "parts" in message:
        return True
    return any(keyword(part.get("type")) not in _PARTS and "tooltype" not in part for part in parts)
