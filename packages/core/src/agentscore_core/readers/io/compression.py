"""Gzip, Zstandard and zip, unpacked as they are read. The libraries load only for a file that needs them."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from agentscore_core.readers.fields import Fields, fields_of
from agentscore_core.readers.io.records import MAX_VALUE_SIZE, FormatError, Record, check_size, peek, read_records

GZIP, ZSTD, ZIP = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\x03\x04"
MAX_UNPACKED_SIZE = 256 * 2**20
# Logs shrink about tenfold. Past the size above, a file may go on only while it stays under this ratio.
MAX_RATIO = 100
_MOST_KEPT = 16 * 2**20


def unpacked(stream: BinaryIO, head: bytes) -> BinaryIO:
    """The content of a gzip or Zstandard stream that starts with `head`. One that is cut short ends early."""
    counted = _Counted(stream)
    if head.startswith(GZIP):
        import gzip

        return io.BufferedReader(_Unpacking(gzip.GzipFile(fileobj=counted), counted), 2**16)
    return io.BufferedReader(_Unpacking(zstd_module().ZstdFile(counted), counted), 2**16)


@contextmanager
def records_in(path: Path) -> Iterator[Iterator[Record]]:
    """The JSON values of a file, compressed or not. Raises `OSError` or `FormatError`."""
    with path.open("rb") as file:
        head, stream = peek(file, len(ZSTD))
        yield read_records(unpacked(stream, head) if head.startswith((GZIP, ZSTD)) else stream)


def opening_fields(path: Path, most: int) -> Iterator[Fields]:
    """The fields of a file's first values, as far as they can be read."""
    with suppress(OSError, FormatError), records_in(path) as records:
        yield from (fields_of(record.value) for record in islice(records, most))


def document_in(path: Path) -> Any:
    """The first JSON value of a file that lies beside a log. None if it is absent or can't be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with records_in(path) as records:
                return next((record.value for record in records), None)
    return None


def unpacked_if_small(path: Path, head: bytes) -> BinaryIO | None:
    """Refuses a file that is too large: unpacking is many times faster than reading. Damage is left for the reading."""
    with path.open("rb") as file, suppress(_DamageError):
        content = unpacked(file, head)
        opening = content.read(most := min(_MOST_KEPT, MAX_UNPACKED_SIZE))
        if (size := len(opening)) < most:
            return io.BytesIO(opening)
        while size <= MAX_UNPACKED_SIZE and (block := content.read(2**20)):
            size += len(block)
    return None


def unpack_zstd(data: bytes) -> bytes:
    """One compressed JSON value. Raises `FormatError`."""
    content = unpacked(io.BytesIO(data), ZSTD).read(MAX_VALUE_SIZE + 1)
    check_size(len(content))
    return content


class Archive:
    """A zip file, whose entries may be Zstandard-compressed. Everything here raises `FormatError`."""

    def __init__(self, file: BinaryIO) -> None:
        with _damage_named("zip file"):
            self._zip = _zipfile().ZipFile(file)
        entries = self._zip.infolist()
        _check_ratio(sum(entry.file_size for entry in entries), file.seek(0, io.SEEK_END))
        # An entry that was written again replaces the earlier one.
        self.names: list[str] = list(dict.fromkeys(entry.filename for entry in entries))

    def read(self, name: str) -> bytes:
        check_size(self._zip.getinfo(name).file_size)
        with _damage_named("zip file"), self._zip.open(name) as entry:
            content: bytes = entry.read(MAX_VALUE_SIZE)
            return content


class _DamageError(FormatError):
    pass


class _Counted(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.size += len(data)
        return len(data)


class _Unpacking(io.RawIOBase):
    def __init__(self, file: Any, packed: _Counted) -> None:
        self._file = file
        self._packed = packed
        self._size = 0
        self.is_cut_short = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage_named("compressed file"):
            try:
                data = b"" if self.is_cut_short else self._file.read1(len(buffer))
            except EOFError:
                # What was unpacked may end at a line's end, so this makes sure that the tear is seen.
                data, self.is_cut_short = b"{"[: len(buffer)], True
        buffer[: len(data)] = data
        self._size += len(data)
        _check_ratio(self._size, self._packed.size)
        return len(data)


def _check_ratio(size: int, packed_size: int) -> None:
    if size > MAX_UNPACKED_SIZE and size > MAX_RATIO * packed_size:
        raise FormatError(
            f"too large: it unpacks to over {MAX_UNPACKED_SIZE // 2**20} MB, and over {MAX_RATIO} times its own size"
        )


@contextmanager
def _damage_named(what: str) -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except (
        OSError,
        ValueError,
        EOFError,
        RuntimeError,
        zlib.error,
        zstd_module().ZstdError,
        _zipfile().BadZipFile,
    ) as error:
        raise _DamageError(f"the {what} is damaged: {error}") from None


def zstd_module() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zipfile() -> ModuleType:
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile
    return zipfile
