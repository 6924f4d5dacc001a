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
from agentscore_core.readers.fields import fields_of, label
from agentscore_core.readers.io.compression import records_in
from agentscore_core.readers.io.discovery import is_log
from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.home import sessions_folder

_OPENING_LINES = 50


class Found(NamedTuple):
    moment: float
    session: Session | SessionError
    is_here: bool


def log_folders() -> dict[Path, tuple[str, ...]]:
    """Where Claude Code, Codex, Gemini CLI, OpenClaw, pi and we keep sessions, and the patterns of their names."""
    home = _folder("", Path("~"))
    openclaw = _folder("OPENCLAW_STATE_DIR", _folder("OPENCLAW_HOME", home) / ".openclaw")
    return {
        _folder("CLAUDE_CONFIG_DIR", home / ".claude") / "projects": ("*/*.jsonl*",),
        _folder("CODEX_HOME", home / ".codex") / "sessions": ("**/rollout-*",),
        _folder("GEMINI_CLI_HOME", home) / ".gemini" / "tmp": ("*/chats/session-*",),
        openclaw / "agents": (
            "*/agent/openclaw-agent.sqlite",
            "*/sessions/*.jsonl",
            "*/sessions/*.jsonl.gz",
            "*/sessions/*.jsonl.zst",
        ),
        _folder("PI_CODING_AGENT_DIR", home / ".pi" / "agent") / "sessions": ("*/*.jsonl*",),
        sessions_folder(): ("*.json",),
    }


def newest_session(cwd: Path | None) -> Found | None:
    """The newest session that ran in this folder or its repository, or else the newest of all.

    One in which nothing was asked and answered is passed over. A log that can't be read is not, since the session
    before it would be taken for it.
    """
    logs = sorted(_logs(), reverse=True)
    here = _project_folders(cwd) if cwd else set()
    nearby = ((moment, log) for moment, log in logs if _is_store(log) or _ran_in(log, here))
    return _newest(nearby, here) or _newest(iter(logs), None)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))  # noqa: PTH111 - Path.expanduser can raise.


def _logs() -> Iterator[tuple[float, Path]]:
    for folder, patterns in log_folders().items():
        for path in (path for pattern in patterns for path in folder.glob(pattern)):
            # A database's latest rows are in its write-ahead log.
            if moments := [*_changed_at(path), *(_changed_at(Path(f"{path}-wal")) if _is_store(path) else ())]:
                yield max(moments), path


def _changed_at(path: Path) -> list[float]:
    try:
        return [path.stat().st_mtime] if path.is_file() else []
    except OSError:
        return []


def _is_store(log: Path) -> bool:
    return log.suffix == ".sqlite"


def _project_folders(cwd: Path) -> set[str]:
    """The folder and its parents up to the repository's root, as a log would name them."""
    chain = [cwd, *cwd.parents]
    depth = next((depth for depth, folder in enumerate(chain) if os.path.lexists(folder / ".git")), 0)
    folders = {str(folder) for folder in chain[: depth + 1]}
    return folders | {hashlib.sha256(os.fsencode(folder)).hexdigest() for folder in folders}  # Gemini CLI's spelling


def _ran_in(log: Path, here: set[str]) -> bool:
    try:
        with records_in(log) as records:
            for record in islice(records, _OPENING_LINES):
                fields = fields_of(record.value)
                folder = fields.get("cwd") or fields.get("projecthash") or fields_of(fields.get("payload")).get("cwd")
                if folder:
                    return _is_among(label(folder), here)
    except (OSError, FormatError):
        pass
    return False


def _is_among(folder: str | None, here: set[str]) -> bool:
    if not folder or "\0" in folder:
        return False
    return folder in here or (Path(folder).is_absolute() and os.path.realpath(folder) in here)


def _newest(logs: Iterator[tuple[float, Path]], here: set[str] | None) -> Found | None:
    best: Found | None = None
    for changed_at, log in logs:
        if best and best.moment >= changed_at:
            break
        for session in read_file(log) if is_log(log) else ():
            moment = _moment(session, changed_at, here) if _is_store(log) else changed_at
            if moment is not None and _is_worth_checking(session) and not (best and best.moment > moment):
                best = Found(moment, session, here is not None)
    return best


def _moment(session: Session | SessionError, changed_at: float, here: set[str] | None) -> float | None:
    """When one of a store's many sessions was last active; None if it is not among those wanted."""
    if isinstance(session, SessionError):
        return None if here is not None else 0
    if here is not None and not _is_among(session.cwd, here):
        return None
    moment = session.ended_at or session.started_at
    return min(moment.timestamp(), changed_at) if moment else 0


def _is_worth_checking(session: Session | SessionError) -> bool:
    if isinstance(session, SessionError):
        return "invalid JSON" in session.cause or not session.cause.startswith("not a session")
    return any(turn.prompt is not None for turn in session.turns) and any(turn.steps for turn in session.turns)
