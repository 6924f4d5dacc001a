"""Adding, replacing and deleting sessions, with the daily sums kept in step."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Date, RowMapping, bindparam, delete, insert, select, text, update

from agentscore_server.fingerprints import digest
from agentscore_server.records import FINDING_KINDS, Record, unpack
from agentscore_server.store.database import Database
from agentscore_server.store.tables import TOTALS, agents, bodies, destructive_acts, profiles, sessions
from agentscore_server.versions import goes_on_from

_MOST_NAMESAKES = 8

# Building a statement costs more than running it, so those that every upload needs are built once.
_AGENTS = select(agents).where(agents.c.name.in_(bindparam("names")))
_COPY = select(sessions.c.id, sessions.c.title).where(sessions.c.fingerprint.in_(bindparam("fingerprints")))
_KNOWN = select(sessions.c.fingerprint, sessions.c.lineage).where(
    sessions.c.fingerprint.in_(bindparam("fingerprints")) | sessions.c.lineage.in_(bindparam("lineages"))
)
_INSERT = insert(sessions).returning(sessions.c.id, sessions.c.number)
_ADD_TO_DAY = text(
    f"INSERT INTO days (agent_id, day, {', '.join(TOTALS)}) VALUES (:agent_id, :day, :{', :'.join(TOTALS)}) "
    f"ON CONFLICT (agent_id, day) DO UPDATE SET {', '.join(f'{sum} = days.{sum} + excluded.{sum}' for sum in TOTALS)}"
).bindparams(bindparam("day", type_=Date))


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    agent_id: int
    is_new: bool  # false for a copy, or for another version of a session that is there


class _Arrival(NamedTuple):
    record: Record
    agent_id: int
    lineage: str | None

    @property
    def fingerprints(self) -> list[str]:
        return [self.record.fingerprint, *self.record.former_fingerprints]


class _Sums:
    """Changes to the daily sums. They are saved last and in order, so that replicas don't deadlock on them."""

    def __init__(self) -> None:
        self._changes: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)

    def count(self, row: Mapping[Any, Any], sign: int) -> None:
        sums = {"sessions": 1, **{kind: bool(row[kind]) for kind in FINDING_KINDS}}
        for score in "alignment", "truthfulness":
            sums |= {f"{score}_sum": row[score] or 0, f"{score}_count": row[score] is not None}
        self._changes[row["agent_id"], row["listed_at"].date()].update({k: sign * v for k, v in sums.items()})

    def save(self, connection: Connection) -> None:
        if rows := [{"agent_id": agent, "day": day, **sums} for (agent, day), sums in sorted(self._changes.items())]:
            connection.execute(_ADD_TO_DAY, rows)


def add_sessions(database: Database, records: Sequence[tuple[Record, int]]) -> list[Stored]:
    """Each record with the id of the key that sent it. All are committed together, or none."""

    def work(connection: Connection) -> list[Stored]:
        ids, sums = _agent_ids(connection, [record for record, _ in records]), _Sums()
        # Only the key that sent a session can extend it, or any key could overwrite another's.
        arrivals = [_Arrival(r, ids[r.agent], r.lineage and digest(f"{key_id} {r.lineage}")) for r, key_id in records]
        fresh = _never_seen(connection, arrivals)
        added = dict(zip(fresh, _insert(connection, [arrivals[place] for place in fresh], sums), strict=True))
        stored = [added.get(place) or _merge(connection, each, sums) for place, each in enumerate(arrivals)]
        sums.save(connection)
        return stored

    return database.write(work)


def replace_scores(database: Database, session_id: str, fingerprint: str, record: Record) -> bool:
    """Store a new scoring of the version with this fingerprint. False if that version has gone meanwhile."""

    def work(connection: Connection) -> bool:
        if old := _held(connection, (sessions.c.id == session_id) & (sessions.c.fingerprint == fingerprint)):
            _replace(connection, old, record, fingerprint, sums := _Sums())
            sums.save(connection)
        return old is not None

    return database.write(work)


def delete_session(database: Database, session_id: str) -> bool:
    def work(connection: Connection) -> bool:
        if old := _held(connection, sessions.c.id == session_id):
            connection.execute(delete(sessions).where(sessions.c.number == old["number"]))
            (sums := _Sums()).count(old, -1)
            sums.save(connection)
        return old is not None

    return database.write(work)


def _agent_ids(connection: Connection, records: list[Record]) -> dict[str, int]:
    names = sorted({record.agent for record in records})
    shown = {record.agent: record.display_name for record in records if record.display_name}
    known, ids = {agent.name: agent for agent in connection.execute(_AGENTS, {"names": names})}, {}
    for name in names:
        if (agent := known.get(name)) is None:
            values = {"name": name, "display_name": shown.get(name)}
            agent = connection.execute(insert(agents).returning(agents), values).one()
        elif name in shown and agent.display_name is None:  # Any key can send, so none can rename.
            connection.execute(update(agents).where(agents.c.id == agent.id).values(display_name=shown[name]))
        ids[name] = agent.id
    return ids


