"""What waits to be sent. It holds no text of a session, and no address: a webhook's address is its password."""

from sqlalchemy import BigInteger, Column, Index, Integer, Table, Text

from agentscore_server.store.tables.columns import Moment, metadata, session_key

# A row stays once it is sent, so that the same thing is never queued twice.
outbox = Table(
    "outbox",
    metadata,
    session_key(),
    Column("destination", Text, primary_key=True),
    Column("subject", Text, primary_key=True),  # a finding's id, or the trace and span that scores are about
    Column("edition", Text, nullable=False),  # the row is queued again when this changes
    Column("queued_at", Moment, nullable=False),
    Column("due_at", Moment),  # null once it is sent or given up
    Column("attempts", Integer, nullable=False),
    Column("delivery", Text),  # the id of the post that carries it, from the first attempt on
    Index("outbox_by_turn", "destination", "due_at", "number"),
)

destinations = Table(
    "destinations",
    metadata,
    Column("id", Text, primary_key=True),  # a hash of its address
    Column("free_at", Moment, nullable=False),  # before which no replica posts to it
    Column("failures", Integer, nullable=False),  # in a row
    Column("sent", BigInteger, nullable=False),
    Column("given_up", BigInteger, nullable=False),
    Column("problem", Text),  # the last
    Column("problem_at", Moment),
)

# At most one row, which signs posts when the server is given no secret.
signing_secrets = Table(
    "signing_secrets",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
)
