"""Opening a file, a folder or a stream, and naming it in whatever goes wrong."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.formats.table import format_named
from agentscore_core.readers.io.containers import sessions_in_stream
from agentscore_core.readers.io.dispatch import Found, Place, Unread
from agentscore_core.readers.io.records import FormatError


def load_sessions(path: str | os.PathLike[str], *, input_format: str | None = None) -> list[Session]:
    """Every session in a file, or in the logs under a folder. Raises `SessionError` at the first bad input.

    `input_format` names the format instead of detecting it; an unknown name raises `ValueError`.
    """
    files = _logs_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112 - Path.is_dir can raise.
    sessions = []
    for file in files:
        for found in read_file(file, input_format):
            if isinstance(found, SessionError):
                raise found
            sessions.append(found)
    return sessions


def _logs_in(folder: str | os.PathLike[str]) -> list[Path]:
    from agentscore_core.readers.io.discovery import NO_LOGS, find_logs  # It loads three readers.

    if not (files := find_logs(Path(folder))):
        raise SessionError(folder, NO_LOGS)
    return files


def read_file(path: str | os.PathLike[str], input_format: str | None = None) -> Iterator[Session | SessionError]:
    """A file's sessions, with an error in the place of each that can't be read. There is always at least one item."""
    return cast("Iterator[Session | SessionError]", _read_file(path, input_format, splits=False))


def read_stream(stream: BinaryIO, name: str, input_format: str | None = None) -> Iterator[Session | SessionError]:
    """Like `read_file`, for a stream that need not be seekable. It is left open."""
    found = _read(stream, Place(name, None, forced=format_named(input_format)), splits=False)
    return cast("Iterator[Session | SessionError]", found)


def split_file(path: str, input_format: str | None) -> Iterator[Found]:
    """Like `read_file`, but what can be read later is left unread."""
    return _read_file(path, input_format, splits=True)


def split_stream(stream: BinaryIO, name: str, input_format: str | None) -> Iterator[Found]:
    return _read(stream, Place(name, None, forced=format_named(input_format)), splits=True)


def _read_file(path: str | os.PathLike[str], input_format: str | None, *, splits: bool) -> Iterator[Found]:
    file = Path(path)
    place = Place(os.fspath(path), file, forced=format_named(input_format))
    try:
        stream = file.open("rb")
    except (OSError, ValueError) as error:
        yield SessionError(path, cause_of(error))
        return
    with stream:
        yield from _read(stream, place, splits=splits)


def _read(stream: BinaryIO, place: Place, *, splits: bool) -> Iterator[Found]:
    is_empty = True
    try:
        for piece in sessions_in_stream(stream, place):
            # Only reading shows that a log holds something.
            for found in piece.read() if isinstance(piece, Unread) and (is_empty or not splits) else [piece]:
                is_empty = False
                yield found
        if is_empty:
            raise FormatError("not a session: it holds no conversation")
    except (OSError, FormatError) as error:
        yield place.error(cause_of(error))


def cause_of(error: Exception) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
