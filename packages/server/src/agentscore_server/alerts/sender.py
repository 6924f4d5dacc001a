"""Emptying one destination's queue: at its rate, and with longer and longer waits while it fails."""

import asyncio
import random
from contextlib import suppress
from typing import Protocol

from agentscore_core.presentation.wording import count
from agentscore_server.alerts import posting
from agentscore_server.alerts.addresses import Address
from agentscore_server.alerts.posting import Answer, NoAnswer, Post
from agentscore_server.guard import log
from agentscore_server.store.changes import Change
from agentscore_server.store.database import Database, cause_of
from agentscore_server.store.outages import OUTAGES
from agentscore_server.store.outbox import Ending, Queue, Turn
from agentscore_server.worker import describe

POLL_SECONDS = 1.0  # Asking is also how a replica learns of what another has queued.
FIRST_RETRY_SECONDS = 1.0
_LONGEST_PAUSE = 60
_LONGEST_RETRY = 600
_LONGEST_RETRY_AFTER = 3600
_SECONDS_TO_SPARE = 5


class Destination(Protocol):
    address: Address
    noun: str  # for what one row of its queue stands for
    most: int  # rows in a post
    singly: bool  # whether they go one to a post, until more than `most` wait
    spacing: float  # the seconds between posts

    def subjects(self, change: Change) -> list[tuple[str, str]]:
        """What to queue, each with its edition."""

    def post(self, turn: Turn) -> Post | None:
        """None if nothing is left to say."""

    def is_final(self, status: int) -> bool:
        """Whether a post that is refused with this is given up."""

    def remark(self, answer: Answer) -> str:
        """What its body says is wrong, in words that are safe to log."""


class Sender:
    def __init__(self, destination: Destination, database: Database) -> None:
        self.destination = destination
        self.address = destination.address
        self.queue = Queue(database, self.address.id, of_findings=self.address.is_webhook)
        self._client = posting.client_for(self.address)
        self._most = destination.most
        self._unrecorded: tuple[Turn, Ending] | None = None

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop` is set. If it is cancelled in the middle of a post, that is tried again at the next start."""
        last_trouble = None
        async with self._client:
            while not stop.is_set():
                try:
                    wait, last_trouble = await self._step(), None
                except Exception as error:
                    trouble = cause_of(error) if isinstance(error, OUTAGES) else describe(error)
                    if last_trouble is None:
                        log.error("%s must wait for the database: %s", self.address.name, trouble)
                    wait, last_trouble = 2 * POLL_SECONDS, trouble
                await rest(stop, wait)

    async def _step(self) -> float:
        """Returns the seconds to rest."""
        await self._record()  # Nothing more is sent while the last post can't be noted, or it would go again and again.
        wait = await asyncio.to_thread(self.queue.seconds_to_turn)
        if wait is None or wait > 0:
            return min(wait or POLL_SECONDS, POLL_SECONDS)
        seconds = max(posting.SECONDS + _SECONDS_TO_SPARE, self.destination.spacing)
        turn = await asyncio.to_thread(self.queue.take_turn, seconds, self._most, singly=self.destination.singly)
        if turn:
            self._unrecorded = turn, Ending("retry", self.destination.spacing)
            try:
                self._unrecorded = turn, await self._attempt(turn)
            finally:
                await self._record()
        return 0

    async def _attempt(self, turn: Turn) -> Ending:
        destination = self.destination
        try:
            if (post := await asyncio.to_thread(destination.post, turn)) is None:
                return Ending("empty", 0)
            answer = await posting.send(self._client, self.address.url, post)
        except NoAnswer as error:
            return self._again(turn, str(error))
        except Exception as error:
            return self._again(turn, f"the post could not be made: {describe(error)}")
        remark = destination.remark(answer)
        problem = ", ".join(filter(None, [f"it answered {answer.status}", remark]))
        if 200 <= answer.status < 300:
            is_behind = turn.size == self._most and not self.address.is_webhook  # Only a webhook has a rate to keep.
            return Ending("sent", 0 if is_behind else destination.spacing, problem=problem if remark else None)
        if answer.status == 413 and turn.size > 1:
            self._most = turn.size // 2
            return Ending("split", destination.spacing)
        if 300 <= answer.status < 400:
            problem += ", and redirects are not followed"
        if destination.is_final(answer.status):
            return Ending("given up", destination.spacing, problem=problem)
        return self._again(turn, problem, min(answer.retry_after or 0, _LONGEST_RETRY_AFTER))

    def _again(self, turn: Turn, problem: str, asked: float = 0) -> Ending:
        """The post backs off by itself too, so that one which always fails holds up no other."""
        pause = max(_backoff(turn.failures, _LONGEST_PAUSE), asked, self.destination.spacing)
        return Ending("retry", pause, max(_backoff(turn.attempts, _LONGEST_RETRY), pause), problem)

    async def _record(self) -> None:
        if self._unrecorded is None:
            return
        turn, ending = self._unrecorded
        given_up = await asyncio.to_thread(self.queue.end_turn, turn, ending)
        self._unrecorded = None
        if given_up:
            lost = count(given_up, self.destination.noun)
            log.error("%s: %s; gave up on %s", self.address.name, ending.problem or "it keeps failing", lost)
        elif ending.problem:
            then = f"; trying again in {count(round(ending.retry_in), 'second')}" if ending.fate == "retry" else ""
            log.warning("%s: %s%s", self.address.name, ending.problem, then)


async def rest(stop: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await stop.wait()


def _backoff(failures: int, longest: float) -> float:
    return min(FIRST_RETRY_SECONDS * 2.0 ** min(failures, 30), longest) * random.uniform(0.8, 1)
