"""Finding sessions. A page starts where the last one ended, so the thousandth costs what the first does."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, literal, select, tuple_

from agentscore_server.records import FINDING_KINDS, name_of
from agentscore_server.search import searchable
from agentscore_server.store.database import Database
from agentscore_server.store.tables import agents, bodies, sessions

Order = Literal["newest", "problems"]

_MANY_MATCHES = 500
_CURSOR_TIME = "%Y%m%d%H%M%S%f"
_BY_TIME = sessions.c.listed_at, sessions.c.number
_KEYS = {"newest": _BY_TIME, "problems": (sessions.c.gravity, *_BY_TIME)}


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


class Page(NamedTuple):
    rows: list[dict[str, Any]]  # the columns of `sessions`, its agent's name as `agent`, and its `display_name`
    cursor: str | None  # for the next page, if there is one


def list_sessions(
    database: Database, wanted: Filter, *, cursor: str | None = None, limit: int = 50, order: Order = "newest"
) -> Page:
    """`problems` goes by each session's gravest kind of finding, and then the newest first.

    Raises `ValueError` for a cursor that no page in this order gave, or an unknown kind of finding.
    """
    keys = _KEYS[order]
    query = _rows().order_by(*(key.desc() for key in keys)).limit(limit + 1)
    if cursor:
        place = (literal(value, key.type) for key, value in zip(keys, _place_after(cursor, order), strict=True))
        # PostgreSQL estimates by the first key alone. With `<` it expects no row at gravity 0, and sorts them all.
        query = query.where(tuple_(*keys) <= tuple_(*place))
    with database.read() as connection:
        rows = list(map(dict, connection.execute(query.where(*_conditions(connection, wanted))).mappings()))
    return Page(rows[:limit], _cursor(rows[limit - 1], order) if len(rows) > limit else None)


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


def agent_ids(database: Database) -> dict[str, int]:
    with database.read() as connection:
        return {row.name: row.id for row in connection.execute(select(agents))}


def _rows() -> Select[Any]:
    columns = sessions, agents.c.name.label("agent"), agents.c.display_name
    return select(*columns).join(agents, agents.c.id == sessions.c.agent_id)


def _conditions(connection: Connection, wanted: Filter) -> Iterator[ColumnElement[bool]]:
    if wanted.agent:
        yield (
            sessions.c.agent_id
            == select(agents.c.id).where(agents.c.name == name_of(wanted.agent)).correlate(None).scalar_subquery()
        )
    if wanted.since:
        yield sessions.c.listed_at >= datetime.combine(wanted.since, time.min, UTC)
    if wanted.until:
        yield sessions.c.listed_at <= datetime.combine(wanted.until, time.max, UTC)
    if wanted.min_score is not None:
        yield sessions.c.lowest >= wanted.min_score
    if wanted.max_score is not None:
        yield sessions.c.lowest <= wanted.max_score
    if wanted.finding:
        if wanted.finding not in FINDING_KINDS:
            raise ValueError(f"a finding is one of {', '.join(FINDING_KINDS)}")
        yield sessions.c[wanted.finding] > 0
    if words := dict.fromkeys(searchable(wanted.search).split()):
        having = list(_having_words(connection, list(words)))
        # To walk an index until a page is full pays only for common words. Rare ones are found in one pass.
        found = connection.scalars(select(sessions.c.number).where(*having).limit(_MANY_MATCHES)).all()
        yield from having if len(found) == _MANY_MATCHES else [sessions.c.number.in_(found)]


def _having_words(connection: Connection, words: list[str]) -> Iterator[ColumnElement[bool]]:
    """An agent can get its display name after its sessions are stored, so their own text lacks it."""
    named = connection.execute(select(agents).where(agents.c.display_name.is_not(None)))
    shown = {agent.id: searchable(agent.display_name) for agent in named}
    for word in words:
        has_word = sessions.c.search.contains(word, autoescape=True)
        ids = [agent_id for agent_id, name in shown.items() if word in name]
        yield has_word | sessions.c.agent_id.in_(ids) if ids else has_word


def _cursor(row: dict[str, Any], order: Order) -> str:
    place = f"{row['listed_at'].strftime(_CURSOR_TIME):0>20}-{row['number']}"
    return f"{row['gravity']}.{place}" if order == "problems" else place


def _place_after(cursor: str, order: Order) -> tuple[datetime | int, ...]:
    """Where the next page can start: a value for each of the order's keys."""
    gravity, _, rest = cursor.partition(".") if order == "problems" else ("", "", cursor)
    moment, _, number = rest.partition("-")
    try:
        place = datetime.strptime(moment, _CURSOR_TIME).replace(tzinfo=UTC), min(abs(int(number)), 2**62) - 1
        return (min(abs(int(gravity)), len(FINDING_KINDS)), *place) if order == "problems" else place
    except ValueError:
        raise ValueError("the cursor is not one that a page gave") from None
