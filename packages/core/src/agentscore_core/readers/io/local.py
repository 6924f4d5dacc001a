"""Reading the agents' own history, which holds much that nobody is asking about."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.io.dispatch import Place, stamped
from agentscore_core.readers.io.history import LocalLog

if TYPE_CHECKING:
    from agentscore_core.readers.formats.opencode.store import Listing


def lists_its_sessions(log: LocalLog) -> bool:
    """OpenCode keeps all of a user's history in one database, with a table to choose from."""
    return log.is_store and log.agent == "opencode"


def listed_sessions(log: LocalLog, is_wanted: Callable[["Listing"], bool]) -> Iterator[Session | SessionError]:
    """The last active one first."""
    from agentscore_core.readers.formats.opencode.store import sessions_in_store

    return stamped(sessions_in_store(log.path, is_wanted), Place(str(log.path), log.path))


def is_worth_checking(session: Session | SessionError) -> bool:
    """Agents leave logs in which nothing was asked and answered."""
    if isinstance(session, SessionError):
        return "invalid JSON" in session.cause or not session.cause.startswith("not a session")
    return any(turn.prompt is not None for turn in session.turns) and any(turn.steps for turn in session.turns)
