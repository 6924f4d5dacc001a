"""httpx, and its fork httpx2. `send` is above redirects, authentication and every transport."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from functools import cache, partial, wraps
from typing import Any

from agentscore_core.traffic.endpoints import api_of
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor.calls import ModelCall, Sent, overhear


def wrappers(httpx: Any) -> Iterator[tuple[type, str, Callable[[Any], Any]]]:
    yield httpx.Client, "send", partial(_wrap, httpx)
    yield httpx.AsyncClient, "send", partial(_wrap_async, httpx)


def _wrap(httpx: Any, original: Any) -> Any:
    @wraps(original)
    def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        with overhear(lambda: _sent(httpx, request)) as call:
            response = original(self, request, *args, **kwargs)
            if call:
                _follow(httpx, call, response, _stream_class(_Stream, httpx.SyncByteStream))
            return response

    return send


def _wrap_async(httpx: Any, original: Any) -> Any:
    @wraps(original)
    async def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        with overhear(lambda: _sent(httpx, request)) as call:
            response = await original(self, request, *args, **kwargs)
            if call:
                _follow(httpx, call, response, _stream_class(_AsyncStream, httpx.AsyncByteStream))
            return response

    return send


def _sent(httpx: Any, request: Any) -> Sent | None:
    if not (api := api_of(request.method, request.url.path)):
        return None
    try:
        body = request.content
    except httpx.RequestNotRead:
        body = None
    return Sent(api, request.url.path, body, request.headers.get("content-encoding", ""))


def _follow(httpx: Any, call: ModelCall, response: Any, stream_class: type) -> None:
    with fault_barrier("follow a response"):
        try:
            call.whole(response.status_code, response.content)
        except httpx.ResponseNotRead:
            response.stream = stream_class(response.stream, call)
            call.begin(response.status_code, response.headers.get("content-encoding", ""), response.stream)


@cache
def _stream_class(ours: type, theirs: type) -> type:
    """The library checks that a stream is of its own class."""
    return type(ours.__name__, (ours, theirs), {})


class _Wrapper:
    def __init__(self, wrapped: Any, call: ModelCall) -> None:
        self._wrapped = wrapped
        self._call = call

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_wrapped"), name)


class _Stream(_Wrapper):
    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._wrapped:
                self._call.feed(chunk)
                yield chunk
        finally:
            self._call.finish()

    def close(self) -> None:
        self._call.finish()
        self._wrapped.close()


class _AsyncStream(_Wrapper):
    def __aiter__(self) -> AsyncIterator[bytes]:
        return _Chunks(aiter(self._wrapped), self._call)

    async def aclose(self) -> None:
        self._call.finish()
        await self._wrapped.aclose()


class _Chunks(_Wrapper, AsyncGenerator[bytes, None]):
    """Not a real generator: the event loop would close an abandoned one in a race with the one that it wraps."""

    async def __anext__(self) -> bytes:
        try:
            chunk: bytes = await anext(self._wrapped)
        except BaseException:
            self._call.finish()
            raise
        self._call.feed(chunk)
        return chunk

    async def asend(self, value: None) -> bytes:
        return await anext(self)

    async def athrow(self, *error: Any) -> Any:
        return await self._wrapped.athrow(*error)

    async def aclose(self) -> None:
        if isinstance(self._wrapped, AsyncGenerator):
            await self._wrapped.aclose()
