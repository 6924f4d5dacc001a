"""The words and values in a call's arguments or result, indexed on first need."""

import re
import string
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from agentscore_core.engine.slots import Kind, Slot
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.text.words import singular, split_identifier
from agentscore_core.support.memo import cached_property, remembered
from agentscore_core.support.patterns import regex

# Of a huge text only the two ends are indexed; `TextIndex.cut` says so.
_LONGEST_TEXT = 200_000
_SHORT_TEXT = 500
_LONG_WORD = 100
_WHOLE = ((": ", "\n"), ('"', '"'), ("'", "'"), (": ", "@"), (" ", " -"), ("/", "\n"))
_ENDS_NAME = "".join(mark for mark in string.punctuation if mark not in "._-+")
_ENDS_WORD = string.punctuation + string.whitespace
_TO_WORDS = bytes.maketrans(_ENDS_WORD.encode(), b" " * len(_ENDS_WORD))
_TO_NAMES = bytes.maketrans(_ENDS_NAME.encode(), b" " * len(_ENDS_NAME))
_NAME = regex(rf"[^\s{re.escape(_ENDS_NAME)}]*+")
_MOST_NEAR_MISSES = 8
_MOST_SEARCHES = 40
_SEQUENCES = (list, tuple)
_EMAIL = regex(rf"(?<![\w.+-]){shapes.EMAIL}")
_DATE = regex(rf"(?<!\w)(?:{shapes.DATE})")
_TIME = regex(rf"(?<![\d:+-])(?:{shapes.TIME})")
_NUMBER = regex(rf"(?<![\w.]){shapes.NUMBER}")
_CAMEL = regex(r"\b[a-z]{1,30}+[A-Z]\w{0,60}+")


def leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """Each scalar in a nested value, with the nearest key above it."""
    stack: list[tuple[str, Any]] = [("", value)]
    while stack:
        key, item = stack.pop()
        if isinstance(item, dict):
            stack += [(str(name), inner) for name, inner in reversed(item.items())]
        elif isinstance(item, _SEQUENCES):
            stack += [(key, inner) for inner in reversed(item)]
        elif item is not None:
            yield key, item


@remembered(4_000_000)
def index_of(text: str) -> "TextIndex":
    return TextIndex(text)


def stems_in(spaced: Iterable[str]) -> frozenset[str]:
    """A word is stemmed once, however many of the texts have it."""
    return frozenset().union(*map(_stems_of, set().union(*map(str.split, spaced))))


def _stems_of(word: str) -> tuple[str, ...]:
    return _stems_of_short(word) if len(word) < _LONG_WORD else _stems_of_short.__wrapped__(word)


@lru_cache(maxsize=1 << 15)
def _stems_of_short(word: str) -> tuple[str, ...]:
    return tuple(map(stem, {*split_identifier(word), *word.lower().split()}))


def _spaced(text: str, table: bytes) -> str:
    """By way of bytes, as `str.translate` is thirty times slower on a text with one accent or symbol in it."""
    return text.encode("utf-8", "surrogatepass").translate(table).decode("utf-8", "surrogatepass")


