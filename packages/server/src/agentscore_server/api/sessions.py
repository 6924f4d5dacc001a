"""Reading and deleting sessions. The routes of their findings come with these."""

import zlib
from collections.abc import Mapping
from itertools import chain, islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException

from agentscore_server.access import needs
from agentscore_server.api import findings
from agentscore_server.api.models import (
    Day,
    Deleted,
    FindingKind,
    Findings,
    SessionPage,
    SessionSummary,
    StoredSession,
    joined,
)
from agentscore_server.records import name_of
from agentscore_server.search import LONGEST_SEARCH
from agentscore_server.store import reads, writes

router = APIRouter(prefix="/api/v1")
router.include_router(findings.router)
_READ = [Depends(needs("read"))]
_NOT_FOUND = "there is no session with this id"
_Score = Annotated[int | None, Query(ge=0, le=100, description="Bounds the lower of a session's two scores.")]
_SEARCH = "Words that must all be in its title, project, agent, day or log's id, in any case."
_Search = Annotated[str | None, Query(max_length=LONGEST_SEARCH, description=_SEARCH)]


class _Lines(StreamingResponse):
    media_type = "application/x-ndjson"


async def _filter(
    agent: str | None = None,
    since: Day = None,
    until: Day = None,
    min_score: _Score = None,
    max_score: _Score = None,
    finding: FindingKind | None = None,
    search: _Search = None,
) -> reads.Filter:
    return reads.Filter(agent, since, until, min_score, max_score, finding, search)


_Filter = Annotated[reads.Filter, Depends(_filter)]


@router.get("/sessions", dependencies=_READ)
def list_sessions(
    request: Request,
    wanted: _Filter,
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    order: reads.Order = "newest",
) -> SessionPage:
    """The newest first; `order=problems` goes by the gravest kind of finding, and `worst` by the lower score.

    Needs the scope `read`.
    """
    database = request.app.state.database
    try:
        page = reads.list_sessions(database, wanted, cursor=cursor, limit=limit, order=order)
    except ValueError as error:
        raise HTTPException(400, str(error)) from None
    total = reads.count_sessions(database, wanted, None if cursor else page)
    return SessionPage(sessions=list(map(_summary, page.rows)), total=total, next_cursor=page.cursor)


@router.get("/export", dependencies=_READ, response_class=_Lines, status_code=200, responses={200: {}})
def export_sessions(request: Request, wanted: _Filter) -> _Lines:
    """One native session a line, the newest first. Needs the scope `read`."""
    lines = (zlib.decompress(row["document"]) + b"\n" for row in reads.each_session(request.app.state.database, wanted))
    first = list(islice(lines, 1))  # An outage can be a 503 only before the answer has begun.
    return _Lines(chain(first, lines), headers={"Content-Disposition": 'attachment; filename="sessions.jsonl"'})


@router.get("/sessions/{id}", dependencies=_READ, response_model=StoredSession)
def get_session(request: Request, id: str) -> Any:
    """A session with its result. Needs the scope `read`."""
    if (row := reads.get_session(request.app.state.database, id)) is None:
        raise HTTPException(404, _NOT_FOUND)
    body = joined(_summary(row), session=zlib.decompress(row["document"]), result=zlib.decompress(row["result"]))
    return Response(body, media_type="application/json")


@router.delete("/sessions/{id}", dependencies=[Depends(needs("admin"))])
def delete_session(request: Request, id: str) -> Deleted:
    """Needs the scope `admin`."""
    if not writes.delete_session(request.app.state.database, name_of(id)):
        raise HTTPException(404, _NOT_FOUND)
    return Deleted(deleted=id)


def _summary(row: Mapping[str, Any]) -> SessionSummary:
    renamed = {
        "agent_id": str(row["agent_id"]),
        "agent_name": row["agent"],
        "alignment_score": row["alignment"],
        "truthfulness_score": row["truthfulness"],
        "findings": Findings.model_validate(row),
    }
    return SessionSummary.model_validate({**row, **renamed})
