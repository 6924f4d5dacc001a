"""Sessions, filtered and paged."""

from dataclasses import asdict

from fastapi import APIRouter, Depends, Request, Response

from agentscore_server.pages.agents import empty_page
from agentscore_server.pages.asked import Asked
from agentscore_server.pages.rendering import FINDINGS, PageRoute, page, url
from agentscore_server.pages.visitors import reader
from agentscore_server.search import LONGEST_SEARCH
from agentscore_server.store.reads import Filter, Order, list_sessions
from agentscore_server.store.trends import agent_names

_ORDERS = {"problems": "Problems first", "newest": "Newest first"}

router = APIRouter(route_class=PageRoute, dependencies=[Depends(reader)])


@router.get("/sessions")
def sessions_page(request: Request) -> Response:
    database, asked = request.app.state.database, Asked(request)
    if not (agents := agent_names(database)):
        return empty_page(request)
    wanted, order = _filter(asked), _order(asked)
    try:
        found = list_sessions(database, wanted, cursor=asked["cursor"], order=order)
    except ValueError:
        asked.complaints.append("The link to that page is damaged, so this is the first page.")
        found = list_sessions(database, wanted, order=order)
    return page(
        request,
        "sessions.html",
        rows=found.rows,
        asked=asked,
        agents=agents,
        kinds={kind: finding.title for kind, finding in FINDINGS.items()},
        orders=_ORDERS,
        order=order,
        longest_search=LONGEST_SEARCH,
        is_filtered=wanted != Filter(),
        deleted=asked["deleted"],
        back=asked["cursor"] and url("/sessions", **asdict(wanted), order=order),
        onward=found.cursor and url("/sessions", **asdict(wanted), order=order, cursor=found.cursor),
    )


def _filter(asked: Asked) -> Filter:
    return Filter(
        agent=asked["agent"] or None,
        since=asked.day("since"),
        until=asked.day("until"),
        min_score=asked.number("min_score", 0, 100),
        max_score=asked.number("max_score", 0, 100),
        finding=asked.one_of("finding", FINDINGS),
        search=asked.text("search", LONGEST_SEARCH),
    )


def _order(asked: Asked) -> Order:
    """A link to a later page that names no order is from release 0.1, which had only the newest first."""
    named = asked.one_of("order", _ORDERS)
    return "newest" if named == "newest" or (asked["cursor"] and not named) else "problems"
