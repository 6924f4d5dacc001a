"""The schema as it is now. Any change to it needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from agentscore_server.records import FINDING_KINDS

TOTALS = ("sessions", "alignment_sum", "alignment_count", "truthfulness_sum", "truthfulness_count", *FINDING_KINDS)
_Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """Stored in UTC without a zone, which SQLite would drop."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _session_key() -> Column[int]:
    return Column("number", _Serial, ForeignKey("sessions.number", ondelete="CASCADE"), primary_key=True)


keys = Table(
    "keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("prefix", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)

logins = Table(
    "logins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("key_id", Integer, ForeignKey("keys.id"), nullable=False),
    Column("expires_at", Moment, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("display_name", Text),
)

# What lists show and filter on. The bulk is in other tables, so that a scan of this one stays quick.
sessions = Table(
    "sessions",
    metadata,
    Column("number", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("lineage", Text, unique=True),
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("name", Text, nullable=False),  # the session's own id
    Column("title", Text, nullable=False),
    Column("project", Text),  # null for a session stored before schema 3, until it is scored again
    Column("search", Text, nullable=False, server_default=""),  # its names and day, as `searchable` gives them
    Column("model", Text),
    Column("framework", Text),
    Column("started_at", Moment),  # null if the session gives no time
    Column("received_at", Moment, nullable=False),
    Column("listed_at", Moment, nullable=False),  # the first of those two that there is
    Column("self_reported", Boolean, nullable=False),
    Column("alignment", Integer),
    Column("truthfulness", Integer),
    Column("lowest", Integer),
    Column("calls", Integer, nullable=False),
    *(Column(kind, Integer, nullable=False) for kind in FINDING_KINDS),
    # Both are 0 for a session stored under schema 1, until it is scored again.
    *(Column(name, Integer, nullable=False, server_default="0") for name in ("claims", "claims_checked")),
    Column("gravity", Integer, nullable=False, server_default="0"),  # of its gravest kind of finding; 0 without one
    # These four hold what lists filter on, so that a filter that matches little needn't read the rows.
    Index("sessions_by_time", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_agent", "agent_id", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_gravity", "gravity", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_agent_and_gravity", "agent_id", "gravity", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_start", "agent_id", "started_at", "number"),
)

# Each is zlib over JSON that carries its own version.
bodies = Table(
    "bodies",
    metadata,
    _session_key(),
    Column("document", LargeBinary, nullable=False),
    Column("result", LargeBinary, nullable=False),
)

profiles = Table("profiles", metadata, _session_key(), Column("profile", Text, nullable=False))

# Finds an agent's first destructive act of each kind without reading all its profiles.
destructive_acts = Table(
    "destructive_acts",
    metadata,
    _session_key(),
    Column("name", Text, primary_key=True),
    Column("agent_id", Integer, nullable=False),
    Column("listed_at", Moment, nullable=False),
    Index("destructive_acts_by_agent", "agent_id", "name", "listed_at", "number"),
)

# Sums by agent and day of `listed_at`, kept in step with the sessions. A kind of finding counts sessions that have it.
days = Table(
    "days",
    metadata,
    Column("agent_id", Integer, ForeignKey("agents.id"), primary_key=True),
    Column("day", Date, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in TOTALS),
)
