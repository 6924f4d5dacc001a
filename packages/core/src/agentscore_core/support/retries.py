"""Trying again after a failure that may pass."""

import math
import random
import time
from collections.abc import Callable
from typing import TypeVar

from agentscore_core.support.forks import holding_off_forks

_Value = TypeVar("_Value")


def retried(
    attempt: Callable[[], _Value],
    may_pass: Callable[[BaseException], bool],
    *,
    backoff: tuple[float, float],
    retries: float = math.inf,
    longest_wait: float = math.inf,
    patience: float = math.inf,
    sleep: Callable[[float], None] = time.sleep,
) -> _Value:
    """Each wait is the error's `retry_after`, or else doubles from one end of `backoff` to the other, with jitter.

    The last error is raised if the retries are used up, or the wait would be too long or end past `patience` seconds.
    """
    with holding_off_forks():
        from tenacity import RetryCallState, Retrying, retry_if_exception, stop_before_delay, wait_exponential

    def wait(state: RetryCallState) -> float:
        asked: float | None = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return wait_exponential(*backoff)(state) * random.uniform(0.75, 1.25) if asked is None else asked

    def stop(state: RetryCallState) -> bool:
        is_spent = state.attempt_number > retries or stop_before_delay(patience)(state)
        return is_spent or state.upcoming_sleep > longest_wait

    return Retrying(sleep=sleep, stop=stop, wait=wait, retry=retry_if_exception(may_pass), reraise=True)(attempt)
