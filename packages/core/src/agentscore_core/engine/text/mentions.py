"""Whether a text speaks of a thing at all. Long texts are searched for it, and never parsed."""

import re
from collections.abc import Iterator
from functools import cache

_DENIED = re.compile(
    r"(?:\b(?:not|never|no|without|avoid|nothing|none|nor|than|instead of)\b|n['’]t\b)[^.;:!?\n—]{0,50}$"
)
_LONGEST = 100_000


def mentions(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return _compiled(pattern).finditer(text[:_LONGEST].lower())


def affirms(pattern: str, text: str) -> bool:
    """Whether it is spoken of without a "not" before it."""
    return any(not _DENIED.search(at.string, max(at.start() - 60, 0), at.start()) for at in mentions(pattern, text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
