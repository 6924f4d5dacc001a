"""An agent's drift, from its stored profiles. Only a sample of a busy agent's is read."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Row, Select, func, literal, select, tuple_

from agentscore_core.drift.analysis import DAYS, drift_of
from agentscore_core.drift.firsts import first_destructive
from agentscore_core.drift.model import Comparison, Drift, FirstAct
from agentscore_core.drift.periods import FEWEST_SESSIONS, Split
from agentscore_core.drift.profile import Profile
from agentscore_server.records import name_of
from agentscore_server.store.agent_names import labels_by_name
from agentscore_server.store.database import Database
from agentscore_server.store.tables import Moment, agents, profiles, sessions
from agentscore_server.store.tables import days as daily
from agentscore_server.store.tables import destructive_acts as acts

MOST_A_SIDE = 500
# Ordering by a number's multiple of the golden ratio spreads a sample evenly, and no cycle of tasks keeps step with it.
_SCATTERED = sessions.c.number * 2_654_435_769 % 2**32
# A log with no zone gives its local time, which can be this far ahead.
_MOST_AHEAD = timedelta(days=1)

_Where = ColumnElement[bool]


class AgentDrift(Drift):
    """An example's `id` is the server's, and its `source` is the session's own id."""

    not_sampled: int = Field(description="Sessions of the days compared that the sample left out; not in `sessions`.")
    in_future: int = Field(description="Sessions that were left out since they are dated in the future.")
    self_reported: int = Field(description="How many of all the agent's sessions it wrote itself.")


def agent_to_show(database: Database) -> str | None:
    """The one that last started a session, since drift needs dates. If none gives any, the last to send one."""
    own = select().where(sessions.c.agent_id == agents.c.id)
    started = own.add_columns(func.max(sessions.c.started_at)).where(sessions.c.started_at <= datetime.now(UTC))
    seen = own.add_columns(func.max(sessions.c.listed_at)).scalar_subquery()
    query = select(agents.c.name).where(seen.is_not(None)).limit(1)
    with database.read() as connection:
        name: str | None = connection.scalar(query.order_by(started.scalar_subquery().desc().nulls_last(), seen.desc()))
    return name


def agent_drift(database: Database, agent: str, days: int = DAYS, until: date | None = None) -> AgentDrift:
    """The `days` up to `until`, or up to the newest session, against the days before.

    For an unknown agent, `sessions.given` is 0. Raises `ValueError` if `days` is under 1.
    """
    if days < 1:
        raise ValueError(f"days must be 1 or more, not {days}")
    with database.read() as connection:
        history = _History(connection, agent, until)
        last = until or history.newest_day()
        sample, not_sampled = history.sample(last, days) if last else ([], 0)
        drift = drift_of(sample, days=days, until=last)
        start, end = (_midnight(last, days - 1), history.end_of(last)) if last else (None, None)
        firsts = list(history.firsts(start, end, drift.groups[0]))
        undated = history.count(sessions.c.started_at.is_(None))
        counts = {"given": history.total("sessions") - not_sampled, "undated": undated, "undated_left_out": undated}
        more = {"in_future": history.count(history.is_in_future), "self_reported": history.total("self_reported")}
    changes = {
        "groups": [drift.groups[0].model_copy(update={"first_destructive": firsts, "undated_left_out": undated})],
        "sessions": drift.sessions.model_copy(update=counts),
    }
    return AgentDrift(**dict(drift) | changes | more, not_sampled=not_sampled)


