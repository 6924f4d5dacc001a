"""Keeping log text as text: in a terminal, in Markdown, and in a command that someone will paste."""

import re
import shlex
import unicodedata
from itertools import groupby

from agentscore_core.support.patterns import regex

_JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic words and of emoji
_LOOKALIKES = {
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("–—─━·", "-"),
    "…": "...",
    "→": "->",
    "↳": ">",
    "│": "|",
    "┼": "+",
    "✓": "+",
    "✗": "x",
    "§": "=",
    "■": "#",
    "•": "*",
}
# Forges make links of more than Markdown does (`@name`, `#12`, `GH-12`, a hash), so only what is surely a word passes.
_PLAIN_WORD = regex(r"""[("'“‘]*(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|\d{1,6}(?:[.,]\d{1,3})*%?)[)"'”’.,;:!?…]*""")


def printable(text: str, encoding: str = "utf-8") -> str:
    """One line that a terminal shows and never obeys. Control, bidi and invisible characters become escapes."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(_printable(character, encoding) for character in text)


def shell_word(text: str) -> str:
    """A path or an id as one word of a suggested command."""
    return shlex.quote(printable(text))


def markdown_code(text: str) -> str:
    """A code span, inside which nothing is markup."""
    # Some renderers give up on a very long run of backticks.
    text = re.sub("`{4,}", "```…", printable(text)).strip() or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def markdown_cell(text: str) -> str:
    """A code span for a table. Renderers disagree about an escaped bar after a backslash, so bars are replaced."""
    return markdown_code(text.replace("|", "¦"))


def markdown_prose(text: str) -> str:
    """A sentence, to follow other text on a line. Whatever is not an ordinary word goes in a code span."""
    runs = groupby(printable(text).split(), key=lambda word: _PLAIN_WORD.fullmatch(word) is not None)
    return " ".join(" ".join(run) if plain else _code_words(" ".join(run)) for plain, run in runs)


def _code_words(words: str) -> str:
    words = words.replace("`", "")
    code = words.rstrip(".,;") or words
    return markdown_code(code) + words[len(code) :]


def _printable(character: str, encoding: str) -> str:
    category = unicodedata.category(character)
    if category == "Zs":
        return " "
    # An unassigned character may be an emoji that is newer than this Python.
    if category in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS:
        return _escape(character)
    try:
        character.encode(encoding)
    except UnicodeEncodeError:
        stand_in = _LOOKALIKES.get(character) or _without_accent(character)
        return stand_in or ("*" if category == "So" else _escape(character))  # An emoji's number tells nobody anything.
    return character


def _without_accent(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() and base.isalpha() else ""


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()
