"""Finding the logs in a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentscore_core.model.dismissals import FILE_NAME as DISMISSALS
from agentscore_core.readers.formats import atif, codex
from agentscore_core.readers.formats.claude_code.layout import belongs_to_a_transcript
from agentscore_core.readers.io.companions import is_companion
from agentscore_core.support.patterns import regex

NO_LOGS = "the folder has no log (.json, .jsonl, .ndjson, .traj or .eval, compressed or not)"

_NAME = regex(
    r"(?:\.(?:json|jsonl|ndjson|traj|eval)|\.jsonl\.(?:deleted|reset)\.[^/]+|^openclaw-agent\.sqlite|^opencode[\w.-]*\.db)"
    r"(?:\.gz|\.zst)?$",
    re.IGNORECASE,
)
_BOOKKEEPING = ("logs.json", "sessions.json", "session-branch.json")
_SKIPPED_FOLDERS = frozenset(
    ".git .hg .svn node_modules .venv site-packages .tox .nox __pycache__ .mypy_cache .pytest_cache __MACOSX".split()
)


def find_logs(folder: Path) -> list[Path]:
    """The logs under a folder, sorted. A folder that can't be opened is listed too, so that reading it says why."""
    return list(logs_under(folder))


def logs_under(folder: Path) -> Iterator[Path]:
    """As `find_logs`, holding only the names in the folders that it is in."""
    names, folders = [], {}
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                names.append(entry.name)
                with suppress(OSError):
                    if entry.is_dir():
                        folders[entry.name] = not entry.is_symlink()
    except OSError:
        yield folder
        return
    names.sort(key=os.path.normcase if os.name == "nt" else None)
    for name in names:
        if name not in folders:
            if _NAME.search(name) and is_log(path := folder / name):
                yield path
        elif folders[name] and not _is_skipped(folder / name):
            yield from logs_under(folder / name)


def _is_skipped(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))
    return folder.name in _SKIPPED_FOLDERS or is_environment or belongs_to_a_transcript(folder) or is_companion(folder)


def _is_bookkeeping(path: Path) -> bool:
    """The files that Gemini CLI and OpenClaw keep beside their sessions."""
    whole = os.fspath(path) if path.is_absolute() else f"{os.getcwd()}/{path}"  # noqa: PTH109 - Paths are slow to make.
    if path.name not in _BOOKKEEPING and "trajectory" not in whole:
        return False
    folder = path.absolute().parent
    if path.name == "logs.json":
        return os.path.lexists(folder / "chats")
    if folder.parent.name == "trajectory-exports" or path.name == "session-branch.json":
        return path.name != "events.jsonl" and os.path.lexists(folder / "events.jsonl")
    return (
        folder.name == "sessions"
        and path.parent.parent.parent.name == "agents"
        and (path.name == "sessions.json" or ".trajectory" in path.name)
    )


def is_log(path: Path) -> bool:
    if not _NAME.search(path.name) or path.name.startswith(("._", DISMISSALS)) or _is_bookkeeping(path):
        return False
    try:
        if not path.is_file() and path.exists():  # Opening a pipe would wait for ever.
            return False
    except OSError:
        return True
    tests = (belongs_to_a_transcript, is_companion, atif.belongs_to_another_log, codex.belongs_to_another_log)
    return not any(belongs_elsewhere(path) for belongs_elsewhere in tests)
