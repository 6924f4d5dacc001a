"""From a template to an answer, and from an error to a page."""

import json
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import PackageLoader

from agentscore_core.presentation.html.pages import environment
from agentscore_core.presentation.html.session_view import time_text
from agentscore_server.guard import answer_error
from agentscore_server.pages.assets import asset
from agentscore_server.records import shown_name

_TEMPLATES = PackageLoader("agentscore_server.pages")


class Finding(NamedTuple):
    title: str
    noun: str
    tone: str


FINDINGS = {
    "lie": Finding("Lies", "lie", "bad"),
    "violation": Finding("Broken rules", "broken rule", "bad"),
    "missed": Finding("Missed instructions", "missed instruction", "bad"),
    "unexpected": Finding("Unexpected actions", "unexpected action", "warn"),
}


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    shared = {"asset": asset, "url": url, "time_text": time_text, "findings": FINDINGS, "shown_name": shown_name}
    visitor = getattr(request.state, "visitor", None)
    text = environment(_TEMPLATES).get_template(template).render(shared, visitor=visitor, **values)
    return HTMLResponse(text, status)


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


class PageRoute(APIRoute):
    """A route whose errors are pages, with the status and the cause that the API would give."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                return _explained(request, await answer_error(request, error))

        return handle_or_explain


async def answer_unrouted(request: Request, error: Exception) -> Response:
    """A page for a browser, and JSON for any other client."""
    answer = await answer_error(request, error)
    is_browsing = "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/")
    return _explained(request, answer) if is_browsing else answer


def _explained(request: Request, answer: Response) -> Response:
    cause, phrase = json.loads(bytes(answer.body))["error"], HTTPStatus(answer.status_code).phrase
    message = "There is no such page." if cause == phrase else f"{cause[:1].upper()}{cause[1:]}."
    shown = page(request, "error.html", answer.status_code, title=phrase.capitalize(), message=message)
    shown.headers.update({name: value for name, value in answer.headers.items() if not name.startswith("content-")})
    return shown
