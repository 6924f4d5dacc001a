"""Loaded by every Python process that has this folder on its path, to make the engine misbehave on cue.

The id of a session says how. `FAULTS` names a folder, in which each process that scores leaves `worker-PID`.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

FOLDER = Path(os.environ["FAULTS"])


def stay_on_loopback(event, arguments):
    is_internet = event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple)
    if is_internet and arguments[1][0] not in ("127.0.0.1", "::1"):
        (FOLDER / "left-loopback").write_text(f"{event} {arguments[1]}")
        raise OSError(f"refused: {event} {arguments[1]}")


def is_first(name):
    with suppress(FileExistsError):
        (FOLDER / name).touch(exist_ok=False)
        return True
    return False


def misbehave(name):
    (FOLDER / f"worker-{os.getpid()}").touch()
    if name == "crash":
        raise KeyError("oops")
    if name == "fatal" or (name == "fatal-once" and is_first(name)):
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "hold" and is_first(name):
        (FOLDER / f"held-{os.getpid()}").touch()
        while not (FOLDER / "go").exists():
            time.sleep(0.02)


sys.addaudithook(stay_on_loopback)
if os.environ.get("WITH_A_THREAD"):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
with suppress(ModuleNotFoundError):
    from agentscore_core.results import scorer

    def trace_session(session, config, trace=scorer.trace_session):
        misbehave(session.id)
        return trace(session, config)

    scorer.trace_session = trace_session
