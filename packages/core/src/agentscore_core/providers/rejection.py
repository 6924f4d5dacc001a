"""An HTTP error from a model's server, in one shape for every SDK."""

import json
import re
from collections.abc import Mapping
from typing import Any

from agentscore_core.support.http_facts import retry_after

_LONGEST_BODY = 20_000
_LONGEST_COMPLAINT = 600  # some servers go on to quote the request, whose words must not be taken for theirs
_RETRY_INFO = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


class Rejection(Exception):
    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.status = status
        self.body = body[:_LONGEST_BODY]
        error = _error_in(body)
        self.message = str(error.get("message") or error.get("detail") or self.body)[:_LONGEST_BODY]
        labels = " ".join(str(error[key]) for key in ("param", "code", "type") if error.get(key))
        self.complaint = f"{labels} {self.message}"[:_LONGEST_COMPLAINT].lower()
        info = _RETRY_INFO.search(self.body)
        self.retry_after = retry_after(headers, info[1] if info else "")
        self.should_retry = {"true": True, "false": False}.get(headers.get("x-should-retry", "").lower())

    @property
    def may_pass(self) -> bool:
        """Whether another attempt may work."""
        if self.should_retry is not None:
            return self.should_retry
        return self.status in (408, 409, 429) or self.status >= 500

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.complaint) is not None


def _error_in(body: str) -> Mapping[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    value = value[0] if isinstance(value, list) and value else value
    value = value.get("error") or value if isinstance(value, dict) else value
    return value if isinstance(value, dict) else {"message": value}
