"""The conversations that wait to be scored. A replica leases one, so others leave it alone until that replica dies."""

import secrets
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, case, delete, select, update

from agentscore_server.otlp.parts import Assembly, Material, StoredItem
from agentscore_server.store.assembled import put_assembled
from agentscore_server.store.changes import Policy
from agentscore_server.store.conversations import change_conversation, drop_session, lock_owners, reopen
from agentscore_server.store.database import Database
from agentscore_server.store.tables import Moment
from agentscore_server.store.tables.traces import conversations, secret_prints, spans, traces

LEASE = timedelta(seconds=6)
MOST_FAILURES = 3
# In idle periods: the longest that a trace which is never quiet waits, and that a span waits for those around it.
LONGEST_WAIT, LONGEST_HOLD = 10, 20

_IS_FREE = conversations.c.free_at.is_(None) | (conversations.c.free_at <= bindparam("now"))
_IS_QUIET = (traces.c.waiting_since <= bindparam("quiet")) & (
    (traces.c.seen_at <= bindparam("quiet")) | (traces.c.waiting_since <= bindparam("overdue"))
)
_IS_RELEASED = traces.c.held_since <= bindparam("recent_after")
_WAITING = (
    select(*conversations.c["id", "failures"])
    .join(traces, traces.c.conversation == conversations.c.id)
    .where(_IS_FREE, conversations.c.id.not_in(bindparam("busy")), conversations.c.failures < bindparam("failures"))
    .limit(bindparam("most"))
)
_DUE = _WAITING.where(_IS_RELEASED), _WAITING.where(_IS_QUIET).order_by(traces.c.waiting_since)
_LEASE = (
    update(conversations)
    .where(conversations.c.id.in_(bindparam("ids")), _IS_FREE)
    .values(lease=bindparam("token"), free_at=bindparam("until"))
    .returning(*conversations.c["id", "owner", "failures", "is_full", "lease"])
)
_TRACES = select(traces, (_IS_QUIET | _IS_RELEASED).label("is_due")).where(
    traces.c.conversation == bindparam("identity"), traces.c.has_work
)
_ITEMS = (
    select(*spans.c["trace", "id", "received_at", "body"])
    .where(spans.c.trace.in_(bindparam("traces")))
    .order_by(*spans.c["trace", "place"])
)
_HASHES = select(secret_prints.c.id).where(secret_prints.c.conversation == bindparam("identity"))
_IS_LEASED = (conversations.c.id == bindparam("identity")) & (conversations.c.lease == bindparam("token"))
_LEASED = select(conversations.c.id).where(_IS_LEASED)
_CHANGE = update(conversations).where(_IS_LEASED)
# A trace that got a span while it was being scored goes on waiting.
_SETTLE = (
    update(traces)
    .where(traces.c.id == bindparam("trace"))
    .values(waiting_since=case((traces.c.item_count != bindparam("scored"), traces.c.seen_at), else_=None))
    .values(held_since=bindparam("held", type_=Moment), is_kept=bindparam("used"))
)
_REWRITE = update(spans).where(spans.c.trace == bindparam("of"), spans.c.id == bindparam("item"))


class Lease(NamedTuple):
    identity: str
    owner: str
    failures: int
    is_full: bool
    token: str

    @property
    def held(self) -> dict[str, str]:
        return {"identity": self.identity, "token": self.token}


class Job(NamedTuple):
    traces: list[Row[Any]]  # as they were before their spans were read
    material: Material


