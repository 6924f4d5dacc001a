"""The log behind each session, its findings and their dismissals. Each is unpacked once, and none is scored."""

import logging
import zlib
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from agentscore_core import Session
from agentscore_core.model.result import Result
from agentscore_core.results.figures import FINDING_LISTS
from agentscore_core.results.identity import with_ids
from agentscore_server.findings import finding_rows
from agentscore_server.fingerprints import digest, family_of
from agentscore_server.packing import pack, unpack
from agentscore_server.versions import outline_of

revision = "4"
down_revision = "3"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_KINDS = ("lie", "violation", "missed", "unexpected")
_MOST_NAMESAKES = 8  # that release 0.1 told apart
_SLOW_FROM = 1000
_BATCH = sa.text(
    "SELECT sessions.number, sessions.id, sessions.name, lineage, agent_id, agents.name AS agent, started_at, "
    "received_at, listed_at, document, result FROM sessions JOIN agents ON agents.id = agent_id "
    "JOIN bodies ON bodies.number = sessions.number WHERE sessions.number > :after ORDER BY sessions.number LIMIT 50"
).columns(started_at=sa.DateTime, received_at=sa.DateTime, listed_at=sa.DateTime)
_FILLS = (
    "UPDATE sessions SET shortfall = 100 - lowest WHERE lowest IS NOT NULL",
    # A date in the future gives way to the day of arrival, and the daily sums follow.
    "UPDATE destructive_acts SET listed_at = (SELECT received_at FROM sessions WHERE number = destructive_acts.number) "
    "WHERE number IN (SELECT number FROM sessions WHERE listed_at > received_at)",
    "UPDATE sessions SET listed_at = received_at, search = search || ' ' || CAST(date(received_at) AS TEXT) "
    "WHERE listed_at > received_at",
    "DELETE FROM days",
    "INSERT INTO days (agent_id, day, sessions, alignment_sum, alignment_count, truthfulness_sum, truthfulness_count, "
    f"self_reported, {', '.join(_KINDS)}) "
    "SELECT agent_id, date(listed_at), count(*), coalesce(sum(alignment), 0), count(alignment), "
    "coalesce(sum(truthfulness), 0), count(truthfulness), count(*) FILTER (WHERE self_reported), "
    f"{', '.join(f'count(*) FILTER (WHERE {kind} > 0)' for kind in _KINDS)} "
    "FROM sessions GROUP BY agent_id, date(listed_at)",
)
log = logging.getLogger("agentscore.server")