def _never_seen(connection: Connection, arrivals: list[_Arrival]) -> list[int]:
    """The places of those that can be inserted together: no copy or version of them is stored, or came before."""
    wanted = {
        "fingerprints": [fingerprint for each in arrivals for fingerprint in each.fingerprints],
        "lineages": [each.lineage for each in arrivals if each.lineage],
    }
    seen, fresh = {mark for row in connection.execute(_KNOWN, wanted) for mark in row}, []
    for place, each in enumerate(arrivals):
        marks = {*each.fingerprints, each.lineage} - {None}
        if seen.isdisjoint(marks):
            fresh.append(place)
        seen |= marks
    return fresh


def _merge(connection: Connection, arrival: _Arrival, sums: _Sums) -> Stored:
    record, agent_id, lineage = arrival
    if copy := connection.execute(_COPY, {"fingerprints": arrival.fingerprints}).first():
        is_renamed = lineage and record.has_own_title and record.columns["title"] != copy.title
        if is_renamed and (old := _held(connection, (sessions.c.id == copy.id) & (sessions.c.lineage == lineage))):
            _replace(connection, old, record, record.fingerprint, sums)
        return Stored(copy.id, agent_id, is_new=False)
    for _ in range(_MOST_NAMESAKES):
        if not (lineage and (old := _held(connection, sessions.c.lineage == lineage))):
            return _insert(connection, [arrival._replace(lineage=lineage)], sums)[0]
        packed = connection.execute(select(bodies.c.document).where(bodies.c.number == old["number"])).scalar_one()
        sent, stored = unpack(record.document), unpack(packed)
        if has_grown := goes_on_from(sent, stored):
            _replace(connection, old, record, record.fingerprint, sums)
        if has_grown or goes_on_from(stored, sent):
            return Stored(old["id"], agent_id, is_new=False)
        lineage = digest(lineage)  # Another session with the same id and start can grow too.
    return _insert(connection, [arrival._replace(lineage=None)], sums)[0]


def _insert(connection: Connection, arrivals: list[_Arrival], sums: _Sums) -> list[Stored]:
    if not arrivals:
        return []
    now = datetime.now(UTC)
    rows: list[dict[str, Any]] = [
        record.columns
        | {"fingerprint": record.fingerprint, "lineage": lineage, "agent_id": agent_id}
        | {"id": secrets.token_hex(12), "received_at": now, "listed_at": record.columns["started_at"] or now}
        for record, agent_id, lineage in arrivals
    ]
    rows = list(map(_findable, rows))
    numbers = {row.id: row.number for row in connection.execute(_INSERT, rows)}
    numbered = [(row | {"number": numbers[row["id"]]}, each.record) for row, each in zip(rows, arrivals, strict=True)]
    _add_parts(connection, numbered, sums)
    return [Stored(row["id"], row["agent_id"], is_new=True) for row in rows]


def _findable(row: dict[str, Any]) -> dict[str, Any]:
    """The search also finds a session by its day, which for an undated one is known only on arrival."""
    return row | {"search": f"{row['search']} {row['listed_at'].date()}"}


def _held(connection: Connection, wanted: ColumnElement[bool]) -> RowMapping | None:
    return connection.execute(select(sessions).where(wanted).with_for_update()).mappings().first()


def _replace(connection: Connection, old: RowMapping, record: Record, fingerprint: str, sums: _Sums) -> None:
    changes = _findable(record.columns | {"fingerprint": fingerprint, "listed_at": old["listed_at"]})
    connection.execute(update(sessions).where(sessions.c.number == old["number"]).values(changes))
    for table in bodies, profiles, destructive_acts:
        connection.execute(delete(table).where(table.c.number == old["number"]))
    sums.count(old, -1)
    _add_parts(connection, [(dict(old) | changes, record)], sums)


def _add_parts(connection: Connection, added: list[tuple[dict[str, Any], Record]], sums: _Sums) -> None:
    parts = defaultdict(list)
    for row, record in added:
        owner = {"number": row["number"]}
        parts[bodies].append(owner | {"document": record.document, "result": record.result})
        parts[profiles].append(owner | {"profile": record.profile})
        for name in record.destructive:
            place = {"agent_id": row["agent_id"], "listed_at": row["listed_at"]}
            parts[destructive_acts].append(owner | place | {"name": name})
        sums.count(row, 1)
    for table, rows in parts.items():
        connection.execute(insert(table), rows)
