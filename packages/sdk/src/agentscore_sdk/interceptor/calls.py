"""What a hook reports to: one call to a model, on its way through an HTTP library."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agentscore_core.support.own_traffic import is_own_traffic
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.interceptor import routing
from agentscore_sdk.interceptor.incoming import Incoming, Sent
from agentscore_sdk.interceptor.tap import Tap

__all__ = ["ModelCall", "Sent", "bytes_of", "overhear"]

# The taps that have the request being sent. A library beneath another, or a redirect, must not show it to them again.
_sending: ContextVar[list[Tap] | None] = ContextVar("agentscore_sending", default=None)


class ModelCall:
    """Shows one response to every tap that listens. No method raises."""

    def __init__(self, copies: list[Incoming]) -> None:
        self._copies = copies

    def whole(self, status: int, body: bytes, encoding: str = "") -> None:
        for copy in self._copies:
            copy.whole(status, body, encoding)

    def begin(self, status: int, encoding: str, stream: object) -> None:
        """Once nothing refers to `stream`, no more of it will be read."""
        for copy in self._copies:
            copy.begin(status, encoding, stream)

    def feed(self, chunk: bytes, *, is_decoded: bool = False) -> None:
        for copy in self._copies:
            copy.feed(chunk, is_decoded)

    def finish(self) -> None:
        for copy in self._copies:
            copy.finish()


@contextmanager
def overhear(describe: Callable[[], Sent | None]) -> Iterator[ModelCall | None]:
    """Surrounds the sending of any request. It gives None for one that is not to be recorded."""
    taps: list[Tap] = []
    copies: list[Incoming] = []
    with fault_barrier("record a request"):
        if not is_own_traffic.get() and (sent := describe()):
            taps = [*(_sending.get() or ())]
            for tap in routing.taps_here():
                if tap not in taps:
                    taps.append(tap)
                    copies.append(tap.request(sent))
    if not copies:
        yield None
        return
    call, outer = ModelCall(copies), _sending.get()
    _sending.set(taps)
    try:
        yield call
    except BaseException as error:
        taps.clear()
        call.finish()
        if not isinstance(error, GeneratorExit):  # A dropped coroutine is closed in some other context.
            _sending.set(outer)
        raise
    taps.clear()  # A task that began meanwhile has a copy of this context, and may outlive the request.
    _sending.set(outer)


def bytes_of(body: object) -> bytes | None:
    """None for a stream, which reading would use up."""
    if isinstance(body, str):
        return body.encode(errors="replace")
    return bytes(body) if isinstance(body, bytes | bytearray | memoryview) else None
