"""What no destination's queue will send, and the secret that all of them sign with."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, exists, func, insert, select

from agentscore_server.store.database import Database
from agentscore_server.store.outbox import ITS_FINDING, PATIENCE
from agentscore_server.store.tables.outbox import outbox, signing_secrets

_UNSENT = outbox.c.due_at.is_not(None)
_IS_LAPSED = (outbox.c.edition == "") & ~exists().where(ITS_FINDING)  # Only the row of a finding has no edition.


def stranded(database: Database, in_use: Collection[str]) -> int:
    """How many rows wait for other destinations than these."""
    others = select(func.count()).select_from(outbox).where(_UNSENT, outbox.c.destination.not_in(in_use), ~_IS_LAPSED)
    with database.read() as connection:
        return connection.execute(others).scalar_one()


def sweep(database: Database, in_use: Collection[str]) -> int:
    """Deletes old rows that are stranded, or whose finding never came back. Returns the number of the former."""
    is_old = _UNSENT & (outbox.c.queued_at < datetime.now(UTC) - PATIENCE)
    is_stranded = outbox.c.destination.not_in(in_use)

    def work(connection: Connection) -> int:
        connection.execute(delete(outbox).where(is_old, _IS_LAPSED))
        return connection.execute(delete(outbox).where(is_old, is_stranded)).rowcount

    with database.read() as connection:
        has_work = connection.execute(select(outbox.c.number).where(is_old, is_stranded | _IS_LAPSED).limit(1)).first()
    return database.write(work) if has_work else 0


def stored_secret(database: Database, make: Callable[[], str]) -> str:
    """The first to ask makes it."""

    def work(connection: Connection) -> str:
        if not (secret := connection.scalar(select(signing_secrets.c.secret))):
            connection.execute(insert(signing_secrets).values(id=1, secret=(secret := make())))
        return str(secret)

    with database.read() as connection:
        secret = connection.scalar(select(signing_secrets.c.secret))
    return secret or database.write(work)
