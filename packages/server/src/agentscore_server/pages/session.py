"""One session: looking at it, downloading it and deleting it."""

import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from starlette.exceptions import HTTPException

from agentscore_server.limits import Slots, come_back
from agentscore_server.pages.drawing import Drawing, draw, draw_within
from agentscore_server.pages.links import list_behind, url, with_query
from agentscore_server.pages.rendering import PageRoute, page
from agentscore_server.pages.visitors import Visitor, admin, read_form, reader
from agentscore_server.records import name_of
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.finding_reads import dismissals_in
from agentscore_server.store.reads import get_session
from agentscore_server.store.writes import delete_session
from agentscore_server.workers import NoWorker, Pool, WorkFailed

SMALL_BYTES = 64 * 2**10
MOST_SHOWN_CHARACTERS = 8 * 2**20
_SECONDS_TO_DRAW = 20
_MOST_WAITING = 8


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """Large sessions are drawn in a process of their own, so that they hold up neither pages nor uploads."""
    with closing(Pool(1, _SECONDS_TO_DRAW)) as pool:
        app.state.drawing_pool, app.state.drawing_slots = pool, Slots(_MOST_WAITING)
        yield


router = APIRouter(prefix="/sessions", route_class=PageRoute, dependencies=[Depends(reader)], lifespan=_lifespan)


def _stored(request: Request, id: str) -> dict[str, Any]:
    if (row := get_session(request.app.state.database, id)) is None:
        raise HTTPException(404, "there is no such session; it may have been deleted")
    return row


_Row = Annotated[dict[str, Any], Depends(_stored)]


def _agents(request: Request) -> dict[str, str]:
    return agent_names(request.app.state.database)


_Agents = Annotated[dict[str, str], Depends(_agents)]


@router.get("/{id}")
async def session_page(request: Request, row: _Row, agents: _Agents) -> Response:
    visitor, behind = request.state.visitor, list_behind(request)
    drawing = Drawing(
        session_id=row["id"],
        document=row["document"],
        result=row["result"],
        agent=agents.get(row["agent"]) or row["agent"],
        dismissals=await run_in_threadpool(dismissals_in, request.app.state.database, row["number"]),
        token=visitor.token if visitor.key.allows("admin") else None,
        here=url(f"/sessions/{row['id']}", back=behind),
    )
    view = await _view(request, drawing)
    return await run_in_threadpool(page, request, "one_session.html", row=row, agents=agents, behind=behind, view=view)


@router.get("/{id}/download")
def download(row: _Row) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="session-{row["id"]}.json"'}
    return Response(zlib.decompress(row["document"]), media_type="application/json", headers=headers)


@router.get("/{id}/delete", dependencies=[Depends(admin)])
def confirm_deletion(request: Request, row: _Row, agents: _Agents) -> Response:
    return page(request, "delete.html", row=row, agents=agents, behind=list_behind(request))


@router.post("/{id}/delete")
async def delete(request: Request, id: str, visitor: Annotated[Visitor, Depends(admin)]) -> Response:
    """It may be gone already, as after the first half of a double click."""
    await read_form(request, visitor.token)
    await run_in_threadpool(delete_session, request.app.state.database, name_of(id))
    return RedirectResponse(with_query(list_behind(request) or "/sessions", deleted=1), 303)


async def _view(request: Request, drawing: Drawing) -> Markup | None:
    """None if the session is too large to show."""
    packed = drawing.document, drawing.result
    if all(len(zlib.decompressobj().decompress(each, SMALL_BYTES)) < SMALL_BYTES for each in packed):
        return await run_in_threadpool(draw, drawing)
    pool: Pool = request.app.state.drawing_pool
    try:
        with request.app.state.drawing_slots.take():
            return await pool.run(draw_within, MOST_SHOWN_CHARACTERS, drawing)
    except WorkFailed:
        return None
    except NoWorker:
        raise come_back(503, "the server could not start a process to draw this session with", 5) from None
