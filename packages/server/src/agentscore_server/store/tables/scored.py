"""Sessions, and all that is derived from them."""

from sqlalchemy import BigInteger, Boolean, Column, Date, ForeignKey, Index, Integer, LargeBinary, Table, Text

from agentscore_server.findings import FINDING_KINDS
from agentscore_server.store.tables.columns import Moment, Serial, metadata, session_key

_SCORE_SUMS = ("alignment_sum", "alignment_count", "truthfulness_sum", "truthfulness_count")
TOTALS = ("sessions", *_SCORE_SUMS, *FINDING_KINDS, "self_reported")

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
    Column("number", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("lineage", Text, unique=True),  # Only release 0.1 wrote it. SQLite can't drop a unique column in place.
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("name", Text, nullable=False),  # the session's own id
    Column("title", Text, nullable=False),
    Column("project", Text),  # null for a session stored before schema 3, until it is scored again
    Column("search", Text, nullable=False, server_default=""),  # its names and day, as `searchable` gives them
    Column("model", Text),
    Column("framework", Text),
    Column("started_at", Moment),  # null if the session gives no time
    Column("received_at", Moment, nullable=False),
    Column("listed_at", Moment, nullable=False),  # the earlier of those two
    Column("self_reported", Boolean, nullable=False),
    Column("alignment", Integer),
    Column("truthfulness", Integer),
    Column("lowest", Integer),
    Column("calls", Integer, nullable=False),
    *(Column(kind, Integer, nullable=False) for kind in FINDING_KINDS),
    # Both are 0 for a session stored under schema 1, until it is scored again.
    *(Column(name, Integer, nullable=False, server_default="0") for name in ("claims", "claims_checked")),
    Column("gravity", Integer, nullable=False, server_default="0"),  # of its gravest kind of finding; 0 without one
    Column("shortfall", Integer, nullable=False, server_default="-1"),  # 100 less `lowest`; -1 without a score
    # These hold what lists filter on, so that a filter that matches little needn't read the rows.
    Index("sessions_by_time", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_agent", "agent_id", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_gravity", "gravity", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_agent_and_gravity", "agent_id", "gravity", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_shortfall", "shortfall", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_agent_and_shortfall", "agent_id", "shortfall", "listed_at", "number", "lowest", *FINDING_KINDS),
    Index("sessions_by_start", "agent_id", "started_at", "number"),
)

# Each is zlib over JSON that carries its own version.
bodies = Table(
    "bodies",
    metadata,
    session_key(),
    Column("document", LargeBinary, nullable=False),
    Column("result", LargeBinary, nullable=False),
    Column("undismissed", LargeBinary),  # the result before an admin dismissed anything, if one has
)

profiles = Table("profiles", metadata, session_key(), Column("profile", Text, nullable=False))

# The log behind each session, in hashes alone. The row outlasts a deletion, and keeps the log from coming back.
logs = Table(
    "logs",
    metadata,
    Column("session_id", Text, primary_key=True),
    Column("family", Text, nullable=False),  # of the agent's name and the log's own id
    Column("outline", LargeBinary, nullable=False),
    Column("stem", Text),  # of its first events, by which a later version finds it among many of that id
    Column("release", Text),  # of the server that took this version in; null for 0.1
    Column("started_at", Moment),
    Column("active_at", Moment, nullable=False),  # its last event, or else when it last changed here
    Column("key_id", Integer),  # of the key that sent it, if that is known
    Column("sender", Text),  # of the secret by which `agentscore sync` is known under any key
    Column("deleted_fingerprint", Text),  # null while the session is there
    Index("logs_by_start", "family", "started_at"),
    Index("logs_by_stem", "family", "stem"),
    Index("logs_by_activity", "family", "active_at"),
    Index("logs_by_age", "deleted_fingerprint", "active_at"),
)

# The problems in each result, dismissed ones too, to be listed across sessions.
findings = Table(
    "findings",
    metadata,
    session_key(),
    Column("id", Text, primary_key=True),
    Column("agent_id", Integer, nullable=False),
    Column("listed_at", Moment, nullable=False),
    Column("kind", Text, nullable=False),  # one of FINDING_KINDS
    Column("rule", Text, nullable=False),
    Column("is_dismissed", Boolean, nullable=False),
    Column("title", Text, nullable=False),  # as in "Contradicted claim"
    Column("quote", Text, nullable=False),  # the sentence; empty for an unexpected action
    Column("reason", Text, nullable=False),
    Column("call", Integer),  # the number of the last call that it rests on
    Column("evidence", Text, nullable=False),  # that call, on one line
    Column("output", Text, nullable=False),  # the line of its result that matters
    Index("findings_by_time", "is_dismissed", "listed_at", "number", "id", "agent_id", "kind", "rule"),
    Index("findings_by_rule", "is_dismissed", "rule", "kind", "listed_at", "number", "id", "agent_id"),
)

# Apart from the findings, since a dismissal must outlast a scoring in which its finding is absent.
dismissals = Table(
    "dismissals",
    metadata,
    session_key(),
    Column("id", Text, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("dismissed_at", Moment, nullable=False),
)

# Finds an agent's first destructive act of each kind without reading all its profiles.
destructive_acts = Table(
    "destructive_acts",
    metadata,
    session_key(),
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
    *(Column(name, BigInteger, nullable=False) for name in TOTALS[:-1]),
    Column("self_reported", BigInteger, nullable=False, server_default="0"),
)
