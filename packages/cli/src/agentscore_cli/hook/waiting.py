"""Reading a transcript once the host has caught up with writing it."""

import stat
import time
from pathlib import Path

from agentscore_cli.hook.event import Event, NotCheckedError
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.stops import Stop, read_stop

MOST_MEGABYTES = 100
_POLL_SECONDS = 0.05
_MOST_READINGS = 20
_BEHIND = "the transcript does not yet hold the whole turn"


def caught_up(event: Event, patience: float) -> Stop:
    """The transcript as soon as it holds the whole turn, or once it has stood still for `patience` seconds."""
    path = event.transcript
    try:
        for _ in range(_MOST_READINGS):
            size = _size(path)
            stop = None if size is None else read_stop(path, event.host.format, event.last_reply, event.turn_id)
            is_sure = stop is not None and stop.holds_the_reply and not stop.may_go_on
            if not is_sure and _grows(path, size, patience):
                continue
            if stop is None:
                raise NotCheckedError(f"{path}: no such file" if size is None else _BEHIND)
            return stop
    except OSError as error:
        raise NotCheckedError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    except FormatError as error:
        raise NotCheckedError(f"{path}: {error}") from None
    raise NotCheckedError(_BEHIND)


def _size(path: Path) -> int | None:
    """None for a file that is not there, as in a session's first moments."""
    try:
        status = path.stat()
    except (FileNotFoundError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("not a file")
    if status.st_size > MOST_MEGABYTES * 2**20:
        raise FormatError(f"too large: the hook reads up to {MOST_MEGABYTES} MB")
    return status.st_size


def _grows(path: Path, size: int | None, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while _size(path) == size:
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
