"""Bounded views of a tool's output."""

import re
from collections.abc import Callable, Iterable

from agentscore_core.support.patterns import regex

_HEAD, _TAIL = 8_000, 24_000
_LINE_LIMIT = 300
_ESCAPES = regex(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
CUT_MARK = "\n[... truncated ...]\n"


def excerpt(text: str, worth_keeping: Callable[[str], Iterable[str]] | None = None) -> str:
    """The head and tail of an output, where outcomes are stated, and the lines worth keeping from between them."""
    if len(text) > _HEAD + _TAIL:
        head, tail = _whole_words(text[:_HEAD]), _whole_words(text[: -_TAIL - 1 : -1])[::-1]
        kept = "\n".join(worth_keeping(_plain(text[len(head) : len(text) - len(tail)]))) if worth_keeping else ""
        text = CUT_MARK.join([head, kept, tail] if kept else [head, tail])
    return _plain(text)


def _plain(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def clip(line: str) -> str:
    """A line short enough to quote. It is cut between words, since half a secret can't be recognised and masked."""
    line = line.strip()
    return line if len(line) <= _LINE_LIMIT else (_whole_words(line[:_LINE_LIMIT]) + " …").lstrip()


def first_line(text: str) -> str:
    return clip(text.lstrip().partition("\n")[0])


def last_line(text: str) -> str:
    return clip(text.rstrip().rpartition("\n")[2])


def line_at(text: str, position: int) -> str:
    end = text.find("\n", position)
    return clip(text[text.rfind("\n", 0, position) + 1 : end if end >= 0 else None])


def any_phrase(phrases: Iterable[str]) -> str:
    """A pattern for any of the literal phrases, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))) + ")"


def _whole_words(text: str) -> str:
    """Without the last, possibly partial, line or word."""
    cut = text.rfind("\n")
    if cut < len(text) // 2:
        cut = max(cut, text.rfind(" "), text.rfind("\t"), 0)
    return text[:cut]