class TraceQueue:
    def __init__(self, database: Database, idle: timedelta, policy: Policy) -> None:
        self._database = database
        self._idle = idle
        self._policy = policy

    def claim(self, most: int, busy: Collection[str], *, may_retry: bool) -> list[Lease]:
        """At most one of them has failed before."""
        wanted = self._times(most=most, busy=list(busy), failures=MOST_FAILURES if may_retry else 1)
        with self._database.read() as connection:
            due = {row.id: row.failures for query in _DUE for row in connection.execute(query, wanted)}
        ids = [*[each for each in due if due[each]][:1], *(each for each in due if not due[each])][:most]
        terms = {"ids": ids, "token": secrets.token_hex(8), "now": wanted["now"], "until": wanted["now"] + LEASE}
        return self._database.write(lambda each: [Lease(*row) for row in each.execute(_LEASE, terms)]) if ids else []

    def extend(self, leases: Iterable[Lease], by: timedelta) -> None:
        if rows := [lease.held | {"free_at": datetime.now(UTC) + by} for lease in sorted(leases)]:
            self._database.write(lambda connection: connection.execute(_CHANGE, rows))

    def job_of(self, lease: Lease) -> Job:
        wanted = self._times(identity=lease.identity)
        with self._database.read() as connection:
            own = connection.execute(_TRACES, wanted).all()
            # A later turn that is still arriving waits. An earlier one is needed as evidence.
            latest = max((trace.started_at for trace in own if trace.is_due or trace.is_kept), default=-1)
            taken = [trace for trace in own if trace.started_at <= latest]
            ids = [trace.id for trace in taken if not trace.is_left_out]
            items = [StoredItem(*row) for row in connection.execute(_ITEMS, {"traces": ids})]
            hashes = set(connection.scalars(_HASHES, wanted))
        left_out = len(taken) - len(ids)
        return Job(taken, Material(lease.owner, items, hashes, wanted["recent_after"], lease.is_full, left_out))

    def finish(self, lease: Lease, job: Job, assembly: Assembly) -> None:
        """Nothing is stored if the lease has passed to another, or the conversation is gone or has lost a trace."""

        def work(connection: Connection) -> None:
            if not self._holds(connection, lease):
                return
            stored = assembly.record and put_assembled(connection, lease.identity, assembly.record, self._policy)
            if not stored:
                drop_session(connection, lease.identity)
            self._settle(connection, job, assembly)
            if stored and stored.is_deleted:
                connection.execute(delete(conversations).where(conversations.c.id == lease.identity))
                return
            free = {"number": stored and stored.number, "lease": None, "free_at": None, "failures": 0}
            connection.execute(_CHANGE, lease.held | free)
            if rows := [{"of": item.trace, "item": item.id, "body": item.body} for item in assembly.masked_anew]:
                connection.execute(_REWRITE, rows)

        self._database.write(work)

    def fail(self, lease: Lease, job: Job) -> None:
        """It is tried again later. After the last try, the traces that were new to it are left out of its session."""

        def work(connection: Connection) -> None:
            if not self._holds(connection, lease):
                return
            tried = [trace for trace in job.traces if not trace.is_left_out]
            if (failures := lease.failures + 1) < MOST_FAILURES:
                later = datetime.now(UTC) + failures * self._idle
                change_conversation(connection, lease.identity, failures=failures, lease=None, free_at=later)
            elif tried:
                suspects = [trace for trace in tried if not trace.is_kept] or [t for t in tried if t.is_due] or tried
                leave_out = update(traces).where(traces.c.id.in_([trace.id for trace in suspects]))
                connection.execute(leave_out.values(is_left_out=True))
                reopen(connection, lease.identity, failures=0)
            else:  # Not even the session that says so could be stored.
                self._settle(connection, job, Assembly(), keeps_left_out=False)
                change_conversation(connection, lease.identity, failures=0, lease=None, free_at=None)

        self._database.write(work)

    def _holds(self, connection: Connection, lease: Lease) -> bool:
        lock_owners(connection, [lease.owner])
        return connection.execute(_LEASED, lease.held).first() is not None

    def _settle(self, connection: Connection, job: Job, assembly: Assembly, *, keeps_left_out: bool = True) -> None:
        rows = [
            {"trace": trace.id, "scored": trace.item_count, "held": assembly.held_since.get(trace.id)}
            | {"used": trace.id in assembly.used or (trace.is_left_out and keeps_left_out)}
            for trace in job.traces
        ]
        if rows:
            connection.execute(_SETTLE, rows)

    def _times(self, **more: Any) -> dict[str, Any]:
        """Only the times of arrival are stored, so that a new `--trace-idle` holds for what already waits."""
        now, periods = datetime.now(UTC), {"quiet": 1, "overdue": LONGEST_WAIT, "recent_after": LONGEST_HOLD}
        return {"now": now, **more} | {name: now - count * self._idle for name, count in periods.items()}
