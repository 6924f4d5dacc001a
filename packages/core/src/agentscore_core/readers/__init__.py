"""Reads logs into sessions. The format is detected from the content."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from agentscore_core.errors import SessionError
from agentscore_core.readers.discovery import find_logs
from agentscore_core.readers.dispatch import Place, sessions_in
from agentscore_core.readers.records import FormatError, read_records
from agentscore_core.session import Session

__all__ = ["find_logs", "load_sessions", "read_file", "read_stream"]


def load_sessions(path: str | os.PathLike[str]) -> list[Session]:
    """Every session in a file, or in the logs under a folder. Raises `SessionError` at the first bad input."""
    files = find_logs(Path(path)) if os.path.isdir(path) else [path]  # noqa: PTH112 - Path.is_dir can raise.
    if not files:
        raise SessionError(path, "the folder has no .json, .jsonl or .ndjson file")
    sessions = []
    for file in files:
        for found in read_file(file):
            if isinstance(found, SessionError):
                raise found
            sessions.append(found)
    return sessions


def read_file(path: str | os.PathLike[str]) -> Iterator[Session | SessionError]:
    """A file's sessions, with an error in the place of each that can't be read. There is always at least one item."""
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        yield SessionError(path, _cause(error))
        return
    with stream:
        yield from _read(stream, Place(os.fspath(path), Path(path)))


def read_stream(stream: BinaryIO, name: str) -> Iterator[Session | SessionError]:
    """Like `read_file`, for a stream that need not be seekable. It is left open."""
    return _read(stream, Place(name, None))


def _read(stream: BinaryIO, place: Place) -> Iterator[Session | SessionError]:
    try:
        yield from sessions_in(read_records(stream), place)
    except (OSError, FormatError) as error:
        yield place.error(_cause(error))


def _cause(error: Exception) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
