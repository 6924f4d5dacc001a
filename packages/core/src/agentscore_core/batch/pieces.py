"""Logs cut into pieces that other processes can read, so that the one that hands them out has little to do."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agentscore_core.batch.sizes import session_size, value_size
from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.table import TranscriptFormat, format_of
from agentscore_core.readers.io.dispatch import Found, Unread
from agentscore_core.readers.io.loading import cause_of, read_file, split_file
from agentscore_core.readers.io.records import FormatError, read_records
from agentscore_core.secrets.masking import one_line

_SMALL_FILE = 2**16
_RECORDS_TO_PEEK = 20
_LONGEST_PEEK = 2**20


class WholeFile(NamedTuple):
    path: str
    input_format: str | None
    size: int


Piece = Found | WholeFile


def pieces_of_file(path: str, input_format: str | None) -> Iterator[Piece]:
    """For workers that see the same disk. A file that may hold many sessions is cut up."""
    size = file_size(path)
    if size is not None and _is_one_piece(path, size):
        return iter([WholeFile(path, input_format, size)])
    return split_file(path, input_format)


def file_size(path: str) -> int | None:
    """None for a pipe or a device, for a missing file, and for a name that means something else in each process."""
    with suppress(OSError, ValueError):
        status = os.stat(path)  # noqa: PTH116 - A Path takes longer to make than this to run.
        if stat.S_ISREG(status.st_mode) and not path.startswith(("/dev/", "/proc/")):
            return status.st_size
    return None


def without_files(piece: Piece) -> Iterator[Piece]:
    """For workers that have no disk in common with this process."""
    if isinstance(piece, WholeFile) or (isinstance(piece, Unread) and piece.may_open_files()):
        return read_piece(piece)
    return iter([piece])


def read_piece(piece: Piece) -> Iterator[Session | SessionError]:
    if isinstance(piece, Session | SessionError):
        yield piece
        return
    name = piece.place.name if isinstance(piece, Unread) else piece.path
    try:
        yield from piece.read() if isinstance(piece, Unread) else read_file(piece.path, piece.input_format)
    except (OSError, FormatError) as error:
        yield SessionError(name, cause_of(error))
    except Exception as error:
        yield reader_bug(name, error)


def sessions_of_piece(piece: Piece) -> list[Session | SessionError]:
    return list(read_piece(piece))


def reader_bug(name: str, error: Exception) -> SessionError:
    return SessionError(name, f"could not be read: {bug_text(error)}")


def bug_text(error: Exception) -> str:
    return f"{type(error).__name__}: {one_line(str(error))} (this is a bug in AgentScore)"


def piece_size(piece: Piece) -> int:
    if isinstance(piece, Unread):
        return piece.record.size or value_size(piece.record.value)
    if isinstance(piece, WholeFile):
        return piece.size
    return session_size(piece) if isinstance(piece, Session) else 0


def _is_one_piece(path: str, size: int) -> bool:
    """A small file, or one agent's transcript. Traces are an exception: a file of them holds any number of runs."""
    if size <= _SMALL_FILE and not path.lower().endswith((".gz", ".zst", ".eval")):
        return True
    with suppress(OSError, FormatError), Path(path).open("rb") as file:
        head = file.readline(_LONGEST_PEEK)
        if not (head.startswith(b"{") and head.rstrip().endswith(b"}")):
            return False
        file.seek(0)
        for record in islice(read_records(file), _RECORDS_TO_PEEK):
            if found := format_of(fields_of(record.value)):
                return isinstance(found, TranscriptFormat) and found.name != "otel"
    return False
