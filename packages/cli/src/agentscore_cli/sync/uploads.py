"""Posting many sessions, a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from agentscore_cli.sync.identity import sender_secret
from agentscore_core import Session
from agentscore_core.providers.threads import in_parallel
from agentscore_core.secrets.masking import mask, one_line
from agentscore_core.secrets.storage import masked_document
from agentscore_sdk.courier import Courier
from agentscore_sdk.dashboard import Dashboard
from agentscore_sdk.delivery import Delivery

AT_ONCE = 4
_CRASH = 500  # the dashboard was there and failed, which the one session may have caused
_MOST_CRASHES_IN_A_ROW = 5
_Item = TypeVar("_Item")
_Value = TypeVar("_Value")


class Uploads:
    """A failure that is not about one session is an `outage`. Nothing more is sent after it."""

    def __init__(self, dashboard: Dashboard, warn: Callable[[str], None], *, is_patient: bool = True) -> None:
        self._courier = Courier(dashboard, 120, 2, patience=300) if is_patient else Courier(dashboard, 30, 0)
        self._sender = sender_secret(dashboard.url, warn)
        self._crashes = 0
        self.outage: str | None = None
        self.close = self._courier.close

    def each(self, send: Callable[[_Item], _Value], items: Iterable[_Item]) -> Iterator[_Value]:
        """In order. Every item that is taken goes to `send`."""
        return in_parallel(send, self._until_outage(iter(items)), AT_ONCE)

    def post(self, body: dict[str, Any]) -> Delivery:
        if self.outage:
            return Delivery("spooled", error=self.outage)
        delivery = self._courier.post(body | {"sender": self._sender})
        self._crashes = self._crashes + 1 if (crashed := delivery.http_status == _CRASH) else 0
        if delivery.status == "spooled" and (not crashed or self._crashes >= _MOST_CRASHES_IN_A_ROW):
            self.outage = self.outage or delivery.error
        return delivery

    def is_own_failure(self, delivery: Delivery) -> bool:
        return delivery.status == "rejected" or delivery.http_status == _CRASH

    def _until_outage(self, items: Iterator[_Item]) -> Iterator[_Item]:
        while not self.outage and (item := next(items, None)) is not None:
            yield item


def agent_of(session: Session) -> str:
    return session.agent or session.framework or "agent"


def body_of(agent: str, session: Session) -> dict[str, Any]:
    return {"agentName": mask(agent), "session": masked_document(session)}


def place_of(session: Session) -> str:
    return f"{session.source}: session {one_line(session.id)}"


def unwritable(error: Exception) -> Delivery:
    return Delivery("rejected", error=f"it can't be written as JSON ({one_line(str(error))})")
