"""What runs beside a gateway: it takes up what a restart left behind, posts reports, and passes on notices."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from agentscore_core.secrets.masking import one_line
from agentscore_openclaw import analysis, uploads, worker
from agentscore_openclaw.host import Host, HostError
from agentscore_openclaw.queues import NOTICES
from agentscore_openclaw.settings import Settings

_POLL_SECONDS = 1.0
_SPOOL_SECONDS = 300.0
_LONGEST_PAUSE = 900.0


def serve(settings: Settings) -> None:
    """Each job has a thread, so that a slow subagent or dashboard holds up nothing else."""
    host = Host(sys.stdin.buffer, sys.stdout.buffer)
    jobs: list[tuple[str, Callable[[], None], float]] = [
        ("score the waiting runs", lambda: worker.score_waiting(settings), 5 * _POLL_SECONDS),
        ("upload", lambda: uploads.send_if_due(settings, also_spooled=False), _POLL_SECONDS),
        ("upload what was spooled", lambda: uploads.send_if_due(settings, also_spooled=True), _SPOOL_SECONDS),
        ("post to Discord", lambda: analysis.post_waiting(settings, host), _POLL_SECONDS),
        ("pass on notices", lambda: _pass_on_notices(host), _POLL_SECONDS),
    ]
    for job in jobs:
        threading.Thread(target=_repeat, args=(host, *job), daemon=True).start()
    host.listen()
    os._exit(0)  # All state is on disk, and a thread may be in the middle of a long wait.


def _repeat(host: Host, doing: str, job: Callable[[], None], interval: float) -> None:
    """A job that keeps failing is logged once, and tried less and less often."""
    failures = 0
    while True:
        try:
            job()
            failures = 0
        except Exception as error:
            if (failures := failures + 1) == 1:
                with suppress(HostError, OSError):
                    host.ask("log", level="warn", text=f"could not {doing}, and will try again: {one_line(str(error))}")
        time.sleep(min(interval * 2 ** min(failures, 10), max(interval, _LONGEST_PAUSE)))


def _pass_on_notices(host: Host) -> None:
    for file, notice in NOTICES.entries():
        host.ask("log", level="info" if notice.get("level") == "info" else "warn", text=str(notice.get("text")))
        file.unlink(missing_ok=True)
