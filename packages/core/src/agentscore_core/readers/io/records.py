"""Bytes to JSON values: one document, several in a row, or one a line, in whatever encoding they were saved."""

import io
import json
import math
import re
import unicodedata
from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any, BinaryIO, NamedTuple

from pydantic_core import from_json

from agentscore_core.support.patterns import regex

MAX_VALUE_SIZE = 256 * 2**20
MAX_NESTING = 200  # The same as the fast parser's own limit.

_LINES_TO_PEEK = 10
_LONGEST_RAW_LINE = 2**24
_OPENERS = ("{", "[")
_SURROGATE = regex("[\ud800-\udfff]")
_ESCAPED_COMBINING_MARK = regex(r"\\u(?:03[0-6]|11[67]|309[9aA])")
_ESCAPED_MARK_IN_BYTES = regex(_ESCAPED_COMBINING_MARK.pattern.encode())
_ASCII = bytes(range(128))
_HEAP_OF_MARKS = regex(r"[^\w\x00-\x7f\u2190-\u2bff]{100}")
_SPACE = regex(r"[\s\ufeff]*")
_INDENTED_OBJECT = regex(r"^\{\n[ \t]", re.MULTILINE)
_MOST_DAMAGED_VALUES = 100
_EVENT = regex(r'\A[\s\[]*+\{|\{"(?:type|id)": ?"(?!error)|"session_id":')
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_TOO_DEEP = f"JSON nested more than {MAX_NESTING} levels deep"
_LENIENT = json.JSONDecoder(strict=False)


class FormatError(ValueError):
    """Why a log can't be read. Whoever knows the file's name turns it into a `SessionError`."""


class Record(NamedTuple):
    """One JSON value of a file, or the `error` that stands in its place."""

    line: int
    value: Any = None
    size: int = 0
    error: str | None = None
    warning: str | None = None
    is_logging: bool = False  # plain text in which no event is lost, as programs write to standard error
    fields: dict[str, Any] | None = None  # the value with its keys folded, if that has been done


def read_records(stream: BinaryIO) -> Iterator[Record]:
    """The values of a stream. Values that stand one a line are read as they are asked for."""
    raw_lines = _numbered_lines(stream)
    lines = ((number, _as_text(line)) for number, line in raw_lines)
    head = list(islice(lines, 1))
    records = _parse(*head[0]) if head else []
    if records and records[-1].error and head[0][1].lstrip().startswith(_OPENERS):
        head.extend(islice(lines, _LINES_TO_PEEK - 1))
        if len(head) > 1 and not _is_one_value_a_line([line for _, line in head]):
            yield from _parse(head[0][0], _document(head, lines))
            return
    yield from records
    parse_line = line_parser.get()
    for number, line in chain(head[1:], raw_lines):
        if isinstance(line, bytes) and (record := parse_line(number, line)):
            yield record
        else:
            yield from _parse(number, _as_text(line))


def parse_json(text: str) -> Any:
    """The one JSON value in `text`, tidied as a file's values are. Raises `FormatError`."""
    records = _parse(1, text)
    if len(records) != 1 or records[0].error:
        raise FormatError("not one JSON value")
    return records[0].value


