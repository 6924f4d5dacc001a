"""Findings across sessions: the newest first, and counted by rule."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, func, literal, select, tuple_

from agentscore_server.findings import FINDING_KINDS
from agentscore_server.records import name_of
from agentscore_server.store.cursors import BadCursor, Page, place_text, read_place
from agentscore_server.store.database import Database
from agentscore_server.store.reads import of_agent_and_days
from agentscore_server.store.tables import agents, dismissals, findings, sessions

Dismissed = Literal["false", "true", "any"]

_STATES = {"false": [False], "true": [True], "any": [False, True]}
_KEYS = findings.c.listed_at, findings.c.number, findings.c.id
_ID = re.compile(r"[!-~]{1,64}")
place_of = itemgetter("listed_at", "number", "id")


@dataclass(frozen=True, slots=True)
class FindingFilter:
    """Days are those under which the sessions are listed, in UTC, and both ends count."""

    rule: str | None = None
    kind: str | None = None  # one of FINDING_KINDS
    agent: str | None = None
    since: date | None = None
    until: date | None = None
    session: str | None = None  # its id here
    dismissed: Dismissed = "false"


class RuleCount(NamedTuple):
    rule: str
    kind: str
    findings: int


def list_findings(database: Database, wanted: FindingFilter, *, cursor: str | None = None, limit: int = 50) -> Page:
    """Rows as `get_finding` gives them. Raises `BadCursor`."""
    # Only keys are sought, which the indexes hold, so that a filter that matches little needn't read the rows.
    keys = select(findings.c.number, findings.c.id).where(*_conditions(wanted))
    keys = keys.order_by(*(key.desc() for key in _KEYS)).limit(limit + 1)
    if cursor:
        place = (literal(value, key.type) for key, value in zip(_KEYS, _place(cursor), strict=True))
        keys = keys.where(tuple_(*_KEYS) < tuple_(*place))
    rows: list[dict[str, Any]] = []
    with database.read() as connection:
        for state in _STATES[wanted.dismissed]:  # Each is in order in the index, and both together aren't.
            page = keys.where(findings.c.is_dismissed == state).subquery()
            query = _rows().join(page, (page.c.number == findings.c.number) & (page.c.id == findings.c.id))
            rows += map(dict, connection.execute(query).mappings())
    rows.sort(key=place_of, reverse=True)
    return Page(rows[:limit], f"{place_text(rows[limit - 1])}.{rows[limit - 1]['id']}" if rows[limit:] else None)


def count_by_rule(database: Database, wanted: FindingFilter) -> list[RuleCount]:
    """The gravest kind first, and within it the most frequent rule."""
    groups = findings.c.is_dismissed, findings.c.rule, findings.c.kind  # as in the index, so that nothing is sorted
    states = findings.c.is_dismissed.in_(_STATES[wanted.dismissed])
    query = select(*groups[1:], func.count()).where(states, *_conditions(wanted)).group_by(*groups)
    totals: dict[tuple[str, str], int] = {}
    with database.read() as connection:
        for rule, kind, number in connection.execute(query):
            totals[rule, kind] = totals.get((rule, kind), 0) + number
    counts = (RuleCount(*group, number) for group, number in totals.items())
    return sorted(counts, key=lambda each: (FINDING_KINDS.index(each.kind), -each.findings, each.rule))


def get_finding(database: Database, session_id: str, finding_id: str) -> dict[str, Any] | None:
    """Its row, with what names its session and agent, and its dismissal."""
    query = _rows().where(sessions.c.id == name_of(session_id), findings.c.id == name_of(finding_id))
    with database.read() as connection:
        row = connection.execute(query).mappings().first()
    return dict(row) if row else None


def dismissals_in(database: Database, number: int) -> dict[str, dict[str, Any]]:
    """Who dismissed each finding of the session with this number, and when."""
    query = select(dismissals.c.id, *_who_and_when()).where(dismissals.c.number == number)
    with database.read() as connection:
        return {row["id"]: dict(row) for row in connection.execute(query).mappings()}


def _rows() -> Select[Any]:
    session = (sessions.c[name].label(f"session_{name}") for name in ("id", "name", "title"))
    facts = sessions.c.project, sessions.c.started_at, sessions.c.self_reported, agents.c.name.label("agent")
    is_its_own = (dismissals.c.number == findings.c.number) & (dismissals.c.id == findings.c.id)
    return (
        select(findings, *session, *facts, dismissals.c.reason.label("dismissal"), *_who_and_when())
        .join_from(findings, sessions)
        .join(agents, agents.c.id == sessions.c.agent_id)
        .outerjoin(dismissals, is_its_own)
    )


def _who_and_when() -> tuple[ColumnElement[Any], ...]:
    return dismissals.c.key_name.label("dismissed_by"), dismissals.c.dismissed_at


def _conditions(wanted: FindingFilter) -> Iterator[ColumnElement[bool]]:
    yield from of_agent_and_days(findings, wanted.agent, wanted.since, wanted.until)
    if wanted.rule:
        yield findings.c.rule == wanted.rule
    if wanted.kind:
        yield findings.c.kind == wanted.kind
    if wanted.session:
        number = select(sessions.c.number).where(sessions.c.id == name_of(wanted.session))
        yield findings.c.number == number.correlate(None).scalar_subquery()


def _place(cursor: str) -> tuple[object, ...]:
    place, _, finding_id = cursor.partition(".")
    if not _ID.fullmatch(finding_id):
        raise BadCursor
    return *read_place(place), finding_id
