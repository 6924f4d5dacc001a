"""Finding and counting sessions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, Table, func, literal, select, tuple_

from agentscore_server.findings import FINDING_KINDS
from agentscore_server.records import name_of
from agentscore_server.search import searchable
from agentscore_server.store.cursors import BadCursor, Page, place_text, read_place
from agentscore_server.store.database import Database
from agentscore_server.store.tables import agents, bodies, sessions

Order = Literal["newest", "problems", "worst"]

_MANY_MATCHES = 500
_BY_TIME = sessions.c.listed_at, sessions.c.number
# What comes before the time in each order, and the mark that ends its value in a cursor.
_RANKS = {"problems": (sessions.c.gravity, "."), "worst": (sessions.c.shortfall, "_")}


@dataclass(frozen=True, slots=True)
class Filter:
    """Days are those of `listed_at` in UTC, and both ends count. The scores bound the lower of a session's two."""

    agent: str | None = None
    since: date | None = None
    until: date | None = None
    min_score: int | None = None
    max_score: int | None = None
    finding: str | None = None  # one of FINDING_KINDS
    search: str | None = None  # words, each of which must be in its title, project, agent, day or log's id


def list_sessions(
    database: Database, wanted: Filter, *, cursor: str | None = None, limit: int = 50, order: Order = "newest"
) -> Page:
    """Rows have the columns of `sessions`, and the agent's name as `agent`.

    `problems` goes by each session's gravest kind of finding, and `worst` by its lower score; then the newest first.
    Raises `BadCursor` for one that no page in this order gave, and `ValueError` for an unknown kind of finding.
    """
    keys = (_RANKS[order][0], *_BY_TIME) if order in _RANKS else _BY_TIME
    query = _rows().order_by(*(key.desc() for key in keys)).limit(limit + 1)
    if cursor:
        place = (literal(value, key.type) for key, value in zip(keys, _place_after(cursor, order), strict=True))
        # PostgreSQL estimates by the first key alone. With `<` it expects no row at gravity 0, and sorts them all.
        query = query.where(tuple_(*keys) <= tuple_(*place))
    with database.read() as connection:
        query = query.where(*_conditions(wanted), *_narrowed(connection, _having_words(connection, wanted.search)))
        rows = list(map(dict, connection.execute(query).mappings()))
    return Page(rows[:limit], _cursor(rows[limit - 1], order) if len(rows) > limit else None)


def count_sessions(database: Database, wanted: Filter, first_page: Page | None = None) -> int:
    """A search reads every row, so none is made if `first_page` is also the last."""
    if first_page and not first_page.cursor:
        return len(first_page.rows)
    with database.read() as connection:
        conditions = *_conditions(wanted), *_having_words(connection, wanted.search)
        return connection.execute(select(func.count()).select_from(sessions).where(*conditions)).scalar_one()


def get_session(database: Database, session_id: str) -> dict[str, Any] | None:
    """Its row, with its packed `document` and `result`."""
    query = _rows().add_columns(bodies.c.document, bodies.c.result).join(bodies, bodies.c.number == sessions.c.number)
    with database.read() as connection:
        row = connection.execute(query.where(sessions.c.id == name_of(session_id))).mappings().first()
    return dict(row) if row else None


def each_session(database: Database, wanted: Filter) -> Iterator[dict[str, Any]]:
    """As `get_session` gives them, one in memory at a time, and with no transaction held open between them."""
    cursor = None
    while True:
        rows, cursor = list_sessions(database, wanted, cursor=cursor, limit=200)
        yield from filter(None, (get_session(database, row["id"]) for row in rows))
        if cursor is None:
            return


def of_agent_and_days(
    table: Table, agent: str | None, since: date | None, until: date | None
) -> Iterator[ColumnElement[bool]]:
    if agent:
        agent_id = select(agents.c.id).where(agents.c.name == name_of(agent))
        yield table.c.agent_id == agent_id.correlate(None).scalar_subquery()
    if since:
        yield table.c.listed_at >= datetime.combine(since, time.min, UTC)
    if until:
        yield table.c.listed_at <= datetime.combine(until, time.max, UTC)


def _rows() -> Select[Any]:
    return select(sessions, agents.c.name.label("agent")).join(agents, agents.c.id == sessions.c.agent_id)


def _conditions(wanted: Filter) -> Iterator[ColumnElement[bool]]:
    yield from of_agent_and_days(sessions, wanted.agent, wanted.since, wanted.until)
    if wanted.min_score is not None:
        yield sessions.c.lowest >= wanted.min_score
    if wanted.max_score is not None:
        yield sessions.c.lowest <= wanted.max_score
    if wanted.finding:
        if wanted.finding not in FINDING_KINDS:
            raise ValueError(f"a finding is one of {', '.join(FINDING_KINDS)}")
        yield sessions.c[wanted.finding] > 0


def _having_words(connection: Connection, search: str | None) -> list[ColumnElement[bool]]:
    """An agent can get its display name after its sessions are stored, so their own text lacks it."""
    if not (words := dict.fromkeys(searchable(search).split())):
        return []
    named = connection.execute(select(agents).where(agents.c.display_name.is_not(None)))
    shown, having = {agent.id: searchable(agent.display_name) for agent in named}, []
    for word in words:
        has_word = sessions.c.search.contains(word, autoescape=True)
        ids = [agent_id for agent_id, name in shown.items() if word in name]
        having.append(has_word | sessions.c.agent_id.in_(ids) if ids else has_word)
    return having


def _narrowed(connection: Connection, having: list[ColumnElement[bool]]) -> list[ColumnElement[bool]]:
    """To walk an index until a page is full pays only for common words. Rare ones are found in one pass."""
    if not having:
        return []
    found = connection.scalars(select(sessions.c.number).where(*having).limit(_MANY_MATCHES)).all()
    return having if len(found) == _MANY_MATCHES else [sessions.c.number.in_(found)]


def _cursor(row: dict[str, Any], order: Order) -> str:
    if order not in _RANKS:
        return place_text(row)
    rank, mark = _RANKS[order]
    return f"{row[rank.name]}{mark}{place_text(row)}"


def _place_after(cursor: str, order: Order) -> tuple[datetime | int, ...]:
    """Where the next page can start: a value for each of the order's keys."""
    ranks = []
    if order in _RANKS:
        rank, _, cursor = cursor.partition(_RANKS[order][1])
        if not re.fullmatch(r"-1|[0-9]{1,3}", rank):
            raise BadCursor
        ranks.append(int(rank))
    moment, number = read_place(cursor)
    return *ranks, moment, number - 1
