"""The queue of one destination. Replicas take turns at it, so only one post to it is ever under way."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, insert, select, text, true, tuple_, update

from agentscore_server.store.database import Database
from agentscore_server.store.tables import findings
from agentscore_server.store.tables.columns import Moment
from agentscore_server.store.tables.outbox import destinations, outbox

PATIENCE = timedelta(days=3)
_FEWEST_ATTEMPTS = 10  # or a server that was itself off for days would give up at the first failure

_QUEUE = text(
    "INSERT INTO outbox (number, destination, subject, edition, queued_at, due_at, attempts) "
    "VALUES (:number, :destination, :subject, :edition, :now, :due_at, 0) "
    "ON CONFLICT (number, destination, subject) DO UPDATE SET edition = excluded.edition, "
    "queued_at = excluded.queued_at, due_at = excluded.due_at, attempts = 0, delivery = NULL "
    "WHERE outbox.edition <> excluded.edition"
).bindparams(bindparam("now", type_=Moment), bindparam("due_at", type_=Moment))
ITS_FINDING = (findings.c.number == outbox.c.number) & (findings.c.id == outbox.c.subject) & ~findings.c.is_dismissed
_DONE = {"due_at": None, "delivery": None}


class Entry(NamedTuple):
    number: int
    destination: str
    subject: str
    edition: str
    listed_at: datetime  # its session's. The oldest go first.


class Turn(NamedTuple):
    """The right to make one post."""

    delivery: str
    rows: ColumnElement[bool]  # of the outbox, which the post carries
    size: int
    attempts: int  # at this post, before now
    failures: int  # of the destination, in a row
    until: datetime


@dataclass(frozen=True, slots=True)
class Ending:
    fate: Literal["sent", "given up", "retry", "split", "empty"]
    pause: float  # the seconds before the destination's next post
    retry_in: float = 0
    problem: str | None = None


class Standing(NamedTuple):
    waiting: int
    sent: int = 0
    given_up: int = 0
    problem: str | None = None
    problem_at: datetime | None = None


def enqueue(connection: Connection, entries: Sequence[Entry]) -> None:
    now = datetime.now(UTC)
    if rows := [entry._asdict() | {"now": now, "due_at": min(entry.listed_at, now)} for entry in entries]:
        connection.execute(_QUEUE, rows)


class Queue:
    def __init__(self, database: Database, destination: str, *, of_findings: bool) -> None:
        self._database = database
        self._id = destination
        self._state = select(destinations).where(destinations.c.id == destination)
        # The row of a finding that is gone or dismissed is passed over and kept, since the finding may come back.
        self._stands = exists().where(ITS_FINDING) if of_findings else true()
        self._waiting = (outbox.c.destination == destination) & outbox.c.due_at.is_not(None) & self._stands

    def seconds_to_turn(self) -> float | None:
        """None if nothing waits. It only reads."""
        with self._database.read() as connection:
            due_at = connection.scalar(select(outbox.c.due_at).where(self._waiting).order_by(outbox.c.due_at).limit(1))
            if due_at is None:
                return None
            state = connection.execute(self._state).first()
        return float((max(due_at, state.free_at if state else due_at) - datetime.now(UTC)).total_seconds())

    def take_turn(self, seconds: float, most: int, *, singly: bool) -> Turn | None:
        """A post of up to `most` rows; `singly`, of one unless more than that wait. A retry keeps its id and rows."""

        def work(connection: Connection) -> Turn | None:
            state = connection.execute(self._state.with_for_update()).first()
            now = datetime.now(UTC)
            if state is None:
                values = {"id": self._id, "free_at": now, "failures": 0, "sent": 0, "given_up": 0}
                state = connection.execute(insert(destinations).returning(destinations), values).one()
            if state.free_at > now or not (rows := self._next_rows(connection, now, most, singly)):
                return None
            delivery, until = rows[0].delivery or f"msg_{secrets.token_hex(12)}", now + timedelta(seconds=seconds)
            its = (outbox.c.destination == self._id) & outbox.c.number.in_({row.number for row in rows})
            keys = tuple_(outbox.c.number, outbox.c.subject).in_([(row.number, row.subject) for row in rows])
            # A post's rows are due at one moment, so that the index finds them again.
            connection.execute(update(outbox).where(its, keys).values(delivery=delivery, due_at=rows[0].due_at))
            connection.execute(update(destinations).where(destinations.c.id == self._id).values(free_at=until))
            carried = its & (outbox.c.delivery == delivery)
            return Turn(delivery, carried, len(rows), rows[0].attempts, state.failures, until)

        return self._database.write(work)

    def end_turn(self, turn: Turn, ending: Ending) -> int:
        """Returns how many rows were given up."""

        def work(connection: Connection) -> int:
            state, now = connection.execute(self._state.with_for_update()).one(), datetime.now(UTC)
            retry = {"due_at": now + timedelta(seconds=ending.retry_in), "attempts": turn.attempts + 1}
            changes: Any = {"retry": retry, "split": {"delivery": None}}.get(ending.fate, _DONE)
            rows = connection.execute(update(outbox).where(turn.rows).values(changes)).rowcount
            failures = state.failures + 1 if ending.fate == "retry" else 0
            given_up = rows if ending.fate == "given up" else 0
            if ending.fate == "retry" and max(failures, turn.attempts + 1) >= _FEWEST_ATTEMPTS:
                failing = self._waiting if failures >= _FEWEST_ATTEMPTS else self._waiting & turn.rows
                stale = update(outbox).where(failing, outbox.c.queued_at < now - PATIENCE)
                given_up = connection.execute(stale.values(_DONE)).rowcount
            free_at = now + timedelta(seconds=ending.pause)
            values = {
                # If this turn ran over, another replica may have the next by now.
                "free_at": free_at if state.free_at == turn.until else max(free_at, state.free_at),
                "failures": failures,
                "sent": state.sent + (rows if ending.fate == "sent" else 0),
                "given_up": state.given_up + given_up,
                **({"problem": ending.problem, "problem_at": now} if ending.problem else {}),
            }
            connection.execute(update(destinations).where(destinations.c.id == self._id).values(values))
            return given_up

        return self._database.write(work)

    def standing(self) -> Standing:
        with self._database.read() as connection:
            waiting = connection.execute(select(func.count()).select_from(outbox).where(self._waiting)).scalar_one()
            state = connection.execute(self._state).first()
        return Standing(waiting, *(getattr(state, name) for name in Standing._fields[1:] if state))

    def _next_rows(self, connection: Connection, now: datetime, most: int, singly: bool) -> Sequence[Any]:
        due = select(outbox).where(self._waiting, outbox.c.due_at <= now).order_by(outbox.c.due_at, outbox.c.number)
        if (first := connection.execute(due.limit(1)).first()) is None:
            return []
        if first.delivery:
            its = [outbox.c[name] == getattr(first, name) for name in ("destination", "due_at", "delivery")]
            # Under this id, a finding that came back later would be taken for a duplicate.
            connection.execute(update(outbox).where(*its, ~self._stands).values(delivery=None))
            return connection.execute(select(outbox).where(*its)).all()
        fresh = connection.execute(due.where(outbox.c.delivery.is_(None)).limit(most + 1)).all()
        return fresh[: 1 if singly and len(fresh) <= most else most]
