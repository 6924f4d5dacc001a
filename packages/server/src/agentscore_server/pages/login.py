"""Logging in with a key, and out."""

import secrets
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from agentscore_server.pages.links import local_path
from agentscore_server.pages.rendering import PageRoute, page
from agentscore_server.pages.visitors import INGEST_ONLY, LOGIN_COOKIE, find_visitor, form_token, read_form
from agentscore_server.store import keys

# Before there is a login, this ties the form to the browser that asked for it.
_FORM_COOKIE = "agentscore_form"

router = APIRouter(route_class=PageRoute)


@router.get("/login")
async def login_page(request: Request, next: str = "/") -> Response:
    return _form(request, next)


@router.post("/login")
async def log_in(request: Request) -> Response:
    seed, database = request.cookies.get(_FORM_COOKIE), request.app.state.database
    form = await read_form(request, seed and form_token(seed))
    onward = local_path(form.get("next", "/"))
    key = await request.app.state.access.identify(request, form.get("key", "").strip())
    if key is None:
        return _form(request, onward, "That key is unknown or revoked.")
    request.app.state.access.count(key)
    if not key.allows("read"):
        return _form(request, onward, f"{INGEST_ONLY.capitalize()}.")
    if earlier := request.cookies.get(LOGIN_COOKIE):
        await run_in_threadpool(keys.log_out, database, earlier)
    login = await run_in_threadpool(keys.log_in, database, key)
    answer = RedirectResponse(onward, 303)
    answer.set_cookie(LOGIN_COOKIE, login, int(keys.LOGIN_LIFETIME.total_seconds()), **_flags(request))
    return answer


@router.post("/logout")
async def log_out(request: Request) -> Response:
    answer = RedirectResponse("/login", 303)
    if (visitor := await find_visitor(request)) and visitor.login:
        await read_form(request, visitor.token)
        await run_in_threadpool(keys.log_out, request.app.state.database, visitor.login)
        answer.delete_cookie(LOGIN_COOKIE, **_flags(request))
    return answer


def _form(request: Request, onward: str, problem: str | None = None) -> Response:
    seed = request.cookies.get(_FORM_COOKIE) or secrets.token_urlsafe(32)
    values = {"token": form_token(seed), "next": local_path(onward), "problem": problem}
    answer = page(request, "login.html", 403 if problem else 200, **values)
    if not request.cookies.get(_FORM_COOKIE):
        answer.set_cookie(_FORM_COOKIE, seed, **_flags(request))
    return answer


def _flags(request: Request) -> dict[str, Any]:
    # Behind a proxy that ends TLS, it is the Origin that says so.
    is_https = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    return {"httponly": True, "samesite": "lax", "secure": is_https}
