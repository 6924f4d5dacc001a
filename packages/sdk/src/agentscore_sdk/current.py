"""The session of this thread or task."""

from contextvars import ContextVar
from typing import Protocol
from weakref import WeakSet, ref

from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.traffic.events import Event


class Recording(Protocol):
    """An `AgentScoreSession`, which imports this module."""

    @property
    def result(self) -> object: ...
    def _record(self, event: Event) -> None: ...


_started: ContextVar[ref[Recording] | None] = ContextVar("agentscore_started", default=None)
_entered: ContextVar[tuple[Recording, ...]] = ContextVar("agentscore_sessions", default=())
_entered_anywhere: WeakSet[Recording] = WeakSet()
_lock = ForkSafeLock()


def innermost() -> Recording | None:
    return _entered.get()[-1] if _entered.get() else None


def only_session() -> Recording | None:
    """The one session that is current somewhere in this process, if there is just one."""
    with _lock:
        return next(iter(_entered_anywhere), None) if len(_entered_anywhere) == 1 else None


def started_here() -> Recording | None:
    """A thread or task works for the session that it started, with or without a `with` block."""
    session = started() if (started := _started.get()) else None
    return session if session and session.result is None else None


def note_start(session: Recording) -> None:
    _started.set(ref(session))


def enter(session: Recording) -> None:
    with _lock:
        _entered_anywhere.add(session)
    _entered.set((*_entered.get(), session))


def leave(session: Recording) -> None:
    """Not by a token: a generator or a fixture may leave in another context than the one that it entered in."""
    with _lock:
        _entered_anywhere.discard(session)
    entered = _entered.get()
    if session in entered:
        at = len(entered) - 1 - entered[::-1].index(session)
        _entered.set(entered[:at] + entered[at + 1 :])
