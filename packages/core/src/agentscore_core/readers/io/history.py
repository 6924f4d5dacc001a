"""Where agents keep their logs on this machine, and which logs are there."""

import glob
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from agentscore_core.readers.io.companions import CLINE_HISTORY, companions_of
from agentscore_core.readers.io.compression import opening_fields
from agentscore_core.support.home import sessions_folder

_STORE_ENDINGS = (".sqlite", ".db")
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_REMOTE_EDITORS = (".vscode-server", ".vscode-server-insiders", ".cursor-server")
_CLINE_EXTENSIONS = ("saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline", "kilocode.kilo-code")


class LocalLog(NamedTuple):
    path: Path
    changed_at: float
    agent: str  # the name of its framework
    is_store: bool  # a database of many sessions
    subagents: tuple[Path, ...] = ()  # their logs, where those lie among the agent's other logs


class _Place(NamedTuple):
    agent: str
    folder: Path
    patterns: tuple[str, ...]


def log_folders() -> dict[Path, tuple[str, ...]]:
    """Where the agents and we keep sessions, and the patterns of their names."""
    return {place.folder: place.patterns for place in _places()}


def local_logs() -> Iterator[LocalLog]:
    """In no set order. A subagent's log is left out if it is read with its parent's."""
    for agent, folder, patterns in _places():
        paths = dict.fromkeys(path for pattern in patterns for path in folder.glob(pattern))
        if logs := [log for path in paths if (log := _log_at(path, agent))]:
            yield from _main_logs(logs)


def files_of(log: LocalLog) -> list[Path]:
    """The log, and every other file that reading it may open. A database's write-ahead log is named even if absent."""
    if log.is_store:
        return [log.path, _write_ahead_log(log.path)]
    below = _files_under(log.path.with_suffix("")) if log.agent == "claude-code" else []
    return [log.path, *log.subagents, *below, *companions_of(log.path, log.agent)]


def _places() -> list[_Place]:
    home = _folder("", Path("~"))
    openclaw = _folder("OPENCLAW_STATE_DIR", _folder("OPENCLAW_HOME", home) / ".openclaw")
    openclaw_logs = ("*/sessions/*.jsonl", "*/sessions/*.jsonl.gz", "*/sessions/*.jsonl.zst")
    cursor_logs = ("*/agent-transcripts/*/*.jsonl", "*/agent-transcripts/*.jsonl")
    return [
        _Place("claude-code", _folder("CLAUDE_CONFIG_DIR", home / ".claude") / "projects", ("*/*.jsonl*",)),
        _Place("codex", _folder("CODEX_HOME", home / ".codex") / "sessions", ("**/rollout-*",)),
        _Place("gemini-cli", _folder("GEMINI_CLI_HOME", home) / ".gemini" / "tmp", ("*/chats/session-*",)),
        _Place("openclaw", openclaw / "agents", ("*/agent/openclaw-agent.sqlite", *openclaw_logs)),
        _Place("pi", _folder("PI_CODING_AGENT_DIR", home / ".pi" / "agent") / "sessions", ("*/*.jsonl*",)),
        _Place("copilot-cli", _copilot_folder(home) / "session-state", ("*/events.jsonl", "*.jsonl")),
        _Place("cursor", _folder("CURSOR_DATA_DIR", home / ".cursor") / "projects", cursor_logs),
        *_opencode_places(home),
        *_cline_places(home),
        _Place("agentscore", sessions_folder(), ("*.json",)),
    ]


def _copilot_folder(home: Path) -> Path:
    """Early versions follow `XDG_STATE_HOME`."""
    early = _folder("XDG_STATE_HOME", home) / ".copilot"
    return _folder("COPILOT_HOME", early if os.path.lexists(early) else home / ".copilot")


def _opencode_places(home: Path) -> Iterator[_Place]:
    """The same on every system. The tree of files is left behind when its sessions move to the database."""
    data = _folder("XDG_DATA_HOME", home / ".local" / "share") / "opencode"
    named = data / os.environ.get("OPENCODE_DB", "")
    trees = () if os.path.lexists(data / "opencode.db") else ("storage/session/*/ses_*.json",)
    own = (glob.escape(named.name),) if named.parent == data else ()
    yield _Place("opencode", data, ("opencode*.db", *own, *trees))
    if data not in (named, named.parent):
        yield _Place("opencode", named.parent, (glob.escape(named.name),))


def _cline_places(home: Path) -> Iterator[_Place]:
    """Its own folder, and the storage of its extension and its forks' in each editor that has one."""
    data = _folder("CLINE_DATA_DIR", _folder("CLINE_DIR", home / ".cline") / "data")
    tasks = (f"*/{CLINE_HISTORY}",)
    yield _Place("cline", data / "tasks", tasks)
    yield _Place("cline", _folder("CLINE_SESSION_DATA_DIR", data / "sessions"), ("*/*.messages.json",))
    settings = {
        "darwin": home / "Library" / "Application Support",
        "win32": _folder("APPDATA", home / "AppData" / "Roaming"),
    }.get(sys.platform) or _folder("XDG_CONFIG_HOME", home / ".config")
    for editor in (*(settings / name for name in _EDITORS), *(home / name / "data" for name in _REMOTE_EDITORS)):
        folders = (editor / "User" / "globalStorage" / extension / "tasks" for extension in _CLINE_EXTENSIONS)
        yield from (_Place("cline", folder, tasks) for folder in folders if os.path.lexists(folder))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))  # noqa: PTH111 - Path.expanduser can raise.


def _log_at(path: Path, agent: str) -> LocalLog | None:
    if (changed_at := _changed_at(path)) is None:
        return None
    if path.suffix not in _STORE_ENDINGS and (agent != "opencode" or path.suffix == ".json"):
        return LocalLog(path, changed_at, agent, is_store=False)
    return LocalLog(path, max(changed_at, _changed_at(_write_ahead_log(path)) or 0), agent, is_store=True)


def _changed_at(path: Path) -> float | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime if S_ISREG(status.st_mode) else None


def _write_ahead_log(store: Path) -> Path:
    """It holds a database's latest rows."""
    return Path(f"{store}-wal")


def _main_logs(logs: list[LocalLog]) -> Iterator[LocalLog]:
    from agentscore_core.readers.io.discovery import is_log

    main: list[LocalLog] = []
    children: dict[Path | None, list[Path]] = {}
    for log in logs:
        if log.is_store or is_log(log.path):
            main.append(log)
        else:
            children.setdefault(_parent_of(log), []).append(log.path)
    for log in main:
        family = [log.path]
        for member in family:
            family += children.pop(member, ())
        yield log._replace(subagents=tuple(sorted(family[1:])))


def _parent_of(log: LocalLog) -> Path | None:
    from agentscore_core.readers.formats.codex.layout import find_rollout, header_in

    if log.agent == "codex" and (parent_id := header_in(log.path).parent_id):
        return find_rollout(parent_id, log.path)
    if log.agent == "claude-code":
        return next((log.path.parent / f"{line.get('sessionid')}.jsonl" for line in opening_fields(log.path, 1)), None)
    return None


def _files_under(folder: Path) -> list[Path]:
    return sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
