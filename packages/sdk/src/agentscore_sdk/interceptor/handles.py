"""Starting and stopping an interception."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Self

from agentscore_core import Action
from agentscore_core.traffic.events import Answered, Called, Event, Text
from agentscore_sdk.fault_barrier import fault_barrier, log
from agentscore_sdk.interceptor import patches, routing
from agentscore_sdk.interceptor.tap import Tap
from agentscore_sdk.journal import now

_MOST_UNANSWERED = 10_000


class Interception:
    """It is active from the start, until `restore` is called or its `with` block ends."""

    def __init__(self, start: Callable[[object], object], stop: Callable[[object], object]) -> None:
        self._stops = [stop]
        start(self)
        patches.acquire(self)

    def restore(self) -> None:
        """Stop listening. What has been read of a stream that is still open is recorded. Once is enough."""
        try:
            stop = self._stops.pop()
        except IndexError:
            return
        with fault_barrier("finish an interception"):
            stop(self)
        patches.release(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restore()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.restore()


def install_interceptor(
    callback: Callable[[Action], object], *, on_result: Callable[[Action], object] | None = None
) -> Interception:
    """Call `callback` for each tool call that a model asks for, anywhere in this process.

    When a later request brings the call's result, the same `Action` is given it, and `on_result` is called.
    """
    for function in (callback, *([on_result] if on_result is not None else [])):
        if not callable(function) or inspect.iscoroutinefunction(function):
            raise TypeError("install_interceptor takes plain functions of one argument, not async ones")
    tap = Tap(_Callbacks(callback, on_result))
    return Interception(lambda _: routing.add_everywhere(tap), lambda _: routing.remove_everywhere(tap))


def intercept_here(tap: routing.SessionTap) -> Interception:
    return Interception(partial(routing.add_here, tap), partial(routing.remove_here, tap))


class _Callbacks:
    def __init__(self, on_call: Callable[[Action], object], on_result: Callable[[Action], object] | None) -> None:
        self._on_call = on_call
        self._on_result = on_result
        self._unanswered: dict[str, Action] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case Called(key, call):
                # A copy, since what the callback does to it must not confuse the recorder.
                action = self._unanswered[key] = call.model_copy(update={"timestamp": now()}, deep=True)
                if len(self._unanswered) > _MOST_UNANSWERED:
                    self._unanswered.pop(next(iter(self._unanswered)), None)
                self._on_call(action)
            case Answered(key, call) if answered := self._unanswered.pop(key, None):
                answered.outcome, answered.exit_code = call.outcome, call.exit_code
                if call.has_result:
                    answered.result = call.result
                if self._on_result:
                    self._on_result(answered)
            case Text("gap", reason):
                log.warning("AgentScore: %s", reason)
