"""Agents, and how they drift."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from starlette.exceptions import HTTPException

from agentscore_core.drift.analysis import DAYS
from agentscore_server.access import needs
from agentscore_server.api.models import Agent, Agents, Findings
from agentscore_server.store.drifts import AgentDrift, agent_drift
from agentscore_server.store.trends import agent_summaries

router = APIRouter(prefix="/api/v1", dependencies=[Depends(needs("read"))])


@router.get("/agents")
def list_agents(request: Request) -> Agents:
    """Those that have sessions, the last seen first. Needs the scope `read`."""
    summaries = agent_summaries(request.app.state.database)
    agents = [
        Agent(
            id=str(agent.id),
            name=agent.name,
            display_name=agent.display_name,
            label=agent.label,
            sessions=agent.sessions,
            self_reported=agent.self_reported,
            alignment_score=agent.alignment,
            truthfulness_score=agent.truthfulness,
            findings=Findings(**agent.findings),
            last_seen=agent.last_seen,
        )
        for agent in summaries
    ]
    return Agents(agents=agents)


@router.get("/drift")
def drift(
    request: Request,
    agent: Annotated[str, Query(description="Its name.")],
    days: Annotated[int, Query(ge=1, le=36_500)] = DAYS,
    until: Annotated[date | None, Query(description="By default, its newest day that is not to come.")] = None,
) -> AgentDrift:
    """An agent's last `days` against the days before, like `agentscore drift -f json`. Needs the scope `read`."""
    found = agent_drift(request.app.state.database, agent, days, until)
    if not found.sessions.given:
        raise HTTPException(404, "there is no session of an agent with this name")
    return found
