"""What results are grouped and paired by: a session's metadata, and a digest of its prompt."""

import hashlib
import unicodedata
from collections.abc import Mapping
from datetime import date
from itertools import islice
from math import isfinite
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import MARGIN, mask_value

_MOST_VALUES = 200
_MOST_ITEMS = 20
_DEEPEST = 5
_LONGEST_KEY = 100
_LONGEST_TEXT = 500
_WIDEST_NUMBER = 256  # in bits
_LONGEST_GREETING = 11
_CUT = "…"


def shown_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Bounded JSON, whatever a caller stored. It is yet to pass through the session's `Masker`."""
    if not metadata:
        return {}
    shown: dict[str, Any] = _shortened(mask_value(_bounded(metadata)))
    return shown


def prompt_digest(session: Session, masker: Masker) -> str | None:
    """Of the first request, after any greeting. That is masked first, or a weak password could be found by trying."""
    prompts = [text for turn in session.turns if not turn.history and (text := (turn.prompt or "").strip())]
    if not prompts:
        return None
    request = next((text for text in prompts if len(text) > _LONGEST_GREETING), prompts[0])
    words = unicodedata.normalize("NFC", masker.text(request)).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]


def _bounded(metadata: Mapping[str, Any]) -> dict[Any, Any]:
    """Level by level, so that one large value doesn't crowd out the labels beside it."""
    root: dict[Any, Any] = {0: metadata}
    slots: list[tuple[Any, Any, int]] = [(root, 0, 0)]
    for parent, slot, depth in slots:
        value, room = parent[slot], _MOST_VALUES + 1 - len(slots)
        if not isinstance(value, Mapping | list | tuple | set | frozenset):
            parent[slot] = _scalar(value)
        elif value and (depth == _DEEPEST or not room):
            parent[slot] = _CUT
        elif isinstance(value, Mapping):
            parent[slot] = entries = {_text(key): item for key, item in islice(value.items(), room)}
            slots += ((entries, key, depth + 1) for key in entries)
        else:
            parent[slot] = items = _first_items(value, min(room, _MOST_ITEMS))
            slots += ((items, index, depth + 1) for index in range(len(items)))
    bounded: dict[Any, Any] = root[0]
    return bounded


def _first_items(values: Any, most: int) -> list[Any]:
    ordered = values if isinstance(values, list | tuple) else sorted(values, key=_text)
    return list(ordered) if len(ordered) <= most else [*ordered[: most - 1], _CUT]


def _scalar(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if value.bit_length() <= _WIDEST_NUMBER else _CUT
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    return _text(value)


def _text(value: Any) -> str:
    try:
        text = value.isoformat() if isinstance(value, date) else str(value)
    except Exception:  # It is the caller's object, and a label is not worth a result.
        text = f"<{type(value).__name__}>"
    return text[: _LONGEST_TEXT + MARGIN].encode(errors="replace").decode()


def _shortened(value: Any, longest: int = _LONGEST_TEXT) -> Any:
    if isinstance(value, dict):
        return {_shortened(key, _LONGEST_KEY): _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return value[: longest - 1] + _CUT if isinstance(value, str) and len(value) > longest else value
