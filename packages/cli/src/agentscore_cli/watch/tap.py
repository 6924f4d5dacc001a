"""Copies of the proxy's traffic. The proxy only puts bytes in line; the worker reads them."""

from collections.abc import Callable, Iterator
from datetime import datetime
from urllib.parse import unquote

from agentscore_cli.watch.worker import Worker
from agentscore_core.traffic.bodies import LAST_EVENT
from agentscore_core.traffic.endpoints import Api, api_of
from agentscore_core.traffic.events import Event, Text
from agentscore_core.traffic.recorder import Exchange, Recorder
from agentscore_sdk.journal import now

_LARGEST_BODY = 64 << 20
_OVERLAP = 40


class Copy:
    """Of a request that is no call to a model, nothing is kept."""

    def of_request(self, body: Iterator[bytes]) -> Iterator[bytes]:
        return body

    def begin(self, status: int, encoding: str, length: int | None) -> None: ...

    def feed(self, chunk: bytes) -> None: ...

    def close(self) -> None: ...


class Tap:
    """`listener` gets each event with the time of its request. It and `catch_up` are called by the worker."""

    def __init__(
        self, worker: Worker, listener: Callable[[Event, datetime], object], catch_up: Callable[[], object]
    ) -> None:
        self.worker = worker
        self.requests = 0
        self.underway: set[_ModelCopy] = set()
        self._listener, self._catch_up = listener, catch_up
        self._moment = now()
        self._recorder = Recorder(lambda event: listener(event, self._moment))

    def copy(self, method: bytes, target: bytes, encoding: bytes, has_hung_up: Callable[[], bool]) -> Copy:
        self.requests += 1
        path = unquote(target.partition(b"?")[0])
        if (api := api_of(method.decode(), path)) is None:
            return Copy()
        for earlier in list(self.underway):
            if earlier.has_hung_up():
                earlier.close()
        return _ModelCopy(self, api, path, encoding.decode("latin-1"), has_hung_up)

    def gap(self, reason: str) -> None:
        self.worker.do(self._listener, Text("gap", reason), now())

    def close(self) -> None:
        for copy in list(self.underway):
            copy.close()

    def read_request(self, api: Api, path: str, body: bytes, encoding: str, moment: datetime) -> Exchange:
        self._catch_up()
        self._moment = moment
        return self._recorder.request(api, path, body, encoding)

    def read_response(self, exchange: Exchange, moment: datetime) -> None:
        self._moment = moment
        exchange.finish()


class _ModelCopy(Copy):
    def __init__(self, tap: Tap, api: Api, path: str, encoding: str, has_hung_up: Callable[[], bool]) -> None:
        self.has_hung_up = has_hung_up
        self._tap, self._api, self._path, self._encoding = tap, api, path, encoding
        self._moment = now()
        self._exchange: Exchange | None = None  # the worker's alone
        self._head: tuple[int, str] | None = None
        self._chunks: list[bytes] = []
        self._size = 0
        self._length: int | None = None
        self._tail = b"\n"
        self._is_ending = False

    def of_request(self, body: Iterator[bytes]) -> Iterator[bytes]:
        chunks, size = [], 0
        for chunk in body:
            size += len(chunk)
            chunks += [chunk] if size <= _LARGEST_BODY else []
            yield chunk
        if size > _LARGEST_BODY:
            self._tap.gap(f"A request of more than {_LARGEST_BODY >> 20} MB was passed on but not read.")
        else:
            self._tap.underway.add(self)
            self._tap.worker.do(self._read_request, chunks)

    def begin(self, status: int, encoding: str, length: int | None) -> None:
        self._head, self._length = (status, encoding), length

    def feed(self, chunk: bytes) -> None:
        if self not in self._tap.underway:
            return
        self._chunks.append(chunk)
        self._size += len(chunk)
        latest = self._tail + chunk
        self._tail = latest[-_OVERLAP:]
        self._is_ending = self._is_ending or LAST_EVENT.search(latest) is not None
        is_whole = self._size == self._length or (self._is_ending and latest.endswith((b"\n\n", b"\r\n\r\n")))
        if is_whole or self._size > _LARGEST_BODY:
            self.close()

    def close(self) -> None:
        try:
            self._tap.underway.remove(self)
        except KeyError:
            return
        self._tap.worker.do(self._read_response)

    def _read_request(self, chunks: list[bytes]) -> None:
        self._exchange = self._tap.read_request(self._api, self._path, b"".join(chunks), self._encoding, self._moment)

    def _read_response(self) -> None:
        if self._size > _LARGEST_BODY:
            self._tap.gap(f"A response of more than {_LARGEST_BODY >> 20} MB was passed on but not read.")
        elif self._exchange and self._head:
            self._exchange.begin(*self._head)
            self._exchange.feed(b"".join(self._chunks))
            self._tap.read_response(self._exchange, self._moment)
