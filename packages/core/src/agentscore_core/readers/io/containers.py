"""What a file is on the outside: plain JSON, a compressed stream, a zip archive or an SQLite database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import MAX_SESSION_SIZE
from agentscore_core.readers.io.compression import GZIP, ZIP, ZSTD, unpacked, unpacked_if_small
from agentscore_core.readers.io.dispatch import Found, Place, sessions_in, stamped
from agentscore_core.readers.io.records import FormatError, peek, read_records

_SQLITE = b"SQLite format 3\0"


def sessions_in_stream(stream: BinaryIO, place: Place) -> Iterator[Found]:
    """Raises `FormatError` or `OSError` when the rest of the stream can't be read."""
    head, stream = peek(stream, len(_SQLITE))
    file = place.path if place.path and place.path.is_file() else None
    if head.startswith((GZIP, ZSTD)):
        content = (unpacked_if_small(file, head) if file else None) or unpacked(stream, head)
        (head, stream), file = peek(content, len(_SQLITE)), None
        if head.startswith((GZIP, ZSTD)):
            raise FormatError("not a session: it is compressed twice")
    if head.startswith(_SQLITE):
        _check_format(place, ("openclaw", "opencode"), "an SQLite database")
        with _on_disk(stream, file) as path:
            yield from stamped(_sessions_in_database(path, place), place)
    elif head.startswith(ZIP):
        from agentscore_core.readers.formats.inspect_ai import read_archive

        _check_format(place, ("inspect",), "a zip file")
        with _on_disk(stream, file) as path, path.open("rb") as archive:
            yield from stamped(read_archive(archive), place)
    else:
        yield from sessions_in(read_records(stream), place)


def _sessions_in_database(path: Path, place: Place) -> Iterator[Session | FormatError]:
    from agentscore_core.readers.formats import openclaw
    from agentscore_core.readers.formats.opencode.store import is_store, sessions_in_store

    is_opencodes = place.forced.name == "opencode" if place.forced else is_store(path)
    return sessions_in_store(path) if is_opencodes else openclaw.read_store(path)


def _check_format(place: Place, names: tuple[str, ...], container: str) -> None:
    if place.forced and place.forced.name not in names:
        raise FormatError(f"not a session in the {place.forced.name} format: it is {container}")


@contextmanager
def _on_disk(stream: BinaryIO, file: Path | None) -> Iterator[Path]:
    """Archives and databases are read out of order, which a pipe doesn't allow."""
    if file:
        yield file
        return
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "log")
        with copy.open("wb") as out:
            while block := stream.read(2**20):
                out.write(block)
                if out.tell() > MAX_SESSION_SIZE:
                    raise FormatError(f"too large: give one of over {MAX_SESSION_SIZE // 2**20} MB as a plain file")
        yield copy
