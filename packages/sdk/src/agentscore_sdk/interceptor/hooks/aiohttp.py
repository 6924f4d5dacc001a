"""aiohttp. Every request goes through `_request`, and every way to read a response through its `content`."""

from collections.abc import Awaitable, Callable, Iterator
from functools import wraps
from typing import Any
from urllib.parse import unquote, urlsplit

from agentscore_core.traffic.endpoints import api_of
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor.calls import ModelCall, Sent, bytes_of, overhear

_READS = frozenset({"read", "readany", "readline", "readuntil", "readexactly", "readchunk"})
_ITERATORS = frozenset({"iter_any", "iter_chunked", "iter_chunks"})


def wrappers(aiohttp: Any) -> Iterator[tuple[type, str, Callable[[Any], Any]]]:
    yield aiohttp.ClientSession, "_request", _wrap


def _wrap(original: Any) -> Any:
    @wraps(original)
    async def request(self: Any, method: str, str_or_url: Any, *args: Any, **kwargs: Any) -> Any:
        with overhear(lambda: _sent(self, method, str_or_url, kwargs)) as call:
            response = await original(self, method, str_or_url, *args, **kwargs)
            if call:
                with fault_barrier("follow a response"):
                    _follow(call, response, self, kwargs.get("auto_decompress"))
            return response

    return request


def _sent(session: Any, method: str, url: Any, options: dict[str, Any]) -> Sent | None:
    path = unquote(urlsplit(str(session._build_url(url))).path)
    if not (api := api_of(method, path)):
        return None
    data = options.get("data") if options.get("json") is None else session.json_serialize(options["json"])
    headers = {name.lower(): value for name, value in {**session.headers, **_listed(options.get("headers"))}.items()}
    return Sent(api, path, bytes_of(getattr(data, "_value", data)), headers.get("content-encoding", ""))


def _listed(headers: Any) -> dict[str, str]:
    """Headers may come as an iterator, which must be left for aiohttp to read."""
    return {} if isinstance(headers, Iterator) else dict(headers or ())


def _follow(call: ModelCall, response: Any, session: Any, decompresses: bool | None) -> None:
    is_decoded = session.auto_decompress if decompresses is None else decompresses
    encoding = "" if is_decoded else response.headers.get("content-encoding", "")
    if response._body is not None:  # A middleware has read it.
        call.whole(response.status, response._body, encoding)
    else:
        response.content = _Reader(response.content, call)
        call.begin(response.status, encoding, response.content)


class _Reader:
    """Stands in for a StreamReader, whose slots leave no room for a hook."""

    def __init__(self, reader: Any, call: ModelCall) -> None:
        self._reader = reader
        self._call = call

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """aiohttp asks, when one response is passed on as the body of another message."""
        return type(self._reader)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._reader, name)
        if name in _READS:
            return lambda *args, **kwargs: self._read(lambda: found(*args, **kwargs))
        return found.__func__.__get__(self) if name in _ITERATORS else found

    def __aiter__(self) -> Any:
        return type(self._reader).__aiter__(self)

    def read_nowait(self, n: int = -1) -> Any:
        return self._heard(self._reader.read_nowait(n))

    def set_exception(self, *args: Any, **kwargs: Any) -> None:
        """This is how a response that is closed or released stops its reader."""
        self._call.finish()
        self._reader.set_exception(*args, **kwargs)

    async def _read(self, read: Callable[[], Awaitable[Any]]) -> Any:
        try:
            data = await read()
        except BaseException as error:
            if isinstance(error, EOFError):
                self._heard(getattr(error, "partial", b""))
            elif self._reader.exception():  # After a mere timeout the caller may read on.
                self._call.finish()
            raise
        return self._heard(data)

    def _heard(self, data: Any) -> Any:
        self._call.feed(data[0] if isinstance(data, tuple) else data)
        if self._reader.at_eof():
            self._call.finish()
        return data
