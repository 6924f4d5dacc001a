"""What waits on disk. Each queue is a folder of JSON files, taken in the order of their names."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask
from agentscore_core.support.home import home
from agentscore_core.support.whole_files import write_whole

FORMAT_VERSION = 1
_LARGEST_ENTRY = 256 * 2**20
_MOST_NOTICES = 200


class NewerEntryError(ValueError):
    """A newer release wrote the entry."""


class Queue:
    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def folder(self) -> Path:
        return state_folder() / self._name

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.json"))

    def put(self, name: str, entry: dict[str, Any]) -> None:
        """An entry of the same name is replaced, so work that is done again after a crash adds nothing."""
        write_whole(self.folder / f"{name}.json", json.dumps({"format_version": FORMAT_VERSION} | entry))

    def entries(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        """One that is damaged is set aside, and one from a newer release is left for that release."""
        for file in self.files():
            try:
                entry = read_entry(file)
            except (FileNotFoundError, NewerEntryError):
                continue
            except (ValueError, RecursionError) as error:
                set_aside(file, str(error))
                continue
            yield file, entry

    def lock(self) -> BaseFileLock:
        """The system releases it if its holder is killed."""
        state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(state_folder() / f"{self._name}.lock")


INBOX = Queue("inbox")  # finished runs, as the host gave them
UPLOADS = Queue("uploads")
REPORTS = Queue("reports")  # for Discord
NOTICES = Queue("notices")  # for the host's log, which a detached worker can't reach
VERDICTS = Queue("verdicts")  # the last of each conversation
FAILED = Queue("failed")


def state_folder() -> Path:
    return home() / "openclaw"


def notify(level: str, text: str) -> None:
    """With no gateway to pass them on, only the newest are kept."""
    NOTICES.put(str(time.time_ns()), {"level": level, "text": mask(text)})
    for old in NOTICES.files()[:-_MOST_NOTICES]:
        old.unlink(missing_ok=True)


def set_aside(file: Path, cause: str) -> None:
    """It is kept, out of the way, and with its secrets masked if it is of a size to be read."""
    kept = FAILED.folder / f"{file.parent.name}-{file.name}"
    FAILED.folder.mkdir(mode=0o700, exist_ok=True)
    file.replace(kept)
    if kept.stat().st_size <= _LARGEST_ENTRY:
        text = kept.read_text(encoding="utf-8", errors="replace")
        write_whole(kept, Masker(text).text(text))
    if file.parent != NOTICES.folder:
        notify("warn", f"{kept} could not be used: {cause[:300]}")


def read_entry(file: Path) -> dict[str, Any]:
    if file.stat().st_size > _LARGEST_ENTRY:
        raise ValueError(f"it is over {_LARGEST_ENTRY // 2**20} MB")
    entry = json.loads(file.read_bytes())
    if not isinstance(entry, dict) or not isinstance(entry.get("format_version"), int):
        raise ValueError("it has no format_version")
    if entry["format_version"] > FORMAT_VERSION:
        raise NewerEntryError(f"{file}: a newer AgentScore wrote it; upgrade this one")
    return entry
