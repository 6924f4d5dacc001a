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
_importers: list[int] = []


@contextmanager
def holding_off_forks() -> Iterator[None]:
    """A child that is forked while another thread imports a module would wait for that module for ever.

    It is no lock, which could deadlock with those of the import system.
    """
    _importers.append(thread := threading.get_ident())
    try:
        yield
    finally:
        _importers.remove(thread)


def _wait_for_importers() -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while set(_importers) - {threading.get_ident()} and time.monotonic() < deadline:
        time.sleep(0.005)


def _free_orphans() -> None:
    for lock in _locks:
        lock.free_if_orphaned()
    _importers[:] = (each for each in _importers if each == threading.get_ident())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_wait_for_importers, after_in_child=_free_orphans)
