"""The files that Copilot CLI, OpenCode, Cursor and Cline keep around a log. They are no logs of their own."""

import os
from pathlib import Path

from agentscore_core.readers.fields import fields_of, label
from agentscore_core.readers.io.compression import document_in

CLINE_HISTORY = "api_conversation_history.json"

_CLINE_MESSAGES = ".messages.json"
_BESIDE_OPENCODES_STORE = ("storage", "auth.json", "mcp-auth.json")
_IN_A_COPILOT_SESSION = ("files", "rewind-snapshots", "rewind-file-snapshots", "vscode.metadata.json")
_IN_A_CLINE_TASK = frozenset(
    "ui_messages.json task_metadata.json context_history.json settings.json history_item.json".split()
)


def cline_manifest(log: Path) -> Path | None:
    """Cline 3 describes `ID.messages.json` in `ID.json`."""
    return (
        log.with_name(log.name.removesuffix(_CLINE_MESSAGES) + ".json") if log.name.endswith(_CLINE_MESSAGES) else None
    )


def is_companion(path: Path) -> bool:
    """Of a file or a folder."""
    name, folder = path.name, path.absolute().parent
    if name in _IN_A_CLINE_TASK:
        return _has(folder, CLINE_HISTORY) or _has(folder, "ui_messages.json")
    if name == "subagents":  # Cursor's
        return _has(folder, f"{folder.name}.jsonl")
    if name.startswith("ses_") and folder.parent.name == "session":
        parent_id = label(fields_of(document_in(path)).get("parentid"))
        return parent_id is not None and _has(folder, f"{parent_id}.json")
    if name in (f"{folder.name}.json", f"{folder.name}.compaction.json"):
        return _has(folder, folder.name + _CLINE_MESSAGES) or _has(folder.parent.parent, "db/sessions.db")
    if name.endswith(_CLINE_MESSAGES) and name != folder.name + _CLINE_MESSAGES:  # a subagent's
        return _has(folder, folder.name + _CLINE_MESSAGES)
    if name in _BESIDE_OPENCODES_STORE:
        return _has(folder, "opencode.db") or (name != "storage" and _has(folder, "storage/part"))
    if folder.name == "storage":  # OpenCode's older store is read through its `session` folder.
        return name != "session" and all(_has(folder, each) for each in ("session", "message", "part"))
    may_be_copilots = folder.parent.name == "session-state" or name in _IN_A_COPILOT_SESSION
    return may_be_copilots and not name.startswith("events.jsonl") and _has(folder, "workspace.yaml")


def companions_of(log: Path, agent: str) -> list[Path]:
    """Those that are read with a log, or would be if they were there."""
    if agent == "copilot-cli":
        return [log.with_name("workspace.yaml")]
    if agent == "cursor":
        return sorted(log.with_name("subagents").glob("*.jsonl"))
    if agent == "opencode":  # It rewrites a message once its parts and its subagents are done.
        return sorted((log.parents[2] / "message" / log.stem).glob("*.json"))
    if agent == "cline":
        manifest = cline_manifest(log)
        return [manifest] if manifest else [log.with_name("ui_messages.json"), log.with_name("task_metadata.json")]
    return []


def _has(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)
