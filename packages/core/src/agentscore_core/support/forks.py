"""For code that runs inside someone else's program, which may fork at any moment."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

_PATIENCE_SECONDS = 5


class ForkSafeLock:
    """Re-entrant. A forked child has only the thread that forked, so there it is free of the holds of all others."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def free_if_orphaned(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()


_locks: WeakSet[ForkSafeLock] = WeakSet()
_holds: set[tuple[int, object]] = set()


@contextmanager
def holding_off_forks() -> Iterator[None]:
    """For work that takes locks which are not ours to free in a child: those of imports, and pydantic's.

    A fork waits for the holds that it finds, for a few seconds at most. Holds don't wait for each other.
    """
    _holds.add(hold := (threading.get_ident(), object()))
    try:
        yield
    finally:
        _holds.discard(hold)


def _wait_for_holds() -> None:
    others = {hold for hold in _holds.copy() if hold[0] != threading.get_ident()}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _holds.isdisjoint(others) and time.monotonic() < deadline:
        time.sleep(0.005)


def _free_orphans() -> None:
    for lock in _locks:
        lock.free_if_orphaned()
    _holds.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_wait_for_holds, after_in_child=_free_orphans)
