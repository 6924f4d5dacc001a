"""The process that stays after a stop, so that the next one finds the engine loaded and the transcript read."""

import gc
import json
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agentscore_cli.hook.event import Event
from agentscore_cli.hook.handover import address, sockets_folder, view_of
from agentscore_cli.hook.hosts import BUDGET_SECONDS, HOSTS

Check = Callable[[Event, bool], dict[str, str]]
_POLL_SECONDS = 1


def stay(check: Check, idle_seconds: int, loaded_at: float) -> None:
    """Leave a copy of this process behind, if stops keep coming. One that ends a script's only turn leaves none."""
    with suppress(OSError):  # Without a resident, stops only take longer.
        if not _follows_a_stop(idle_seconds):
            return
        path = address()
        if os.fork():
            return
        try:
            _detach()
            _serve(path, check, idle_seconds, loaded_at)
        finally:
            os._exit(0)


def end_residents() -> None:
    """Each ends when its socket is gone."""
    with suppress(OSError):
        for path in sockets_folder().glob("*.sock"):
            path.unlink()


def _follows_a_stop(seconds: int) -> bool:
    """The folder's time is that of the last stop which found no resident."""
    folder = sockets_folder()
    is_recent = folder.exists() and time.time() - folder.stat().st_mtime < seconds
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.utime(folder)
    return is_recent


def _detach() -> None:
    """A host waits for the hook's pipes to close, and may end its process group."""
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nothing, standard)
    for name in os.listdir("/dev/fd"):  # noqa: PTH208
        if int(name) > 2:
            with suppress(OSError):
                os.close(int(name))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _serve(path: Path, check: Check, idle_seconds: int, loaded_at: float) -> None:
    """A newer resident takes the address over, and this one then ends."""
    with socket.socket(socket.AF_UNIX) as listener:
        path.unlink(missing_ok=True)
        listener.bind(str(path))
        own = path.stat()
        listener.listen()
        listener.settimeout(_POLL_SECONDS)
        while connection := _next_stop(listener, idle_seconds, lambda: os.path.samestat(own, path.stat())):
            if _has_code_changed(loaded_at):
                return
            signal.alarm(BUDGET_SECONDS)  # Nobody waits for longer, so this ends the process.
            with suppress(ConnectionError), connection:
                _answer(connection, check)
            signal.alarm(0)
        if os.path.samestat(own, path.stat()):
            path.unlink()


def _next_stop(listener: socket.socket, idle_seconds: int, is_wanted: Callable[[], bool]) -> socket.socket | None:
    os.chdir("/")  # so that it keeps no disk from being unmounted
    is_tidy, deadline = False, time.time() + idle_seconds  # The steady clock stands still while a laptop sleeps.
    while time.time() < deadline and is_wanted():
        with suppress(TimeoutError):
            return listener.accept()[0]
        if not is_tidy:
            gc.collect()
            is_tidy = True
    return None


def _answer(connection: socket.socket, check: Check) -> None:
    """In the asker's folder and environment, so that the reply is the one that it would have come to."""
    connection.sendall(b"ready\n")
    with connection.makefile("rb") as requests:
        if not (line := requests.readline()):
            return
    request = json.loads(line)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    stop = Event(**request["event"])
    event = stop._replace(transcript=Path(stop.transcript), cwd=Path(stop.cwd), host=HOSTS[request["event"]["host"]])
    if view_of(event) == request["view"]:
        connection.sendall(json.dumps(check(event, request["notify"])).encode() + b"\n")


def _has_code_changed(since: float) -> bool:
    """By the time that an installer can't set, since some keep a file's own."""
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    try:
        return any(os.stat(file).st_ctime > since for file in files if file)  # noqa: PTH116
    except OSError:
        return True
