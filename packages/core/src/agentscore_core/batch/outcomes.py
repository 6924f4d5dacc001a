"""What comes of working on a session, in a form that can pass between processes: a value, or what went wrong."""

import pickle
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from agentscore_core.batch.pieces import Piece, read_piece
from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Crash:
    """The engine raised an error on one session."""

    id: str
    source: str | None
    error: Exception

    def __reduce__(self) -> tuple[Any, ...]:
        return Crash, (self.id, self.source, _portable(self.error))


def attempt(work: Callable[[Session], _Value], session: Session) -> _Value | Crash:
    try:
        return work(session)
    except Exception as error:
        return Crash(session.id, session.source, error)


def outcomes_of(work: Callable[[Session], _Value], piece: Piece) -> Iterator[_Value | Crash | SessionError]:
    return (found if isinstance(found, SessionError) else attempt(work, found) for found in read_piece(piece))


def all_outcomes_of(work: Callable[[Session], _Value], piece: Piece) -> list[_Value | Crash | SessionError]:
    return list(outcomes_of(work, piece))


def beside_session(
    work: Callable[[Session], _Value], is_wanted: bool, session: Session
) -> tuple[Session | None, _Value]:
    return session if is_wanted else None, work(session)


def _portable(error: Exception) -> Exception:
    """A copy that is sure to unpickle, with its traceback as a note."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note("in a worker:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return copy
