"""What holds for every write of a session, and what others hear of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection

from agentscore_core import Config
from agentscore_server.records import Record


@dataclass(frozen=True, slots=True)
class Stored:
    """What became of a session that was sent."""

    id: str  # empty for one that is past the retention
    agent_id: int
    is_new: bool  # false for a copy, or for another version of a session that is there
    is_deleted: bool = False  # It was deleted or is past the retention, and so was not stored.
    number: int | None = field(default=None, compare=False)  # of a new or an assembled session's row


class Change(NamedTuple):
    """A session that has arrived or grown. A copy, a dismissal and a new scoring of the same log are none."""

    row: Mapping[str, Any]  # of `sessions`, as it now is
    record: Record
    new_findings: list[dict[str, Any]]  # rows of `findings` that its last version lacked, without the dismissed


Listener = Callable[[Connection, Sequence[Change]], None]


@dataclass(frozen=True, slots=True)
class Policy:
    config: Config = field(default_factory=Config)  # to work out the scores that a dismissal leaves
    retention: timedelta | None = None
    listener: Listener | None = None  # It runs in the write's own transaction.

    def has_expired(self, record: Record, now: datetime) -> bool:
        return self.retention is not None and (record.outline.last_event(now) or now) < now - self.retention
