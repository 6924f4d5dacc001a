"""Reading single values out of loosely written JSON: keys in any case, numbers as text, dates in many spellings."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from agentscore_core.model.flags import truth_of
from agentscore_core.readers.io.records import FormatError, parse_json
from agentscore_core.support.patterns import regex

Fields = dict[str, Any]
"""A JSON object whose keys are folded: `started_at`, `startedAt` and `Started At` are all `startedat`."""

_EPOCH = regex(r"\d{9,19}(?:\.\d+)?")
_YEAR_FIRST = regex(r"^(\d{4})[/.](\d\d)[/.](\d\d)")
_ZONE = regex(r" ?(?:(?:UTC|GMT)?([+-]\d\d:?\d\d)|UTC|GMT)(?: \(.*\))?$")
_NAMED_MONTH = regex(r"(?:\w{3},? )?(?:\d\d? \w{3}|\w{3} \d\d?,?) \d{4} \d\d:\d\d(?::\d\d)?(?: [+-]\d{4})?")
CHAT_KEYS = frozenset({"role", "content", "name", "tool_calls", "tool_call_id"})
_MOST_KEYS = 1024
_MOST_SHAPES, _MOST_KEYS_OF_A_SHAPE = 256, 40
_LONGEST_KEYWORD = 100
_folded_keys: set[str] = set()  # names that `fold` is known to leave as they are


class _Folded(dict[str, Any]):
    """Remembers how its keys were spelled, for messages that name one."""

    __slots__ = ("written",)
    written: dict[str, Any]


def fields_of(value: Any) -> Fields:
    """An object with its keys folded. Anything else has no fields."""
    if not isinstance(value, dict):
        return {}
    written = value.written if type(value) is _Folded else value
    if written is value and _folded_keys.issuperset(value):  # Most objects are so already, and a copy is far quicker.
        return value.copy()
    names = _folded_names(*value) if len(value) <= _MOST_KEYS_OF_A_SHAPE else map(fold, value)
    fields = _Folded(zip(names, value.values()))  # noqa: B905 - The keyword would take a third of the time.
    fields.written = written
    if len(fields) < len(value):  # Of two spellings of a key, one that is null doesn't count.
        fields.update((fold(key), item) for key, item in value.items() if item is not None)
    return fields


@lru_cache(maxsize=_MOST_SHAPES)
def _folded_names(*names: str) -> tuple[str, ...]:
    """A log has few shapes of object."""
    return tuple(map(fold, names))


@lru_cache(maxsize=_MOST_KEYS)
def fold(name: str) -> str:
    folded = re.sub(r"[\s_-]", "", str(name)).lower()
    if folded == name and len(name) < _LONGEST_KEYWORD and len(_folded_keys) < _MOST_KEYS:
        _folded_keys.add(name)
    return folded


def keyword(value: Any) -> str:
    """A role, type or status, folded like a key; empty if it is no short text."""
    return fold(value) if isinstance(value, str) and len(value) < _LONGEST_KEYWORD else ""


def first(fields: Fields, *names: str) -> Any:
    """The first of these fields that is there and not null."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON, or else the value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return parse_json(value)
        except FormatError:
            pass
    return value


def as_written(fields: Fields) -> dict[str, Any]:
    """With its keys as the log spells them, where they are names and not fields."""
    return fields.written if isinstance(fields, _Folded) else fields


def named(fields: Fields, key: str) -> str:
    """A key in quotes, for a message, as the log spells it."""
    return f'"{str(next((name for name in as_written(fields) if fold(name) == key), key))[:60]}"'


def label(value: Any) -> str | None:
    """An id or a name, which may have been written as a number."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None:
        return None
    number = integer(value)
    return None if number is None else str(number)


def integer(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,18}(?:\.0)?", value.strip()):
        return int(value.strip().removesuffix(".0"))
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def is_true(value: Any) -> bool:
    return value is True or (value is not None and value is not False and truth_of(value) is True)


def params_of(arguments: Any) -> dict[str, Any]:
    """A call's arguments as an object. JSON in a string is decoded; whatever else they are is kept under `input`."""
    value = arguments
    for _ in range(2):  # Some clients encode them twice.
        if isinstance(value, str) and value.strip():
            try:
                value = parse_json(value)
            except FormatError:
                break
    if isinstance(value, dict):
        return value
    return {} if value is None or (isinstance(value, str) and not value.strip()) else {"input": arguments}


def text_of(content: Any) -> str:
    """The visible text of a message's content: a string, or parts, of which images and reasoning have none."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, int | float):
        return str(content)
    return "\n".join(filter(None, map(_text_of_part, content if isinstance(content, list) else [content])))


def _text_of_part(part: Any) -> str:
    if isinstance(part, str):
        return part
    fields = fields_of(part)
    text = first(fields, "text", "refusal")
    if isinstance(text, dict):
        text = text.get("value")
    return text if isinstance(text, str) and keyword(fields.get("type")) not in ("thinking", "reasoning") else ""


def cut_tag(text: str, tag: str) -> tuple[str, list[str]]:
    """Text without its `<tag>…</tag>` blocks, and what those held."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    if opening not in text:
        return text, []
    kept, held, position = [], [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        held.append(text[start + len(opening) : end])
        position = end + len(closing)
    return "".join(kept) + text[position:], held


def tag_text(text: str, tag: str) -> str:
    """What the first `<tag>` block holds; empty if there is none."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def parse_time(value: Any) -> datetime | None:
    """A moment in UTC, which a time without a zone is taken to be in. None if it is unreadable or ambiguous."""
    if type(value) is str and len(value) == len("2026-03-14T09:30:00.000Z") and value[-1] == "Z":
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            pass
    if not isinstance(value, str | int | float | datetime) or len(text := str(value).strip()) > 100:
        return None
    try:
        moment = _from_epoch(float(text)) if _EPOCH.fullmatch(text) else _from_text(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None


def _from_epoch(count: float) -> datetime:
    while count > 1e11:  # Milliseconds, microseconds or nanoseconds.
        count /= 1000
    return datetime.fromtimestamp(count, UTC)


def _from_text(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _ZONE.sub(lambda zone: " " + (zone[1] or "+0000").replace(":", ""), text.upper())
    if _NAMED_MONTH.fullmatch(text):
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(text)
    return datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-\3", re.sub(r" (?=[+-]\d{4}$)", "", text)))


def telling_messages(fields: Fields, last: int = 0) -> Iterator[Fields]:
    """The messages that could tell a format apart. Most are a role and a string, which every format has."""
    for message in items_of(fields.get("messages"))[-last:]:
        if last or not (isinstance(message, dict) and message.get("role")) or type(message.get("content")) is list:
            yield fields_of(message)


def unusual_messages(messages: Any) -> Iterator[Fields]:
    """Those that hold more than a plain chat's do, which is all that a framework's can be told by."""
    for message in items_of(messages):
        content = message.get("content") if type(message) is dict and message.keys() <= CHAT_KEYS else []
        if not (content is None or (type(content) is str and not content.startswith("["))):
            yield fields_of(message)
