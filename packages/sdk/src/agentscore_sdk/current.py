"""The session of this thread or task."""

from contextvars import ContextVar
from typing import TYPE_CHECKING
from weakref import WeakSet

from agentscore_core.support.forks import ForkSafeLock

if TYPE_CHECKING:
    from agentscore_sdk.session import AgentScoreSession

_entered: ContextVar[tuple["AgentScoreSession", ...]] = ContextVar("agentscore_sessions", default=())
_entered_anywhere: WeakSet["AgentScoreSession"] = WeakSet()
_lock = ForkSafeLock()


def current_session() -> "AgentScoreSession | None":
    """The innermost session whose `with` block this code runs in, or the request's under the middleware."""
    return _entered.get()[-1] if _entered.get() else None


def only_session() -> "AgentScoreSession | None":
    """The one session that is current somewhere in this process, if there is just one."""
    with _lock:
        return next(iter(_entered_anywhere), None) if len(_entered_anywhere) == 1 else None


def enter(session: "AgentScoreSession") -> None:
    with _lock:
        _entered_anywhere.add(session)
    _entered.set((*_entered.get(), session))


def leave(session: "AgentScoreSession") -> None:
    """Not by a token: a generator or a fixture may leave in another context than the one that it entered in."""
    with _lock:
        _entered_anywhere.discard(session)
    entered = _entered.get()
    if session in entered:
        at = len(entered) - 1 - entered[::-1].index(session)
        _entered.set(entered[:at] + entered[at + 1 :])
