"""The words and values in a call's arguments or result, indexed on first need."""

import re
import string
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from agentscore_core.text import shapes
from agentscore_core.text.entities import Entity
from agentscore_core.text.shapes import Kind
from agentscore_core.text.words import singular, split_identifier

# Of a huge text only the two ends are indexed; `Facts.cut` says so.
_LONGEST_TEXT = 200_000
_WHOLE = ((": ", "\n"), ('"', '"'), ("'", "'"), (": ", "@"), (" ", " -"), ("/", "\n"))
_TO_WORDS = str.maketrans(dict.fromkeys(string.punctuation, " "))
_TO_NAMES = str.maketrans(dict.fromkeys(set(string.punctuation) - set("._-+"), " "))
_EMAIL = re.compile(rf"(?<![\w.+-]){shapes.EMAIL}")
_DATE = re.compile(rf"(?<!\w)(?:{shapes.DATE})")
_TIME = re.compile(rf"(?<![\d:+-])(?:{shapes.TIME})")
_NUMBER = re.compile(rf"(?<![\w.]){shapes.NUMBER}")
_CAMEL = re.compile(r"\b[a-z]{1,30}+[A-Z]\w{0,60}+")


def leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """Each scalar in a nested value, with the nearest key above it."""
    stack: list[tuple[str, Any]] = [("", value)]
    while stack:
        key, item = stack.pop()
        if isinstance(item, dict):
            stack.extend((str(name), inner) for name, inner in reversed(item.items()))
        elif isinstance(item, list | tuple):
            stack.extend((key, inner) for inner in reversed(item))
        elif item is not None:
            yield key, item


class Facts:
    def __init__(self, text: str) -> None:
        self.cut = len(text) > _LONGEST_TEXT
        self.raw = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}" if self.cut else text

    @cached_property
    def text(self) -> str:
        return self.raw.lower().replace("\\n", "\n")

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.text.translate(_TO_WORDS).split())

    @cached_property
    def words(self) -> frozenset[str]:
        """The terms in the singular, camel case taken apart."""
        humps = (part for name in _CAMEL.findall(self.raw[:5000]) for part in split_identifier(name))
        return frozenset(map(singular, (*self.terms, *humps)))

    @cached_property
    def names(self) -> frozenset[str]:
        """Terms that keep their dots and dashes, as file names do."""
        return frozenset(name.rstrip(".") for name in set(self.text.translate(_TO_NAMES).split()))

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

    def has_word(self, word: str) -> bool:
        if word.isalnum():
            return word in self.terms or f"{word}s" in self.terms or word in self.words
        return all(singular(part) in self.words for part in word.translate(_TO_WORDS).split())

    def has(self, entity: Entity) -> bool:
        kind, value = entity.kind, entity.value
        if kind is Kind.DATE:
            return value in self.dates
        if kind is Kind.TIME:
            return value in self.times
        if kind in (Kind.AMOUNT, Kind.NUMBER):
            return value in self.numbers or (kind is Kind.AMOUNT and _in_cents(value) in self.numbers)
        if kind is Kind.ID and value.isdigit():
            return self._has_digits(value.lstrip("0"))
        if kind is Kind.NAME:
            return value in self.terms or (len(value) > 2 and any(value in email for email in self.emails))
        if kind is Kind.HANDLE:  # `#design` is not the first word of "Design review"
            return entity.text.lower() in self.text or any(
                f"{mark}{value}{end}" in f"{self.text}\n" for mark, end in _WHOLE
            )
        if kind is Kind.PATH:
            return value.rstrip("/").rsplit("/", 1)[-1].lower() in self.names
        return value in self.text or (kind is Kind.ID and value.translate(_TO_WORDS).replace(" ", "") in self.text)

    def _has_digits(self, digits: str) -> bool:
        """An id is the same with or without its padding and prefix: `#W0042` and `42`."""
        return digits in self.text and any(term.lstrip(string.ascii_lowercase + "0") == digits for term in self.terms)


def _in_cents(amount: str) -> str:
    whole, _, cents = amount.partition(".")
    return (whole + cents.ljust(2, "0")).lstrip("0")
