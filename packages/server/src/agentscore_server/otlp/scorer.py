"""The background work: scoring conversations once their traces are quiet, and clearing away the rest."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from agentscore_server.otlp.assembly import assemble
from agentscore_server.store.changes import Policy
from agentscore_server.store.conversations import clear_away
from agentscore_server.store.database import Database, cause_of
from agentscore_server.store.outages import OUTAGES
from agentscore_server.store.trace_queue import LEASE, LONGEST_HOLD, MOST_FAILURES, Job, Lease, TraceQueue
from agentscore_server.worker import describe
from agentscore_server.workers import NoWorker, Pool, WorkFailed

PATIENCE = timedelta(hours=1)  # with spans and log records that no session uses
SECONDS_BETWEEN_SWEEPS = 60.0
_IN_HAND_FOR_A_WORKER = 4
_Value = TypeVar("_Value")
log = logging.getLogger("agentscore.server")


class Scorer:
    """For the event loop's thread alone."""

    def __init__(self, database: Database, pool: Pool, writer: Executor, idle_seconds: float, policy: Policy) -> None:
        idle = timedelta(seconds=idle_seconds)
        self._queue = TraceQueue(database, idle, policy)
        self._sweep = partial(clear_away, database, max(PATIENCE, LONGEST_HOLD * idle), policy.retention)
        self._pool, self._config, self._idle_seconds = pool, policy.config, idle_seconds
        self._writer = writer
        self._thread = ThreadPoolExecutor(1, "traces")  # Leases don't wait behind the requests in hand.
        self._in_hand: dict[asyncio.Task[None], Lease] = {}
        self._has_room = asyncio.Event()
        self._trouble: str | None = None
        self._warned_owners: set[str] = set()
        # A trace is not quiet just because the server couldn't hear it: its sender gets time to try again.
        self._resume_at = self._sweep_at = time.monotonic() + idle_seconds
        self._renew_at = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop = asyncio.create_task(self._run())
        try:
            yield
        finally:
            unfinished, tasks = list(self._in_hand.values()), [loop, *self._in_hand]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            with self._thread, suppress(*OUTAGES):
                await self._call(self._queue.extend, unfinished, timedelta(0))

    async def _run(self) -> None:
        while True:
            self._has_room.clear()
            try:
                await self._step()
            except Exception as error:
                self._pause(error)
            with suppress(TimeoutError):
                async with asyncio.timeout(min(max(self._idle_seconds / 4, 0.02), 1)):
                    await self._has_room.wait()

    async def _step(self) -> None:
        now, most = time.monotonic(), _IN_HAND_FOR_A_WORKER * self._pool.size
        if now >= self._renew_at:
            self._renew_at = now + LEASE.total_seconds() / 3
            await self._call(self._queue.extend, list(self._in_hand.values()), LEASE)
        if now < self._resume_at:
            return
        if len(self._in_hand) <= most // 2:
            busy = {lease.identity: lease.failures for lease in self._in_hand.values()}
            # One that has failed may take its worker's whole time again, so only one such is tried at once.
            leases = await self._call(self._queue.claim, most - len(busy), busy, may_retry=not any(busy.values()))
            for lease in leases:
                self._in_hand[task := asyncio.create_task(self._score(lease))] = lease
                task.add_done_callback(self._forget)
        if now >= self._sweep_at:
            self._sweep_at = now + SECONDS_BETWEEN_SWEEPS
            if await self._call(self._sweep):
                self._sweep_at = now
                self._has_room.set()

    def _forget(self, task: asyncio.Task[None]) -> None:
        del self._in_hand[task]
        self._has_room.set()

    async def _score(self, lease: Lease) -> None:
        try:
            job = await self._call(self._queue.job_of, lease)
            try:
                assembly = await self._pool.run(assemble, job.material, self._config)
                await asyncio.wrap_future(self._writer.submit(self._queue.finish, lease, job, assembly))
            except (NoWorker, *OUTAGES):
                raise
            except Exception as error:
                await self._fail(lease, job, error)
                return
        except Exception as error:  # It is not the conversation's fault, and its lease will end.
            self._pause(error)
            return
        self._trouble = None
        if assembly.lacks_content and lease.owner not in self._warned_owners:
            self._warned_owners.add(lease.owner)
            log.warning("spans sent with the key %r hold no messages; turn on the capture of content", lease.owner)

    async def _fail(self, lease: Lease, job: Job, error: Exception) -> None:
        cause = error if isinstance(error, WorkFailed) else describe(error)
        sequel = "it will be tried again" if lease.failures + 1 < MOST_FAILURES else "it is left out"
        log.error("a trace sent with the key %r could not be scored: %s; %s", lease.owner, cause, sequel)
        await asyncio.wrap_future(self._writer.submit(self._queue.fail, lease, job))

    def _pause(self, error: Exception) -> None:
        self._resume_at = time.monotonic() + max(self._idle_seconds, 1)
        cause = cause_of(error) if isinstance(error, OUTAGES) else describe(error)
        if cause != self._trouble:
            log.error("traces can't be scored for now: %s", cause)
        self._trouble = cause

    async def _call(self, function: Callable[..., _Value], *arguments: Any, **named: Any) -> _Value:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments, **named))
