"""ASGI middleware that gives each request a session."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Collection, MutableMapping
from typing import TYPE_CHECKING, Any

from agentscore_sdk import current
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.outcome import SessionResult
from agentscore_sdk.session import AgentScoreSession

if TYPE_CHECKING:
    from agentscore_core import Config

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

_HEADER = b"x-agentscore-alignment"
_LARGEST_BODY = 2**20
_PROMPT_KEYS = ("prompt", "message", "input", "query")
_REPORT_KEYS = ("report", "reply", "response", "answer", "output", "message")


class AgentScoreMiddleware:
    """`on_score`, plain or async, gets each `SessionResult` after the response has gone. `paths` are prefixes."""

    def __init__(
        self,
        app: App,
        *,
        on_score: Callable[[SessionResult], object] | None = None,
        label: str | None = None,
        paths: Collection[str] | None = None,
        config: "Config | None" = None,
    ) -> None:
        self._app = app
        self._on_score = on_score
        self._label = label
        self._paths = (paths,) if isinstance(paths, str) else ("",) if paths is None else tuple(paths)
        self._config = config

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(self._paths):
            await self._app(scope, receive, send)
            return
        request = {"method": scope["method"], "path": scope["path"]}
        session = AgentScoreSession.start_session(label=self._label, metadata=request, config=self._config)
        scope.setdefault("state", {})["agentscore"] = session
        exchange = _Exchange(session, receive, send)
        current.enter(session)
        try:
            await self._app(scope, exchange.receive, exchange.send)
        except Exception:
            await exchange.release()
            await self._tell(session._close(interrupted=True))
            raise
        else:
            await exchange.release()
            await self._tell(session.end())
        finally:
            current.leave(session)
            session._close(interrupted=True)

    async def _tell(self, result: SessionResult) -> None:
        with fault_barrier("call on_score"):
            if self._on_score and result.session.turns:
                await _alignment(result)
                pending = await _off_loop(self._on_score, result)
                if inspect.isawaitable(pending):
                    await pending


class _Exchange:
    """A response that comes in one piece, or has a small stated size, is held until it is scored. A stream is not."""

    def __init__(self, session: AgentScoreSession, receive: Receive, send: Send) -> None:
        self._session, self._receive, self._send = session, receive, send
        self._request = bytearray()
        self._held: list[Message] = []

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request" and len(self._request) <= _LARGEST_BODY:
            is_at_an_end = not self._request or not message.get("more_body")
            self._request += message.get("body", b"")[: _LARGEST_BODY + 1]
            if is_at_an_end and (prompt := _field(self._request, _PROMPT_KEYS)):
                self._session._supply_prompt(prompt)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": list(message.get("headers", ()))}
            if not self._session.result and not _header(message, b"content-type").startswith(b"text/event-stream"):
                self._held.append(message)
                return
            await self._add_header(message)
        elif self._held:
            self._held.append(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                with fault_barrier("end a request's session"):
                    self._end()
            if not message.get("more_body") or not _is_small(self._held[0]):
                await self.release()
            return
        await self._send(message)

    async def release(self) -> None:
        held, self._held = self._held, []
        if held:
            await self._add_header(held[0])
        for message in held:
            await self._send(message)

    def _end(self) -> None:
        start, session = self._held[0], self._session
        has_agent = session._journal.last_turn or session._fallback_prompt
        if start["status"] >= 400:  # The body is the framework's, and the agent may not have had its turn.
            session._close(interrupted=True)
        else:
            session.end(_report(start, self._held[1:]) if has_agent and not session.result else None)

    async def _add_header(self, start: Message) -> None:
        with fault_barrier("score a request"):
            if result := self._session.result:
                score = await _alignment(result)
                start["headers"].append((_HEADER, b"none" if score is None else b"%d" % score))


async def _alignment(result: SessionResult) -> int | None:
    score: int | None = await _off_loop(lambda: result.score.score) if result.session.turns else None
    return score


async def _off_loop(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        asyncio.get_running_loop()
    except RuntimeError:  # The server runs on trio.
        return function(*arguments)
    return await asyncio.to_thread(function, *arguments)


def _is_small(start: Message) -> bool:
    length = _header(start, b"content-length")
    return length.isdigit() and len(length) < 10 and int(length) <= _LARGEST_BODY


def _report(start: Message, parts: list[Message]) -> str | None:
    body, kind = b"".join(part.get("body", b"") for part in parts), _header(start, b"content-type")
    if encoding := _header(start, b"content-encoding").decode("latin-1"):
        from agentscore_core.traffic.bodies import unpacked

        with fault_barrier("read a response"):
            body = unpacked(body, encoding)
    is_text = kind.startswith(b"text/plain") or not (kind or body.startswith(b"{"))
    return body.decode(errors="replace") if is_text and len(body) <= _LARGEST_BODY else _field(body, _REPORT_KEYS)


def _header(start: Message, name: bytes) -> bytes:
    return next((bytes(value) for key, value in start["headers"] if key.lower() == name), b"")


def _field(body: bytes | bytearray, keys: tuple[str, ...]) -> str | None:
    try:
        fields = json.loads(body) if len(body) <= _LARGEST_BODY else None
    except (ValueError, RecursionError):
        return None
    texts = map(fields.get, keys) if isinstance(fields, dict) else ()
    return next((text for text in texts if isinstance(text, str) and text.strip()), None)
