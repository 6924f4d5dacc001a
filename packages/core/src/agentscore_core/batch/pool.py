"""Processes that work for this one, each on pipes of its own.

The workers of `ProcessPoolExecutor`, loky and pebble share a pipe and its locks. One that is killed as it writes an
answer hangs them all, and a parent that is killed leaves semaphores behind.
"""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from typing import Any, BinaryIO, TypeVar, cast

from agentscore_core.batch.worker import serve

_Value = TypeVar("_Value")
_SECONDS_TO_START = 60


class WorkerDiedError(Exception):
    """A worker died before it had answered."""


class Pool(Executor):
    """Each worker has one call at a time, so a death fails that call alone. A new worker takes the next.

    A worker starts when it is first needed, and calls `prepare`. A call fails with `TimeoutError` after `seconds`, and
    with another `OSError` if no worker can be had.
    """

    def __init__(self, size: int, prepare: Callable[[], object], seconds: float | None = None) -> None:
        self.size, self.seconds = size, seconds
        self._threads = ThreadPoolExecutor(size, "worker")
        self._workers = [Worker(prepare) for _ in range(size)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def fork_if_safe(self) -> None:
        """A forked worker needs no imports. It is safe on Linux, with no other thread, not even a C library's."""
        threads = "/proc/self/task"
        if sys.platform == "linux" and os.access(threads, os.R_OK) and len(os.listdir(threads)) == 1:  # noqa: PTH208
            for worker in self._workers:
                worker.fork()

    def submit(self, fn: Callable[..., _Value], /, *args: Any, **kwargs: Any) -> Future[_Value]:
        return self._threads.submit(self._call_on_idle, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """It abandons the work under way. Workers hold nothing that needs saving."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def call_on(self, worker: "Worker", call: Callable[[], _Value]) -> _Value:
        return worker.call(call, self.seconds)

    def _call_on_idle(self, call: Callable[[], _Value]) -> _Value:
        worker = self._idle.get()
        try:
            return self.call_on(worker, call)
        finally:
            self._idle.put(worker)


class Worker:
    """A place in the pool, which one process after another may fill."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._prepare = prepare
        self._process: Any = None  # a `Popen` or a `_Forked`
        self._is_retired = False

    def call(self, call: Callable[[], _Value], seconds: float | None) -> _Value:
        process, is_late = self._process or self._spawn(), threading.Event()

        def give_up() -> None:
            is_late.set()
            process.kill()

        message, timer = pickle.dumps(call), threading.Timer(seconds or 0, give_up)
        if seconds:
            timer.start()
        try:
            process.stdin.write(message)
            process.stdin.flush()
            value, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise (TimeoutError if is_late.is_set() else OSError if self._is_retired else WorkerDiedError) from None
        finally:
            timer.cancel()
        if error:
            raise error
        return cast("_Value", value)

    def fork(self) -> None:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # The child keeps it, and is deaf to Ctrl-C.
        try:
            self._process = _Forked()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def retire(self) -> None:
        self._is_retired = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            with suppress(OSError), process.stdout:
                process.stdin.close()

    def _spawn(self) -> Any:
        """Unlike `multiprocessing`, this neither runs the main script again nor imports from the current folder."""
        command, pipe = [sys.executable, "-P", "-m", serve.__module__], subprocess.PIPE
        self._process = process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        if self._is_retired:
            process.kill()
        try:
            self.call(self._prepare, _SECONDS_TO_START)
        except Exception as error:
            self.stop()
            raise OSError("no worker could be started") from error
        return process


class _Forked:
    """A copy of this process, with the pipes and methods of a `Popen`."""

    def __init__(self) -> None:
        (calls, stdin), (stdout, answers) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        with os.fdopen(calls, "rb") as reader, os.fdopen(answers, "wb") as writer:
            process = multiprocessing.get_context("fork").Process(target=self._run, args=(reader, writer), daemon=True)
            process.start()
        self.kill, self.wait = process.kill, process.join

    def _run(self, calls: BinaryIO, answers: BinaryIO) -> None:
        self.stdin.close()
        serve(calls, answers)
