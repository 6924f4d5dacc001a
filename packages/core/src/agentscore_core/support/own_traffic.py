"""Marks AgentScore's own calls to a model, which the interceptor must not take for the agent's."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

is_own_traffic: ContextVar[bool] = ContextVar("agentscore_own_traffic", default=False)


@contextmanager
def own_traffic() -> Iterator[None]:
    token = is_own_traffic.set(True)
    try:
        yield
    finally:
        is_own_traffic.reset(token)
