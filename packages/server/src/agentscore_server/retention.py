"""Deleting the sessions that are past the retention."""

import logging
import threading
from datetime import timedelta

from sqlalchemy import Connection, delete, select

from agentscore_server.store.changes import Policy
from agentscore_server.store.database import Database, cause_of
from agentscore_server.store.logs import lock
from agentscore_server.store.outages import OUTAGES
from agentscore_server.store.rows import changing
from agentscore_server.store.tables import logs, sessions
from agentscore_server.worker import describe

_AT_ONCE = 50  # SQLite's other writers wait for each transaction.
_SECONDS_BETWEEN_BATCHES = 0.1
_SECONDS_BETWEEN_SWEEPS = 60
log = logging.getLogger("agentscore.server")


def expire(database: Database, retention: timedelta) -> int:
    """Delete some of those whose last event is older. Returns how many were looked at, so 0 once none is left."""

    def work(connection: Connection) -> int:
        with changing(connection, Policy()) as rows:
            is_old = logs.c.deleted_fingerprint.is_(None), logs.c.active_at < rows.now - retention
            found = connection.execute(select(*logs.c["session_id", "family"]).where(*is_old).limit(_AT_ONCE)).all()
            lock(connection, (each.family for each in found))
            # One of them may have grown before the lock was had.
            going = delete(logs).where(logs.c.session_id.in_([each.session_id for each in found]), *is_old)
            for session_id in connection.scalars(going.returning(logs.c.session_id)).all():
                if old := rows.held(sessions.c.id == session_id):
                    rows.remove(old)
            return len(found)

    return database.write(work)


class Sweeper:
    """It sweeps at the start, and then each minute."""

    def __init__(self, database: Database, retention: timedelta) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(database, retention), name="retention", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, database: Database, retention: timedelta) -> None:
        wait: float = 0
        while not self._stopping.wait(wait):
            wait = _SECONDS_BETWEEN_SWEEPS
            try:
                wait = _SECONDS_BETWEEN_BATCHES if expire(database, retention) else wait
            except Exception as error:
                cause = cause_of(error) if isinstance(error, OUTAGES) else describe(error)
                log.error("old sessions could not be deleted: %s", cause)