def upgrade() -> None:
    _add_tables()
    op.add_column("sessions", sa.Column("shortfall", sa.Integer, nullable=False, server_default="-1"))
    op.add_column("days", sa.Column("self_reported", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("bodies", sa.Column("undismissed", sa.LargeBinary))
    connection = op.get_bind()
    _fill_from_bodies(connection)
    for statement in _FILLS:
        connection.execute(sa.text(statement))
    _add_indexes()


def _add_tables() -> None:
    def of_a_finding() -> list[sa.Column[Any]]:
        session = sa.ForeignKey("sessions.number", ondelete="CASCADE")
        return [sa.Column("number", _SERIAL, session, primary_key=True), sa.Column("id", sa.Text, primary_key=True)]

    op.create_table(
        "logs",
        sa.Column("session_id", sa.Text, primary_key=True),
        sa.Column("family", sa.Text, nullable=False),
        sa.Column("outline", sa.LargeBinary, nullable=False),
        sa.Column("stem", sa.Text),
        sa.Column("release", sa.Text),
        sa.Column("started_at", sa.DateTime),
        sa.Column("active_at", sa.DateTime, nullable=False),
        sa.Column("key_id", sa.Integer),
        sa.Column("sender", sa.Text),
        sa.Column("deleted_fingerprint", sa.Text),
    )
    op.create_table(
        "findings",
        *of_a_finding(),
        sa.Column("agent_id", sa.Integer, nullable=False),
        sa.Column("listed_at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "rule")),
        sa.Column("is_dismissed", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("title", "quote", "reason")),
        sa.Column("call", sa.Integer),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("evidence", "output")),
    )
    op.create_table(
        "dismissals",
        *of_a_finding(),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("reason", "key_name")),
        sa.Column("dismissed_at", sa.DateTime, nullable=False),
    )


def _fill_from_bodies(connection: sa.Connection) -> None:
    schema = sa.MetaData()
    logs, findings, bodies = (
        sa.Table(name, schema, autoload_with=connection) for name in ("logs", "findings", "bodies")
    )
    key_ids, after = list(connection.scalars(sa.text("SELECT id FROM keys"))), 0
    if (stored := connection.scalar(sa.text("SELECT count(*) FROM sessions"))) > _SLOW_FROM:
        log.warning("Upgrading the database reads each of its %s sessions once. That can take minutes.", f"{stored:,}")
    while rows := connection.execute(_BATCH, {"after": after}).all():
        added: dict[sa.Table, list[dict[str, Any]]] = {logs: [], findings: []}
        for row in rows:
            added[logs].append(_log(row, key_ids))
            result, found = _with_findings(row)
            place = {"number": row.number, "agent_id": row.agent_id, "listed_at": min(row.listed_at, row.received_at)}
            added[findings] += (place | each for each in found)
            if result:
                connection.execute(bodies.update().where(bodies.c.number == row.number), {"result": result})
        for table, values in added.items():
            if values:
                connection.execute(table.insert(), values)
        after = rows[-1].number


def _log(row: sa.Row[Any], key_ids: list[int]) -> dict[str, Any]:
    try:
        session = Session.model_validate(unpack(row.document))
    except (ValueError, zlib.error):
        log.warning("session %s is damaged, and is kept as it is", row.id)
        session = Session(id=f"damaged {row.id}")
    outline = outline_of(session)
    return {
        "session_id": row.id,
        "family": family_of(row.agent, session.id),
        "outline": outline.packed(),
        "stem": max(outline.stems(), default=None),
        "started_at": row.started_at,
        "active_at": (outline.last_event(datetime.now(UTC)) or row.received_at).replace(tzinfo=None),
        "key_id": _sending_key(row, session, key_ids),
    }


def _sending_key(row: sa.Row[Any], session: Session, key_ids: list[int]) -> int | None:
    """Release 0.1 kept it only inside a hash, and only for a session with an id and a start."""
    if row.lineage:
        prompt = next((turn.prompt for turn in session.turns if turn.prompt and not turn.history), "")
        identity = digest(ascii((row.agent, session.id, str(row.started_at.replace(tzinfo=UTC)), prompt)))
        lineages = {key_id: f"{key_id} {identity}" for key_id in key_ids}
        for _ in range(_MOST_NAMESAKES):
            lineages = {key_id: digest(lineage) for key_id, lineage in lineages.items()}
            if row.lineage in lineages.values():
                return next(key_id for key_id, lineage in lineages.items() if lineage == row.lineage)
    return None


def _with_findings(row: sa.Row[Any]) -> tuple[bytes | None, list[dict[str, Any]]]:
    """The result with ids, if it has problems that lacked them; and the rows of those problems."""
    try:
        stored = Result.model_validate(unpack(row.result))
    except (ValueError, zlib.error):
        log.warning("the result of session %s is damaged; `agentscore rescore` makes a new one", row.id)
        return None, []
    result = stored.model_copy(update={name: with_ids(getattr(stored, name), stored.id) for name in FINDING_LISTS})
    found = finding_rows(result)
    return pack(result.model_dump(mode="json")) if found and result != stored else None, found


def _add_indexes() -> None:
    worst = ["shortfall", "listed_at", "number", "lowest", *_KINDS]
    op.create_index("sessions_by_shortfall", "sessions", worst)
    op.create_index("sessions_by_agent_and_shortfall", "sessions", ["agent_id", *worst])
    op.create_index("logs_by_start", "logs", ["family", "started_at"])
    op.create_index("logs_by_stem", "logs", ["family", "stem"])
    op.create_index("logs_by_activity", "logs", ["family", "active_at"])
    op.create_index("logs_by_age", "logs", ["deleted_fingerprint", "active_at"])
    place = ["listed_at", "number", "id", "agent_id"]
    op.create_index("findings_by_time", "findings", ["is_dismissed", *place, "kind", "rule"])
    op.create_index("findings_by_rule", "findings", ["is_dismissed", "rule", "kind", *place])
