"""What every HTTP client here needs to know."""

import ipaddress
import math
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def retry_after(headers: Mapping[str, str], otherwise: str = "") -> float | None:
    """The seconds that a server asks to wait. `otherwise` is a number of them that it gave elsewhere."""
    stated = headers.get("retry-after", "")
    waits = (
        _number(headers.get("retry-after-ms", "")) / 1000,
        _number(stated),
        _seconds_until(stated),
        _number(otherwise),
    )
    return next((max(wait, 0.0) for wait in waits if math.isfinite(wait)), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds_until(date: str) -> float:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    except (ValueError, OverflowError):
        return math.nan
