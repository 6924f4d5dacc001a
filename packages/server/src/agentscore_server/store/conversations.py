"""Changes to a conversation as a whole, and clearing away what will never be part of a session."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, exists, select, update

from agentscore_server.fingerprints import digest
from agentscore_server.store.assembled import drop_assembled
from agentscore_server.store.database import Database
from agentscore_server.store.logs import lock
from agentscore_server.store.tables.traces import conversations, secret_prints, traces

HASHES_LIFETIME = timedelta(days=1)
_AT_ONCE = 200  # SQLite's other writers wait for each transaction.
_IS_ORPHAN = ~exists().where(conversations.c.id == traces.c.conversation)


def lock_owners(connection: Connection, owners: Iterable[str]) -> None:
    """A trace can change its conversation, so on all replicas one transaction at a time changes those of a key."""
    lock(connection, (digest(f"traces of {owner}") for owner in owners))


def reopen(connection: Connection, identity: str, **changes: Any) -> bool:
    """Have it scored again, and void a scoring that is under way. False if it has no work to score."""
    change_conversation(connection, identity, lease=None, free_at=None, **changes)
    own = traces.c.conversation == identity, traces.c.has_work
    connection.execute(
        update(traces).where(*own, traces.c.waiting_since.is_(None)).values(waiting_since=traces.c.seen_at)
    )
    return bool(connection.scalar(select(exists().where(*own))))


def vacate(connection: Connection, identity: str) -> None:
    """A trace has left it, for the conversation that a late span named."""
    if not reopen(connection, identity):
        drop_session(connection, identity)
        _drop_empty(connection, [identity])


def drop_session(connection: Connection, identity: str) -> None:
    """Its spans stay."""
    has_session = conversations.c.id == identity, conversations.c.number.is_not(None)
    if connection.execute(update(conversations).where(*has_session).values(number=None)).rowcount:
        drop_assembled(connection, identity)


def change_conversation(connection: Connection, identity: str, **changes: Any) -> None:
    connection.execute(update(conversations).where(conversations.c.id == identity).values(changes))


def clear_away(database: Database, patience: timedelta, retention: timedelta | None) -> bool:
    """Forget some traces that no session used within `patience`, and other leftovers. Whether there may be more."""
    now = datetime.now(UTC)
    is_unused = ~traces.c.is_kept & (traces.c.seen_at < now - patience) & traces.c.waiting_since.is_(None)
    wanted = {
        "unused": is_unused,
        "waiting": (traces.c.waiting_since <= now) & _IS_ORPHAN,
        "held": (traces.c.held_since <= now) & _IS_ORPHAN,
    }
    if retention:  # A span of such a trace is refused for its age.
        wanted["expired"] = traces.c.is_kept & (traces.c.seen_at < now - retention) & _IS_ORPHAN
    is_old = secret_prints.c.received_at < now - HASHES_LIFETIME
    with database.read() as connection:
        found = {
            name: connection.execute(select(*traces.c["id", "conversation"]).where(condition).limit(_AT_ONCE)).all()
            for name, condition in wanted.items()
        }
        has_old_hashes = connection.scalar(select(exists().where(is_old)))

    def work(connection: Connection) -> None:
        left = list({trace.conversation for trace in found["unused"]})
        lock_owners(connection, connection.scalars(select(conversations.c.owner).where(conversations.c.id.in_(left))))
        for name, some in found.items():
            own = traces.c.id.in_([trace.id for trace in some]), wanted[name]
            settle = update(traces).values(waiting_since=None, held_since=None, is_kept=True)
            connection.execute((settle if name in ("waiting", "held") else delete(traces)).where(*own))
        _drop_empty(connection, left)
        connection.execute(delete(secret_prints).where(is_old))

    if has_old_hashes or any(found.values()):
        database.write(work)
    return any(len(some) == _AT_ONCE for some in found.values())


def _drop_empty(connection: Connection, identities: list[str]) -> None:
    is_empty = conversations.c.number.is_(None), ~exists().where(traces.c.conversation == conversations.c.id)
    connection.execute(delete(conversations).where(conversations.c.id.in_(identities), *is_empty))
