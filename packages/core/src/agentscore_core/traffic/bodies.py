"""From the bytes of a body to the JSON in it. Everything here raises `FormatError`."""

import binascii
import io
import json
import re
import zlib
from contextlib import suppress
from importlib import import_module
from typing import Any

from pydantic_core import from_json

from agentscore_core.readers.io.compression import zstd_module
from agentscore_core.readers.io.records import FormatError

MAX_BODY_SIZE = 64 * 2**20
# A client may act on this event without waiting for the stream to close. JSON escapes its line breaks, so a model's
# words can't pass for it.
LAST_EVENT = re.compile(
    rb"\n(?:data: ?\[DONE\]"
    rb"|(event): ?(?:message_stop|interaction\.completed|response\.(?:completed|incomplete|failed)))"
)

_BOM = b"\xef\xbb\xbf"
_OPENING = re.compile(rb"\s*([\[{]?)")
_BEDROCK_CHUNK = re.compile(rb'\{"bytes": ?"([\w+/=]+)"')
_DONE = b"[DONE]"


def too_large() -> FormatError:
    return FormatError(f"it is over {MAX_BODY_SIZE // 2**20} MB")


def unpacked(body: bytes, content_encoding: str) -> bytes:
    """A body that is cut short gives what came before the cut."""
    if len(body) > MAX_BODY_SIZE:
        raise too_large()
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        try:
            body = _unpack(body, coding)
        except FormatError:
            raise
        except Exception:  # Each library has errors of its own.
            raise FormatError("its compression is damaged") from None
        if len(body) > MAX_BODY_SIZE:
            raise too_large()
    return body.removeprefix(_BOM)


def json_in(text: bytes | str) -> Any:
    with suppress(ValueError, TypeError):
        return from_json(text, cache_strings="keys")
    try:  # Slower, but it takes half a surrogate pair, which a client leaves when it truncates a text.
        return json.loads(text if isinstance(text, str) else text.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        raise FormatError("it is not JSON") from None


def is_whole_json(arguments: Any) -> bool:
    """Whether a call's arguments, which may be JSON in a string, were not cut short."""
    with suppress(FormatError):
        return not isinstance(arguments, str) or isinstance(json_in(arguments), dict)
    return False


def is_object(body: bytes) -> bool:
    return _opening(body) == b"{"


def events_in(body: bytes, wanted: re.Pattern[bytes] | None = None) -> list[Any]:
    """A stream's whole events, of which OpenAI's end mark is None. Those without `wanted` may be left out."""
    if _opening(body) == b"[":
        return _elements(body)
    if body.startswith(b"\0"):  # The length that opens a frame of Amazon's event stream.
        return [json_in(binascii.a2b_base64(chunk)) for chunk in _BEDROCK_CHUNK.findall(body)]
    *blocks, tail = (body.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in body else body).split(b"\n\n")
    if blocks and b"data:" not in body and not body.startswith((b":", b"event:")):
        raise FormatError("it is not JSON")
    texts = filter(None, map(_data, filter(wanted.search, blocks) if wanted else blocks))
    events: list[Any] = json_in(b"[%s]" % b",".join([b"null" if text == _DONE else text for text in texts]))
    if text := _data(tail):
        with suppress(FormatError):
            events.append(None if text == _DONE else json_in(text))
    elif not blocks and not any(start.startswith(tail[: len(start)]) for start in (b":", b"data:", b"event:", b"id:")):
        raise FormatError("it is not JSON")
    return events


def _opening(body: bytes) -> bytes:
    return match[1] if (match := _OPENING.match(body)) else b""


def _data(block: bytes) -> bytes:
    before, _, data = block.partition(b"data:")
    if b"\n" not in data and before[-1:] in (b"", b"\n"):
        return data.strip()
    return b"\n".join(line[5:] for line in block.split(b"\n") if line.startswith(b"data:")).strip()


def _elements(array: bytes) -> list[Any]:
    with suppress(FormatError):
        return list(json_in(array))
    text, decoder, elements, end = array.decode(errors="replace"), json.JSONDecoder(), [], 0
    with suppress(ValueError, RecursionError):
        while (start := text.find("{", end)) >= 0:
            element, end = decoder.raw_decode(text, start)
            elements.append(element)
    return elements


def _unpack(body: bytes, coding: str) -> bytes:
    if coding == "identity":
        return body
    if coding in ("gzip", "x-gzip"):
        import gzip

        return _read(gzip.GzipFile(fileobj=io.BytesIO(body)))
    if coding == "zstd":
        return _read(zstd_module().ZstdFile(io.BytesIO(body)))
    if coding == "deflate":  # Servers disagree on whether it has a header.
        with suppress(zlib.error):
            return zlib.decompressobj().decompress(body, MAX_BODY_SIZE + 1)
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(body, MAX_BODY_SIZE + 1)
    if coding == "br":
        return _unpack_brotli(body)
    raise FormatError("its compression is of an unknown kind")


def _read(file: io.BufferedIOBase) -> bytes:
    content = bytearray()
    with file, suppress(EOFError):
        while len(content) <= MAX_BODY_SIZE and (block := file.read1(2**16)):
            content += block
    return bytes(content)


def _unpack_brotli(body: bytes) -> bytes:
    for name in ("brotli", "brotlicffi"):
        with suppress(ImportError, TypeError):  # Older versions take no limit.
            return bytes(import_module(name).Decompressor().process(body, output_buffer_limit=MAX_BODY_SIZE + 1))
    raise FormatError("it needs the brotli package, 1.2 or later")
