"""Writing a file in one step."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def write_whole(file: Path, text: str, *, on_draft: Callable[[Path], None] | None = None) -> None:
    """Only its owner can read the file, and nobody ever finds half of it.

    `on_draft` gets the finished draft just before it takes the file's place. If that raises, the file stays as it was.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(text.encode())
            stream.flush()
            os.fsync(descriptor)
        if on_draft:
            on_draft(Path(draft))
        Path(draft).replace(file)
    finally:
        with suppress(FileNotFoundError):
            Path(draft).unlink()
