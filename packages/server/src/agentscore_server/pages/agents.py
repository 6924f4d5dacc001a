"""The agents with their trends, and how to connect one."""

from fastapi import APIRouter, Depends, Request, Response

from agentscore_core.presentation.drift import percent_text
from agentscore_server.pages.asked import Asked
from agentscore_server.pages.charts import FRAME, plot_of
from agentscore_server.pages.links import url
from agentscore_server.pages.rendering import PageRoute, page
from agentscore_server.pages.visitors import reader
from agentscore_server.settings import is_plain_origin
from agentscore_server.store.trends import TREND_DAYS, agent_summaries

AGENTS_A_PAGE = 24

router = APIRouter(route_class=PageRoute, dependencies=[Depends(reader)])


@router.get("/")
def agents_page(request: Request) -> Response:
    number = Asked(request).number("page", 1, 10**6) or 1
    found = agent_summaries(request.app.state.database, offset=(number - 1) * AGENTS_A_PAGE, limit=AGENTS_A_PAGE + 1)
    if not found and number == 1:
        return empty_page(request)
    return page(
        request,
        "agents.html",
        agents=found[:AGENTS_A_PAGE],
        back=number > 1 and url("/", page=number - 1),
        onward=len(found) > AGENTS_A_PAGE and url("/", page=number + 1),
        trend_days=TREND_DAYS,
        frame=FRAME,
        plot_of=plot_of,
        percent_text=percent_text,
    )


@router.get("/connect")
def connect_page(request: Request) -> Response:
    return page(request, "connect.html", is_empty=False, address=_address(request))


def empty_page(request: Request) -> Response:
    return page(request, "connect.html", is_empty=True, address=_address(request), asked=Asked(request))


def _address(request: Request) -> str:
    """It goes into commands to be pasted, and the Host header could be anything."""
    address = (request.app.state.settings.public_url or str(request.base_url)).rstrip("/")
    return address if is_plain_origin(address) else "http://THIS-SERVER"
