"""Whether a text speaks of a thing at all. Long texts are searched for it, and never parsed."""

import re
from collections.abc import Iterator
from functools import cache

from agentscore_core.support.patterns import regex

_DENIED = regex(r"(?:\b(?:not|never|no|without|avoid|nothing|none|nor|than|instead of)\b|n['’]t\b)[^.;:!?\n—]{0,50}$")
_BREAK = regex(r"\n|[.!?] ")
_LONGEST = 100_000


def mentions(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return _compiled(pattern).finditer(text[:_LONGEST].lower())


def affirms(pattern: str, text: str) -> bool:
    """Whether it is spoken of without a "not" before it."""
    return any(not _is_denied(at) for at in mentions(pattern, text))


def sentence_at(found: re.Match[str]) -> str:
    before, after = found.string[max(found.start() - 200, 0) : found.start()], found.string[found.end() :][:200]
    return _BREAK.split(before)[-1] + found[0] + _BREAK.split(after)[0]


def _is_denied(found: re.Match[str]) -> bool:
    before = _DENIED.search(found.string, max(found.start() - 60, 0), found.start())
    return before is not None or re.search(r"\b(?:never|do not|don['’]t) ", found[0]) is not None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
