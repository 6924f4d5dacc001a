"""API keys, and the logins made with them. Both are long and random, so a plain hash keeps them safe."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Literal

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, text, update

from agentscore_server.fingerprints import digest
from agentscore_server.records import name_of
from agentscore_server.store.database import Database
from agentscore_server.store.tables import keys, logins

Scope = Literal["ingest", "read", "admin"]
LOGIN_LIFETIME = timedelta(days=14)
_PREFIX = 12


@dataclass(frozen=True, slots=True)
class Key:
    id: int
    name: str
    scope: Scope
    prefix: str
    created_at: datetime
    revoked_at: datetime | None

    def allows(self, scope: Scope) -> bool:
        return self.scope in (scope, "admin")


def create_key(database: Database, name: str, scope: Scope) -> str:
    """The key itself, which is not kept. Raises `ValueError` if the name is empty or in use."""
    return database.write(lambda connection: _create(_locked(connection), name_of(name), scope))


def create_first_key(database: Database) -> str | None:
    """An admin key, if the database has never had a key."""

    def work(connection: Connection) -> str | None:
        return None if _locked(connection).execute(select(keys.c.id)).first() else _create(connection, "admin", "admin")

    return None if list_keys(database) else database.write(work)


def list_keys(database: Database) -> list[Key]:
    with database.read() as connection:
        return [Key(**row._asdict()) for row in connection.execute(_all().order_by(keys.c.id))]


def revoke_key(database: Database, name_or_prefix: str) -> bool:
    """Whether there was such a key. Its logins end with it."""
    wanted = (keys.c.name == name_of(name_or_prefix)) | (keys.c.prefix == name_of(name_or_prefix[:_PREFIX]))
    change = update(keys).where(wanted, keys.c.revoked_at.is_(None)).values(revoked_at=datetime.now(UTC))
    return database.write(lambda connection: connection.execute(change).rowcount > 0)


def find_key(database: Database, secret: str) -> Key | None:
    with database.read() as connection:
        row = connection.execute(_by_digest(), {"digest": digest(secret)}).first()
    return Key(**row._asdict()) if row else None


def log_in(database: Database, key: Key) -> str:
    """The token for a cookie."""
    token, now = secrets.token_urlsafe(32), datetime.now(UTC)

    def work(connection: Connection) -> None:
        connection.execute(delete(logins).where(logins.c.expires_at < now))
        connection.execute(insert(logins).values(digest=digest(token), key_id=key.id, expires_at=now + LOGIN_LIFETIME))

    database.write(work)
    return token


def find_login(database: Database, token: str) -> Key | None:
    is_live = (logins.c.digest == digest(token)) & (logins.c.expires_at > datetime.now(UTC))
    return _valid(database, _all().join(logins).where(is_live))


def log_out(database: Database, token: str) -> None:
    database.write(lambda connection: connection.execute(delete(logins).where(logins.c.digest == digest(token))))


def _locked(connection: Connection) -> Connection:
    if connection.dialect.name == "postgresql":
        connection.execute(text("LOCK TABLE keys IN SHARE ROW EXCLUSIVE MODE"))
    return connection


def _create(connection: Connection, name: str, scope: Scope) -> str:
    if not name:
        raise ValueError("a key needs a name")
    if connection.execute(select(keys.c.id).where(keys.c.name == name, keys.c.revoked_at.is_(None))).first():
        raise ValueError(f"there is a key named '{name}' already; revoke it, or choose another name")
    # Masking knows this shape, so a key that an agent echoes into its log is hidden.
    secret = f"sk-as-{secrets.token_hex(24)}"
    row = {"name": name, "scope": scope, "prefix": secret[:_PREFIX], "digest": digest(secret)}
    connection.execute(insert(keys).values(**row, created_at=datetime.now(UTC)))
    return secret


def _all() -> Select[Any]:
    return select(*(keys.c[name] for name in Key.__slots__))


@cache
def _by_digest() -> Select[Any]:
    """Built once, since every request runs it."""
    return _all().where(keys.c.digest == bindparam("digest"), keys.c.revoked_at.is_(None))


def _valid(database: Database, query: Select[Any]) -> Key | None:
    with database.read() as connection:
        row = connection.execute(query.where(keys.c.revoked_at.is_(None))).first()
    return Key(**row._asdict()) if row else None
