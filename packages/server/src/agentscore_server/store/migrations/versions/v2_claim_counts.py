"""How many claims a session has, and how many were checked, so that a list needn't unpack each result."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    for name in "claims", "claims_checked":
        op.add_column("sessions", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
