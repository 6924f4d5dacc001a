"""How a server is set up."""

import re
from dataclasses import dataclass, field

from agentscore_core import Config

_ORIGIN = re.compile(r"https?://(?:\w[\w.-]{0,252}|\[[\da-f:.]{2,45}\])(?::\d{1,5})?", re.ASCII | re.IGNORECASE)


class SettingError(ValueError):
    """The message names the option of `agentscore serve`, and never repeats its value."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    database_url: str | None = None  # by default, SQLite in the user's state folder
    public_url: str | None = None  # the address that clients use, where that isn't the one a request came to
    own_url: str = "http://127.0.0.1:8787"  # by which it can be reached without a proxy
    config: Config = field(default_factory=Config)
    max_body_bytes: int = 16 * 2**20
    requests_per_minute: int = 12_000  # for each key, on each replica
    workers: int | None = None  # processes that score; by default, one for each core, up to 8
    retention_days: int | None = None  # by default, sessions are kept for ever
    trace_idle_seconds: float = 30  # for which a trace must be quiet before it is scored
    webhooks: tuple[str, ...] = field(default=(), repr=False)  # The address of a webhook is its password.
    webhook_secret: str | None = field(default=None, repr=False)
    webhooks_per_minute: int = 30  # for each address
    scores_endpoint: str | None = field(default=None, repr=False)  # of an OTLP/HTTP receiver
    scores_headers: str | None = field(default=None, repr=False)  # as `name=value,name=value`

    @property
    def dashboard_url(self) -> str:
        """For the links that the server sends out. It is never a request's Host, which the sender chooses."""
        return self.public_url or self.own_url


def is_plain_origin(url: str) -> bool:
    """A scheme, a host and perhaps a port, with nothing that means anything to a shell inside quotes."""
    return _ORIGIN.fullmatch(url) is not None
