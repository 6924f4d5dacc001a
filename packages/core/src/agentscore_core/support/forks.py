"""For code that runs inside someone else's program, which may fork at any moment."""

import os
import threading
import time
from collections.abc import Callable, Iterator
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
_holds: set[tuple[int, object]] = set()  # each with its thread
_forking: set[int] = set()  # threads


@contextmanager
def holding_off_forks() -> Iterator[None]:
    """For work that takes locks which are not ours to free in a child: those of imports, and pydantic's.

    A fork waits for holds, and a new hold for a fork, each for a few seconds at most.
    """
    hold = threading.get_ident(), object()

    def take() -> bool:
        _holds.add(hold)  # before the look, so that a fork which begins after it sees the hold
        if is_forking := bool(_forking):
            _holds.discard(hold)
        return not is_forking

    try:
        _wait_until(take)
        yield
    finally:
        _holds.discard(hold)


def _wait_until(is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not is_ready() and time.monotonic() < deadline:
        time.sleep(0.005)


def _before_a_fork() -> None:
    _forking.add(own := threading.get_ident())
    _wait_until(lambda: all(thread == own for thread, _ in _holds.copy()))


def _in_the_parent() -> None:
    _forking.discard(threading.get_ident())


def _in_the_child() -> None:
    _forking.clear()
    _holds.clear()
    for lock in _locks:
        lock.free_if_orphaned()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_a_fork, after_in_parent=_in_the_parent, after_in_child=_in_the_child)
