"""The Stop event that Claude Code writes to a hook's standard input."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from agentscore_core.support.text_files import read_text

_MOST_MEGABYTES = 16


class NotCheckedError(Exception):
    """Why a turn could not be checked."""


@dataclass(frozen=True, slots=True)
class Event:
    transcript: Path
    cwd: Path
    last_reply: str  # empty where the host doesn't send it
    prompt_id: str | None = None


def read_event(stream: BinaryIO) -> Event | None:
    """None if a stop hook has already sent the agent back."""
    fields = _fields(stream)
    if _field(fields, "hook_event_name", str) not in (None, "Stop"):
        raise NotCheckedError("the event is not a Stop event; list this hook under Stop only")
    if _field(fields, "stop_hook_active", bool):
        return None
    if not (transcript := _field(fields, "transcript_path", str)):
        raise NotCheckedError("the event has no transcript_path")
    cwd = Path(_field(fields, "cwd", str) or ".")
    last_reply = _field(fields, "last_assistant_message", str) or ""
    return Event(cwd / Path(transcript).expanduser(), cwd, last_reply, _field(fields, "prompt_id", str))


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
