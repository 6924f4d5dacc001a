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

from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.presentation.html import session_html
from agentscore_server.limits import Slots, come_back
from agentscore_server.pages.rendering import PageRoute, page, url
from agentscore_server.pages.visitors import Visitor, admin, read_form, reader
from agentscore_server.records import unpack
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


@router.get("/{id}")
async def session_page(request: Request, row: _Row) -> Response:
    view = await _view(request, row["document"], row["result"])
    return await run_in_threadpool(page, request, "one_session.html", row=row, view=view)


@router.get("/{id}/download")
def download(row: _Row) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="session-{row["id"]}.json"'}
    return Response(zlib.decompress(row["document"]), media_type="application/json", headers=headers)


@router.get("/{id}/delete", dependencies=[Depends(admin)])
def confirm_deletion(request: Request, row: _Row) -> Response:
    return page(request, "delete.html", row=row)


@router.post("/{id}/delete")
async def delete(request: Request, visitor: Annotated[Visitor, Depends(admin)], row: _Row) -> Response:
    await read_form(request, visitor.token)
    await run_in_threadpool(delete_session, request.app.state.database, row["id"])
    return RedirectResponse(url("/sessions", deleted=1), 303)


async def _view(request: Request, *packed: bytes) -> Markup | None:
    """None if the session is too large to show."""
    if all(len(zlib.decompressobj().decompress(each, SMALL_BYTES)) < SMALL_BYTES for each in packed):
        return await run_in_threadpool(_draw, *packed)
    pool: Pool = request.app.state.drawing_pool
    try:
        with request.app.state.drawing_slots.take():
            return await pool.run(_draw_within, MOST_SHOWN_CHARACTERS, *packed)
    except WorkFailed:
        return None
    except NoWorker:
        raise come_back(503, "the server could not start a process to draw this session with", 5) from None


def _draw(document: bytes, result: bytes) -> Markup:
    return session_html(Session.model_validate(unpack(document)), Result.model_validate(unpack(result)), is_stored=True)


def _draw_within(most: int, document: bytes, result: bytes) -> Markup | None:
    view = _draw(document, result)
    return view if len(view) <= most else None
