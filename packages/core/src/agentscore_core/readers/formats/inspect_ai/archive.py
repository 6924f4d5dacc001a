"""The `.eval` zip. A sample is one entry or, if it is large, a folder of entries that each hold part of a list."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, BinaryIO

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import MAX_SESSION_SIZE
from agentscore_core.readers.fields import Fields, fields_of, integer, items_of
from agentscore_core.readers.formats.inspect_ai.sample import NO_SAMPLES, read_sample
from agentscore_core.readers.io.compression import Archive
from agentscore_core.readers.io.records import FormatError, read_records
from agentscore_core.support.patterns import regex

_HEADERS = ("header.json", "_journal/start.json")  # A run that is not over has only the second.
_SAMPLE = regex(r"samples/(.*)_epoch_(\d{1,9})(?:\.json|/sample\.json)", re.DOTALL)
_CHUNK = regex(r"(samples/.*/)(messages|events|attachments)/(\d{1,12})\.json", re.DOTALL)

_Chunk = tuple[int, str, str]  # The index of its first item, its list, and its entry.


def read_archive(file: BinaryIO) -> Iterator[Session | FormatError]:
    archive = Archive(file)
    samples = sorted(filter(None, map(_SAMPLE.fullmatch, archive.names)), key=_order)
    headers = [name for name in _HEADERS if name in archive.names]
    if not samples:
        is_log = any(_spec(archive, [name]) for name in headers)
        raise FormatError(NO_SAMPLES if is_log else "not a session: it is a zip file, but no Inspect log")
    spec = _spec(archive, headers)
    chunks: dict[str, list[_Chunk]] = defaultdict(list)
    for chunk in filter(None, map(_CHUNK.fullmatch, archive.names)):
        chunks[f"{chunk[1]}sample.json"].append((int(chunk[3]), chunk[2], chunk[0]))
    for name in (found[0] for found in samples):
        try:
            sample = fields_of(_parse(archive.read(name)))
            if "messagerefs" in sample:
                sample |= _joined(archive, chunks[name], sample["messagerefs"])
            yield read_sample(sample, spec)
        except FormatError as error:
            yield FormatError(f"{name[:200]!r}: {error}")


def _order(name: re.Match[str]) -> tuple[bool, int, str, int]:
    number = integer(name[1])
    return number is None, number or 0, name[1], int(name[2])


def _spec(archive: Archive, headers: list[str]) -> Fields:
    """The header only names the task and the model, so the samples are worth reading without it."""
    for name in headers:
        try:
            return fields_of(fields_of(_parse(archive.read(name))).get("eval"))
        except FormatError:
            continue
    return {}


def _parse(data: bytes) -> Any:
    record = next(read_records(io.BytesIO(data)), None)
    if record is None or record.error:
        raise FormatError(record.error if record else "it is empty")
    return record.value


def _joined(archive: Archive, chunks: list[_Chunk], ranges: Any) -> Fields:
    lists: dict[str, list[Any]] = defaultdict(list)
    size = 0
    for start, kind, name in sorted(chunks):
        if start != len(lists[kind]):
            raise FormatError(f"some of its {kind} are missing")
        data = archive.read(name)
        if (size := size + len(data)) > MAX_SESSION_SIZE:
            raise FormatError(f"too large: one session may have up to {MAX_SESSION_SIZE // 2**20} MB")
        lists[kind].extend(items_of(_parse(data)))
    attachments = {str(index): text for index, text in enumerate(lists["attachments"])}
    return {"messages": _chosen(lists["messages"], ranges), "events": lists["events"], "attachments": attachments}


def _chosen(pool: list[Any], ranges: Any) -> list[Any]:
    """The conversation, as half-open ranges of the pool. Equal messages share a place, so a range may come again."""
    messages: list[Any] = []
    for bounds in items_of(ranges):
        start, end = [*map(integer, items_of(bounds)), None, None][:2]
        if start is None or end is None or not 0 <= start <= end <= len(pool):
            raise FormatError("some of its messages are missing")
        messages.extend(pool[start:end])
        if len(messages) > 10 * len(pool) + 1000:
            raise FormatError("too large: it repeats its messages too often")
    return messages
