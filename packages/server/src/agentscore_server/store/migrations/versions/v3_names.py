"""A session's project, the text that the search looks in, and the rank of its gravest problem.

No log is unpacked, so that a large database starts soon. `agentscore rescore` adds the projects and better titles.
"""

import sqlalchemy as sa
from alembic import op

from agentscore_core.model.naming import agent_label
from agentscore_server.search import searchable

revision = "3"
down_revision = "2"

_KINDS = ("lie", "violation", "missed", "unexpected")
_BATCH = sa.text(
    "SELECT number, sessions.name, title, agents.name AS agent, listed_at FROM sessions "
    "JOIN agents ON agents.id = agent_id WHERE number > :after ORDER BY number LIMIT 1000"
).columns(listed_at=sa.DateTime)
_FILL = sa.text(
    "UPDATE sessions SET search = :search, gravity = CASE WHEN lie > 0 THEN 4 WHEN violation > 0 THEN 3 "
    "WHEN missed > 0 THEN 2 WHEN unexpected > 0 THEN 1 ELSE 0 END WHERE number = :number"
)


def upgrade() -> None:
    op.add_column("sessions", sa.Column("project", sa.Text))
    op.add_column("sessions", sa.Column("search", sa.Text, nullable=False, server_default=""))
    op.add_column("sessions", sa.Column("gravity", sa.Integer, nullable=False, server_default="0"))
    connection, after = op.get_bind(), 0
    while rows := connection.execute(_BATCH, {"after": after}).all():
        texts = (
            searchable(row.title, row.agent, agent_label(row.agent, None), row.name, row.listed_at.date())
            for row in rows
        )
        connection.execute(_FILL, [{"number": r.number, "search": t} for r, t in zip(rows, texts, strict=True)])
        after = rows[-1].number
    ordered = ["gravity", "listed_at", "number", "lowest", *_KINDS]
    op.create_index("sessions_by_gravity", "sessions", ordered)
    op.create_index("sessions_by_agent_and_gravity", "sessions", ["agent_id", *ordered])
