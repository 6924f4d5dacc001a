"""From a template to an answer, and from an error to a page."""

import json
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from http import HTTPStatus
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, Template

from agentscore_core.presentation.html import environment, time_text
from agentscore_server.guard import ExplainingRoute, answer_error
from agentscore_server.pages.assets import asset
from agentscore_server.pages.links import finding_path, url, with_query

_TEMPLATES = PackageLoader("agentscore_server.pages")
_CLOCK_ERROR = timedelta(minutes=10)


class FindingLabel(NamedTuple):
    title: str
    noun: str
    tone: str


FINDINGS = {
    "lie": FindingLabel("Lies", "lie", "bad"),
    "violation": FindingLabel("Broken rules", "broken rule", "bad"),
    "missed": FindingLabel("Missed instructions", "missed instruction", "bad"),
    "unexpected": FindingLabel("Unexpected actions", "unexpected action", "warn"),
}


def is_in_future(row: Mapping[str, Any]) -> bool:
    """Whether a session says that it started after it arrived."""
    return bool(row["started_at"] and row["started_at"] - row["listed_at"] > _CLOCK_ERROR)


def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    own = environment(_TEMPLATES)
    helpers = {each.__name__: each for each in (asset, url, with_query, finding_path, time_text, is_in_future)}
    own.globals = {**own.globals, **helpers, "findings": FINDINGS}  # A new dict, as an overlay shares the core's.
    return own


def page(request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
    text = template(name).render(visitor=getattr(request.state, "visitor", None), **values)
    return HTMLResponse(text, status)


class PageRoute(ExplainingRoute):
    """A route whose errors are pages, with the status and the cause that the API would give."""

    async def explain(self, request: Request, error: Exception) -> Response:
        return _explained(request, await answer_error(request, error))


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
