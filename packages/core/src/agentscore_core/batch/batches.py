"""Work on a stream of items, in batches on any executor, with the results in order and a bound on what is under way."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import call
from time import monotonic
from typing import Any, Generic, TypeVar

from agentscore_core.batch.sizes import LEAST_SIZE

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

BATCH_SIZE = 2**18  # long enough to hide the cost of a task, and short enough for the workers to end together
_LINGER_SECONDS = 0.02  # how long a batch waits to be filled
_RECOUNT_SECONDS = 1.0
# The spare batches keep the other workers going while a slow one holds up the results.
_SPARE_BATCHES, _BATCHES_A_WORKER = 32, 4
_LEAST_BYTES, _BYTES_A_WORKER = 2**26, 2**24


@dataclass(slots=True)
class _Batch(Generic[_Item]):
    items: list[_Item] = field(default_factory=list)
    size: int = 0
    due: float = field(default_factory=lambda: monotonic() + _LINGER_SECONDS)


class _Feed(Generic[_Item]):
    """Reads the items in a thread of its own, so that results come out while the source is silent."""

    def __init__(self, items: Iterable[_Item], size_of: Callable[[_Item], int]) -> None:
        self.changed = threading.Condition()
        self.batch: _Batch[_Item] | None = None
        self.has_ended = False
        self.error: BaseException | None = None
        threading.Thread(target=self._read, args=(items, size_of), name="agentscore-feed", daemon=True).start()

    def patience(self) -> float:
        """The seconds until a batch is ready. Call it with the lock held."""
        if self.batch is None:
            return _RECOUNT_SECONDS
        return 0 if self.has_ended or self.batch.size >= BATCH_SIZE else max(self.batch.due - monotonic(), 0)

    def take(self) -> _Batch[_Item] | None:
        batch, self.batch = self.batch, None
        self.wake()
        return batch

    def wake(self, _: object = None) -> None:
        with self.changed:
            self.changed.notify_all()

    def end(self) -> None:
        self.has_ended = True
        self.wake()

    def _read(self, items: Iterable[_Item], size_of: Callable[[_Item], int]) -> None:
        try:
            for item in items:
                if not self._add(item, size_of(item) + LEAST_SIZE):
                    break
        except BaseException as error:
            self.error = error
        self.end()

    def _add(self, item: _Item, size: int) -> bool:
        with self.changed:
            if self.batch is None:
                self.batch = _Batch()
                self.changed.notify_all()
            batch = self.batch
            batch.items.append(item)
            batch.size += size
            if batch.size >= BATCH_SIZE:
                self.changed.notify_all()
                self.changed.wait_for(lambda: self.batch is None or self.has_ended)
            return not self.has_ended


class Batches(Generic[_Item, _Value]):
    """`workers` counts the executor's. It is asked again every second, since a cluster can grow, and it may raise.

    `rescue` gives the values of a batch that the executor failed on. It is called with the workers idle, so that no
    other batch can be the cause of what it sees. Without it, the failure is raised.
    """

    def __init__(
        self,
        work: Callable[[_Item], _Value],
        executor: Executor,
        workers: Callable[[], int],
        rescue: Callable[[list[_Item], Exception], Iterable[_Value]] | None = None,
    ) -> None:
        self._work, self._executor, self._count_workers, self._rescue = work, executor, workers, rescue
        self._pending: deque[tuple[Task[_Item], int]] = deque()  # each with its size
        self._bytes = 0
        self._workers, self._recount = 1, 0.0

    def map(self, items: Iterable[_Item], size_of: Callable[[_Item], int]) -> Generator[_Value, None, None]:
        """An error in reading the items is raised after the values of those before it."""
        feed = _Feed(items, size_of)
        try:
            while self._pending or not feed.has_ended or feed.batch:
                if batch := self._next_batch(feed):
                    task = Task(self._executor, self._work, batch.items)
                    self._pending.append((task, batch.size))
                    self._bytes += batch.size
                    task.future.add_done_callback(feed.wake)
                elif self._pending and self._pending[0][0].future.done():
                    yield from self._collect()
            if feed.error:
                raise feed.error
        finally:
            feed.end()
            for task, _ in reversed(self._pending):
                task.future.cancel()

    def _next_batch(self, feed: _Feed[_Item]) -> _Batch[_Item] | None:
        """None after waiting for something to change, or if there are values to collect."""
        if monotonic() >= self._recount:
            self._workers, self._recount = max(self._count_workers(), 1), monotonic() + _RECOUNT_SECONDS
        with feed.changed:
            patience = feed.patience() if self._has_room() else _RECOUNT_SECONDS
            if not patience:
                return feed.take()
            if not (self._pending[0][0].future.done() if self._pending else feed.has_ended):
                feed.changed.wait(patience)
        return None

    def _has_room(self) -> bool:
        most_bytes = max(_LEAST_BYTES, self._workers * _BYTES_A_WORKER)
        return len(self._pending) < _SPARE_BATCHES + self._workers * _BATCHES_A_WORKER and self._bytes < most_bytes

    def _collect(self) -> Iterable[_Value]:
        task, size = self._pending.popleft()
        self._bytes -= size
        try:
            return task.values()
        except Exception as error:
            if self._rescue is None:
                raise
            wait_for([other.future for other, _ in self._pending], self._count_workers)
            return self._rescue(task.items(), error)


def wait_for(futures: list[Future[Any]], workers: Callable[[], int]) -> None:
    """`workers` raises if the wait has become hopeless."""
    while wait(futures, _RECOUNT_SECONDS).not_done:
        workers()


class Task(Generic[_Item]):
    """One batch on its way. A failure to send it is in its future, and so has its place in the order."""

    def __init__(self, executor: Executor, work: Callable[[_Item], Any], items: list[_Item]) -> None:
        self._items: list[_Item] | bytes = items
        try:
            if isinstance(executor, ThreadPoolExecutor):
                self.future: Future[Any] = executor.submit(lambda: [work(item) for item in items])
            else:
                self._items = pickle.dumps(items, pickle.HIGHEST_PROTOCOL)  # They take less room this way.
                job = pickle.dumps(partial(_run, work, os.urandom(8)))
                # This is `pickle.loads(job)(items)`, in terms that a Dask scheduler can unpickle without our code.
                self.future = executor.submit(reduce, call, [job, self._items], pickle.loads)  # type: ignore[arg-type]
        except Exception as error:
            self.future = Future()
            self.future.set_exception(error)

    def items(self) -> list[_Item]:
        return _unpacked(self._items)

    def values(self) -> list[Any]:
        return _unpacked(self.future.result())


def _run(work: Callable[[Any], Any], _nonce: bytes, items: bytes) -> bytes:
    """The nonce keeps Dask from taking equal batches for one task, which one caller could cancel for another."""
    return pickle.dumps([work(item) for item in _unpacked(items)], pickle.HIGHEST_PROTOCOL)


def _unpacked(found: list[Any] | bytes) -> list[Any]:
    unpacked: list[Any] = pickle.loads(found) if isinstance(found, bytes) else found
    return unpacked
