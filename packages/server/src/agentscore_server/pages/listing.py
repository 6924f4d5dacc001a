"""Sessions, filtered and paged."""

from dataclasses import asdict
from functools import partial

from fastapi import APIRouter, Depends, Request, Response

from agentscore_server.pages.agents import empty_page
from agentscore_server.pages.asked import Asked
from agentscore_server.pages.links import url
from agentscore_server.pages.rendering import FINDINGS, PageRoute, page
from agentscore_server.pages.visitors import reader
from agentscore_server.search import LONGEST_SEARCH
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.reads import Filter, Order, count_sessions, list_sessions

_ORDERS: dict[Order, str] = {"problems": "Problems first", "worst": "Worst score first", "newest": "Newest first"}

router = APIRouter(route_class=PageRoute, dependencies=[Depends(reader)])


@router.get("/sessions")
def sessions_page(request: Request) -> Response:
    database, asked = request.app.state.database, Asked(request)
    if not (agents := agent_names(database)):
        return empty_page(request)
    wanted, order = _filter(asked), _order(asked)
    found, cursor = asked.page(partial(list_sessions, database, wanted, order=order))
    link = partial(url, "/sessions", **asdict(wanted))
    here = link(order=order if cursor or order != "problems" else None, cursor=cursor)
    return page(
        request,
        "sessions.html",
        rows=found.rows,
        total=count_sessions(database, wanted, None if cursor else found),
        asked=asked,
        agents=agents,
        kinds={kind: finding.title for kind, finding in FINDINGS.items()},
        orders=_ORDERS,
        order=order,
        longest_search=LONGEST_SEARCH,
        is_filtered=wanted != Filter(),
        here=None if here == "/sessions" else here,
        back=cursor and link(order=order),
        onward=found.cursor and link(order=order, cursor=found.cursor),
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
    return asked.one_of("order", _ORDERS) or ("newest" if asked["cursor"] else "problems")
