"""What waits to be sent."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "outbox",
        sa.Column("number", _SERIAL, sa.ForeignKey("sessions.number", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("destination", "subject")),
        sa.Column("edition", sa.Text, nullable=False),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("delivery", sa.Text),
    )
    op.create_index("outbox_by_turn", "outbox", ["destination", "due_at", "number"])
    op.create_table(
        "destinations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("free_at", sa.DateTime, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("sent", "given_up")),
        sa.Column("problem", sa.Text),
        sa.Column("problem_at", sa.DateTime),
    )
    op.create_table(
        "signing_secrets",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("secret", sa.Text, nullable=False),
    )
