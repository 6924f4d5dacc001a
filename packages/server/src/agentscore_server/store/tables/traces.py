"""Spans and log records, and the traces and conversations that they make."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from agentscore_server.store.tables.columns import Moment, Serial, metadata


def _of_a_trace() -> list[Column[str]]:
    return [
        Column("trace", Text, ForeignKey("traces.id", ondelete="CASCADE"), primary_key=True),
        Column("id", Text, primary_key=True),
        Column("conversation", Text, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
    ]


conversations = Table(
    "conversations",
    metadata,
    Column("id", Text, primary_key=True),  # of its owner and its own id, or else its one trace's
    Column("owner", Text, nullable=False),  # the name of the key that sends it
    Column("number", Serial, ForeignKey("sessions.number", ondelete="CASCADE")),  # null until it is scored
    Column("is_full", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),  # to score it, in a row
    Column("lease", Text),  # of the scoring that is under way
    Column("free_at", Moment),  # when that lease ends, or the wait after a failure
    Index("conversations_by_session", "number"),
)

# Hashes, times and counts alone. The row outlasts a deletion, so that a late span of its trace can be refused.
traces = Table(
    "traces",
    metadata,
    Column("id", Text, primary_key=True),  # of its owner and its own id
    Column("conversation", Text, nullable=False),
    Column("named_at", BigInteger, nullable=False),  # the start of the span that named it; the earliest one counts
    Column("started_at", BigInteger, nullable=False),  # in nanoseconds by the sender's clock, as `named_at` is
    Column("item_count", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("has_work", Boolean, nullable=False),  # something in it is about a model or a tool
    Column("is_kept", Boolean, nullable=False),  # it is or was part of a session
    Column("is_left_out", Boolean, nullable=False),  # it could not be scored
    Column("seen_at", Moment, nullable=False),  # when its last new span came
    Column("waiting_since", Moment),  # null once all its spans are scored
    Column("held_since", Moment),  # when the last span came whose words wait for the spans around it
    Index("traces_by_conversation", "conversation"),
    Index("traces_by_wait", "waiting_since"),
    Index("traces_by_hold", "held_since"),
    Index("traces_by_age", "is_kept", "seen_at"),
)

spans = Table(
    "spans",
    metadata,
    *_of_a_trace(),
    Column("place", Integer, nullable=False),  # in its trace's order of arrival
    Column("received_at", Moment, nullable=False),
    Column("body", LargeBinary, nullable=False),  # of a span or a log record: zlib over JSON that has its own version
    Index("spans_by_conversation", "conversation"),
)

# Short hashes of the secrets that were masked in a trace, by which other spans' repeats of them are found.
secret_prints = Table(
    "secret_prints",
    metadata,
    *_of_a_trace(),
    Column("received_at", Moment, nullable=False),
    Index("secret_prints_by_conversation", "conversation"),
    Index("secret_prints_by_age", "received_at"),
)
