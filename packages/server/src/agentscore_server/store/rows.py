"""Inserting, replacing and removing the rows of sessions, with the daily sums kept in step."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Date, Table, bindparam, delete, insert, select, text, update

from agentscore_server.findings import FINDING_KINDS
from agentscore_server.records import Record
from agentscore_server.scorings import Scoring, scoring_without
from agentscore_server.store.changes import Change, Policy
from agentscore_server.store.tables import (
    TOTALS,
    agents,
    bodies,
    destructive_acts,
    dismissals,
    findings,
    profiles,
    sessions,
)

Row = dict[str, Any]

# Building a statement costs more than running it, so those that every upload needs are built once.
_AGENTS = select(agents).where(agents.c.name.in_(bindparam("names")))
_INSERT = insert(sessions).returning(sessions.c.id, sessions.c.number)
_ADD_TO_DAY = text(
    f"INSERT INTO days (agent_id, day, {', '.join(TOTALS)}) VALUES (:agent_id, :day, :{', :'.join(TOTALS)}) "
    f"ON CONFLICT (agent_id, day) DO UPDATE SET {', '.join(f'{sum} = days.{sum} + excluded.{sum}' for sum in TOTALS)}"
).bindparams(bindparam("day", type_=Date))


@contextmanager
def changing(connection: Connection, policy: Policy) -> Iterator["Rows"]:
    yield (rows := Rows(connection, policy))
    rows.finish()


class Rows:
    """One transaction's changes."""

    def __init__(self, connection: Connection, policy: Policy) -> None:
        self.now = datetime.now(UTC)
        self._connection = connection
        self._policy = policy
        self._sums: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)
        self._changes: list[Change] = []

    def held(self, wanted: ColumnElement[bool]) -> Row | None:
        row = self._connection.execute(select(sessions).where(wanted).with_for_update()).mappings().first()
        return dict(row) if row else None

    def agent_ids(self, records: Sequence[Record]) -> dict[str, int]:
        names, run = sorted({record.agent for record in records}), self._connection.execute
        shown = {record.agent: record.display_name for record in records if record.display_name}
        known, ids = {agent.name: agent for agent in run(_AGENTS, {"names": names})}, {}
        for name in names:
            if (agent := known.get(name)) is None:
                agent = run(insert(agents).returning(agents), {"name": name, "display_name": shown.get(name)}).one()
            elif name in shown and agent.display_name is None:  # Any key can send, so none can rename.
                run(update(agents).where(agents.c.id == agent.id).values(display_name=shown[name]))
            ids[name] = agent.id
        return ids

    def insert(self, records: Sequence[Record], agent_ids: Mapping[str, int]) -> list[Row]:
        if not records:
            return []
        rows = [
            _columns(record, self.now) | {"id": secrets.token_hex(12), "agent_id": agent_ids[record.agent]}
            for record in records
        ]
        numbers = {row.id: row.number for row in self._connection.execute(_INSERT, rows)}
        for row, record in zip(rows, records, strict=True):
            row["number"] = numbers[row["id"]]
            self._count(row, 1)
            self._note(row, record, record.scoring, known=())
        self._add(part for row, each in zip(rows, records, strict=True) for part in _parts(row, each, each.scoring))
        return rows

    def replace(self, old: Row, record: Record, *, is_news: bool = True, **columns: Any) -> Scoring:
        """What was dismissed stays so."""
        scoring = record.scoring
        if reasons := self._reasons(old):
            scoring = scoring_without(reasons, scoring.result, scoring.profile, self._policy.config)
        row = self._update(old, _columns(record, old["received_at"]) | scoring.columns | columns)
        if is_news:
            known = set(self._connection.scalars(select(findings.c.id).where(findings.c.number == old["number"])))
            self._note(row, record, scoring, known)
        for table in bodies, profiles, destructive_acts, findings:
            self._connection.execute(delete(table).where(table.c.number == old["number"]))
        self._add(_parts(row, record, scoring))
        return scoring

    def apply_dismissals(self, old: Row) -> None:
        run, number = self._connection.execute, old["number"]
        stored = select(bodies.c.result, bodies.c.undismissed, profiles.c.profile)
        body = run(stored.join(profiles, profiles.c.number == number).where(bodies.c.number == number)).one()
        scoring = scoring_without(
            self._reasons(old), body.undismissed or body.result, body.profile, self._policy.config
        )
        row = self._update(old, scoring.columns)
        run(
            update(bodies).where(bodies.c.number == number),
            {"result": scoring.result, "undismissed": scoring.undismissed},
        )
        run(update(profiles).where(profiles.c.number == number), {"profile": scoring.profile})
        run(delete(findings).where(findings.c.number == number))
        self._add((findings, _place(row) | finding) for finding in scoring.findings)

    def remove(self, old: Row) -> None:
        self._connection.execute(delete(sessions).where(sessions.c.number == old["number"]))
        self._count(old, -1)

    def finish(self) -> None:
        """The sums are saved last and in order, so that replicas don't deadlock on them."""
        if self._changes and self._policy.listener:
            self._policy.listener(self._connection, self._changes)
        if days := [{"agent_id": agent, "day": day, **sums} for (agent, day), sums in sorted(self._sums.items())]:
            self._connection.execute(_ADD_TO_DAY, days)

    def _reasons(self, row: Row) -> dict[str, str]:
        found = self._connection.execute(select(dismissals).where(dismissals.c.number == row["number"]))
        return {each.id: each.reason for each in found}

    def _update(self, old: Row, changes: Row) -> Row:
        self._connection.execute(update(sessions).where(sessions.c.number == old["number"]).values(changes))
        self._count(old, -1)
        self._count(row := old | changes, 1)
        return row

    def _add(self, parts: Iterable[tuple[Table, Row]]) -> None:
        tables = defaultdict(list)
        for table, row in parts:
            tables[table].append(row)
        for table, rows in tables.items():
            self._connection.execute(insert(table), rows)

    def _note(self, row: Row, record: Record, scoring: Scoring, known: Container[str]) -> None:
        new = [_place(row) | each for each in scoring.findings if each["id"] not in known and not each["is_dismissed"]]
        self._changes.append(Change(row, record.with_scoring(scoring), new))

    def _count(self, row: Row, sign: int) -> None:
        sums = {"sessions": 1, **{name: bool(row[name]) for name in (*FINDING_KINDS, "self_reported")}}
        for score in "alignment", "truthfulness":
            sums |= {f"{score}_sum": row[score] or 0, f"{score}_count": row[score] is not None}
        self._sums[row["agent_id"], row["listed_at"].date()].update({k: sign * v for k, v in sums.items()})


def _columns(record: Record, received_at: datetime) -> Row:
    """A session can't have begun after it arrived. The search also finds it by its day."""
    listed_at = min(record.columns["started_at"] or received_at, received_at)
    times = {"received_at": received_at, "listed_at": listed_at}
    search = f"{record.columns['search']} {listed_at.date()}"
    return record.columns | times | {"fingerprint": record.fingerprint, "search": search}


def _place(row: Row) -> Row:
    return {name: row[name] for name in ("number", "agent_id", "listed_at")}


def _parts(row: Row, record: Record, scoring: Scoring) -> Iterator[tuple[Table, Row]]:
    owner = {"number": row["number"]}
    yield bodies, owner | {"document": record.document, "result": scoring.result, "undismissed": scoring.undismissed}
    yield profiles, owner | {"profile": scoring.profile}
    yield from ((destructive_acts, _place(row) | {"name": name}) for name in record.destructive)
    yield from ((findings, _place(row) | finding) for finding in scoring.findings)
