"""Processes that work for this one.

`ProcessPoolExecutor` won't do: one death breaks it whole, or hangs it if the worker was writing its answer; it can't
stop a busy worker; and its workers and semaphores outlive a parent that is killed.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from agentscore_cli.workers.tuning import tuned_for_scoring

_Value = TypeVar("_Value")
_Task = tuple[Future[Any], Callable[[], Any]]


class WorkerDiedError(Exception):
    """A worker died with a task in hand."""


class Pool(Executor):
    """Each worker has one task at a time, so a death fails that task alone. A new worker takes the next."""

    def __init__(self, size: int) -> None:
        self._tasks: SimpleQueue[_Task | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._is_shut = False
        self._workers: list[_Worker] = []
        method = "fork" if _can_fork() else "spawn"
        try:
            for _ in range(size):
                self._workers.append(_Worker(method))
        except BaseException:
            self.shutdown()
            raise
        for number in range(size):
            threading.Thread(target=self._serve, args=(number,), daemon=True).start()

    def submit(self, fn: Callable[..., _Value], /, *args: Any, **kwargs: Any) -> Future[_Value]:
        future: Future[_Value] = Future()
        self._tasks.put((future, partial(fn, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """It abandons the work under way. Workers hold nothing that needs saving."""
        with self._lock:
            self._is_shut = True
            for worker in self._workers:
                worker.process.kill()
                self._tasks.put(None)
            for worker in self._workers:
                worker.process.join()

    def _serve(self, number: int) -> None:
        while (task := self._tasks.get()) and not self._is_shut:
            future, call = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._run(number, call))
                except Exception as error:
                    future.set_exception(error)
        self._workers[number].connection.close()

    def _run(self, number: int, call: Callable[[], Any]) -> Any:
        with self._lock:
            if not (self._is_shut or self._workers[number].process.is_alive()):
                self._workers[number].bury()
                self._workers[number] = _Worker("spawn")  # By now there are threads.
        worker = self._workers[number]
        try:
            worker.connection.send(call)
            value, error = worker.connection.recv()
        except (EOFError, OSError):
            with self._lock:
                worker.bury()
            raise WorkerDiedError from None
        if error:
            raise error
        return value


class _Worker:
    def __init__(self, method: str) -> None:
        context: Any = multiprocessing.get_context(method)
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs,), daemon=True)
        with theirs, _ctrl_c_held(method):
            self.process.start()

    def bury(self) -> None:
        self.connection.close()
        self.process.kill()
        self.process.join()


def _can_fork() -> bool:
    """A forked worker needs no imports. It is safe on Linux, with no other thread, not even a C library's."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    return False


@contextmanager
def _ctrl_c_held(method: str) -> Iterator[None]:
    """A child inherits the mask, and so can't be interrupted before it has begun to ignore the signal."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if method == "spawn":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Starting it clears the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with tuned_for_scoring(), suppress(EOFError, OSError):
        connection.send(_answer(connection.recv()))
        gc.freeze()  # The first task has loaded the engine and its tables.
        while True:
            connection.send(_answer(connection.recv()))


def _answer(call: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return call(), None
    except Exception as error:
        return None, error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
