"""Posting one session to the dashboard, with retries."""

import hashlib
import json
import os
import weakref
from functools import partial
from time import sleep
from typing import Any

import httpx

from agentscore_core.secrets.masking import mask
from agentscore_core.support.http_facts import is_loopback, retry_after
from agentscore_core.support.retries import retried
from agentscore_sdk.dashboard import Dashboard
from agentscore_sdk.delivery import Delivery

_BACKOFF = 0.25, 8.0
_LONGEST_WAIT = 10.0
_LONGEST_CONNECT = 10.0
_ABOUT_THE_SESSION = (400, 413, 422)  # any other refusal is about the set-up, and passes when that is mended


class _NotNow(Exception):
    """Another attempt may help."""

    def __init__(self, delivery: Delivery, retry_after: float | None = None) -> None:
        self.delivery, self.retry_after = delivery, retry_after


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
        try:
            delivery = retried(
                partial(self._in_its_turn, json.dumps(body).encode()),
                lambda error: isinstance(error, _NotNow),
                backoff=_BACKOFF,
                retries=0 if self._is_down else self._retries,
                longest_wait=_LONGEST_WAIT,
                sleep=sleep,
            )
        except _NotNow as last:
            delivery = last.delivery
        self._is_down = delivery.status == "spooled"
        return delivery

    def _open(self) -> None:
        url, key = self._dashboard.url, self._dashboard.api_key
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._client = httpx.Client(headers=headers, timeout=self._timeout, trust_env=not is_loopback(url))
        self.close = weakref.finalize(self, self._client.close)
        self._process = os.getpid()

    def _in_its_turn(self, content: bytes) -> Delivery:
        def is_rate_limit(error: BaseException) -> bool:
            return isinstance(error, _NotNow) and error.delivery.http_status == 429

        return retried(partial(self._attempt, content), is_rate_limit, backoff=(1, 1), patience=self._patience)

    def _attempt(self, content: bytes) -> Delivery:
        headers = {"Idempotency-Key": hashlib.sha256(content).hexdigest()}
        try:
            response = self._client.post(f"{self._dashboard.url}/api/v1/score", content=content, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _NotNow(self._failure(None, f"no answer ({str(error) or type(error).__name__})")) from None
        status, answer, asked = response.status_code, _object_in(response), retry_after(response.headers)
        if response.is_success and answer and not answer.get("error"):
            return Delivery("delivered", answer, http_status=status)
        said = answer.get("error") or ("that is not a dashboard's answer" if response.is_success else "")
        failure = self._failure(status, f"HTTP {status}: {said or response.reason_phrase}")
        if status == 429 and self._patience:
            raise _NotNow(failure, asked or None)  # With no wait, it would ask without a break for minutes.
        if status in (408, 429) or status >= 500:
            raise _NotNow(failure, asked)
        return failure

    def _failure(self, status: int | None, cause: str) -> Delivery:
        shown = mask(cause.replace(self._dashboard.api_key, "***")[:2000])[:300]
        error = f"{self._dashboard.url}: {shown.encode('unicode_escape').decode()}"
        return Delivery("rejected" if status in _ABOUT_THE_SESSION else "spooled", error=error, http_status=status)


def _object_in(response: httpx.Response) -> dict[str, Any]:
    try:
        value = response.json()
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
