"""Wrapping a tool function, so that each call of it is recorded."""

import inspect
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import wraps
from typing import Any, Self, TypeVar
from uuid import uuid4

from agentscore_core import Action
from agentscore_core.traffic.events import Answered, Called, Listener
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.values import readable

Function = TypeVar("Function", bound=Callable[..., Any])

# What agent frameworks hand to a tool besides the model's arguments. It holds their whole state, credentials included.
_FRAMEWORK_STATE = ("Context", "ContextWrapper", "Runtime")


def recorded(function: Any, name: str | None, find_listener: Callable[[], Listener | None]) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(recorded(function.__func__, name, find_listener))
    tool = name or getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        signature = None

    def recording(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Recording:
        return _Recording(find_listener, lambda: Action(tool=tool, params=_params(signature, args, kwargs)))

    def call(*args: Any, **kwargs: Any) -> Any:
        with recording(args, kwargs) as record:
            return record.returned(function(*args, **kwargs))

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        with recording(args, kwargs) as record:
            return record.returned(await function(*args, **kwargs))

    def generate(*args: Any, **kwargs: Any) -> Any:
        with recording(args, kwargs):
            return (yield from function(*args, **kwargs))

    async def generate_async(*args: Any, **kwargs: Any) -> Any:
        with recording(args, kwargs):
            async with aclosing(function(*args, **kwargs)) as items:
                sent = None
                with suppress(StopAsyncIteration):
                    while True:
                        sent = yield await items.asend(sent)

    if inspect.isasyncgenfunction(function):
        return wraps(function)(generate_async)
    if inspect.isgeneratorfunction(function):
        return wraps(function)(generate)
    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    return wraps(function)(call_async if is_async else call)


class _Recording:
    """The call is recorded as it starts, and stays unfinished if it is cancelled or the process dies.

    It is no `contextmanager`, since that writes to the exception, which a frozen one forbids.
    """

    def __init__(self, find_listener: Callable[[], Listener | None], describe: Callable[[], Action]) -> None:
        self._key = uuid4().hex
        self._ending: dict[str, Any] = {}
        self._started: tuple[Listener, Action] | None = None
        with fault_barrier("record a call"):
            if listener := find_listener():
                self._started = listener, describe()
                listener(Called(self._key, self._started[1].model_copy(update={"outcome": "unfinished"})))

    def returned(self, value: Any) -> Any:
        """What a generator or a pending awaitable will give is not known, so that is left as no result."""
        self._ending = {} if _is_pending(value) else {"result": value}
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._started and (error is None or isinstance(error, Exception)):
            listener, call = self._started
            ending = self._ending if error is None else {"result": error, "outcome": "failed"}
            with fault_barrier("record a result"):
                listener(Answered(self._key, call.model_copy(update=readable(ending))))


def _is_pending(value: Any) -> bool:
    return inspect.isawaitable(value) or inspect.isgenerator(value) or inspect.isasyncgen(value)


def _params(signature: inspect.Signature | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    named = ({"args": args} if args else {}) | kwargs
    try:
        bound = signature.bind(*args, **kwargs) if signature else None
    except TypeError:  # The function is about to say so itself.
        bound = None
    if bound:
        named = {}
        for at, (name, value) in enumerate(bound.arguments.items()):
            if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                named |= value
            elif at or name not in ("self", "cls"):
                named[name] = value
    return dict(readable({k: v for k, v in named.items() if not _is_frameworks(v)}))


def _is_frameworks(value: Any) -> bool:
    return type(value).__name__.partition("[")[0].endswith(_FRAMEWORK_STATE)
