"""Sending sessions to a dashboard, with a spool on disk for what can't be delivered yet."""

import asyncio
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from agentscore_core import Session
from agentscore_core.secrets.masking import mask
from agentscore_core.secrets.storage import masked_document
from agentscore_core.support.home import home
from agentscore_sdk.dashboard import find_dashboard
from agentscore_sdk.delivery import Delivery
from agentscore_sdk.fault_barrier import fault_barrier, log
from agentscore_sdk.outcome import SessionResult
from agentscore_sdk.session import AgentScoreSession
from agentscore_sdk.spool import Spool

Reportable = SessionResult | AgentScoreSession | Session
_CATCH_UP = 20  # spooled sessions that go along with each report


class AgentScoreReporter:
    """A missing or malformed setting raises `ValueError` here. After that, no failure of the network or disk does.

    `agent_name` defaults to each session's label. One reporter can serve many threads and tasks.
    """

    def __init__(
        self,
        *,
        api_key: str | None = None,
        agent_name: str | None = None,
        dashboard_url: str | None = None,
        timeout: float = 10.0,
        retries: int = 3,
        spool_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        from agentscore_sdk.courier import Courier  # httpx is slow to import

        if not timeout > 0 or retries < 0:
            raise ValueError("timeout must be above 0, and retries must not be below 0")
        dashboard = find_dashboard(dashboard_url, api_key)
        self._agent_name = agent_name
        self._courier = Courier(dashboard, timeout, retries)
        self._spool = Spool(Path(spool_dir or home() / "spool").absolute(), dashboard.url)

    def report(self, session: Reportable) -> Delivery:
        """Send a session with its secrets masked. If it arrives, some of the spool follows it."""
        return self.report_batch([session])[0]

    def report_batch(self, sessions: Iterable[Reportable]) -> list[Delivery]:
        """A delivery for each. Once the dashboard proves to be down, the rest are spooled without a wait."""
        deliveries: list[Delivery] = []
        outage = None
        for session in map(_session_of, sessions):
            deliveries.append(delivery := self._report(session, outage))
            outage = outage or (delivery if delivery.status == "spooled" else None)
            if not delivery.delivered and (outage is None or outage is delivery):
                log.warning("AgentScore could not report a session (%s): %s", delivery.status, delivery.error)
        if deliveries and deliveries[-1].delivered:
            self._catch_up(_CATCH_UP)
        return deliveries

    def flush(self) -> list[Delivery]:
        """Send what waits in the spool, oldest first, and stop at the first that has to go on waiting."""
        return self._catch_up(None)

    async def report_async(self, session: Reportable) -> Delivery:
        return await asyncio.to_thread(self.report, session)

    async def report_batch_async(self, sessions: Iterable[Reportable]) -> list[Delivery]:
        return await asyncio.to_thread(self.report_batch, list(sessions))

    async def flush_async(self) -> list[Delivery]:
        return await asyncio.to_thread(self.flush)

    def close(self) -> None:
        """Close its connections. That also happens by itself, when the reporter is no longer used."""
        self._courier.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _report(self, session: Session, outage: Delivery | None) -> Delivery:
        """It is on disk before it is sent, so a process that is killed meanwhile loses nothing."""
        file = None
        with fault_barrier("report a session"):
            body = {
                "agentName": mask(self._agent_name or session.agent or "agent"),
                "session": masked_document(session),
            }
            with fault_barrier(f"write to {self._spool.folder}"):
                file = self._spool.put(body)
            if file:
                return self._send(file, body, outage)
            delivery = self._courier.post(body)
            return delivery if delivery.status != "spooled" else replace(delivery, status="lost")
        return Delivery("spooled" if file else "lost", error="the reporter failed; the log says how")

    def _send(self, file: Path, body: dict[str, Any] | None, outage: Delivery | None = None) -> Delivery:
        try:
            delivery = outage or (self._courier.post(body) if body else Delivery("rejected", error="a damaged file"))
            if delivery.delivered:
                file.unlink(missing_ok=True)
            elif delivery.status == "rejected":
                return replace(delivery, error=f"{delivery.error} (kept as {self._spool.set_aside(file)})")
            return delivery
        finally:
            self._spool.release(file)

    def _catch_up(self, most: int | None) -> list[Delivery]:
        deliveries = []
        with fault_barrier(f"send the sessions in {self._spool.folder}"):
            for file, body in islice(self._spool.claim_each(), most):
                deliveries.append(delivery := self._send(file, body))
                if delivery.status == "spooled":
                    break
                if not delivery.delivered:
                    log.warning("AgentScore gave up on a spooled session: %s", delivery.error)
        return deliveries


def _session_of(given: Reportable) -> Session:
    """A session that is still open is ended."""
    given = given.end() if isinstance(given, AgentScoreSession) else given
    session = given.session if isinstance(given, SessionResult) else given
    if not isinstance(session, Session):
        raise TypeError(f"report takes what end() returned, or a Session, not {type(given).__name__}")
    return session
