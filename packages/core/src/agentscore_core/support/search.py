"""Finding any of many strings in one pass over a text."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

import ahocorasick


def folded(text: str) -> str:
    """In lower case, with every offset kept."""
    return text.replace("İ", "I").lower()  # The one letter whose lower case is longer.


class Search:
    def __init__(self, needles: Iterable[str]) -> None:
        self.needles = frozenset(needles)
        self._automaton = ahocorasick.Automaton()
        for needle in self.needles:
            self._automaton.add_word(needle, needle)
        self._automaton.make_automaton()

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Overlapping ones too."""
        return ((last + 1 - len(needle), last + 1) for last, needle in self._matches(text))

    def ends(self, text: str) -> Iterator[int]:
        """The offset of each match's last character."""
        return map(itemgetter(0), self._matches(text))

    def found_in(self, text: str) -> set[str]:
        return set(map(itemgetter(1), self._matches(text)))

    def _matches(self, text: str) -> Iterable[tuple[int, str]]:
        return self._automaton.iter(text) if self.needles else ()
