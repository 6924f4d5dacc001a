"""Sessions that the server puts together itself. Each goes by an identity, and a new version replaces the last."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection, RowMapping, delete, insert, select

from agentscore_server.fingerprints import digest
from agentscore_server.records import Record
from agentscore_server.store.changes import Policy, Stored
from agentscore_server.store.logs import change_log, lock, log_of
from agentscore_server.store.rows import changing
from agentscore_server.store.tables import logs, sessions


def put_assembled(connection: Connection, identity: str, record: Record, policy: Policy) -> Stored:
    log, family = _held_log(connection, identity), _family(identity)
    with changing(connection, policy) as rows:
        agent_ids = rows.agent_ids([record])
        agent_id, columns = agent_ids[record.agent], log_of(record, None, rows.now) | {"family": family}
        # The same session may also have been uploaded, or sent under another key.
        record = replace(record, fingerprint=digest(f"{family} {record.fingerprint}"))
        if log is None and not policy.has_expired(record, rows.now):
            (row,) = rows.insert([record], agent_ids)
            connection.execute(insert(logs), columns | {"session_id": row["id"]})
            return Stored(row["id"], agent_id, is_new=True, number=row["number"])
        if not (log and (old := rows.held(sessions.c.id == log["session_id"]))):
            return Stored(log["session_id"] if log else "", agent_id, is_new=False, is_deleted=True)
        if old["fingerprint"] != record.fingerprint:
            rows.replace(old, record, agent_id=agent_id)
            change_log(connection, old["id"], columns)
        return Stored(old["id"], agent_id, is_new=False, number=old["number"])


def drop_assembled(connection: Connection, identity: str) -> None:
    """Unlike a deletion, this lets it come back."""
    log = _held_log(connection, identity)
    with changing(connection, Policy()) as rows:
        if log and (old := rows.held(sessions.c.id == log["session_id"])):
            rows.remove(old)
            connection.execute(delete(logs).where(logs.c.session_id == old["id"]))


def deleted_among(connection: Connection, identities: Iterable[str]) -> set[str]:
    families = {_family(identity): identity for identity in identities}
    deleted = select(logs.c.family).where(logs.c.family.in_(families), logs.c.deleted_fingerprint.is_not(None))
    return {families[family] for family in connection.scalars(deleted)}


def _held_log(connection: Connection, identity: str) -> RowMapping | None:
    lock(connection, [family := _family(identity)])
    return connection.execute(select(logs).where(logs.c.family == family)).mappings().first()


def _family(identity: str) -> str:
    return digest(f"assembled {identity}")
