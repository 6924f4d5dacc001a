"""Opening the database, and its transactions."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from agentscore_core.support.home import home
from agentscore_core.support.retries import retried
from agentscore_server.store.outages import OUTAGES, ReadOnly, as_outage, is_read_only, sqlite_says

_Value = TypeVar("_Value")
_RETRIES = 7
_DEADLOCK = "40P01"
_BUSY_SECONDS = 30


class DatabaseError(Exception):
    """The database can't be used. The message names it, without its password, and gives the cause."""


class Database:
    """Opening it brings its schema up to date. Any number of threads and processes can use it at once."""

    def __init__(self, url: str | None = None) -> None:
        from agentscore_server.store.migrate import SchemaError, is_current, migrate  # Alembic is slow to import

        address = _address(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.name = str(address.database if self.is_sqlite else address.set(query={}))
        try:
            self._engine = _sqlite(address) if self.is_sqlite else _postgres(address)
        except OSError as error:
            raise DatabaseError(f"{self.name}: {(error.strerror or str(error)).lower()}") from None
        event.listen(self._engine, "handle_error", as_outage)
        self.has_failed_to_write = False  # since a checkup last proved that it can
        try:
            with self.read() as connection:
                is_up_to_date = is_current(connection)
            if not is_up_to_date:
                self.write(migrate)
        except (DBAPIError, SchemaError) as error:
            self.close()
            raise DatabaseError(f"{self.name}: {cause_of(error)}") from None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            yield connection

    def write(self, work: Callable[[Connection], _Value]) -> _Value:
        """Run `work` in a transaction that is on disk when this returns. If it loses a race, it is run again."""
        try:
            try:
                return self._transact(work)
            except ReadOnly:  # Perhaps only this connection was, so a new one is asked.
                if self.is_sqlite:  # Its connections share one read-only map of the file, until the last closes.
                    self._engine.pool.dispose()
                return self._transact(work)
        except OUTAGES:
            self.has_failed_to_write = True
            raise

    def _transact(self, work: Callable[[Connection], _Value]) -> _Value:
        def attempt() -> _Value:
            with self._engine.connect() as connection, connection.execution_options(writes=True).begin():
                return work(connection)

        return retried(attempt, _is_race, backoff=(0.005, 0.04), retries=_RETRIES)

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def cause_of(error: Exception) -> str:
    """The driver's own first line, without the statement and its values."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def _is_race(error: BaseException) -> bool:
    return isinstance(error, IntegrityError) or getattr(getattr(error, "orig", None), "sqlstate", None) == _DEADLOCK


def _address(url: str | None) -> URL:
    if not url:
        return URL.create("sqlite", database=str(home() / "server.sqlite"))
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address and address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address and address.get_backend_name() == "sqlite" and address.database not in (None, "", ":memory:"):
        return address.set(drivername="sqlite")
    raise DatabaseError("a database URL looks like sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _postgres(address: URL) -> Engine:
    settings = {} if "connect_timeout" in address.query else {"connect_timeout": 10}
    try:
        return create_engine(address, pool_pre_ping=True, hide_parameters=True, connect_args=settings)
    except ImportError:
        raise DatabaseError("PostgreSQL needs its driver: pip install 'psycopg[binary]'") from None


def _sqlite(address: URL) -> Engine:
    file = Path(address.database or "")
    if not os.path.lexists(file):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o600)
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": _BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def set_up(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        _use_wal(connection)
        for pragma in "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON":
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads first can't wait for the write lock later, so a writer takes it at once.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine


def _use_wal(connection: sqlite3.Connection) -> None:
    """SQLite doesn't wait for the lock that this takes, when two processes start on a new file."""
    is_busy = partial(sqlite_says, code="SQLITE_BUSY")
    switch = partial(connection.execute, "PRAGMA journal_mode = WAL")
    try:
        retried(switch, is_busy, backoff=(0.02, 0.02), patience=_BUSY_SECONDS)
    except sqlite3.OperationalError as error:
        if not is_read_only(error):  # That one can be read as it is.
            raise
