"""Whether the database would take an upload now. Anyone may ask, so it costs little while all is well."""

import secrets
import shutil
import threading
from pathlib import Path

from sqlalchemy import Connection, delete, false, insert, select
from sqlalchemy.exc import OperationalError

from agentscore_server.store.database import Database
from agentscore_server.store.outages import sqlite_says
from agentscore_server.store.tables import agents, keys

_TRIAL_BYTES = 256 * 2**10
_LITTLE_ROOM = 4 * _TRIAL_BYTES


class Checkup:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._trying = threading.Lock()

    def is_ready(self) -> bool:
        """Raises an outage, or is False while another thread is finding out: a trial may wait long for a lock."""
        database = self._database
        with database.read() as connection:
            connection.execute(select(keys.c.id).limit(1)).all()
            if not (database.has_failed_to_write or self._is_short_of_room()) and _seems_writable(connection):
                return True
        if not self._trying.acquire(blocking=False):
            return False
        try:
            database.write(_write_and_take_back)
            database.has_failed_to_write = False
        finally:
            self._trying.release()
        return True

    def _is_short_of_room(self) -> bool:
        return self._database.is_sqlite and _room_beside(Path(self._database.name)) < _LITTLE_ROOM


def _seems_writable(connection: Connection) -> bool:
    """It changes nothing. SQLite doesn't make a transaction that has read wait for another's write."""
    try:
        connection.execute(delete(agents).where(false()))
    except OperationalError as error:
        return sqlite_says(error.orig, "SQLITE_BUSY")
    return True


def _room_beside(file: Path) -> int:
    try:
        return shutil.disk_usage(file.parent).free
    except OSError:
        return 0


def _write_and_take_back(connection: Connection) -> None:
    """Only a write that needs room, and is committed, shows that a disk is no longer full."""
    name = secrets.token_hex(16)
    connection.execute(insert(agents).values(name=name, display_name=secrets.token_hex(_TRIAL_BYTES // 2)))
    connection.execute(delete(agents).where(agents.c.name == name))
