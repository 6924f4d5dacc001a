"""Taking sessions in."""

import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException

from agentscore_core import Config
from agentscore_core.readers.io.records import FormatError
from agentscore_core.secrets.masking import mask
from agentscore_server.access import needs
from agentscore_server.api.models import Receipt, Scored, ScoredBatch, joined
from agentscore_server.api.openapi import body_of
from agentscore_server.commits import Committer
from agentscore_server.limits import Slots, come_back
from agentscore_server.records import Record
from agentscore_server.store.changes import Stored
from agentscore_server.store.keys import Key
from agentscore_server.uploads import TooManyTasks, Upload, read_payload, read_session_file
from agentscore_server.workers import NoWorker, Pool, Workers, WorkFailed

LARGE_BYTES = 256 * 2**10
MOST_UPLOADS = 256
MOST_LARGE_UPLOADS = 16

router = APIRouter()
_Sender = Annotated[Key, Depends(needs("ingest"))]
_Reader = Callable[[bytes, Config], Upload]
_Value = TypeVar("_Value")


@router.post(
    "/api/v1/score",
    response_model=Scored | ScoredBatch,
    openapi_extra=body_of("TaskUpload", "BatchUpload", "SessionUpload"),
)
async def score(request: Request, key: _Sender) -> Any:
    """Score and store one exchange, a batch of them, or a native session. Needs the scope `ingest`."""
    return await request.app.state.intake.take(request, key, read_payload)


@router.post("/api/sessions", response_model=Scored, openapi_extra=body_of("SessionFile", "NativeSession"))
async def score_file(request: Request, key: _Sender) -> Any:
    """Score and store a simple or a native session file. Needs the scope `ingest`."""
    return await request.app.state.intake.take(request, key, read_session_file)


class Arrival(NamedTuple):
    """A request's body, and the workers for one of its size."""

    body: bytearray
    pool: Pool

    async def work(self, failure: str, function: Callable[..., _Value], *arguments: Any) -> _Value:
        """Raises the refusal that a failure calls for."""
        try:
            return await self.pool.run(function, *arguments)
        except FormatError as error:
            raise HTTPException(413 if isinstance(error, TooManyTasks) else 400, mask(str(error)[:500])) from None
        except WorkFailed as error:
            # Not a 5xx: a client would send it again for ever, and its spool would wait behind it.
            raise HTTPException(422, f"{failure}: {error}") from None
        except NoWorker:
            raise come_back(503, "the server could not start a process to score with", 5) from None


class Intake:
    """An upload holds a slot from before its body is read until it is committed, which bounds memory and queues."""

    def __init__(self, workers: Workers, committer: Committer, config: Config) -> None:
        self._workers = workers
        self._committer = committer
        self._config = config
        self._slots = Slots(MOST_UPLOADS)
        self._large_slots = Slots(MOST_LARGE_UPLOADS)

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[Arrival]:
        with ExitStack() as held:
            held.enter_context(self._slots.take())
            body, pool = bytearray(), self._workers.small
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGE_BYTES and pool is self._workers.small:
                    held.enter_context(self._large_slots.take())
                    pool = self._workers.large
            yield Arrival(body, pool)

    async def take(self, request: Request, key: Key, read: _Reader) -> Response:
        async with self.admit(request) as arrival:
            upload = await arrival.work("the session could not be scored", read, arrival.body, self._config)
            if upload.restores and not key.allows("admin"):
                raise HTTPException(403, "only an admin key can restore a deleted session")
            stored = await self._committer.add(upload.records, key.id)
        answers = b",".join(map(_answer, upload.records, stored))
        if upload.is_batch:
            answers = b'{"agentId":"%d","tasks":[%b]}' % (stored[0].agent_id, answers)
        return Response(answers, media_type="application/json")


def _answer(record: Record, stored: Stored) -> bytes:
    receipt = Receipt(
        id=stored.id,
        agent_id=str(stored.agent_id),
        alignment_score=record.columns["alignment"],
        truthfulness_score=record.columns["truthfulness"],
        details=record.scoring.details,
        is_new=stored.is_new,
        is_deleted=stored.is_deleted,
    )
    return joined(receipt, result=zlib.decompress(record.scoring.result))