def tidy(value: Any, depth: int = 0) -> Any:
    """Make a value safe to compare and to write out: composed accents, no lone surrogate, no NaN."""
    if isinstance(value, str):
        return value if value.isascii() else _composed(_SURROGATE.sub("\ufffd", value))
    if depth > MAX_NESTING:
        raise FormatError(_TOO_DEEP)
    if isinstance(value, dict):
        return {tidy(key): tidy(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [tidy(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _composed(text: str) -> str:
    # Normalising takes quadratic time in the number of marks on one letter.
    return text if _HEAP_OF_MARKS.search(text) else unicodedata.normalize("NFC", text)


def peek(stream: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    """A stream's first bytes, and the whole stream again."""
    head = b""
    while len(head) < size and (more := stream.read(size - len(head))):
        head += more
    if type(stream) is io.BytesIO:
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    return head, _rejoined(head, stream)


def _rejoined(head: bytes, rest: BinaryIO) -> BinaryIO:
    return io.BufferedReader(_Rejoined(head, rest), 2**16)


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back. Closing it leaves the caller's stream open."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head = io.BytesIO(head)
        self._read = getattr(rest, "read1", rest.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._read(len(buffer)) or b""
        buffer[: len(data)] = data
        return len(data)


def _lines(stream: BinaryIO) -> Iterator[str | bytes]:
    """Lines of UTF-8 stay bytes, which parse faster, up to the first that is very long or ends in another way."""
    (head, stream), line = peek(stream, 4), b""
    if (encoding := json.detect_encoding(head)) == "utf-8":
        longest = min(_LONGEST_RAW_LINE, MAX_VALUE_SIZE)
        while (line := stream.readline(longest)).endswith(b"\n") and b"\r" not in line:
            yield line
        if not line:
            return
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(_rejoined(line, stream), encoding, errors)
    while decoded := text.readline(MAX_VALUE_SIZE + 1):
        check_size(len(decoded))
        yield decoded


def _numbered_lines(stream: BinaryIO) -> Iterator[tuple[int, str | bytes]]:
    """Lines that hold something. No line of JSON can start with a comment mark or a Markdown fence."""
    for number, line in enumerate(_lines(stream), 1):
        if isinstance(line, bytes) and line.startswith(b"{"):
            yield number, line
        elif (text := _as_text(line).removeprefix("\ufeff")) and not (text.isspace() or text.startswith(("//", "```"))):
            yield number, text


def _as_text(line: str | bytes) -> str:
    return line if isinstance(line, str) else line.decode(errors="surrogateescape")


def _is_one_value_a_line(lines: list[str]) -> bool:
    """Whether these are separate values with the first damaged. In one document, a comma or bracket follows a value."""
    return any(
        line.startswith(_OPENERS) and following.startswith(_OPENERS) and not _is_broken(line)
        for line, following in pairwise([*lines[1:], "{"] if len(lines) < _LINES_TO_PEEK else lines[1:])
    )


def _is_broken(line: str) -> bool:
    return any(record.error for record in _parse(1, line))


def _document(head: list[tuple[int, str]], rest: Iterator[tuple[int, str]]) -> str:
    text, expected = io.StringIO(), head[0][0]
    for number, line in chain(head, rest):
        text.write("\n" * (number - expected) + line)  # Skipped lines still count in an error's position.
        expected = number + 1
        check_size(text.tell())
    return text.getvalue()


def check_size(size: int) -> None:
    if size > MAX_VALUE_SIZE:
        raise FormatError(f"too large: one JSON value may have up to {MAX_VALUE_SIZE // 2**20} MB")


def parse_bytes(line: int, data: bytes) -> Record | None:
    """None unless it is plain JSON with nothing to tidy."""
    try:
        value = from_json(data, allow_inf_nan=False, cache_strings="keys")
    except ValueError:
        return None
    if _ESCAPED_MARK_IN_BYTES.search(data):
        return None
    if data.isascii():
        return Record(line, value, len(data))
    others = data.translate(None, _ASCII)
    characters = others.decode()
    if not (all(map(_never_composes, set(characters))) or unicodedata.is_normalized("NFC", data.decode())):
        return None
    return Record(line, value, len(data) - len(others) + len(characters))


line_parser = ContextVar("line_parser", default=parse_bytes)  # `KnownLines` puts its own in place.


@lru_cache(maxsize=4096)
def _never_composes(character: str) -> bool:
    """Whether it stays as it is beside any other. Only marks and Hangul's letters join what stands before them."""
    is_joiner = unicodedata.category(character) in ("Mn", "Mc", "Me", "Lo")
    return not is_joiner and unicodedata.is_normalized("NFC", character)


def _parse(line: int, text: str) -> list[Record]:
    try:
        value = from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        records = list(_parse_leniently(line, text))
        return records if _EVENT.search(text) else [record._replace(is_logging=True) for record in records]
    if _ESCAPED_COMBINING_MARK.search(text) or not (text.isascii() or unicodedata.is_normalized("NFC", text)):
        value = tidy(value)
    return [Record(line, value, len(text))]


def _parse_leniently(line: int, text: str) -> Iterator[Record]:
    """Accept what the fast parser refuses: NaN, lone surrogates, raw control characters, values in a row."""
    warning = None
    if _SURROGATE.search(text):
        text, warning = text.translate(_WINDOWS_1252), "Bytes that are not UTF-8 were read as Windows-1252."
    start, first_line, damaged = _skip_space(text, 0), line, 0
    while start < len(text):
        try:
            value, end = _LENIENT.raw_decode(text, start)
            yield Record(line, tidy(value), end - start, warning=warning)
        except (ValueError, RecursionError) as error:
            yield _failure(error, text, first_line)
            # Indented values in a row each start in the first column, so the next one can be found.
            following = _INDENTED_OBJECT.match(text, start) and _INDENTED_OBJECT.search(text, start + 1)
            if not following:
                return
            if (damaged := damaged + 1) > _MOST_DAMAGED_VALUES:
                raise FormatError(f"invalid JSON in over {_MOST_DAMAGED_VALUES} places") from None
            end = following.start()
        end = _skip_space(text, end)
        start, line = end, line + text.count("\n", start, end)


def _skip_space(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def _failure(error: Exception, text: str, line: int) -> Record:
    if not isinstance(error, json.JSONDecodeError):
        is_deep = isinstance(error, RecursionError | FormatError)
        return Record(line, size=len(text), error=_TOO_DEEP if is_deep else "invalid JSON: a number is too long")
    end = len(text.rstrip())
    if error.pos >= end or error.msg.startswith("Unterminated"):
        return Record(line + text.count("\n", 0, end), size=len(text), error="invalid JSON: it is cut short")
    problem = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return Record(line + error.lineno - 1, size=len(text), error=f"invalid JSON: {problem} at column {error.colno}")
