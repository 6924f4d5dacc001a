"""What earlier audits found: a file for each log and engine. It only saves work, so a damaged one counts as none."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from agentscore_core.model.result import Result
from agentscore_core.support.home import home
from agentscore_core.support.whole_files import write_whole


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Facts(_Model):
    """What sessions are selected by. All but the folder is masked; that is only looked up, and never shown."""

    id: str
    folder: Path | None
    project: str
    agent: str | None
    framework: str | None
    active_at: float | None  # the last time that the log gives


class Stored(_Model):
    """A session. Only one that some audit has wanted has more than its facts."""

    facts: Facts
    key: str = ""  # of the session's content, all its settings and the engine
    settings: str = ""  # the digest of its folder's settings; empty if the result may be of an earlier content
    rule_files: dict[str, str] = {}  # the stamps of those that it was held to, by path
    turn_times: tuple[float | None, ...] = ()
    result: str = ""  # as JSON, with no finding dismissed

    def read_result(self) -> Result:
        """Raises `ValueError` if there is none that this release can read."""
        return _parsed(self.result)

    @property
    def has_result(self) -> bool:
        with suppress(ValueError):
            return bool(self.read_result())
        return False


class Entry(_Model):
    version: Literal[1] = 1
    log: str
    stamp: str  # of the log's files and the engine; empty if some session of it failed
    read_since: float | None = None  # if a database's sessions of before this time were left unread
    errors: tuple[str, ...] = ()  # of the parts that could not be read
    sessions: tuple[Stored, ...] = ()


class Cache:
    """Each file is replaced whole, so audits can run side by side, and one that is stopped keeps what it has done."""

    def __init__(self, engine: object, warn: Callable[[str], None], *, is_on: bool) -> None:
        self._engine, self._warn, self._is_on = digest(engine)[:8], warn, is_on
        self._can_write = is_on

    def get(self, log: str) -> Entry | None:
        return _read(self._file(log)) if self._is_on else None

    def logs_with(self, session_id: str) -> set[str]:
        """Those known to hold a session whose id starts so."""
        entries = entries_with([session_id]) if self._is_on else ()
        return {entry.log for entry in entries if any(each.facts.id.startswith(session_id) for each in entry.sessions)}

    def put(self, entry: Entry) -> None:
        if not self._can_write:
            return
        try:
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._file(entry.log), json.dumps(entry.model_dump(mode="json")))
        except OSError as error:
            self._can_write = False
            self._warn(f"{_folder()}: results can't be kept for the next audit: {(error.strerror or '').lower()}")

    def forget_deleted(self, present: Iterable[str]) -> None:
        """What was quoted from a log goes with it."""
        names = {_name(log) for log in present}
        for file in _files() if self._is_on else ():
            if file.name.partition("-")[0] not in names and not ((entry := _read(file)) and _exists(entry.log)):
                with suppress(OSError):
                    file.unlink()

    def _file(self, log: str) -> Path:
        return _folder() / f"{_name(log)}-{self._engine}.json"


def entries_with(words: Iterable[str]) -> Iterator[Entry]:
    """Those of any engine that hold one of these ids, or the start of one."""
    wanted = [json.dumps(word)[1:-1].encode() for word in words]
    for file in _files():
        with suppress(OSError):
            content = file.read_bytes()
            if any(word in content for word in wanted) and (entry := _read(file)):
                yield entry


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def stamp_of(files: Iterable[Path]) -> str:
    """It changes when one of the files does. Unlike the time of writing, that of the last change can't be set back."""
    marks = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            marks.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest(marks)


@cache
def _parsed(result: str) -> Result:
    return Result.model_validate(json.loads(result))


def _folder() -> Path:
    return home() / "audit"


def _files() -> list[Path]:
    with suppress(OSError):
        return sorted(_folder().glob("[0-9a-f]*-*.json"))
    return []


def _name(log: str) -> str:
    return digest(log)[:24]


def _exists(log: str) -> bool:
    with suppress(OSError, ValueError):
        return Path(log).exists()
    return False


def _read(file: Path) -> Entry | None:
    with suppress(OSError, ValueError, RecursionError):
        return Entry.model_validate(json.loads(file.read_bytes()))
    return None
