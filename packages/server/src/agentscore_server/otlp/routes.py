"""`/v1/traces` and `/v1/logs`."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from agentscore_server.access import needs
from agentscore_server.api.ingest import Arrival
from agentscore_server.guard import ExplainingRoute, accept_packed_body, refusal_for
from agentscore_server.limits import come_back
from agentscore_server.otlp import wire
from agentscore_server.otlp.batches import read_batch, without_repeats
from agentscore_server.otlp.parts import Part
from agentscore_server.otlp.scorer import Scorer
from agentscore_server.store.database import Database
from agentscore_server.store.keys import Key
from agentscore_server.store.spans import add_parts, other_hashes

_MEDIA_TYPES = {wire.PROTOBUF: wire.PROTOBUF, "application/protobuf": wire.PROTOBUF, wire.JSON: wire.JSON}
_CONTENT: dict[str, Any] = {wire.PROTOBUF: {}, wire.JSON: {}}
_DESCRIPTION: dict[str, Any] = {
    "response_class": Response,
    "openapi_extra": {"requestBody": {"required": True, "content": _CONTENT}},
    "responses": {
        200: {"description": "Stored, but for what `partialSuccess` counts.", "content": _CONTENT},
        "default": {"description": "A `google.rpc.Status`. A 429 or a 503 has `Retry-After`.", "content": _CONTENT},
    },
}
_UNREADABLE = "the request could not be read"


class _OtlpRoute(ExplainingRoute):
    """Its errors are those of the protocol, in the request's own encoding."""

    async def explain(self, request: Request, error: Exception) -> Response:
        refusal, media_type = refusal_for(error), _media_type(request) or wire.JSON
        if refusal.status_code == 408:  # An exporter would not send it again.
            refusal = come_back(503, refusal.detail)
        body = wire.failure(media_type, refusal.status_code, refusal.detail)
        return Response(body, refusal.status_code, refusal.headers, media_type)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """Writes of traces wait for each other anyway. In one thread, they do so without holding connections."""
    state = app.state
    with ThreadPoolExecutor(1, "spans") as state.span_writer:
        idle = state.settings.trace_idle_seconds
        async with Scorer(state.database, state.workers.traces, state.span_writer, idle, state.policy).running():
            yield


router = APIRouter(prefix="/v1", route_class=_OtlpRoute, lifespan=_lifespan)
_Sender = Annotated[Key, Depends(needs("ingest"))]


@router.post("/traces", **_DESCRIPTION)
async def export_traces(request: Request, key: _Sender) -> Response:
    """Take OpenTelemetry spans over OTLP/HTTP, to score each trace once it is quiet. Needs the scope `ingest`."""
    return await _receive(request, key.name, wire.TRACES)


@router.post("/logs", **_DESCRIPTION)
async def export_logs(request: Request, key: _Sender) -> Response:
    """Take the log records that hold the messages of those spans. Needs the scope `ingest`."""
    return await _receive(request, key.name, wire.LOGS)


async def _receive(request: Request, owner: str, signal: wire.Signal) -> Response:
    if not (media_type := _media_type(request)):
        raise HTTPException(415, f"send the body as {wire.PROTOBUF} or {wire.JSON}, and say which in Content-Type")
    state = request.app.state
    accept_packed_body(request)
    async with state.intake.admit(request) as arrival:
        batch = await arrival.work(_UNREADABLE, read_batch, arrival.body, signal, media_type, owner)
        if batch.parts:
            parts = await _without_repeats(arrival, state.database, batch.parts, owner)
            batch.refused += await asyncio.wrap_future(
                state.span_writer.submit(add_parts, state.database, owner, parts)
            )
    answer = wire.success(signal, media_type, batch.refused.total(), "; ".join(batch.refused))
    return Response(answer, media_type=media_type)


async def _without_repeats(arrival: Arrival, database: Database, parts: list[Part], owner: str) -> list[Part]:
    hashes = await run_in_threadpool(other_hashes, database, parts)
    clear = [part for part, known in zip(parts, hashes, strict=True) if not known]
    if doubtful := [part for part, known in zip(parts, hashes, strict=True) if known]:
        clear += await arrival.work(_UNREADABLE, without_repeats, doubtful, list(filter(None, hashes)), owner)
    return clear


def _media_type(request: Request) -> str | None:
    return _MEDIA_TYPES.get(request.headers.get("content-type", "").partition(";")[0].strip().lower())
