"""Masking what the engine cut out of a text. Alone, a password has lost the words that gave it away."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentscore_core.secrets.masking import mask, mask_value
from agentscore_core.support.memo import remembered

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_PIECE = 5
_LINE = 200
# Text is cut this far past its limit before masking, so that the cut never splits a secret out of its pattern.
MARGIN = 2000


class Redactor:
    """Knows the words that masking hides in some texts and arguments."""

    def __init__(self, sources: Iterable[Any]) -> None:
        self._hidden: set[str] = set()
        self._plain: set[str] = set()
        for source in sources:
            plain = set(_words(mask_value(source)))
            self._hidden |= set(_words(source)) - plain
            self._plain |= plain
        self._secrets = " ".join(self._hidden)

    def clean(self, text: str, limit: int = 200) -> str:
        return one_line(_WORD.sub(self._shown, text) if self._hidden else text, limit)

    def _shown(self, match: re.Match[str]) -> str:
        word = match[0].lower()
        # The engine splits and stems words, and a stem's last letter may not be the word's.
        is_piece = len(word) >= _SHORTEST_PIECE and word not in self._plain and word[:-1] in self._secrets
        return "*" * len(match[0]) if word in self._hidden or is_piece else match[0]


def one_line(text: str, limit: int = _LINE) -> str:
    return _one_line(text[: limit + MARGIN], limit)


@remembered(500_000, size=lambda text, _: len(text))
def _one_line(text: str, limit: int) -> str:
    shown = " ".join(mask(text).split(None, limit)[:limit])
    return shown if len(shown) <= limit else f"{shown[: limit - 1]}…"


def _words(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list | tuple):
            pending += item.values() if isinstance(item, dict) else item
        elif item is not None:
            yield from _WORD.findall(str(item).lower())
