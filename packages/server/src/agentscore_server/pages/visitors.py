"""Who is looking at a page, and whether a form came from one of ours."""

import secrets
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from agentscore_server.fingerprints import digest
from agentscore_server.pages.links import url
from agentscore_server.store.keys import Key, find_login

LOGIN_COOKIE = "agentscore_login"
MOST_FORM_BYTES = 8192
INGEST_ONLY = "this is an ingest key, which can send sessions but not read them; use a read or an admin key"


@dataclass(frozen=True, slots=True)
class Visitor:
    key: Key
    token: str  # what its forms must carry
    login: str | None  # None if it sent the key itself


async def find_visitor(request: Request) -> Visitor | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        if not (key := await request.app.state.access.identify(request, secret.strip())):
            raise HTTPException(401, "the key is unknown or revoked", {"WWW-Authenticate": "Bearer"})
        return Visitor(key, form_token(secret.strip()), None)
    login = request.cookies.get(LOGIN_COOKIE)
    if login and (key := await run_in_threadpool(find_login, request.app.state.database, login)):
        return Visitor(key, form_token(login), login)
    return None


async def reader(request: Request) -> Visitor:
    """A dependency that sends a stranger to log in, and back afterwards."""
    if (visitor := await find_visitor(request)) is None:
        here = _here(request)
        raise HTTPException(303, "log in first", {"Location": url("/login", next=None if here == "/" else here)})
    request.app.state.access.count(visitor.key)
    if not visitor.key.allows("read"):
        raise HTTPException(403, INGEST_ONLY)
    request.state.visitor = visitor
    return visitor


async def admin(visitor: Annotated[Visitor, Depends(reader)]) -> Visitor:
    if not visitor.key.allows("admin"):
        raise HTTPException(403, "only an admin key can delete a session or dismiss a finding")
    return visitor


def form_token(secret: str) -> str:
    """Another site can't work it out, and it doesn't give the secret away."""
    return digest(f"form {secret}")


async def read_form(request: Request, token: str | None, most_bytes: int = MOST_FORM_BYTES) -> dict[str, str]:
    """Refused unless it comes from this site and carries `token`."""
    if not _is_own_origin(request):
        raise HTTPException(403, "the form came from another site; behind a proxy, start the server with --public-url")
    body = b""
    async for chunk in request.stream():
        if len(body) + len(chunk) > most_bytes:
            raise HTTPException(413, "the form is too large")
        body += chunk
    form = dict(parse_qsl(body.decode(errors="replace")))
    if not token or not secrets.compare_digest(form.get("token", "").encode(), token.encode()):
        raise HTTPException(403, "the form is out of date, or cookies are blocked; load its page again")
    return form


def _here(request: Request) -> str:
    """A form can't be sent again after logging in, so for one it is the page that had it."""
    if request.method == "POST":
        return "/" + "".join(request.headers.get("referer", "").split("/", 3)[3:])
    return request.url.path + (f"?{request.url.query}" if request.url.query else "")


def _is_own_origin(request: Request) -> bool:
    # A proxy that ends TLS may pass the request on as plain HTTP.
    host, public = request.headers.get("host", ""), request.app.state.settings.public_url
    own = {f"{request.url.scheme}://{host}", f"https://{host}", *([public.rstrip("/")] if public else [])}
    return request.headers.get("origin", "").lower() in map(str.lower, own)
