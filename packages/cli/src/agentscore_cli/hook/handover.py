"""Handing a stop to the resident process, which has the engine loaded. This side must import next to nothing."""

import json
import os
import socket
import stat
import sys
import zlib
from pathlib import Path

from agentscore_cli.hook.event import Event, NotCheckedError
from agentscore_core.support.home import home

IDLE_VARIABLE = "AGENTSCORE_HOOK_IDLE_SECONDS"
IDLE_SECONDS = 1800
_SECONDS_TO_GET_READY = 0.3  # If it is busy for longer, loading the engine here is as quick.


class NoResidentError(Exception):
    """There is none, or it has died or hung up, so this process may take its place."""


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
    own = "\n".join([socket.gethostname(), sys.prefix, __file__, sys.getfilesystemencoding()])
    return folder / f"{zlib.crc32(os.fsencode(own)):08x}.sock"


def view_of(event: Event) -> list[str]:
    """Which files this process finds at the event's paths. One in a sandbox or a container may find others, or none."""
    return [_identity(event.transcript), _identity(event.cwd)]


def _identity(path: Path) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError) as error:
        return type(error).__name__
    status = os.fstat(descriptor)
    os.close(descriptor)
    return f"{status.st_dev}:{status.st_ino}"


def hand_over(event: Event, *, notify: bool) -> dict[str, str] | None:
    """The resident's reply, or None if it can't be asked now. Raises `NoResidentError`."""
    stop = event._asdict() | {"host": event.host.name}
    request = {"event": stop, "notify": notify, "view": view_of(event), "environment": dict(os.environ)}
    try:
        request["folder"] = Path.cwd()
    except OSError:
        return None
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as answers:
            connection.settimeout(_SECONDS_TO_GET_READY)
            connection.connect(str(address()))
            answers.readline()
            connection.settimeout(None)
            connection.sendall(json.dumps(request, default=str).encode() + b"\n")
            reply: dict[str, str] = json.loads(answers.readline())
    except TimeoutError:
        return None
    except (OSError, ValueError):
        raise NoResidentError from None
    return reply