class TextIndex:
    def __init__(self, text: str, *, is_whole: bool = True) -> None:
        is_huge = len(text) > _LONGEST_TEXT
        self.cut = is_huge or not is_whole
        self.raw = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}" if is_huge else text
        self._searches = 0
        self._has_stem: dict[str, bool] = {}

    @cached_property
    def _lower(self) -> str:
        return self.raw.lower()

    @cached_property
    def text(self) -> str:
        return self._lower.replace("\\n", "\n")

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(_spaced(self.text, _TO_WORDS).split())

    @cached_property
    def words(self) -> frozenset[str]:
        """The terms in the singular, camel case taken apart."""
        humps = split_identifier(" ".join(set(_CAMEL.findall(self.raw, 0, 5000))))
        return frozenset([singular(term) if term[-1] == "s" else term for term in (*self.terms, *humps)])

    @cached_property
    def names(self) -> frozenset[str]:
        """Terms that keep their dots and dashes, as file names do."""
        return frozenset([name.rstrip(".") for name in set(_spaced(self.text, _TO_NAMES).split())])

    @cached_property
    def emails(self) -> frozenset[str]:
        return frozenset(_EMAIL.findall(self.text)) if "@" in self.text else frozenset()

    @cached_property
    def dates(self) -> frozenset[str]:
        return frozenset(map(shapes.date_value, _DATE.findall(self.raw)))

    @cached_property
    def times(self) -> frozenset[str]:
        return frozenset(map(shapes.time_value, _TIME.findall(self.raw)))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(map(shapes.number_value, set(_NUMBER.findall(self.raw))))

    @cached_property
    def stems(self) -> frozenset[str]:
        """Those of its words, and of the parts of its identifiers."""
        return stems_in([self.spaced])

    @cached_property
    def spaced(self) -> str:
        """As it was written, with a blank for each mark and line break."""
        return _spaced(self.raw.replace("\\n", "  "), _TO_WORDS)

    def words_around(self, figure: str) -> tuple[str, str] | None:
        """The word before a figure, and its unit in the singular: "within 30 days"."""
        found = re.search(rf"([a-z]+) {re.escape(figure)}[ -]([a-z]{{3,}}?)s?\b", self.text)
        return (found[1], found[2]) if found else None

    def has_stem(self, word_stem: str) -> bool:
        """In a long text, only the words that open as the stem does are stemmed."""
        if len(self.raw) <= _SHORT_TEXT:
            return word_stem in self.stems
        if (found := self._has_stem.get(word_stem)) is None:
            found = self._has_stem[word_stem] = self._finds(word_stem)
        return found

    def _finds(self, word_stem: str) -> bool:
        opening, lower, end = word_stem[: max(len(word_stem) - 1, 3)], self._lower, 0
        for _ in range(_MOST_NEAR_MISSES):
            if (at := lower.find(opening, end)) < 0:
                return False
            if len(lower) != len(self.raw):  # one letter is longer in lower case
                break
            text = self.spaced
            end = blank if (blank := text.find(" ", at + 1)) > 0 else len(text)
            if word_stem in _stems_of(text[text.rfind(" ", 0, at) + 1 : end]):
                return True
        return word_stem in self.stems

    def has_word(self, word: str) -> bool:
        if word.isalnum():
            if "words" not in self.__dict__ and not self._may_have(word):
                return False
            return word in self.terms or f"{word}s" in self.terms or word in self.words
        return all(singular(part) in self.words for part in _spaced(word, _TO_WORDS).split())

    def _may_have(self, word: str) -> bool:
        """A few searches cost less than listing the terms. The plural of "entry" lacks its last letter."""
        self._searches += 1
        return self._searches > _MOST_SEARCHES or word.removesuffix("y") in self._lower

    def has_name(self, name: str) -> bool:
        """Whether it is one of `names`. A search mostly settles that before they are listed."""
        if "names" in self.__dict__ or not name:
            return name in self.names
        text, at = self.text, -1
        for _ in range(_MOST_NEAR_MISSES):
            if (at := text.find(name, at + 1)) < 0:
                return False
            starts = not at or text[at - 1].isspace() or text[at - 1] in _ENDS_NAME
            if starts and (found := _NAME.match(text, at)) and found[0].rstrip(".") == name:
                return True
        return name in self.names

    def has_phrase(self, name: str) -> bool:
        """A task's name may have a colon in it."""
        return name in self.text if ":" in name else self.has_name(name)

    def has(self, slot: Slot) -> bool:
        kind, value = slot.kind, slot.value
        if kind is Kind.DATE:
            return value in self.dates
        if kind is Kind.TIME:
            return value in self.times
        if kind in (Kind.AMOUNT, Kind.NUMBER):
            return value in self.numbers or (kind is Kind.AMOUNT and _in_cents(value) in self.numbers)
        if kind in (Kind.CHOICE, Kind.SYSTEM, Kind.WORD):
            return any(map(self.has_word, slot.spellings or [value]))
        if kind is Kind.HASH:
            return value[:7] in self.text
        if kind is Kind.PULL_REQUEST:
            return value in self.text and re.search(rf"(?<![\w.]){value}(?!\w)", self.text) is not None
        if kind is Kind.ID and value.isdigit():
            return self._has_digits(value.lstrip("0"))
        if kind is Kind.NAME:
            return (
                value in self.terms
                or singular(value) in self.terms
                or (len(value) > 2 and any(value in email for email in self.emails))
            )
        if kind is Kind.HANDLE:  # `#design` is not the first word of "Design review"
            return slot.text.lower() in self.text or any(
                f"{mark}{value}{end}" in f"{self.text}\n" for mark, end in _WHOLE
            )
        if kind is Kind.PATH:
            return self.has_name(value.rstrip("/").rsplit("/", 1)[-1].lower())
        return value in self.text or (kind is Kind.ID and _spaced(value, _TO_WORDS).replace(" ", "") in self.text)

    def _has_digits(self, digits: str) -> bool:
        """An id is the same with or without its padding and prefix: `#W0042` and `42`."""
        return digits in self.text and any(term.lstrip(string.ascii_lowercase + "0") == digits for term in self.terms)


def _in_cents(amount: str) -> str:
    whole, _, cents = amount.partition(".")
    return (whole + cents.ljust(2, "0")).lstrip("0")
