"""Taking sessions in, so that one log is one session; scoring them again; and deleting them for good."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, delete, insert, select

from agentscore_core import Session
from agentscore_server.packing import unpack
from agentscore_server.records import Record
from agentscore_server.store.changes import Policy, Stored
from agentscore_server.store.database import Database
from agentscore_server.store.logs import RELEASE, change_log, lock, log_of, may_extend, namesakes, version_of
from agentscore_server.store.rows import Rows, changing
from agentscore_server.store.tables import bodies, logs, sessions
from agentscore_server.versions import Outline, compare, is_same_log, needs_text, outline_of

_DEFAULTS = Policy()
_COPY = select(*sessions.c["id", "number", "title"]).where(sessions.c.fingerprint.in_(bindparam("fingerprints")))
_DOCUMENT = select(bodies.c.document).join(sessions).where(sessions.c.id == bindparam("id"))


def add_sessions(database: Database, records: Sequence[tuple[Record, int]], policy: Policy = _DEFAULTS) -> list[Stored]:
    """Each record with the id of the key that sent it. All are committed together, or none."""

    def work(connection: Connection) -> list[Stored]:
        lock(connection, (record.family for record, _ in records))
        with changing(connection, policy) as rows:
            return _Arrivals(connection, rows, policy, records).store()

    return database.write(work)


def replace_scores(
    database: Database, session_id: str, fingerprint: str, record: Record, policy: Policy
) -> bool | None:
    """Store a new scoring of the version with this fingerprint. Whether its result changed; None if it has gone."""

    def work(connection: Connection) -> bool | None:
        with changing(connection, policy) as rows:
            if not (old := rows.held((sessions.c.id == session_id) & (sessions.c.fingerprint == fingerprint))):
                return None
            before = connection.execute(select(bodies.c.result).where(bodies.c.number == old["number"])).scalar_one()
            after = rows.replace(old, record, is_news=False, fingerprint=fingerprint).result
            return bool(after != before and unpack(after) != unpack(before))

    return database.write(work)


def delete_session(database: Database, session_id: str) -> bool:
    def work(connection: Connection) -> bool:
        lock(connection, connection.scalars(select(logs.c.family).where(logs.c.session_id == session_id)))
        with changing(connection, _DEFAULTS) as rows:
            if old := rows.held(sessions.c.id == session_id):
                rows.remove(old)
                change_log(connection, session_id, {"deleted_fingerprint": old["fingerprint"]})
            return old is not None

    return database.write(work)


class _Arrivals:
    def __init__(self, connection: Connection, rows: Rows, policy: Policy, sent: Sequence[tuple[Record, int]]) -> None:
        self._connection = connection
        self._rows = rows
        self._policy = policy
        self._sent = sent
        self._agent_ids = rows.agent_ids([record for record, _ in sent])
        self._stored: dict[int, Stored] = {}
        self._fresh: dict[str, int] = {}  # by family, the places of those that wait to be inserted together

    def store(self) -> list[Stored]:
        for place, (record, key_id) in enumerate(self._sent):
            if record.family in self._fresh:
                self._insert_fresh()
            if known := self._as_known(record, key_id):
                self._stored[place] = known
            else:
                self._fresh[record.family] = place
        self._insert_fresh()
        return [self._stored[place] for place in range(len(self._sent))]

    def _as_known(self, record: Record, key_id: int) -> Stored | None:
        """What becomes of it, unless it is a new session."""
        agent_id, found = self._agent_ids[record.agent], namesakes(self._connection, record)
        if copy := self._connection.execute(_COPY, {"fingerprints": record.fingerprints}).first():
            if log := next((log for log in found if log["session_id"] == copy.id), None):
                self._learn_from_copy(log, copy.title, record, key_id)
            return Stored(copy.id, agent_id, is_new=False)
        for log in found:
            if not log["deleted_fingerprint"] and self._is_version_of(log, record, key_id):
                return Stored(log["session_id"], agent_id, is_new=False)
        deleted = [log for log in found if _was_deleted(log, record)]
        if deleted and record.restores:
            self._connection.execute(delete(logs).where(logs.c.session_id.in_([log["session_id"] for log in deleted])))
        elif deleted:
            # Or else a log that was deleted at its first prompt would bar every run of that task.
            if compare(record.outline, Outline.unpacked(deleted[0]["outline"])) == "later":
                change_log(self._connection, deleted[0]["session_id"], version_of(record, self._rows.now))
            return Stored(deleted[0]["session_id"], agent_id, is_new=False, is_deleted=True)
        if self._policy.has_expired(record, self._rows.now):
            return Stored("", agent_id, is_new=False, is_deleted=True)
        return None

    def _learn_from_copy(self, log: RowMapping, title: str, record: Record, key_id: int) -> None:
        if record.has_own_title and record.columns["title"] != title:
            if may_extend(self._connection, log, record, key_id):
                self._replace(log, record, key_id, is_news=False)
        elif record.sender and log["sender"] is None and log["key_id"] == key_id:
            change_log(self._connection, log["session_id"], {"sender": record.sender})

    def _is_version_of(self, log: RowMapping, record: Record, key_id: int) -> bool:
        """A later one is stored in its place."""
        outlines, is_read_alike = (record.outline, Outline.unpacked(log["outline"])), log["release"] == RELEASE
        order = compare(*outlines, is_read_alike=is_read_alike)
        if order and needs_text(*outlines):
            stored = self._connection.execute(_DOCUMENT, {"id": log["session_id"]}).scalar_one()
            order = compare(_with_text(record.document), _with_text(stored), is_read_alike=is_read_alike)
        if order == "later":
            return may_extend(self._connection, log, record, key_id) and self._replace(log, record, key_id)
        return order == "earlier"

    def _replace(self, log: RowMapping, record: Record, key_id: int, *, is_news: bool = True) -> bool:
        if old := self._rows.held(sessions.c.id == log["session_id"]):
            self._rows.replace(old, record, is_news=is_news)
            columns = log_of(record, key_id, self._rows.now) | {"sender": record.sender or log["sender"]}
            change_log(self._connection, old["id"], columns)
        return old is not None

    def _insert_fresh(self) -> None:
        places, self._fresh = list(self._fresh.values()), {}
        added = self._rows.insert([self._sent[place][0] for place in places], self._agent_ids)
        new_logs = []
        for place, row in zip(places, added, strict=True):
            self._stored[place] = Stored(row["id"], row["agent_id"], is_new=True, number=row["number"])
            new_logs.append(log_of(*self._sent[place], self._rows.now) | {"session_id": row["id"]})
        if new_logs:
            self._connection.execute(insert(logs), new_logs)


def _with_text(document: bytes) -> Outline:
    return outline_of(Session.model_validate(unpack(document)), with_text=True)


def _was_deleted(log: Mapping[Any, Any], record: Record) -> bool:
    if (fingerprint := log["deleted_fingerprint"]) is None:
        return False
    deleted, is_read_alike = Outline.unpacked(log["outline"]), log["release"] == RELEASE
    return fingerprint in record.fingerprints or is_same_log(record.outline, deleted, is_read_alike=is_read_alike)
