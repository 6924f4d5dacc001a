"""A line's message and its blocks, also where a tool that passed the log on has changed their JSON types."""

from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, keyword

_BLOCK_KEYS = {"text": "text", "thinking": "thinking", "tooluse": "id", "toolresult": "tooluseid"}


def message_in(fields: Fields) -> Fields:
    """Empty if the line has none that can be read. A bare text or list stands for the content."""
    message = decoded(fields.get("message"))
    if isinstance(message, dict):
        message = fields_of(message)
        return {"content": [message]} if _is_block(message) else message
    is_damaged_json = isinstance(message, str) and message.lstrip().startswith(("{", '[{"', '"{'))
    return {"content": message} if isinstance(message, str | list) and not is_damaged_json else {}


def blocks_of(content: Any) -> list[Fields]:
    """An empty block stands for one that can't be read."""
    blocks: list[Fields] = []
    for item in content if isinstance(content, list) else [content]:
        if isinstance(item, str) and item:
            blocks += _encoded_blocks(item) or [{"type": "text", "text": item}]
        elif item:
            blocks.append(block if _is_readable(block := fields_of(item)) else {})
    return blocks


def is_call(block: Fields) -> bool:
    return keyword(block.get("type")).endswith("tooluse")


def is_result(block: Fields) -> bool:
    return keyword(block.get("type")).endswith("toolresult")


def _encoded_blocks(text: str) -> list[Fields]:
    if not text.startswith(("{", "[")) or '"type"' not in text:
        return []
    value = decoded(text)
    blocks = [fields_of(item) for item in (value if isinstance(value, list) else [value])]
    return blocks if all(map(_is_block, blocks)) else []


def _is_block(fields: Fields) -> bool:
    return _BLOCK_KEYS.get(keyword(fields.get("type"))) in fields


def _is_readable(block: Fields) -> bool:
    """New types of block come with most releases. One matters only if it holds a call or a result."""
    kind = keyword(block.get("type"))
    if kind in ("text", ""):
        return isinstance(block.get("text"), str) or (bool(kind) and not block.get("text"))
    looks_like_a_call = "name" in block and ("input" in block or "arguments" in block)
    return kind.endswith(("tooluse", "toolresult")) or not looks_like_a_call
