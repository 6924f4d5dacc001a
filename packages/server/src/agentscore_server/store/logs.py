"""The logs behind the sessions: finding the one that an upload is a version of, and who may extend it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from importlib.metadata import version
from typing import Any

from sqlalchemy import BigInteger, Connection, RowMapping, bindparam, exists, select, text, union_all, update
from sqlalchemy.dialects.postgresql import ARRAY

from agentscore_server.records import Record
from agentscore_server.store.tables import keys, logs

RELEASE = version("agentscore-server")
_MOST_NAMESAKES = 16

_FAMILY = select(logs).where(logs.c.family == bindparam("family")).limit(_MOST_NAMESAKES)
_NAMESAKES = union_all(
    _FAMILY.where(logs.c.started_at == bindparam("start")).subquery().select(),
    _FAMILY.where(logs.c.stem.in_(bindparam("stems"))).order_by(logs.c.stem.desc()).subquery().select(),
    _FAMILY.order_by(logs.c.active_at.desc()).subquery().select(),
    select(logs).where(logs.c.deleted_fingerprint.in_(bindparam("fingerprints"))),
)
_LOCK = text("SELECT pg_advisory_xact_lock(family) FROM unnest(:families) AS family").bindparams(
    bindparam("families", type_=ARRAY(BigInteger))
)


def lock(connection: Connection, families: Iterable[str]) -> None:
    """Two replicas must not each take a version of one log for the first. SQLite has one writer at a time."""
    if connection.dialect.name == "postgresql":
        connection.execute(_LOCK, {"families": sorted({int(family[:15], 16) for family in families})})


def namesakes(connection: Connection, record: Record) -> list[RowMapping]:
    """Those with its agent and id that began when or as it did, or were active last; and any deleted copy of it."""
    wanted = {"family": record.family, "start": record.columns["started_at"], "fingerprints": record.fingerprints}
    wanted["stems"] = record.outline.stems()
    found = {log["session_id"]: log for log in connection.execute(_NAMESAKES, wanted).mappings()}
    return sorted(found.values(), key=lambda log: log["active_at"], reverse=True)


def may_extend(connection: Connection, log: Mapping[Any, Any], record: Record, key_id: int) -> bool:
    """Its own key may; so may its own sender under any key, and a newer key once its own is revoked.

    Release 0.1 kept no key for an undated log. The first key to bring all of such a log, and more, takes it over.
    """
    is_unowned = log["key_id"] is log["started_at"] is None
    if is_unowned or log["key_id"] == key_id or (record.sender is not None and log["sender"] == record.sender):
        return True
    if log["sender"] is None and record.sender:  # It came before senders had secrets, or from another program.
        had_key = logs.c.key_id == log["key_id"], logs.c.sender == record.sender
        if connection.scalar(select(exists().where(*had_key))):
            return True
    is_replaced = keys.c.id == log["key_id"], keys.c.id < key_id, keys.c.revoked_at.is_not(None)
    return connection.execute(select(keys.c.id).where(*is_replaced)).first() is not None


def log_of(record: Record, key_id: int | None, now: datetime) -> dict[str, Any]:
    """The columns of `logs`, but for the session's id."""
    return version_of(record, now) | {"family": record.family, "key_id": key_id, "sender": record.sender}


def version_of(record: Record, now: datetime) -> dict[str, Any]:
    """Those that follow a log as it grows."""
    return {
        "outline": record.outline.packed(),
        "stem": max(record.outline.stems(), default=None),
        "release": RELEASE,
        "started_at": record.columns["started_at"],
        "active_at": record.outline.last_event(now) or now,
    }


def change_log(connection: Connection, session_id: str, columns: Mapping[str, Any]) -> None:
    connection.execute(update(logs).where(logs.c.session_id == session_id).values(columns))
