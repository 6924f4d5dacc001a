"""The prose in an answer that is data: JSON, or an object as Python prints it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agentscore_core.engine.lexicon.answers import ASIDE_WORDS, REPORT_WORDS
from agentscore_core.support.patterns import regex

_DEEPEST = 32
_OPENING = regex(r"\s*(?:```(?:json)?\s*)?(?=[{\[]|[A-Z]\w{0,80}\(\w{1,80}=|\w{1,80}=\S)")
_TOKEN = regex(
    r"""\s*(?:(?P<text>"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')(?P<names>\s*:)?"""
    r"|(?P<key>\w{1,80})=|(?P<opens>[{\[]|[\w.]{0,80}\()|(?P<closes>[}\])])"
    r"|,|(?:true|false|null|True|False|None)\b|-?\d[\d.eE+-]*|<[^<>\n]{1,200}>)",
    re.DOTALL,
)
_ESCAPE = regex(r"(?:\\u[\da-fA-F]{4}){1,2}|\\.")
_ESCAPED_WORD = regex(r"\\[nrt]|(?:[^\s\\]|\\[^nrt]){1,200}")
_WHITE_SPACE = {"\\n": " \n", "\\r": "  ", "\\t": "  "}
_NAME_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SEVERAL_WORDS = regex(r"[ \n]|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{4}")  # Some scripts have no spaces.
_FIRST_PERSON = regex(r"\b(?:I|[Ww]e)[ '’]")


class Passage(NamedTuple):
    start: int
    text: str  # as long as its source, so that an offset in one is an offset in the other


class _Field(NamedTuple):
    """What the names on the way to a value say of it."""

    is_report: bool = True
    is_aside: bool = False
    in_list: bool = False

    def under(self, name: str) -> "_Field":
        words = _words(name[:100])
        is_report = not REPORT_WORDS.isdisjoint(words)
        is_fetched = self.in_list and not (self.is_report and is_report)  # a row of a table that the agent passes on
        return _Field(is_report, self.is_aside or is_fetched or not ASIDE_WORDS.isdisjoint(words), self.in_list)


def passages_in(text: str) -> list[Passage]:
    """The strings in which the agent tells of its work. There are none unless the whole text is data."""
    if not (opening := _OPENING.match(text)):
        return []
    end = len(text.rstrip().removesuffix("```").rstrip())
    try:
        return list(_passages(text, opening.end(), end))
    except ValueError:
        return []


def prose_in_place(text: str, passages: list[Passage]) -> str:
    """The text with line breaks in the place of all but these passages."""
    parts, done = [], 0
    for start, prose in passages:
        parts += ["\n" * (start - done), prose]
        done = start + len(prose)
    return "".join(parts).ljust(len(text), "\n")


def is_prose(text: str) -> bool:
    """As opposed to an id, a label or a number."""
    text = text.strip()
    return bool(_SEVERAL_WORDS.search(text)) or (text.endswith((".", "!", "?")) and text[:1].isalpha())


def _passages(text: str, at: int, end: int) -> Iterator[Passage]:
    """Raises `ValueError` if this is no data after all."""
    around = [_Field()]
    field = around[-1]
    while at < end:
        if not (token := _TOKEN.match(text, at, end)) or not around or len(around) > _DEEPEST:
            raise ValueError
        at = token.end()
        if token["key"] or token["names"]:
            field = around[-1].under(token["key"] or token["text"])
        elif token["opens"]:
            field = field._replace(in_list=field.in_list or token["opens"] == "[")
            around.append(field)
        elif token["closes"]:
            around.pop()
            field = around[-1] if around else field
        elif token["text"] and not field.is_aside:
            prose = _unescaped(token["text"][1:-1])
            if is_prose(prose) and (field.is_report or _FIRST_PERSON.search(prose)):
                yield Passage(token.start("text") + 1, prose)
    if len(around) != 1:
        raise ValueError


@lru_cache(maxsize=1024)
def _words(name: str) -> frozenset[str]:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    return frozenset([*words, *(word.removesuffix("s") for word in words)])


def _unescaped(source: str) -> str:
    """Each word is padded to the length that it had."""

    def padded(word: re.Match[str]) -> str:
        return _WHITE_SPACE.get(word[0]) or _ESCAPE.sub(_character, word[0]).ljust(len(word[0]))

    return _ESCAPED_WORD.sub(padded, source) if "\\" in source else source


def _character(escape: re.Match[str]) -> str:
    if len(escape[0]) == 2:
        return escape[0][1]
    return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "replace")
