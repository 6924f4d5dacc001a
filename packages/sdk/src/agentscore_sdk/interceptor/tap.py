"""One listener's view of the traffic: its recorder, and the responses that it still waits for."""

import sys
import threading
from contextlib import suppress
from uuid import uuid4

from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.support.own_traffic import own_traffic
from agentscore_core.traffic.events import Answered, Called, Event, Listener, Text
from agentscore_core.traffic.recorder import Recorder
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor.incoming import NO_MODEL, Incoming, Sent

_UNREAD_BODY = "A request to the model was sent as a stream and not read, so prompts and results may be missing."


class Tap:
    def __init__(self, listener: Listener) -> None:
        self.has_heard = False
        self._listener = listener
        self._recorder = Recorder(self._hear)
        self._open: dict[Incoming, int] = {}  # with the thread or task that sent the request
        self._lock = ForkSafeLock()
        self._shown: dict[Incoming, int] = {}  # how many events of an open stream were given out early
        self._early: list[Called | Text] = []  # those that the recorder has yet to repeat
        self._keys: dict[str, str] = {}  # from the recorder's key of such a call to the one given out

    def request(self, sent: Sent) -> Incoming:
        self.has_heard = True
        sender = _worker()
        for incoming, opener in self._open.copy().items():
            if incoming.is_abandoned or (opener == sender and incoming.is_answered_by(sent)):
                incoming.finish()
        with own_traffic():
            if sent.body is None:
                self.gap(_UNREAD_BODY)
            incoming = Incoming(sent, sent.show_to(self._recorder), self._forget)
        self._open[incoming] = sender
        return incoming

    def catch_up(self) -> None:
        """Give out the calls of streams that are still open, for an agent that runs each as soon as it has read it."""
        for incoming in self._open.copy():
            if incoming.is_abandoned:
                incoming.finish()
            else:
                self._show_early(incoming)

    def flush(self) -> None:
        for incoming in self._open.copy():
            incoming.finish()

    def close(self) -> None:
        self.flush()
        self._listener = lambda event: None

    def gap(self, reason: str) -> None:
        self._hear(Text("gap", reason))

    def _show_early(self, incoming: Incoming) -> None:
        events = incoming.so_far()
        with self._lock:
            for event in events[self._shown.get(incoming, 0) :] if incoming in self._open else ():
                self._shown[incoming] = len(events)
                self._early.append(Called(uuid4().hex, event.call) if isinstance(event, Called) else event)
                self._listener(self._early[-1])

    def _forget(self, incoming: Incoming) -> None:
        self._open.pop(incoming, None)
        self._shown.pop(incoming, None)

    def _hear(self, event: Event) -> None:
        with fault_barrier("pass on what it overheard"):
            if event != NO_MODEL and (news := self._unless_shown(event)):
                self._listener(news)

    def _unless_shown(self, event: Event) -> Event | None:
        with self._lock:
            if isinstance(event, Answered):
                return Answered(self._keys.pop(event.key, event.key), event.call)
            for at, early in enumerate(self._early):
                match early, event:
                    case Called(key, shown), Called(_, call) if (shown.id, shown.tool) == (call.id, call.tool):
                        self._keys[event.key] = key
                        del self._early[at]
                        return None
                    case Text(_, shown), Text("reply", text) if text.startswith(shown):
                        del self._early[at]
                        return Text("reply", rest) if (rest := text.removeprefix(shown).strip()) else None
            return event


def _worker() -> int:
    if asyncio := sys.modules.get("asyncio"):
        with suppress(RuntimeError):
            return id(asyncio.current_task())
    return threading.get_ident()
