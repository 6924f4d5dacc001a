"""requests. Every way to read a streamed response ends in one of three methods of urllib3's, in `response.raw`."""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any
from urllib.parse import unquote, urlsplit

from agentscore_core.traffic.endpoints import api_of
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor.calls import ModelCall, Sent, bytes_of, overhear


def wrappers(requests: Any) -> Iterator[tuple[type, str, Callable[[Any], Any]]]:
    yield requests.Session, "send", _wrap


def _wrap(original: Any) -> Any:
    @wraps(original)
    def send(self: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        with overhear(lambda: _sent(request)) as call:
            response = original(self, request, *args, **kwargs)
            if call:
                with fault_barrier("follow a response"):
                    _follow(call, response)
            return response

    return send


def _sent(request: Any) -> Sent | None:
    path = unquote(urlsplit(request.url).path)
    api = api_of(request.method, path)
    return Sent(api, path, bytes_of(request.body), request.headers.get("content-encoding", "")) if api else None


def _follow(call: ModelCall, response: Any) -> None:
    if isinstance(response._content, bytes):
        call.whole(response.status_code, response._content)
        return
    raw = response.raw
    raw.__class__ = _tapped(raw.__class__)
    raw._agentscore_call = call
    call.begin(response.status_code, response.headers.get("content-encoding", ""), raw)


@cache
def _tapped(base: Any) -> type:
    """A subclass, not a proxy, so that the methods which build on these are heard too."""

    class Tapped(base):  # type: ignore[misc]
        def read(self, amt: int | None = None, decode_content: bool | None = None, *args: Any, **kwargs: Any) -> Any:
            data = _heard(self, lambda: base.read(self, amt, decode_content, *args, **kwargs), decode_content)
            if amt is None or amt < 0 or (amt and not data):
                self._agentscore_call.finish()
            return data

        def read1(self, amt: int | None = None, decode_content: bool | None = None) -> Any:
            data = _heard(self, lambda: base.read1(self, amt, decode_content), decode_content)
            if amt != 0 and not data:
                self._agentscore_call.finish()
            return data

        def read_chunked(self, amt: int | None = None, decode_content: bool | None = None) -> Iterator[bytes]:
            chunks = base.read_chunked(self, amt, decode_content)
            while chunk := _heard(self, lambda: next(chunks, b""), bool(decode_content)):
                yield chunk
            self._agentscore_call.finish()

        def stream(self, *args: Any, **kwargs: Any) -> Iterator[bytes]:
            yield from base.stream(self, *args, **kwargs)
            self._agentscore_call.finish()

        def close(self) -> None:
            self._agentscore_call.finish()
            base.close(self)

    Tapped.__name__ = Tapped.__qualname__ = base.__name__
    return Tapped


def _heard(raw: Any, read: Callable[[], bytes], decode_content: bool | None) -> bytes:
    try:
        data = read()
    except BaseException:
        raw._agentscore_call.finish()
        raise
    if data:
        raw._agentscore_call.feed(data, is_decoded=raw.decode_content if decode_content is None else decode_content)
    return data
