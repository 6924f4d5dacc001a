"""Finding the newest session of the agents that keep their logs on this machine."""

import hashlib
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers import read_file
from agentscore_core.readers.fields import fields_of, first, label
from agentscore_core.readers.formats.cline.task_folder import folder_in_opening
from agentscore_core.readers.formats.cursor.layout import project_name, project_of
from agentscore_core.readers.io.companions import CLINE_HISTORY, cline_manifest
from agentscore_core.readers.io.compression import opening_fields
from agentscore_core.readers.io.history import LocalLog, local_logs
from agentscore_core.readers.io.local import is_worth_checking, listed_sessions, lists_its_sessions

_OPENING_LINES = 50


class Found(NamedTuple):
    moment: float
    session: Session | SessionError
    is_here: bool


def newest_session(cwd: Path | None) -> Found | None:
    """The newest session that ran in this folder or its repository, or else the newest of all.

    One in which nothing was asked and answered is passed over. A log that can't be read is not, since the session
    before it would be taken for it.
    """
    logs = sorted(local_logs(), key=lambda log: (log.changed_at, log.path), reverse=True)
    here = _project_folders(cwd) if cwd else set()
    nearby = (log for log in logs if log.is_store or _ran_in(log, here))
    return _newest(nearby, here) or _newest(iter(logs), None)


def _project_folders(cwd: Path) -> set[str]:
    """The folder and its parents up to the repository's root, as a log would name them."""
    chain = [cwd, *cwd.parents]
    depth = next((depth for depth, folder in enumerate(chain) if os.path.lexists(folder / ".git")), 0)
    folders = {str(folder) for folder in chain[: depth + 1]}
    return folders | {hashlib.sha256(os.fsencode(folder)).hexdigest() for folder in folders}  # Gemini CLI's spelling


def _ran_in(log: LocalLog, here: set[str]) -> bool:
    if log.agent == "cursor":
        return project_of(log.path) in set(map(project_name, here))
    if log.path.name == CLINE_HISTORY:
        return _is_among(folder_in_opening(log.path), here)
    for fields in opening_fields(cline_manifest(log.path) or log.path, _OPENING_LINES):
        inner = fields_of(fields.get("payload") or fields_of(fields.get("data")).get("context"))
        if folder := first(fields, "cwd", "projecthash", "directory") or inner.get("cwd"):
            return _is_among(label(folder), here)
    return False


def _is_among(folder: str | None, here: set[str]) -> bool:
    if not folder or "\0" in folder:
        return False
    return folder in here or (Path(folder).is_absolute() and os.path.realpath(folder) in here)


def _newest(logs: Iterator[LocalLog], here: set[str] | None) -> Found | None:
    best: Found | None = None
    for log in logs:
        if best and best.moment >= log.changed_at:
            break
        for session in _candidates(log, here):
            moment = _moment(session, log.changed_at, here) if log.is_store else log.changed_at
            if moment is not None and not (best and best.moment > moment):
                best = Found(moment, session, here is not None)
    return best


def _candidates(log: LocalLog, here: set[str] | None) -> Iterator[Session | SessionError]:
    if not lists_its_sessions(log):
        return filter(is_worth_checking, read_file(log.path))
    sessions = listed_sessions(log, lambda listing: here is None or _is_among(listing.folder, here))
    return islice(filter(is_worth_checking, sessions), 1)


def _moment(session: Session | SessionError, changed_at: float, here: set[str] | None) -> float | None:
    """When one of a store's many sessions was last active; None if it is not among those wanted."""
    if isinstance(session, SessionError):
        return None if here is not None else 0
    if here is not None and not _is_among(session.cwd, here):
        return None
    moment = session.ended_at or session.started_at
    return min(moment.timestamp(), changed_at) if moment else 0
