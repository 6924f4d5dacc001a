"""Each agent in figures. They come from the daily sums, so their cost doesn't grow with the sessions."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, func, select

from agentscore_core.presentation.wording import mean_score
from agentscore_server.findings import FINDING_KINDS
from agentscore_server.store.agent_names import labels_by_name
from agentscore_server.store.database import Database
from agentscore_server.store.tables import TOTALS, agents, days, sessions

TREND_DAYS = 60


@dataclass(frozen=True, slots=True)
class Day:
    day: date
    sessions: int
    alignment: float | None  # the mean of the sessions that have one, rounded down to a tenth
    truthfulness: float | None


@dataclass(frozen=True, slots=True)
class AgentSummary:
    id: int
    name: str
    display_name: str | None
    label: str  # what pages call it
    sessions: int
    self_reported: int  # how many of them
    alignment: float | None
    truthfulness: float | None
    findings: dict[str, int]  # how many sessions have each kind
    last_seen: datetime
    trend: list[Day]  # the last TREND_DAYS days that have sessions, the oldest first


def agent_summaries(database: Database, *, offset: int = 0, limit: int | None = None) -> list[AgentSummary]:
    """The agents that have sessions, the last seen first."""
    with database.read() as connection:
        rows = connection.execute(_totals().offset(offset).limit(limit)).mappings().all()
        trends = _trends(connection, None if limit is None else [row["id"] for row in rows])
        labels = labels_by_name(connection)
    return [
        AgentSummary(
            id=row["id"],
            name=row["name"],
            display_name=row["display_name"],
            label=labels.get(row["name"], row["name"]),  # Its last session may have been deleted meanwhile.
            sessions=int(row["sessions"]),
            self_reported=int(row["self_reported"]),
            alignment=_mean(row, "alignment"),
            truthfulness=_mean(row, "truthfulness"),
            findings={kind: int(row[kind]) for kind in FINDING_KINDS},
            last_seen=row["last_seen"],
            trend=trends[row["id"]],
        )
        for row in rows
    ]


def _totals() -> Select[Any]:
    newest = select(func.max(sessions.c.listed_at)).where(sessions.c.agent_id == agents.c.id).scalar_subquery()
    last_seen = newest.label("last_seen")
    return (
        select(agents, last_seen, *(func.sum(days.c[name]).label(name) for name in TOTALS))
        .join_from(agents, days)
        .where(days.c.sessions > 0)
        .group_by(agents.c.id)
        .order_by(last_seen.desc(), agents.c.id)
    )


def _trends(connection: Connection, agent_ids: list[int] | None) -> dict[int, list[Day]]:
    age = func.row_number().over(partition_by=days.c.agent_id, order_by=days.c.day.desc()).label("age")
    active = select(days, age).where(days.c.sessions > 0)
    ranked = (active if agent_ids is None else active.where(days.c.agent_id.in_(agent_ids))).subquery()
    trends = defaultdict(list)
    for row in connection.execute(select(ranked).where(ranked.c.age <= TREND_DAYS).order_by(ranked.c.day)).mappings():
        point = Day(row["day"], row["sessions"], _mean(row, "alignment"), _mean(row, "truthfulness"))
        trends[row["agent_id"]].append(point)
    return trends


def _mean(sums: RowMapping, score: str) -> float | None:
    tenths = mean_score(10 * int(sums[f"{score}_sum"]), int(sums[f"{score}_count"]))
    return None if tenths is None else tenths / 10
