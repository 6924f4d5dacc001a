"""Subagents' trajectories that are files of their own, beside the one that refers to them."""

import os
from functools import lru_cache
from pathlib import Path

from agentscore_core.readers.fields import Fields, fields_of
from agentscore_core.readers.io.records import MAX_VALUE_SIZE, FormatError, read_records
from agentscore_core.support.patterns import regex

_PLAIN_NAME = regex(r"(?:\./)?([^/\\:\x00]{1,255})")
_REFERENCE = regex(rb'"trajectory_?[pP]ath"\s*:\s*"(?:\./)?([^"/\\]{1,255})"')
_HEAD_SIZE = 1024


class Folder:
    """Gives out each file once, so that references can neither loop nor multiply."""

    def __init__(self, log: Path | None) -> None:
        self._log = log
        self._taken = {log.name} if log else set()

    def take(self, reference: str) -> Fields | None:
        name = _PLAIN_NAME.fullmatch(reference)
        if not self._log or not name or name[1] in self._taken:
            return None
        self._taken.add(name[1])
        path = self._log.parent / name[1]
        try:
            if not _is_plain_file(path):
                return None
            with path.open("rb") as stream:
                return next((fields_of(record.value) for record in read_records(stream)), None)
        except (OSError, FormatError):
            return None


def belongs_to_another_log(path: Path) -> bool:
    """Whether a trajectory in the same folder names this file as a subagent's."""
    try:
        if path.suffix != ".json" or not _looks_like_a_trajectory(path):
            return False
        folder = path.absolute().parent
        return path.name in _subagent_files(folder, folder.stat().st_mtime_ns)
    except OSError:
        return False


@lru_cache(maxsize=8)
def _subagent_files(folder: Path, _changed_at: int) -> frozenset[str]:
    """Files that only name each other have no parent to be read with, and are left out."""
    references = {path.name: _references(path) for path in folder.glob("*.json")}
    parents = list(references.keys() - set().union(*references.values()))
    reached: set[str] = set()
    while parents:
        children = references.get(parents.pop(), set()) - reached
        reached |= children
        parents.extend(children)
    return frozenset(reached)


def _references(path: Path) -> set[str]:
    try:
        if not _looks_like_a_trajectory(path) or path.stat().st_size > MAX_VALUE_SIZE:
            return set()
        return {name.decode(errors="replace") for name in _REFERENCE.findall(path.read_bytes())} - {path.name}
    except OSError:
        return set()


def _looks_like_a_trajectory(path: Path) -> bool:
    if not _is_plain_file(path):
        return False
    with path.open("rb", buffering=0) as stream:
        return b'"ATIF-v' in stream.read(_HEAD_SIZE)


def _is_plain_file(path: Path) -> bool:
    """A link could lead out of the folder, and a pipe would never end."""
    return os.path.isfile(path) and not os.path.islink(path)  # noqa: PTH113, PTH114 - Path's own can raise.
