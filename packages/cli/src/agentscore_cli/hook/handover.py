"""Handing a stop to the resident process, which has the engine loaded. This side must import next to nothing."""

import json
import os
import socket
import stat
import zlib
from pathlib import Path

from agentscore_cli.hook.event import Event, NotCheckedError
from agentscore_core.support.home import home

IDLE_VARIABLE = "AGENTSCORE_HOOK_IDLE_SECONDS"
IDLE_SECONDS = 1800
READY = b"\n"
_SECONDS_TO_GET_READY = 0.5  # If it is busy for longer, loading the engine here is as quick.


def idle_seconds() -> int:
    """How long the resident waits for a stop. With 0 there is none. Raises `NotCheckedError`."""
    given = os.environ.get(IDLE_VARIABLE, "").strip() or str(IDLE_SECONDS)
    if not (given.isdecimal() and len(given) < 10):
        raise NotCheckedError(f"{IDLE_VARIABLE} must be a number of seconds, such as 600, or 0")
    return int(given) if hasattr(os, "fork") else 0


def sockets_folder() -> Path:
    return home().absolute() / "hook"


def address() -> Path:
    """One for each installation, and for each machine that shares this home. Raises `OSError`."""
    folder = sockets_folder()
    status = folder.stat()
    if status.st_uid != os.getuid() or stat.S_IMODE(status.st_mode) & 0o077:
        raise PermissionError(f"{folder} is open to other users")
    return folder / f"{zlib.crc32(os.fsencode(socket.gethostname() + __file__)):08x}.sock"


def hand_over(event: Event, *, notify: bool) -> dict[str, str] | None:
    """The resident's reply. None if there is no resident, or if it is busy, out of date or dies."""
    stop = event._asdict() | {"host": event.host.name}
    try:
        request = {"event": stop, "notify": notify, "folder": Path.cwd(), "environment": dict(os.environ)}
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as answers:
            connection.settimeout(_SECONDS_TO_GET_READY)
            connection.connect(str(address()))
            if answers.readline() != READY:
                return None
            connection.settimeout(None)
            connection.sendall(json.dumps(request, default=str).encode() + b"\n")
            reply: dict[str, str] = json.loads(answers.readline())
    except (OSError, ValueError):
        return None
    return reply
