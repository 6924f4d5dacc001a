"""A lock for code that runs inside someone else's program, which may fork at any moment."""

import os
import threading
from weakref import WeakSet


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


def _free_orphans() -> None:
    for lock in _locks:
        lock.free_if_orphaned()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_orphans)
