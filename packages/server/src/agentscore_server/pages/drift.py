"""One agent's drift."""

from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException

from agentscore_core.drift.analysis import DAYS
from agentscore_core.presentation.html.drift import drift_fragment
from agentscore_server.pages.agents import empty_page
from agentscore_server.pages.asked import Asked
from agentscore_server.pages.rendering import PageRoute, page
from agentscore_server.pages.visitors import reader
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.drifts import agent_drift, agent_to_show

_MOST_DAYS = 3650

router = APIRouter(route_class=PageRoute, dependencies=[Depends(reader)])


@router.get("/drift")
def drift_page(request: Request) -> Response:
    database, asked = request.app.state.database, Asked(request)
    agent = asked["agent"] or agent_to_show(database)
    if agent is None:
        return empty_page(request)
    days = asked.number("days", 1, _MOST_DAYS) or DAYS
    drift = agent_drift(database, agent, days, asked.day("until"))
    if not drift.sessions.given:
        raise HTTPException(404, "there is no agent of this name")
    return page(
        request,
        "agent_drift.html",
        agent=agent,
        agents=agent_names(database),
        asked=asked,
        days=days,
        most_days=_MOST_DAYS,
        drift=drift,
        view=drift_fragment(drift, lambda example: f"/sessions/{example.id}"),
    )
