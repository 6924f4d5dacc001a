"""Posting one session to the dashboard, with retries."""

import hashlib
import json
import os
import random
import weakref
from time import sleep
from typing import Any, Literal

import httpx

from agentscore_core.secrets.masking import mask
from agentscore_core.support.http_facts import is_loopback, retry_after
from agentscore_sdk.dashboard import Dashboard
from agentscore_sdk.delivery import Delivery

_LONGEST_WAIT = 10.0
_LONGEST_CONNECT = 10.0
_ABOUT_THE_SESSION = (400, 413, 422)  # any other refusal is about the set-up, and passes when that is mended


class Courier:
    """For `patience` seconds a session waits its turn at a rate limit, without using up its retries."""

    def __init__(self, dashboard: Dashboard, timeout: float, retries: int, patience: float = 0) -> None:
        self._dashboard = dashboard
        self._retries = retries
        self._patience = patience
        self._is_down = False
        self._timeout = httpx.Timeout(timeout, connect=min(timeout, _LONGEST_CONNECT))
        self._open()

    def post(self, body: dict[str, Any]) -> Delivery:
        """`spooled` means that it should be. While the dashboard is down, an agent waits for one attempt only."""
        if self._process != os.getpid():  # A forked child must share neither its parent's connections nor their lock.
            self.close.detach()
            self._open()
        content = json.dumps(body).encode()
        for attempt in range(0 if self._is_down else self._retries):
            delivery, wait = self._attempt(content, 0.25 * 2.0 ** min(attempt, 5) * random.uniform(0.75, 1.25))
            if wait is None or wait > _LONGEST_WAIT:
                break
            sleep(wait)
        else:
            delivery, _ = self._attempt(content, 0)
        self._is_down = delivery.status == "spooled"
        return delivery

    def crashed_on(self, delivery: Delivery) -> bool:
        """Whether the dashboard was there and failed, which the one session may have caused."""
        return (delivery.error or "").startswith(f"{self._dashboard.url}: HTTP 500:")

    def _open(self) -> None:
        url, key = self._dashboard.url, self._dashboard.api_key
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._client = httpx.Client(headers=headers, timeout=self._timeout, trust_env=not is_loopback(url))
        self.close = weakref.finalize(self, self._client.close)
        self._process = os.getpid()

    def _attempt(self, content: bytes, backoff: float) -> tuple[Delivery, float | None]:
        """With how long to wait, if another attempt may help."""
        try:
            response = self._in_its_turn(content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return self._failure("spooled", f"no answer ({str(error) or type(error).__name__})"), backoff
        status, answer = response.status_code, _object_in(response)
        if response.is_success and answer and not answer.get("error"):
            return Delivery("delivered", answer), None
        said = answer.get("error") or ("that is not a dashboard's answer" if response.is_success else "")
        cause = f"HTTP {status}: {said or response.reason_phrase}"
        if status in (408, 429) or status >= 500:
            asked = retry_after(response.headers)
            return self._failure("spooled", cause), backoff if asked is None else asked
        return self._failure("rejected" if status in _ABOUT_THE_SESSION else "spooled", cause), None

    def _in_its_turn(self, content: bytes) -> httpx.Response:
        headers, left = {"Idempotency-Key": hashlib.sha256(content).hexdigest()}, self._patience
        while True:
            response = self._client.post(f"{self._dashboard.url}/api/v1/score", content=content, headers=headers)
            wait = retry_after(response.headers) or 1.0
            if response.status_code != 429 or (left := left - wait) < 0:
                return response
            sleep(wait)

    def _failure(self, status: Literal["spooled", "rejected"], cause: str) -> Delivery:
        shown = mask(cause.replace(self._dashboard.api_key, "***")[:2000])[:300]
        return Delivery(status, error=f"{self._dashboard.url}: {shown.encode('unicode_escape').decode()}")


def _object_in(response: httpx.Response) -> dict[str, Any]:
    try:
        value = response.json()
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
