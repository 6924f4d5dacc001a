"""Whose traffic a request is. A session is never given traffic that might be another's."""

import threading
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet, ref

from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.traffic.events import Listener
from agentscore_sdk import current
from agentscore_sdk.interceptor.tap import Tap

_UNATTRIBUTED = (
    "A model was called from a thread or task that could not be tied to this session, so calls may be missing. "
    "Call intercept() in that thread, or run it with contextvars.copy_context()."
)


class SessionTap(Tap):
    """It lasts as long as its session, so history that one `intercept` block saw is not new to the next."""

    def __init__(self, session: object, listener: Listener) -> None:
        super().__init__(listener)
        self.session = ref(session)
        self.handles: list[Any] = []
        self.older_threads: WeakSet[threading.Thread] = WeakSet()
        self.adopted_threads: WeakSet[threading.Thread] = WeakSet()
        self.has_missed = False

    def stop(self) -> None:
        for handle in [*self.handles]:
            handle.restore()


_lock = ForkSafeLock()
_everywhere: tuple[Tap, ...] = ()
_sessions: tuple[SessionTap, ...] = ()
_here: ContextVar[tuple[tuple[SessionTap, object], ...]] = ContextVar("agentscore_taps", default=())


def add_everywhere(tap: Tap) -> None:
    global _everywhere
    with _lock:
        _everywhere = (*_everywhere, tap)


def remove_everywhere(tap: Tap) -> None:
    global _everywhere
    with _lock:
        _everywhere = tuple(each for each in _everywhere if each is not tap)
    tap.close()


def add_here(tap: SessionTap, handle: object) -> None:
    global _sessions
    with _lock:
        if not tap.handles:
            tap.older_threads = WeakSet(threading.enumerate())
            tap.has_heard = tap.has_missed = False
            _sessions = (*_sessions, tap)
        tap.handles.append(handle)
    _here.set((*_live_here(), (tap, handle)))


def remove_here(tap: SessionTap, handle: object) -> None:
    global _sessions
    with _lock:
        tap.handles.remove(handle)
        if is_last := not tap.handles:
            _sessions = tuple(each for each in _sessions if each is not tap)
    _here.set(tuple(pair for pair in _here.get() if pair[1] is not handle))
    if is_last:
        tap.flush()
        if tap.has_missed and not tap.has_heard:
            tap.gap(_UNATTRIBUTED)


def taps_here() -> tuple[Tap, ...]:
    """Those that are to hear a request which this thread or task is sending."""
    live = _live_here()
    own = live[-1][0] if live else _adopter()
    return (own, *_everywhere) if own else _everywhere


def _live_here() -> list[tuple[SessionTap, object]]:
    return [(tap, handle) for tap, handle in _here.get() if handle in tap.handles]


def _adopter() -> SessionTap | None:
    """A worker thread starts with an empty context, so whose work it does can only be inferred."""
    sessions, thread = _sessions, threading.current_thread()
    own = current.innermost() or current.started_here()
    candidates = [tap for tap in sessions if own is None or own is tap.session()]
    if candidates and not _here.get() and (own or len(sessions) == 1) and _is_newer(thread, candidates[0]):
        candidates[0].adopted_threads.add(thread)
        return candidates[0]
    for tap in candidates:
        tap.has_missed = True
        if thread in tap.adopted_threads:  # What it has heard so far would pass for the whole.
            tap.gap(_UNATTRIBUTED)
    return None


def _is_newer(thread: threading.Thread, tap: SessionTap) -> bool:
    """Python learns of a thread that C code started only when it asks, so the age of that one is unknown."""
    return thread not in tap.older_threads and type(thread).__name__ != "_DummyThread"
