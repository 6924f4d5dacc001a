"""What all tables are made of."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Column, DateTime, ForeignKey, Integer, MetaData, TypeDecorator

Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """Stored in UTC without a zone, which SQLite would drop."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def session_key() -> Column[int]:
    """A row with this key goes when its session does."""
    return Column("number", Serial, ForeignKey("sessions.number", ondelete="CASCADE"), primary_key=True)
