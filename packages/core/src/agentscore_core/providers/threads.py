"""Concurrency. Calls to models block in threads, and async callers await those, so there is one implementation."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextvars import ContextVar, copy_context
from functools import cache, partial
from time import monotonic, sleep
from typing import TypeVar

from agentscore_core.support.forks import ForkSafeLock

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())
_callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)
_loop_lock = ForkSafeLock()
_GRACE_SECONDS = 5.0


def in_parallel(work: Callable[[_Item], _Value], items: Iterable[_Item], limit: int) -> Iterator[_Value]:
    """Results in the order of the items, with at most `limit` at work.

    After an error no new call begins. Those under way are waited for, so what they cost is not lost.
    """
    stop, slots = threading.Event(), threading.Semaphore(limit)
    pending: deque[Future[_Value]] = deque()
    errors: list[Exception] = []

    def attempt(item: _Item) -> _Value:
        try:
            return work(item)
        except Exception as error:
            errors.append(error)
            stop.set()
            raise
        finally:
            slots.release()

    def finished(kept: int) -> Iterator[_Value]:
        while pending and (len(pending) > kept or pending[0].done()):
            if pending[0].exception():
                for future in pending:
                    future.exception()
                raise errors[0] if errors else pending[0].exception() or CancelledError()
            yield pending.popleft().result()

    try:
        for item in items:
            slots.acquire()
            if stop.is_set():
                break
            pending.append(_start(partial(attempt, item), stop))
            # One slow item holds the results back, but not the work, up to a point.
            yield from finished(kept=limit * 8)
        yield from finished(kept=0)
    finally:
        stop.set()


async def off_loop(work: Callable[[], _Value]) -> _Value:
    """Await blocking work. If the task is cancelled, the work begins no further call."""
    stop, token = threading.Event(), _callers_loop.set(asyncio.get_running_loop())
    try:
        return await asyncio.wrap_future(_start(work, stop))
    finally:
        stop.set()
        _callers_loop.reset(token)


def wait_for(awaitable: Awaitable[_Value], timeout: float) -> _Value:
    """Run a provider's coroutine where its clients live: on the async caller's loop, or else on one lasting loop."""

    async def bounded() -> _Value:
        return await asyncio.wait_for(awaitable, timeout)

    with _loop_lock:
        loop = _callers_loop.get() or _own_loop(os.getpid())
    # A loop that is stopped meanwhile would never answer, and the call would keep its slot for ever.
    return asyncio.run_coroutine_threadsafe(bounded(), loop).result(timeout + _GRACE_SECONDS)


def pause(seconds: float = 0.0) -> None:
    """Sleep, and give up as soon as nobody wants the answer."""
    end = monotonic() + seconds
    while not any(stop.is_set() for stop in _stops.get()):
        if (left := end - monotonic()) <= 0:
            return
        sleep(min(left, 0.1))
    raise CancelledError


def _start(work: Callable[[], _Value], stop: threading.Event) -> Future[_Value]:
    """A daemon thread, unlike an executor's, doesn't hold the process after Ctrl-C."""
    future: Future[_Value] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        _stops.set((*_stops.get(), stop))
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future


@cache
def _own_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork leaves the loop's thread behind."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
