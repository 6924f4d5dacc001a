"""What a message holds in an unusual place or form, where it would be lost without a word."""

import json
import re

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, text_of
from agentscore_core.support.patterns import regex

_SPEAKERS = frozenset({"user", "human", "humanmessage", "assistant", "agent", "ai", "aimessage"})
TEXT_TYPES = frozenset({"text", "inputtext", "outputtext"})
_CONTENT_KEYS = tuple(
    "text message value body answer reply response output result summary prompt query question".split()
)
_SILENT_KEYS = frozenset("name timestamp createdat refusal reasoning reasoningcontent thinking thought".split())
# Parts that have no type are named by one of these keys.
_PART_KEYS = frozenset(
    """text refusal image imageurl audio video document file source inlinedata filedata cachepoint reasoningcontent json
    tooluse toolresult functioncall functionresponse thought thinking""".split()
)
_CONVERSE_BLOCKS = frozenset(
    """reasoningcontent guardcontent citationscontent cachepoint searchresult tooladdition toolremoval injected
    summary""".split()
)
_ENCODED_CALL = regex(
    r'\s*(?:\[\s*)?\{.{0,2000}?"type": ?"(?:tool_use|tool_result|tool_call|function_call)"', re.DOTALL
)


def with_content(message: Fields) -> Fields:
    """With its content where the readers look, if that stands under another name or is a structured answer."""
    content = message.get("content")
    if isinstance(content, str | list) or (role := keyword(message.get("role"))) not in ("user", "assistant", "tool"):
        return message
    if content is None:
        content = first(message, *_CONTENT_KEYS)
    fields = fields_of(content)
    if role == "assistant" and _is_unread(fields) and isinstance(first(fields, *_CONTENT_KEYS), str):
        content = json.dumps(content, ensure_ascii=False, default=str)
    if content is not None:
        message["content"] = content
    return message


def oddity_in(message: Fields) -> str | None:
    """What is wrong with a message of the user or the model, as the end of a sentence."""
    calls, content = message.get("toolcalls"), first(message, "content", "message")
    if isinstance(calls, list) and not all(calls):
        return "has an empty tool call"
    role = keyword(message.get("role") or message.get("source") or message.get("type"))
    if role not in _SPEAKERS:
        return None
    if content is None:
        texts = (value for key, value in message.items() if key not in _SILENT_KEYS and isinstance(value, str))
        has_text = not (calls or "content" in message or message.get("parts")) and any(" " in text for text in texts)
        return 'has text outside its "content"' if has_text else None
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            if _ENCODED_CALL.match(part) and not isinstance(decoded(part), str):
                return "has a call or a result written as JSON in a string"
        elif isinstance(part, dict):
            if _is_unread(fields_of(part)):
                return "has content that is an object of no known kind"
        elif isinstance(content, list | bool):
            return "has content that is neither text nor an object"
    return None


def _is_unread(part: Fields) -> bool:
    kind = keyword(part.get("type"))
    if kind in TEXT_TYPES or (not kind and "text" in part):
        return not text_of([part]) and any(part.get(key) for key in ("text", "content", "value"))
    return bool(part) and not kind and _PART_KEYS.isdisjoint(part) and not is_converse_block(part)


def is_converse_block(part: Fields) -> bool:
    """Whether it is one that only Bedrock or Strands has. Their names are too ordinary to go by the name alone."""
    given = [key for key, value in part.items() if value is not None]
    return len(given) == 1 and given[0] in _CONVERSE_BLOCKS and isinstance(part[given[0]], dict)
