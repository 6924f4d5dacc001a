"""What holds for every route: security headers, bounded bodies, and errors that are `{"error": ...}`."""

import asyncio
import logging
import zlib
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentscore_server.limits import come_back
from agentscore_server.store.database import cause_of
from agentscore_server.store.outages import OUTAGES, ReadOnly
from agentscore_server.worker import describe

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
BODY_SECONDS = 120.0
_MAY_BE_PACKED = "agentscore.may_be_packed"
_PACKINGS = ("gzip", "deflate")
_MOST_GZIP_MEMBERS = 100
log = logging.getLogger("agentscore.server")


def add_guard(app: FastAPI, max_body_bytes: int) -> None:
    app.add_middleware(_Guard, max_body_bytes=max_body_bytes)
    for kind in HTTPException, RequestValidationError, ClientDisconnect, *OUTAGES:
        app.add_exception_handler(kind, answer_error)


async def answer_error(request: Request, error: Exception) -> JSONResponse:
    refusal = refusal_for(error)
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)


class ExplainingRoute(APIRoute):
    """A route whose errors take another form than the API's."""

    async def explain(self, request: Request, error: Exception) -> Response:
        raise NotImplementedError

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                return await self.explain(request, error)

        return handle_or_explain


def unavailable(state: str = "unavailable") -> HTTPException:
    return come_back(503, f"the database is {state}; try again shortly", 2)


def accept_packed_body(request: Request) -> None:
    """The route then reads the body unpacked, and the limit on its size holds for that too."""
    request.scope[_MAY_BE_PACKED] = True


def refusal_for(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return HTTPException(400, f"{problem['loc'][-1]}: {problem['msg']}")
    if isinstance(error, ClientDisconnect):
        return HTTPException(400, "the body was cut short")
    if isinstance(error, OUTAGES):
        log.error("the database is unavailable: %s", cause_of(error))
        return unavailable("read-only for now") if isinstance(error, ReadOnly) else unavailable()
    log.error("a request failed: %s", describe(error))
    return HTTPException(500, "the server failed; its log says where")


class _Guard:
    def __init__(self, app: ASGIApp, max_body_bytes: int) -> None:
        self._app = app
        self._max_body_bytes = max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        has_begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, headers = True, MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        is_read = scope["method"] in ("POST", "PUT", "PATCH")
        try:
            await self._app(
                scope, _Body(scope, receive, self._max_body_bytes) if is_read else receive, send_with_headers
            )
        except Exception as error:
            # It goes no further, or its message would be logged. An answer left unfinished drops the connection.
            answer = await answer_error(Request(scope), error)
            if not has_begun:
                await answer(scope, receive, send_with_headers)


class _Body:
    """The limits apply once a route reads the body, which is after it has checked the key."""

    def __init__(self, scope: Scope, receive: Receive, most: int) -> None:
        self._scope = scope
        self._headers = Headers(scope=scope)
        self._receive = receive
        self._most = most
        self._size = 0
        self._unpacker: _Unpacker | None = None
        self._deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def __call__(self) -> Message:
        if (encoding := self._headers.get("content-encoding", "identity").lower()) != "identity":
            if not self._scope.get(_MAY_BE_PACKED):
                raise HTTPException(415, "send the body uncompressed, without Content-Encoding")
            if encoding not in _PACKINGS:
                raise HTTPException(415, "send the body uncompressed, or compressed with gzip")
            self._unpacker = self._unpacker or _Unpacker(self._most)
        stated = self._headers.get("content-length", "")
        self._check(int(stated) if stated.isdecimal() else 0)
        try:
            async with asyncio.timeout_at(self._deadline):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, f"the body took more than {BODY_SECONDS:g} seconds to arrive") from None
        self._size += len(message.get("body", b""))
        self._check(self._size)
        if self._unpacker and message["type"] == "http.request":
            message["body"] = await run_in_threadpool(self._unpacker.unpacked, message)
            self._check(self._unpacker.size, " once it is unpacked")
        if not message.get("more_body"):
            self._deadline = None
        return message

    def _check(self, size: int, when: str = "") -> None:
        if size > self._most:
            raise HTTPException(413, f"the body is too large{when}: this server takes up to {self._most / 2**20:g} MB")


class _Unpacker:
    """It stops one byte past `most`, so a small body can't fill the memory."""

    def __init__(self, most: int) -> None:
        self.size = 0
        self._most = most
        self._members = 0
        self._stream: zlib._Decompress | None = None

    def unpacked(self, message: Message) -> bytes:
        packed, pieces = message.get("body", b""), []
        while packed and self.size <= self._most:
            if self._stream is None:
                self._stream, self._members = zlib.decompressobj(zlib.MAX_WBITS | 32), self._members + 1
            if self._members > _MOST_GZIP_MEMBERS:
                raise HTTPException(400, f"the body has more than {_MOST_GZIP_MEMBERS} gzip members")
            try:
                pieces.append(self._stream.decompress(packed, self._most + 1 - self.size))
            except zlib.error:
                raise HTTPException(400, "the body is not compressed as its Content-Encoding says") from None
            self.size, packed = self.size + len(pieces[-1]), self._stream.unused_data
            if self._stream.eof:
                self._stream = None
        if self._stream and not message.get("more_body") and self.size <= self._most:
            raise HTTPException(400, "the compressed body is cut short")
        return b"".join(pieces)
