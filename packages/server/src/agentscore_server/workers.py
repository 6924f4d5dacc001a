"""Pools of worker processes. Unlike the standard library's, a pool outlives a crash, and can end one overlong call."""

import asyncio
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import IO, Any, TypeVar, cast

_Value = TypeVar("_Value")
_SECONDS_TO_START = 60
log = logging.getLogger("agentscore.server")


class WorkFailed(Exception):
    """This call can't be done, and the same one would fail again."""


class NoWorker(Exception):
    """No process could be started. That may pass."""


class _Ended(Exception):
    pass


class Pool:
    """A process starts when it is first needed."""

    def __init__(self, size: int, seconds: float) -> None:
        self.size = size
        self.seconds = seconds
        self._threads = ThreadPoolExecutor(size, "worker")
        self._workers = [_Worker() for _ in range(size)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    async def run(self, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """A `FormatError` is raised as it is, and any other failure of the call as `WorkFailed`."""
        kind, value = await asyncio.wrap_future(self._threads.submit(self._call, (function, arguments)))
        if kind == "refusal":
            raise value
        if kind == "failure":
            log.error("scoring failed: %s", value)
            raise WorkFailed("the engine failed on it; the server's log says where")
        return cast("_Value", value)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _call(self, call: Any) -> Any:
        worker = self._idle.get()
        try:
            # Something else may have killed the process, so the call is blamed only when it happens twice.
            for _ in range(2):
                with suppress(_Ended):
                    return worker.call(call, self.seconds)
                if worker.is_retired:
                    raise NoWorker
                log.warning("a worker ended unexpectedly")
            raise WorkFailed("the process that scores it crashed twice")
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.is_retired = False

    def call(self, call: Any, seconds: float) -> Any:
        try:
            return self._exchange(self._process or self._start(), call, seconds)
        except TimeoutError:
            log.warning("a worker was stopped after %g seconds", seconds)
            raise WorkFailed(f"it takes more than {seconds:g} seconds") from None

    def retire(self) -> None:
        self.is_retired = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        # With -P, no module is taken from the current folder.
        command = [sys.executable, "-P", "-m", "agentscore_server.worker"]
        pipe = subprocess.PIPE
        try:
            if self.is_retired:
                raise _Ended
            self._process = process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
            self._exchange(process, None, _SECONDS_TO_START)
        except (OSError, _Ended):
            raise NoWorker from None
        return process

    def _exchange(self, process: subprocess.Popen[bytes], call: Any, seconds: float) -> Any:
        calls, answers = cast("tuple[IO[bytes], IO[bytes]]", (process.stdin, process.stdout))
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            if call:
                pickle.dump(call, calls)
                calls.flush()
            return pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise (TimeoutError if is_late.is_set() else _Ended) from None
        finally:
            timer.cancel()


class Workers:
    """Large uploads, and the scoring of traces, have processes of their own, so that no answer waits behind them."""

    def __init__(self, count: int | None = None) -> None:
        count = count or min(_cores(), 8)
        self.small = Pool(count, seconds=30)
        self.large = Pool(max(count // 2, 1), seconds=180)
        self.traces = Pool(max(count, 2), seconds=180)  # With two, one slow conversation holds up no other.

    def close(self) -> None:
        self.small.close()
        self.large.close()
        self.traces.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
