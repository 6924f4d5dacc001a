"""What a post says. It is read just before each attempt, so nothing deleted or dismissed by then is in it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, Select, func, select

from agentscore_server.store.database import Database
from agentscore_server.store.outbox import ITS_FINDING, Turn
from agentscore_server.store.tables import agents, findings, sessions
from agentscore_server.store.tables.outbox import outbox

_MOST_OF_A_KIND = 3


def findings_in(database: Database, turn: Turn) -> Sequence[Row[Any]]:
    names = "id", "kind", "rule", "title", "quote", "reason", "call", "evidence", "output"
    query = _sessions_in(turn).join(findings, ITS_FINDING).add_columns(*(findings.c[name] for name in names))
    with database.read() as connection:
        return connection.execute(query).all()


def scores_in(database: Database, turn: Turn) -> list[tuple[Row[Any], list[Row[Any]]]]:
    """Each session, with its first few findings of each kind."""
    counts = "claims", "claims_checked", "lie", "violation", "missed", "unexpected"
    query = _sessions_in(turn).add_columns(*(sessions.c[name] for name in counts))
    order = findings.c.call.nulls_last(), findings.c.id
    place = func.row_number().over(partition_by=(findings.c.number, findings.c.kind), order_by=order)
    wanted = findings.c.number.in_(select(outbox.c.number).where(turn.rows)) & ~findings.c.is_dismissed
    placed = select(findings, place.label("place")).where(wanted).subquery()
    first = select(placed).where(placed.c.place <= _MOST_OF_A_KIND).order_by(placed.c.place, placed.c.kind)
    found = defaultdict(list)
    with database.read() as connection:
        for finding in connection.execute(first):
            found[finding.number].append(finding)
        return [(row, found[row.number]) for row in connection.execute(query)]


def _sessions_in(turn: Turn) -> Select[Any]:
    names = "number", "name", "project", "model", "started_at", "self_reported", "alignment", "truthfulness"
    return (
        select(
            *(outbox.c[name] for name in ("subject", "queued_at")),
            *(sessions.c[name] for name in names),
            sessions.c.id.label("session_id"),
            sessions.c.title.label("session_title"),
            agents.c.name.label("agent"),
        )
        .select_from(outbox.join(sessions).join(agents))
        .where(turn.rows)
        .order_by(sessions.c.listed_at, sessions.c.number, outbox.c.subject)
    )
