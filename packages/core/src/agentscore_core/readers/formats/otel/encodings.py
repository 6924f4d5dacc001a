"""Messages are JSON in an attribute's string. Exporters may cut that short, or encode it or its parts once more."""

from typing import Any

from agentscore_core.readers.fields import decoded, fields_of, first, items_of, keyword
from agentscore_core.readers.oddities import oddity_in
from agentscore_core.support.patterns import regex

_MESSAGES = regex(r"""\s*(?:\[\s*\{\s*["']|\{\s*["'](?:role|parts)["']\s*:)""")


def messages_in(attribute: Any) -> Any:
    if isinstance(attribute, str) and attribute.startswith(('"[', '"{')):
        attribute = next(iter(items_of(decoded(f"[{attribute}]"))), attribute)
    value = decoded(attribute)
    return list(map(_message, value)) if isinstance(value, list) else value


def is_cut(value: Any) -> bool:
    """Whether a text that did not parse was meant as messages or parts."""
    return isinstance(value, str) and _MESSAGES.match(value) is not None


def is_readable(messages: Any) -> bool:
    """False if something among them would be passed over, or taken for text."""
    for item in messages if isinstance(messages, list) else [messages]:
        message = fields_of(item)
        if any(isinstance(each, int | float) or is_cut(each) for each in (item, message.get("parts"))):
            return False
        content = first(message, "parts", "content")
        parts = [_as_a_block(part) for part in (content if isinstance(content, list) else [content])]
        if oddity_in({"role": message.get("role"), "content": [part for part in parts if part]}):
            return False
    return True


def _message(item: Any) -> Any:
    message = _object_with("role", item)
    if not isinstance(message, dict) or not isinstance(parts := decoded(message.get("parts")), list):
        return message
    return message | {"parts": [_object_with("type", part) for part in parts]}


def _object_with(key: str, item: Any) -> Any:
    return value if isinstance(item, str) and key in fields_of(value := decoded(item)) else item


def _as_a_block(part: Any) -> Any:
    """A text is always read. The GenAI conventions keep one under `content`."""
    fields = fields_of(part)
    is_text = isinstance(part, str) or (
        keyword(fields.get("type")) == "text" and isinstance(fields.get("content"), str)
    )
    return None if is_text else part
