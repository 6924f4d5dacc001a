"""Editing valid JSON in place, so that every character outside the edit stays as its author wrote it.

Comments are kept too. They are blanked in a copy of the same length, in which the edit is located.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Address = Sequence[str | int]  # keys and indexes, from the top

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]*)\S")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int  # of the key, where there is one
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Everything else stays in its line and column."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(r"\S", " ", found[0]), text)


def replaced(text: str, address: Address, value: Any) -> str:
    item = _find(without_comments(text), address)
    return text[: item.value_start] + json.dumps(value, ensure_ascii=False) + text[item.end :]


def appended(text: str, address: Address, key: str | None, value: Any) -> str:
    """With one more member in an object; or, without a key, one more item in a list."""
    container = _find(bare := without_comments(text), address)
    label = "" if key is None else f"{json.dumps(key)}: "
    unit = indent[1] if (indent := _INDENT.search(bare.strip())) else "  "
    items = _items(bare, container)
    end = items[-1].end if items else container.value_start + 1
    comments = text[end : container.end - 1].rstrip()
    rest = text[end + len(comments) :]
    if items:
        before = text[: items[-1].start]
        space = before[len(before.rstrip()) :]
        lead = _margin(text, items[-1].start) if "\n" in space or comments else space
        return f"{text[:end]},{comments}{lead}{label}{_written(value, lead, unit)}{rest}"
    margin = _margin(text, container.start) if "\n" in text.strip() or not address else ""
    lead = margin and margin + unit
    return f"{text[:end]}{comments}{lead}{label}{_written(value, lead, unit)}{margin}{rest.lstrip()}"


def removed(text: str, address: Address) -> str:
    """Without an item, and without the containers that held nothing else."""
    container = _find(bare := without_comments(text), address[:-1])
    items = _items(bare, container)
    item = items[at := [each.key for each in items].index(address[-1])]

    def between(start: int, end: int) -> str:
        comma = bare.find(",", start, end)
        return text[start:end] if comma < 0 else text[start:comma] + text[comma + 1 : end]

    if item is not items[-1]:
        return text[: item.start] + between(item.end, items[at + 1].start).lstrip() + text[items[at + 1].start :]
    start = items[at - 1].end if at else container.value_start + 1
    before, after = between(start, item.start), text[item.end : container.end - 1]
    if not at and not (before + after).strip() and text[container.start : start] == bare[container.start : start]:
        return removed(text, address[:-1]) if address[:-1] else text[:start] + text[container.end - 1 :]
    ends_a_comment = bool(before.strip()) and not after.lstrip(" \t").startswith(("\r", "\n"))
    return text[:start] + (before if ends_a_comment else before.rstrip()) + text[item.end :]


def _find(text: str, address: Address) -> _Item:
    start = _skip_space(text, 0)
    item = _Item("", start, start, len(text.rstrip()))
    for key in address:
        item = next(each for each in _items(text, item) if each.key == key)
    return item


def _items(text: str, container: _Item) -> list[_Item]:
    items: list[_Item] = []
    at = container.value_start
    while (start := _skip_space(text, at + 1)) < container.end - 1:
        key, value_start = len(items), start
        if text[container.value_start] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip_space(text, _skip_space(text, key_end) + 1)
        items.append(_Item(key, start, value_start, _DECODER.raw_decode(text, value_start)[1]))
        at = _skip_space(text, items[-1].end)
    return items


def _skip_space(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def _margin(text: str, position: int) -> str:
    """A line break, and the indentation of the line that holds a position."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip())]


def _written(value: Any, lead: str, unit: str) -> str:
    """On one line, or on several, as the space that leads up to it suggests."""
    if "\n" not in lead:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", _margin(lead, len(lead)))
