"""Where a page ended, as text for a link. The next starts there, so the thousandth page costs what the first does."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

_TIME = "%Y%m%d%H%M%S%f"


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    cursor: str | None  # for the next page, if there is one


class BadCursor(ValueError):
    def __init__(self) -> None:
        super().__init__("the cursor is not one that a page gave")


def place_text(row: Mapping[str, Any]) -> str:
    return f"{row['listed_at'].strftime(_TIME):0>20}-{row['number']}"


def read_place(text: str) -> tuple[datetime, int]:
    """A session's `listed_at` and `number`."""
    moment, _, number = text.partition("-")
    try:
        return datetime.strptime(moment, _TIME).replace(tzinfo=UTC), min(abs(int(number)), 2**62)
    except ValueError:
        raise BadCursor from None
