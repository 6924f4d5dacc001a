"""The server's pools of worker processes, and what it makes of their failures."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from agentscore_core.batch import pool
from agentscore_core.batch.cores import usable_cores
from agentscore_server.worker import outcome, prepare

_Value = TypeVar("_Value")
log = logging.getLogger("agentscore.server")


class WorkFailed(Exception):
    """This call can't be done, and the same one would fail again."""


class NoWorker(Exception):
    """No process could be started. That may pass."""


class Pool(pool.Pool):
    def __init__(self, size: int, seconds: float) -> None:
        super().__init__(size, prepare, seconds)

    async def run(self, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """A `FormatError` is raised as it is, and any other failure of the call as `WorkFailed`."""
        value, failure = await asyncio.wrap_future(self.submit(outcome, function, *arguments))
        if failure:
            log.error("scoring failed: %s", failure)
            raise WorkFailed("the engine failed on it; the server's log says where")
        return cast("_Value", value)

    def call_on(self, worker: pool.Worker, call: Callable[[], _Value]) -> _Value:
        # Something else may have killed the process, so the call is blamed only when it happens twice.
        for _ in range(2):
            try:
                return super().call_on(worker, call)
            except pool.WorkerDiedError:
                log.warning("a worker ended unexpectedly")
            except TimeoutError:
                log.warning("a worker was stopped after %g seconds", self.seconds)
                raise WorkFailed(f"it takes more than {self.seconds:g} seconds") from None
            except OSError:
                raise NoWorker from None
        raise WorkFailed("the process that scores it crashed twice")

    def close(self) -> None:
        self.shutdown()


class Workers:
    """Large uploads, and the scoring of traces, have processes of their own, so that no answer waits behind them."""

    def __init__(self, count: int | None = None) -> None:
        count = count or min(usable_cores(), 8)
        self.small = Pool(count, seconds=30)
        self.large = Pool(max(count // 2, 1), seconds=180)
        self.traces = Pool(max(count, 2), seconds=180)  # With two, one slow conversation holds up no other.

    def close(self) -> None:
        self.small.close()
        self.large.close()
        self.traces.close()
