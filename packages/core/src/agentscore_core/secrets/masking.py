"""Hides what a text gives away as a secret. Masked text keeps its length and its lines, so offsets into it stay true.

For the text of a session, use its `Masker`, which also knows a secret where nothing gives it away.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from agentscore_core.secrets import keys, names, places
from agentscore_core.secrets.values import Kind, Secret, is_placeholder, kind_of_name
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex
from agentscore_core.support.search import Search, folded

COLOUR_CODE = regex(r"((?:\x1b|\\u001b)\[[0-9;]{0,30}[mK])")
# Text is cut this far past its limit before masking, so that the cut never splits a secret out of its pattern.
MARGIN = 2000
_LINE = 200
_CUES = Search(keys.CUES | places.CUES | names.CUES)
_FORM_FIELD_KEYS = ("element", "selector", "label", "field")  # where a browser tool says what it types into
_NAME_KEYS = ("name", "key", "Name", "Key", "ParameterKey")  # of a pair whose other key is one of these:
_VALUE_KEYS = ("value", "Value", "ParameterValue")


def mask(text: str) -> str:
    """Replace each character of a secret with `*`. A key's well-known prefix stays."""
    return _mask(str.__str__(text))  # A remembered subclass, such as safe markup, must not come back for a plain text.


def one_line(text: str, limit: int = _LINE) -> str:
    return _one_line(text[: limit + MARGIN], limit)


def mask_value(value: Any) -> Any:
    """A copy of a JSON-like value with its strings masked, and whatever stands under a secret's name hidden."""
    return with_texts_changed(value, masked_under)


def masked_under(text: str, kind: Kind | None) -> str:
    """`kind` is that of the name that the text stands under."""
    return hide(text, [(0, len(text))]) if kind else mask(text)


def secrets_in(text: str) -> list[Secret]:
    lower = folded(text)
    if not (cues := _CUES.found_in(lower)):
        return []
    return [
        *keys.keys_in(text, cues & keys.CUES),
        *places.placed_in(text, lower, cues & places.CUES),
        *names.named_in(text, lower, cues & names.CUES),
    ]


def hide(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def across_colours(masking: Callable[[str], str], text: str) -> str:
    """A terminal's colour codes stand between a secret and its name, or inside it, as after `grep --color`."""
    if ("\x1b" in text or "\\u001b" in text) and len(parts := COLOUR_CODE.split(text)) > 1:
        masked, at = masking("".join(parts[::2])), 0
        for index in range(0, len(parts), 2):
            parts[index], at = masked[at : at + len(parts[index])], at + len(parts[index])
        text = "".join(parts)
    return masking(text)


def with_texts_changed(value: Any, change: Callable[[str, Kind | None], str]) -> Any:
    """A copy of a JSON-like value. `change` gets each text, and the kind of secret that its name makes it, if any."""
    root = [value]
    copies: dict[tuple[int, Kind | None], Any] = {}
    pending: list[tuple[Any, Any, Kind | None]] = [(root, 0, None)]
    while pending:
        parent, slot, kind = pending.pop()
        item = parent[slot]
        if isinstance(item, str):
            parent[slot] = change(item, None if kind and is_placeholder(item) else kind)
        elif not isinstance(item, dict | list | tuple):
            parent[slot] = change(str(item), kind) if kind == "password" and type(item) is int else item
        elif (id(item), kind) in copies:
            parent[slot] = copies[id(item), kind]
        elif isinstance(item, dict):
            copy = {change(key, None) if _may_be_a_secret(key) else key: each for key, each in item.items()}
            parent[slot] = copies[id(item), kind] = copy
            pending.extend((copy, key, _kind_of_entry(key, item)) for key in copy)
        else:
            parent[slot] = copies[id(item), kind] = items = list(item)
            pending.extend((items, index, kind or _kind_of_item(items, index)) for index in range(len(items)))
    return root[0]


@remembered(1_000_000)
def _mask(text: str) -> str:
    return across_colours(_masked, text)


def _masked(text: str) -> str:
    # Hiding one secret can uncover the edge of a neighbour; real text settles in one pass.
    for _ in range(4):
        if not (secrets := secrets_in(text)) or (masked := hide(text, (each[:2] for each in secrets))) == text:
            break
        text = masked
    return text


@remembered(500_000, size=lambda text, _: len(text))
def _one_line(text: str, limit: int) -> str:
    shown = " ".join(mask(text).split(None, limit)[:limit])
    return shown if len(shown) <= limit else f"{shown[: limit - 1]}…"


def _may_be_a_secret(key: object) -> bool:
    return isinstance(key, str) and (len(key) > 19 or not key.replace("_", "").isalpha())


def _kind_of_entry(key: Any, entries: dict[Any, Any]) -> Kind | None:
    if key in ("text", "value") and any(map(_is_password_box, map(entries.get, _FORM_FIELD_KEYS))):
        return "password"
    return _kind_under(next(filter(None, map(entries.get, _NAME_KEYS)), None) if key in _VALUE_KEYS else key)


def _kind_under(name: object) -> Kind | None:
    if not isinstance(name, str) or len(name) > 100:
        return None
    return "token" if name.lower() in ("cookie", "set-cookie") else kind_of_name(name)


def _is_password_box(description: Any) -> bool:
    return isinstance(description, str) and "password" in description[:200].lower()


def _kind_of_item(items: list[Any], index: int) -> Kind | None:
    """What follows a flag in a list of arguments, or a name in a pair such as a header."""
    name, item = items[index - 1] if index else None, items[index]
    if not isinstance(name, str) or "=" in name or " " in name:
        return None
    is_pair = len(items) == 2 and isinstance(item, str) and (kind := _kind_under(name)) and names.stands_out(item, kind)
    return _kind_under(name) if is_pair or name.startswith("--") else None
