"""What passes between the workers and the store. It is plain data."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from agentscore_server.fingerprints import digest
from agentscore_server.records import Record

UNNAMED = 2**63 - 1  # in place of the time at which a span named its conversation


def key_of(owner: str, name: str) -> str:
    """A trace or a conversation belongs to a key's name, so no other key can reach it, and a replaced key can."""
    return digest(ascii((owner, name)))[:32]


class Item(NamedTuple):
    """A span or a log record, masked and packed."""

    id: str
    body: bytes
    size: int  # unpacked


@dataclass(slots=True)
class Part:
    """What one request holds of one trace."""

    trace: str
    conversation: str
    named_at: int
    started_at: int
    has_work: bool
    items: list[Item]
    hashes: set[str]


@dataclass(slots=True)
class Batch:
    parts: list[Part] = field(default_factory=list)
    refused: Counter[str] = field(default_factory=Counter)  # by cause


class StoredItem(NamedTuple):
    trace: str
    id: str
    received_at: datetime
    body: bytes


@dataclass(frozen=True, slots=True)
class Material:
    """All that a conversation's session is made from."""

    owner: str
    items: list[StoredItem]
    hashes: set[str]
    recent_after: datetime
    is_full: bool
    left_out: int  # traces


@dataclass(slots=True)
class Assembly:
    record: Record | None = None  # None if there is no call of a model or a tool
    used: set[str] = field(default_factory=set)  # traces
    held_since: dict[str, datetime] = field(default_factory=dict)  # by trace
    masked_anew: list[StoredItem] = field(default_factory=list)
    lacks_content: bool = False
