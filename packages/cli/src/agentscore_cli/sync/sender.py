"""Getting sessions to the dashboard, straight from logs or by way of the spool."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentscore_cli.sync.acknowledged import Acknowledged
from agentscore_cli.sync.uploads import Uploads, agent_of, body_of, place_of, unwritable
from agentscore_core import Session
from agentscore_core.support.home import home
from agentscore_sdk.dashboard import Dashboard
from agentscore_sdk.delivery import Delivery
from agentscore_sdk.spool import Spool

_QUEUED = "0-"  # begins the name of a spooled file that goes on with its entry in `Acknowledged`
_DELETED = "deleted "  # begins the entry of a session that the dashboard did not keep


class Sender:
    """`send` and `flush` yield a message for each session that fails by itself, and end at an outage."""

    def __init__(self, dashboard: Dashboard, warn: Callable[[str], None], *, is_patient: bool = True) -> None:
        self._uploads = Uploads(dashboard, warn, is_patient=is_patient)
        self._acknowledged = Acknowledged(dashboard, warn)
        self._spool = Spool(home() / "spool", dashboard.url)
        self.sent = self.known = self.from_spool = self.deleted = self.failed = 0

    @property
    def outage(self) -> str | None:
        return self._uploads.outage

    def send(self, sessions: Iterable[Session], agent: str | None, *, force: bool, restore: bool) -> Iterator[str]:
        def attempt(session: Session) -> tuple[str, Delivery | None]:
            try:
                return place_of(session), self._send(session, agent or agent_of(session), force, restore)
            except (ValueError, RecursionError) as error:
                return place_of(session), unwritable(error)

        for place, delivery in self._uploads.each(attempt, sessions):
            self.known += delivery is None
            yield from self._count(place, delivery) if delivery else ()

    def queue(self, session: Session) -> None:
        """For a later `flush`. However often a session is queued, it takes one file."""
        agent = agent_of(session)
        entry = self._acknowledged.entry(agent, session)
        if entry not in self._acknowledged and _DELETED + entry not in self._acknowledged:
            file = self._spool.put(body_of(agent, session))
            self._spool.release(file.replace(file.with_stem(_QUEUED + entry)))

    def flush(self) -> Iterator[str]:
        for file, delivery in self._uploads.each(lambda claim: self._send_spooled(*claim), self._spool.claim_each()):
            self.from_spool += delivery.delivered
            yield from self._count(f"{file}: the spooled session", delivery)

    def close(self) -> None:
        self._uploads.close()
        self._acknowledged.close()

    def _send(self, session: Session, agent: str, force: bool, restore: bool) -> Delivery | None:
        entry = self._acknowledged.entry(agent, session)
        if not (force or restore):
            if entry in self._acknowledged:
                return None
            if _DELETED + entry in self._acknowledged:
                return Delivery("delivered", response={"isDeleted": True})
        body = body_of(agent, session) | ({"restore": True} if restore else {})
        if (delivery := self._uploads.post(body)).delivered:
            self._record(entry, delivery)
        return delivery

    def _record(self, entry: str, delivery: Delivery) -> None:
        self._acknowledged.add(_DELETED + entry if _is_deleted(delivery) else entry)

    def _send_spooled(self, file: Path, body: dict[str, Any] | None) -> tuple[Path, Delivery]:
        """With the place where the file is kept, if it did not arrive."""
        try:
            delivery = self._uploads.post(body) if body else Delivery("rejected", error="the file is damaged")
            if delivery.delivered:
                if file.stem.startswith(_QUEUED):
                    self._record(file.stem.removeprefix(_QUEUED), delivery)
                file.unlink(missing_ok=True)
            elif delivery.status == "rejected":
                with suppress(FileNotFoundError):  # Another sender had it too.
                    return self._spool.set_aside(file), delivery
            return file.with_suffix(".json"), delivery
        finally:
            self._spool.release(file)

    def _count(self, place: str, delivery: Delivery) -> Iterator[str]:
        if _is_deleted(delivery):
            self.deleted += 1
        else:
            self.sent += delivery.delivered
        if self._uploads.is_own_failure(delivery):
            self.failed += 1
            yield f"{place} was not stored: {delivery.error}"


def _is_deleted(delivery: Delivery) -> bool:
    return bool(delivery.response and delivery.response.get("isDeleted"))
