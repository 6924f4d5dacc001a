"""One response as it comes in, and knowing when it is over, though the caller may never close it."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass

from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.support.own_traffic import is_own_traffic, own_traffic
from agentscore_core.traffic.bodies import LAST_EVENT
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.events import Called, Event, Text
from agentscore_core.traffic.recorder import Exchange, Recorder

# Stands for a body that can't be read, so that the response to it still is.
_NO_HISTORY = b'{"model": "?", "messages": [{"role": "system"}], "input": [], "contents": [{"parts": []}]}'
NO_MODEL = Text("model", "?")
_LONGEST_MARKER = 32
_MOST_PREVIEWED = 8 << 20


@dataclass(frozen=True, slots=True)
class Sent:
    """A request to a model. `body` is None where it is a stream."""

    api: Api
    path: str
    body: bytes | None
    encoding: str

    def show_to(self, recorder: Recorder) -> Exchange:
        return recorder.request(self.api, self.path, self.body or _NO_HISTORY, self.encoding if self.body else "")


class Incoming:
    def __init__(self, sent: Sent, exchange: Exchange, on_finish: Callable[["Incoming"], object]) -> None:
        self._sent = sent
        self._exchange = exchange
        self._on_finish = on_finish
        self._lock = ForkSafeLock()
        self._stream: Callable[[], object] = lambda: True
        self._status = 0
        self._encoding = ""
        self._chunks: list[bytes] = []
        self._size = 0
        self._tail = b""
        self._lines_to_end: int | None = None
        self._is_finished = False

    @property
    def is_abandoned(self) -> bool:
        return self._stream() is None

    def whole(self, status: int, body: bytes, encoding: str) -> None:
        if not self._is_finished:
            self._exchange.begin(status, encoding)
            self._exchange.feed(body)
            self.finish()

    def begin(self, status: int, encoding: str, stream: object) -> None:
        self._status, self._encoding, self._stream = status, encoding, weakref.ref(stream)

    def feed(self, chunk: bytes, is_decoded: bool) -> None:
        if self._is_finished or not chunk:
            return
        if not self._size:
            self._encoding = "" if is_decoded else self._encoding
            self._exchange.begin(self._status, self._encoding)
        self._exchange.feed(chunk)
        self._size += len(chunk)
        if self._size <= _MOST_PREVIEWED:
            self._chunks.append(chunk)
        if self._ends_with(chunk):
            self.finish()

    def finish(self) -> None:
        if is_own_traffic.get():  # The garbage collector broke into the recorder, which may be holding its lock.
            self._stream = lambda: None
            return
        with self._lock:
            if not self._is_finished:
                self._is_finished = True
                with own_traffic():
                    self._exchange.finish()
                self._chunks = []
                self._on_finish(self)

    def so_far(self) -> list[Called | Text]:
        """The calls that the caller has read, with the words before them. The stream goes on unaffected."""
        events = self._replay()[1]
        while events and not isinstance(events[-1], Called):
            events.pop()
        return [
            each for each in events if isinstance(each, Called) or (isinstance(each, Text) and each.kind == "reply")
        ]

    def is_answered_by(self, sent: Sent) -> bool:
        """Whether a request brings the result of a call in this stream, which the caller has thus done with."""
        recorder, events = self._replay()
        if keys := {each.key for each in events if isinstance(each, Called)}:
            events.clear()
            sent.show_to(recorder)
        return any(not isinstance(each, Text) and each.key in keys for each in events)

    def _replay(self) -> tuple[Recorder, list[Event]]:
        events: list[Event] = []
        recorder = Recorder(events.append)
        if chunks := [*self._chunks]:
            exchange = self._sent.show_to(recorder)
            events.clear()
            exchange.begin(self._status, self._encoding)
            exchange.feed(b"".join(chunks))
            exchange.finish()
        return recorder, events

    def _ends_with(self, chunk: bytes) -> bool:
        """An event that is known by its name is whole two line breaks later, after its data."""
        if self._lines_to_end is None:
            window = self._tail + chunk
            self._tail = window[-_LONGEST_MARKER:]
            if not (found := LAST_EVENT.search(window)):
                return False
            self._lines_to_end, chunk = 2 if found[1] else 0, window[found.end() :]
        self._lines_to_end -= chunk.count(b"\n")
        return self._lines_to_end <= 0
