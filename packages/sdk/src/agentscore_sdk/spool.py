"""Sessions that wait on disk for their dashboard. A file's name says who has it, so processes need no lock."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentscore_core.support.whole_files import write_whole
from agentscore_sdk.fault_barrier import log

FORMAT_VERSION = 1
_WAITING, _CLAIMED = ".json", ".sending"
_ABANDONED_AFTER = 600  # seconds; if its sender still lives, the idempotency key makes the second copy harmless


class Spool:
    """Each dashboard has a folder, so a session goes only where it was meant to. No key is stored."""

    def __init__(self, root: Path, url: str) -> None:
        self.folder = root / hashlib.sha256(url.encode()).hexdigest()[:16]
        self._has_warned = False

    def put(self, body: dict[str, Any]) -> Path:
        """The file is claimed from the start, by the caller that is about to send it."""
        file = self.folder / f"{time.time_ns():020}-{os.urandom(4).hex()}{_CLAIMED}"
        write_whole(file, json.dumps({"format_version": FORMAT_VERSION, "body": body}))
        return file

    def claim_each(self) -> Iterator[tuple[Path, dict[str, Any] | None]]:
        """The waiting files, oldest first, each with its body; None if the file is damaged."""
        for file in sorted(self.folder.glob("[0-9]*")):
            try:
                if file.suffix != _WAITING and not _is_abandoned(file):
                    continue
                os.utime(file)
                claimed = file.rename(file.with_suffix(_CLAIMED))
                stored = _parsed(claimed.read_bytes())
            except FileNotFoundError:  # Another sender was quicker.
                continue
            match stored:
                case {"format_version": int(version)} if version > FORMAT_VERSION:
                    self.release(claimed)
                    self._warn_of_newer_files()
                case {"format_version": 1, "body": dict(body)}:
                    yield claimed, body
                case _:
                    yield claimed, None

    def release(self, file: Path) -> None:
        with suppress(FileNotFoundError):
            file.replace(file.with_suffix(_WAITING))

    def set_aside(self, file: Path) -> Path:
        """What can never be delivered is kept, out of the way."""
        (self.folder / "rejected").mkdir(exist_ok=True)
        return file.replace(self.folder / "rejected" / file.with_suffix(_WAITING).name)

    def _warn_of_newer_files(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("%s holds sessions that a newer AgentScore wrote. They wait for that release.", self.folder)


def _is_abandoned(file: Path) -> bool:
    return file.suffix == _CLAIMED and time.time() - file.stat().st_mtime > _ABANDONED_AFTER


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
