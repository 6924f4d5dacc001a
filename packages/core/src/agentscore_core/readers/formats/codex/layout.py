"""Where Codex keeps rollouts: `sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`, later maybe compressed."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path

from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.codex.lines import Header, header_of, line_of
from agentscore_core.readers.io.compression import records_in
from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.patterns import regex

_NAME = regex(r"rollout-.*\.jsonl(?:\.zst|\.gz)?")
_THREAD_ID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A thread can be resumed, and then spawn a subagent, long after the day in whose folder it lies.
_DAYS_APART = 31


def header_in(path: Path) -> Header:
    try:
        with records_in(path) as records:
            line = line_of(next((fields_of(record.value) for record in records), {}))
    except (OSError, FormatError):
        return Header()
    return header_of(line.payload) if line.kind == "sessionmeta" else Header()


def belongs_to_another_log(path: Path) -> bool:
    """Whether this is the rollout of a subagent whose parent's is there too, and so is read with that."""
    if not (_NAME.fullmatch(path.name) and _THREAD_ID.search(path.name) and path.is_file()):
        return False
    header = header_in(path)
    if not header.is_spawned or not header.parent_id or header.parent_id == header.thread_id:
        return False
    return find_rollout(header.parent_id, path) is not None


def find_rollout(thread_id: str, near: Path) -> Path | None:
    """The id is only ever compared with the names that a folder lists, so it can't lead anywhere else."""
    for folder in _folders_around(near.absolute().parent):
        try:
            found = _rollouts_by_thread(folder, folder.stat().st_mtime_ns).get(thread_id)
            if found and found.is_file():
                return found
        except OSError:
            continue
    return None


def _folders_around(folder: Path) -> Iterator[Path]:
    yield folder
    try:
        day = date.fromisoformat("-".join(folder.parts[-3:]))
        days = [day + timedelta(sign * apart) for apart in range(1, _DAYS_APART + 1) for sign in (1, -1)]
    except (ValueError, OverflowError):
        return
    yield from (folder.parents[2].joinpath(*each.isoformat().split("-")) for each in days)


@lru_cache(maxsize=128)
def _rollouts_by_thread(folder: Path, _changed_at: int) -> dict[str, Path]:
    """A file that was renamed and has no id in its name is known by its header."""
    found: dict[str, Path] = {}
    for path in sorted(path for path in folder.iterdir() if _NAME.fullmatch(path.name)):
        named = _THREAD_ID.search(path.name)
        if thread_id := named[0] if named else path.is_file() and header_in(path).thread_id:
            found.setdefault(thread_id, path)
    return found
