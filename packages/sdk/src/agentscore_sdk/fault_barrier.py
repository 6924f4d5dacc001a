"""Keeping a fault in the recording away from the agent."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from agentscore_core.secrets.masking import mask

log = logging.getLogger("agentscore")


@contextmanager
def fault_barrier(doing: str) -> Iterator[None]:
    """An exception becomes a line in the log."""
    try:
        yield
    except Exception as error:
        log.warning("AgentScore could not %s: %s: %r", doing, type(error).__name__, mask(str(error))[:300])
