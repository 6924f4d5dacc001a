"""SEARCH/REPLACE blocks, as Cline, Roo Code and Aider write them."""

import re

_SEARCH = re.compile(r"^[-<]{3,} SEARCH>?[ \t\r]*\n(?:(?::(?:start|end)_line:.*\n){0,2}-{7}\r?\n)?", re.MULTILINE)
# The usual one first, since the old text may underline a heading.
_DIVIDERS = (re.compile(r"^={7}[ \t\r]*$\n?", re.MULTILINE), re.compile(r"^={3,}[ \t\r]*$\n?", re.MULTILINE))
_REPLACE = re.compile(r"^[+>]{3,} REPLACE>?[ \t\r]*$", re.MULTILINE)


def replacements_in(text: str) -> list[tuple[str, str]]:
    """The old and the new text of each block. One that breaks off before its divider changes nothing."""
    pairs = []
    for block in _SEARCH.split(text)[1:]:
        body = _REPLACE.split(block, 1)[0]
        divider = next(filter(None, (each.search(body) for each in _DIVIDERS)), None)
        pairs.append((body[: divider.start()], body[divider.end() :]) if divider else (body, body))
    return pairs
