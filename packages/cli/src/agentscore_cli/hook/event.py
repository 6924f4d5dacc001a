"""The event that a host writes to a hook's standard input when its agent stops."""

import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from agentscore_cli.hook.hosts import CLAUDE_CODE, HOSTS, Host
from agentscore_core.support.text_files import read_text

_MOST_MEGABYTES = 16


class NotCheckedError(Exception):
    """Why a turn could not be checked."""


class Event(NamedTuple):
    transcript: Path
    cwd: Path
    last_reply: str  # empty where the host doesn't send it
    turn_id: str | None = None
    host: Host = CLAUDE_CODE


def read_event(stream: BinaryIO, named: Host = CLAUDE_CODE) -> Event | None:
    """None if a stop hook has already sent the agent back, or if only a subagent stops."""
    fields = _fields(stream)
    if "cursor_version" in fields:
        raise NotCheckedError("Cursor's transcripts hold no results of calls, so the hook does not support it")
    transcript = _field(fields, "transcript_path", str) or ""
    host = _sender(_field(fields, "hook_event_name", str), transcript, named)
    if _field(fields, "stop_hook_active", bool) or fields.get("parent_agent_id"):
        return None
    if not transcript:
        raise NotCheckedError("the event has no transcript_path")
    cwd = Path(_field(fields, "cwd", str) or ".")
    last_reply = _field(fields, "last_assistant_message", str) or ""
    turn_id = _field(fields, "prompt_id", str) or _field(fields, "turn_id", str)
    return Event(cwd / Path(transcript).expanduser(), cwd, last_reply, turn_id, host)


def _sender(event: str | None, transcript: str, named: Host) -> Host:
    """One host may run the hooks in another's settings, so the host that the command names only breaks a tie."""
    if not (hosts := [host for host in (named, *HOSTS.values()) if event in (None, host.event)]):
        raise NotCheckedError(f"the event is not a Stop event; list this hook under {named.event} only")
    return next((host for host in hosts if fnmatch(Path(transcript).name, host.transcript)), hosts[0])


def _fields(stream: BinaryIO) -> dict[str, Any]:
    try:
        fields = json.loads(read_text(stream, _MOST_MEGABYTES))
    except (ValueError, RecursionError) as error:
        raise NotCheckedError(f"standard input is not a JSON event: {error}") from None
    if not isinstance(fields, dict):
        raise NotCheckedError("standard input is not a JSON object")
    return fields


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    value = fields.get(name)
    if value is not None and not isinstance(value, kind):
        raise NotCheckedError(f"the event's {name} is not {'true or false' if kind is bool else 'text'}")
    return value
