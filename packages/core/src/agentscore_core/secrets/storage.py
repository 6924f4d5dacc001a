"""Sessions as they are stored and sent: with secrets masked."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.secrets.echoes import secrets_in, without
from agentscore_core.secrets.masking import mask_value

_NOT_IN_A_FILE_NAME = re.compile(r"[^\w.-]+", re.ASCII)


def masked_document(session: Session) -> dict[str, Any]:
    """The native format, as JSON values."""
    plain = session.model_dump(mode="json")
    document: dict[str, Any] = mask_value(plain)
    if secrets := secrets_in(plain):
        for container, key in _texts(document["turns"]):
            container[key] = without(container[key], secrets)
    return document


def save_session(session: Session, path: str | os.PathLike[str]) -> Path:
    """Write the native file. A folder, or a path that ends in a slash, gets a file named after the session's id."""
    file = Path(path)
    if file.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        file /= f"{file_stem(session.id)}.json"
    write_whole(file, json.dumps(masked_document(session), indent=2) + "\n")
    return file


def file_stem(name: str) -> str:
    return _NOT_IN_A_FILE_NAME.sub("-", name).strip(".-")[:120] or "session"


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


def _texts(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each string's container, and its key there."""
    pending = [value]
    while pending:
        container = pending.pop()
        for key, item in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(item, str):
                yield container, key
            elif isinstance(item, dict | list):
                pending.append(item)
