"""Group commit: the uploads that arrive during one transaction share the next, and its wait for the disk."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from typing import NamedTuple

from agentscore_server.records import Record
from agentscore_server.store.changes import Policy, Stored
from agentscore_server.store.database import Database
from agentscore_server.store.outages import OUTAGES
from agentscore_server.store.writes import add_sessions


class _Waiting(NamedTuple):
    records: list[tuple[Record, int]]
    outcome: Future[list[Stored]]


class Committer:
    def __init__(self, database: Database, policy: Policy | None = None) -> None:
        self._database = database
        self._policy = policy or Policy()
        self._waiting: SimpleQueue[_Waiting] = SimpleQueue()
        self._thread = ThreadPoolExecutor(1, "commit")

    async def add(self, records: Sequence[Record], key_id: int) -> list[Stored]:
        """Returns once all of them are on disk."""
        upload = _Waiting([(record, key_id) for record in records], Future())
        self._waiting.put(upload)
        self._thread.submit(self._drain)
        return await asyncio.wrap_future(upload.outcome)

    def close(self) -> None:
        self._thread.shutdown()

    def _drain(self) -> None:
        taken = [self._waiting.get() for _ in range(self._waiting.qsize())]
        if group := [upload for upload in taken if upload.outcome.set_running_or_notify_cancel()]:
            self._commit(group)

    def _commit(self, group: list[_Waiting]) -> None:
        try:
            records = [each for upload in group for each in upload.records]
            stored = iter(add_sessions(self._database, records, self._policy))
        except Exception as error:
            for upload in group:
                if len(group) == 1 or isinstance(error, OUTAGES):
                    upload.outcome.set_exception(error)
                else:  # One upload is at fault, and the others should not fail with it.
                    self._commit([upload])
        else:
            for upload in group:
                upload.outcome.set_result(list(islice(stored, len(upload.records))))
