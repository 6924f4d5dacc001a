"""Finding set phrases among tokens."""

from collections.abc import Collection, Mapping, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class PhraseTable(Generic[T]):
    """Phrases with a value each; the longest one wins."""

    def __init__(self, rows: Mapping[tuple[str, ...], T]) -> None:
        self._by_first: dict[str, list[tuple[tuple[str, ...], T]]] = {}
        for phrase in sorted(rows, key=len, reverse=True):
            self._by_first.setdefault(phrase[0], []).append((phrase, rows[phrase]))
        self.openers = frozenset(self._by_first)
        # A phrase's last word is rarer than its first, as a rule, so most sentences are turned away by these.
        self.closers = frozenset(phrase[-1] for phrase in rows)

    def at(self, words: Sequence[str], start: int) -> tuple[tuple[str, ...], T] | None:
        if words[start] in self.openers:
            for phrase, value in self._by_first[words[start]]:
                if tuple(words[start : start + len(phrase)]) == phrase:
                    return phrase, value
        return None


_TABLES: dict[Collection[tuple[str, ...]], PhraseTable[None]] = {}


def find_phrase(words: Sequence[str], phrases: frozenset[tuple[str, ...]]) -> tuple[int, int] | None:
    """Where the first of the lexicon's `phrases` starts and ends in `words`."""
    table = _TABLES.get(phrases) or _TABLES.setdefault(phrases, PhraseTable(dict.fromkeys(phrases)))
    if table.closers.isdisjoint(words):
        return None
    openers = table.openers
    for start, word in enumerate(words):
        if word in openers and (found := table.at(words, start)):
            return start, start + len(found[0])
    return None
