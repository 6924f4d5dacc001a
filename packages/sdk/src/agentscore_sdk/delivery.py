"""The outcome of reporting a session."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Delivery:
    """What became of a session. `response` is the dashboard's answer, with its `id` and scores."""

    status: Literal["delivered", "spooled", "rejected", "lost"]
    response: dict[str, Any] | None = None
    error: str | None = None
    http_status: int | None = None  # of the last answer, if one came

    @property
    def delivered(self) -> bool:
        return self.status == "delivered"
