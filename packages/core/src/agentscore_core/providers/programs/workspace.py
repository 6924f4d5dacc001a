"""A temporary folder and the processes run in it. Neither outlives the call."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any, Self

from agentscore_core.providers.threads import pause
from agentscore_core.support.forks import ForkSafeLock

_GRACE_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Output:
    code: int
    stdout: str
    stderr: str

    def events(self) -> list[dict[str, Any]]:
        """The lines that are JSON objects. A wrapper around the program may print others."""
        events = []
        for line in self.stdout.split("\n"):
            with suppress(ValueError, RecursionError):
                events.append(json.loads(line))
        return [event for event in events if isinstance(event, dict)]


class Workspace:
    """`timeout` is for all its runs together."""

    def __init__(self, program: Path, timeout: float) -> None:
        self._program = program
        self._deadline = monotonic() + timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = ForkSafeLock()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="agentscore-")).absolute()
        _open.add(self)
        (self.folder / "empty").mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._end_process()
            shutil.rmtree(self.folder, ignore_errors=True)
        _open.discard(self)

    def file(self, name: str, text: str) -> str:
        """The path of a new file, which lies outside the program's working folder."""
        (path := self.folder / name).write_bytes(text.encode(errors="replace"))
        return str(path)

    def run(self, arguments: Sequence[str], environment: Mapping[str, str], text: str = "") -> Output:
        """Raises TimeoutError, or CancelledError once nobody wants the answer."""
        # Nameless files, since a pipe can fill up, or be held open by a process that the program left behind.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(text.encode(errors="replace"))
            stdin.seek(0)
            with self._lock:
                self._process = process = subprocess.Popen(
                    [self._program, *arguments],
                    cwd=self.folder / "empty",
                    env={**environment, "PWD": str(self.folder / "empty")},
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            while process.poll() is None:
                if monotonic() > self._deadline:
                    raise TimeoutError
                pause(0.02)
            self._end_process()
            stdout.seek(0)
            stderr.seek(0)
            return Output(process.returncode, *(file.read().decode(errors="replace") for file in (stdout, stderr)))

    def _end_process(self) -> None:
        """Gently at first: the program may be storing a renewed login."""
        with self._lock:
            process, self._process = self._process, None
            if process is None:
                return
            try:
                _signal(process, kill=False)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_SECONDS)
            finally:
                _signal(process, kill=True)
                process.wait()


def _signal(process: subprocess.Popen[bytes], *, kill: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL if kill else signal.SIGTERM)
        else:
            process.kill()


_open: set[Workspace] = set()


@atexit.register
def _close_all() -> None:
    """After Ctrl-C, the daemon threads that wait for programs don't get to clean up."""
    for workspace in _open.copy():
        workspace.__exit__()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_open.clear)
