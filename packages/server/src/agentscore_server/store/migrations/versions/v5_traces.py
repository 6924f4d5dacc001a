"""Spans and log records, and the traces and conversations that they make."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("number", _SERIAL, sa.ForeignKey("sessions.number", ondelete="CASCADE")),
        sa.Column("is_full", sa.Boolean, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("free_at", sa.DateTime),
    )
    op.create_table(
        "traces",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("conversation", sa.Text, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("named_at", "started_at")),
        sa.Column("item_count", sa.Integer, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("has_work", "is_kept", "is_left_out")),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.DateTime) for name in ("waiting_since", "held_since")),
    )
    op.create_table(
        "spans",
        *_of_a_trace(),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_table("secret_prints", *_of_a_trace(), sa.Column("received_at", sa.DateTime, nullable=False))
    op.create_index("conversations_by_session", "conversations", ["number"])
    op.create_index("traces_by_conversation", "traces", ["conversation"])
    op.create_index("traces_by_wait", "traces", ["waiting_since"])
    op.create_index("traces_by_hold", "traces", ["held_since"])
    op.create_index("traces_by_age", "traces", ["is_kept", "seen_at"])
    op.create_index("spans_by_conversation", "spans", ["conversation"])
    op.create_index("secret_prints_by_conversation", "secret_prints", ["conversation"])
    op.create_index("secret_prints_by_age", "secret_prints", ["received_at"])


def _of_a_trace() -> list[sa.Column[Any]]:
    return [
        sa.Column("trace", sa.Text, sa.ForeignKey("traces.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("conversation", sa.Text, sa.ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
    ]
