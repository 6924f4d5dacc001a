"""Telling others of findings and scores. Storing a session only queues them; a task for each address sends them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from fastapi import APIRouter, FastAPI
from sqlalchemy import Connection

from agentscore_server.alerts import status
from agentscore_server.alerts.addresses import addresses_of
from agentscore_server.alerts.scores import Scores
from agentscore_server.alerts.sender import Sender, rest
from agentscore_server.alerts.webhook import Webhook
from agentscore_server.guard import log
from agentscore_server.store.changes import Change, Listener
from agentscore_server.store.database import Database
from agentscore_server.store.outages import OUTAGES
from agentscore_server.store.outbox import PATIENCE, Entry, enqueue
from agentscore_server.store.outbox_upkeep import stranded, sweep

_SECONDS_TO_FINISH = 2
_SECONDS_BETWEEN_SWEEPS = 3600


def add_alerts(app: FastAPI) -> Listener | None:
    """Raises `SettingError`."""
    settings, database = app.state.settings, app.state.database
    destinations = [(Webhook if a.is_webhook else Scores)(a, settings, database) for a in addresses_of(settings)]
    app.state.senders = [Sender(destination, database) for destination in destinations]
    app.include_router(status.router)
    app.include_router(APIRouter(lifespan=_lifespan))

    def listener(connection: Connection, changes: Sequence[Change]) -> None:
        entries = [
            Entry(change.row["number"], destination.address.id, *subject, change.row["listed_at"])
            for change in changes
            for destination in destinations
            for subject in destination.subjects(change)
        ]
        enqueue(connection, entries)

    return listener if destinations else None


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    senders, stop = app.state.senders, asyncio.Event()
    tidying = _tidy(app.state.database, [sender.address.id for sender in senders], stop)
    tasks = [asyncio.create_task(work) for work in (tidying, *(sender.run(stop) for sender in senders))]
    try:
        yield
    finally:
        stop.set()
        for task in (await asyncio.wait(tasks, timeout=_SECONDS_TO_FINISH))[1]:
            task.cancel()
        await asyncio.wait(tasks)


async def _tidy(database: Database, in_use: list[str], stop: asyncio.Event) -> None:
    while not stop.is_set():
        with suppress(*OUTAGES):
            if dropped := await asyncio.to_thread(sweep, database, in_use):
                log.error("gave up on deliveries to an address that this server no longer has: %d", dropped)
            if waiting := await asyncio.to_thread(stranded, database, in_use):
                log.warning(
                    "deliveries that wait for an address that this server no longer has: %d. They go to no other, "
                    "and are dropped when %d days old",
                    waiting,
                    PATIENCE.days,
                )
        await rest(stop, _SECONDS_BETWEEN_SWEEPS)
