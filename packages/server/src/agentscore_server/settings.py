"""How a server is set up."""

import re
from dataclasses import dataclass, field

from agentscore_core.model.config import Config

_ORIGIN = re.compile(r"https?://(?:\w[\w.-]{0,252}|\[[\da-f:.]{2,45}\])(?::\d{1,5})?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    database_url: str | None = None  # by default, SQLite in the user's state folder
    public_url: str | None = None  # the address that clients use, where that isn't the one a request came to
    config: Config = field(default_factory=Config)
    max_body_bytes: int = 16 * 2**20
    requests_per_minute: int = 12_000  # for each key, on each replica
    workers: int | None = None  # processes that score; by default, one for each core, up to 8


def is_plain_origin(url: str) -> bool:
    """A scheme, a host and perhaps a port, with nothing that means anything to a shell inside quotes."""
    return _ORIGIN.fullmatch(url) is not None