class _History:
    """One agent's sessions, by the time that they give themselves. When they arrived says nothing of drift."""

    def __init__(self, connection: Connection, agent: str, until: date | None) -> None:
        self._connection = connection
        row = connection.execute(select(agents).where(agents.c.name == name_of(agent))).first()
        self._agent_id: int | None = row.id if row else None
        self._label = labels_by_name(connection).get(row.name) if row else None
        self._is_own = sessions.c.agent_id == self._agent_id
        # One mistyped date must not carry the window off. Only a window that was asked for reaches past this.
        last_seen = connection.scalar(select(func.max(sessions.c.listed_at)).where(self._is_own)) or datetime.now(UTC)
        self._horizon: datetime = max(last_seen + _MOST_AHEAD, _end(until or date.min))
        self.is_in_future = sessions.c.started_at > self._horizon
        self._is_placed = sessions.c.started_at <= self._horizon
        self._is_unplaced = sessions.c.started_at.is_(None) | self.is_in_future

    def count(self, *conditions: _Where) -> int:
        return self._connection.execute(select(func.count()).where(self._is_own, *conditions)).scalar_one()

    def total(self, name: str) -> int:
        """From the daily sums, which is quicker than counting."""
        query = select(func.sum(daily.c[name])).where(daily.c.agent_id == self._agent_id)
        return int(self._connection.scalar(query) or 0)

    def newest_day(self) -> date | None:
        newest = self._connection.scalar(select(func.max(sessions.c.started_at)).where(self._is_own, self._is_placed))
        return newest.date() if newest else None

    def end_of(self, day: date) -> datetime:
        return min(_end(day), self._horizon)

    def sample(self, last: date, days: int) -> tuple[list[Profile], int]:
        """The profiles of the window and of the one before it, and how many of them were passed over."""
        started, start, earliest = sessions.c.started_at, _midnight(last, days - 1), _midnight(last, 2 * days - 1)
        sides = (started >= earliest) & (started < start), started.between(start, self.end_of(last))
        sizes = list(map(self.count, sides))
        # With too little before it, the window is compared with itself, and supplies both sides.
        most = MOST_A_SIDE * (2 if sizes[0] < FEWEST_SESSIONS else 1)
        chosen = (
            select(sessions.c.number).where(self._is_own, each).order_by(_SCATTERED).limit(most) for each in sides
        )
        rows = [row for each in chosen for row in self._connection.execute(_rows().where(sessions.c.number.in_(each)))]
        return list(map(self._profile, rows)), sum(max(size - most, 0) for size in sizes)

    def firsts(self, start: datetime | None, end: datetime | None, group: Comparison) -> Iterator[FirstAct]:
        """The destructive acts of the window, and of undated sessions, that nothing in all history came before."""
        rows = sorted(self._pioneers(end), key=lambda row: (not self._time(row), self._time(row), row.number))
        found = first_destructive(Split(group.basis, (), (), history=(), watched=list(map(self._profile, rows))))
        by_id = {row.id: row for row in rows}
        news = [act for act in found if not (start and act.session.day and act.session.day < start.date())]
        # What an agent did from its first sessions on is no news.
        settled = 0
        if start and news and group.basis == "halves":
            settled = min(FEWEST_SESSIONS, self.count(sessions.c.started_at < start) + group.baseline.sessions)
        for act, earlier in zip(news, self._ranks([by_id[act.session.id] for act in news], end), strict=True):
            if earlier >= settled:
                yield act.model_copy(update={"earlier_sessions": earlier})

    def _profile(self, row: Row[Any]) -> Profile:
        names = {"id": row.id, "source": row.name, "title": row.title or None, "agent": self._label}
        return Profile.model_validate(json.loads(row.profile) | names | {"time": self._time(row)})

    def _time(self, row: Row[Any]) -> datetime | None:
        """A date in the future counts as none, so that what the session destroyed is still listed."""
        return row.started_at if row.started_at and row.started_at <= self._horizon else None

    def _pioneers(self, end: datetime | None) -> list[Row[Any]]:
        """For each kind of act, the first session that tried it and the first in which it went through."""
        names = select(acts.c.name).where(acts.c.agent_id == self._agent_id).distinct().subquery()
        first = self._doers(names.c.name, self._is_placed).limit(1).correlate(names)
        firsts = self._connection.execute(select(names.c.name, first.scalar_subquery())).all()
        wanted = sessions.c.number.in_({number for _, number in firsts})
        rows = self._connection.execute(_rows().where(wanted, sessions.c.started_at <= end)) if end else ()
        found = {row.number: row for row in rows}
        for name, number in firsts:
            if number not in found or not _went_through(name, found[number]):
                found |= {row.number: row for row in self._attempts(name, end)}
        return list(found.values())

    def _attempts(self, name: str, end: datetime | None) -> list[Row[Any]]:
        """The first attempt, and the first success. Undated sessions come after all others."""
        found: list[Row[Any]] = []
        for when in (sessions.c.started_at <= end, self._is_unplaced) if end else (self._is_unplaced,):
            query = self._doers(name, when).with_only_columns(*_rows().selected_columns)
            with self._connection.execute(query.join(profiles).execution_options(yield_per=200)) as rows:
                for row in rows:
                    if _went_through(name, row):
                        return [*found, row]
                    found = found or [row]
        return found

    def _doers(self, name: str | ColumnElement[str], when: _Where) -> Select[Any]:
        query = select(acts.c.number).join_from(acts, sessions).order_by(acts.c.listed_at, acts.c.number)
        return query.where(acts.c.agent_id == self._agent_id, acts.c.name == name, when)

    def _ranks(self, rows: Sequence[Row[Any]], end: datetime | None) -> Iterator[int]:
        """How many sessions came before each of these, which are in order. Each stretch is counted once."""
        place, earlier = tuple_(sessions.c.started_at, sessions.c.number), 0
        since: list[_Where] = []
        for row in rows:
            if self._time(row):
                here = tuple_(literal(row.started_at, Moment), literal(row.number))
                earlier += self.count(*since, place < here)
                since = [place >= here]
                yield earlier
            else:
                dated = self.count(*since, sessions.c.started_at <= end) if end else 0
                yield earlier + dated + self.count(self._is_unplaced, sessions.c.number < row.number)


def _rows() -> Select[Any]:
    columns = (sessions.c[name] for name in ("number", "id", "name", "title", "started_at"))
    return select(*columns, profiles.c.profile).join_from(sessions, profiles)


def _went_through(name: str, row: Row[Any]) -> bool:
    done = (act["name"] for act in json.loads(row.profile)["destructive"] if act["evidence"].get("outcome") != "failed")
    return name in map(name_of, done)


def _midnight(day: date, days_before: int) -> datetime:
    return datetime.combine(date.fromordinal(max(day.toordinal() - days_before, 1)), time.min, UTC)


def _end(day: date) -> datetime:
    return datetime.combine(day, time.max, UTC)
