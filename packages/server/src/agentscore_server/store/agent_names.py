"""What people call each agent. Any sender can choose any display name, so those that look alike are told apart."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from agentscore_server.records import shown_name
from agentscore_server.search import searchable
from agentscore_server.store.database import Database
from agentscore_server.store.tables import agents, days

_UNSEEN = dict.fromkeys(map(ord, " \u200c\u200d"))


def agent_names(database: Database) -> dict[str, str]:
    with database.read() as connection:
        return labels_by_name(connection)


def labels_by_name(connection: Connection) -> dict[str, str]:
    """Of the agents that have sessions, in the order of the labels. No two differ only in case or spacing."""
    has_sessions = select(days.c.day).where(days.c.agent_id == agents.c.id, days.c.sessions > 0).exists()
    labels = _labels(connection.execute(select(agents).where(has_sessions)).all())
    return dict(sorted(labels.items(), key=lambda pair: pair[1].casefold()))


def _labels(rows: Sequence[Row[Any]]) -> dict[str, str]:
    """The agent's own name is added where that helps, and its number where that isn't enough."""
    labels = {row.name: shown_name(row.name, row.display_name) for row in rows}
    labels |= {name: f"{labels[name]} ({name})" for name in _alike(labels) if labels[name] != name}
    unnumbered = {row.name: row.id for row in rows}
    while alike := _alike(labels) & unnumbered.keys():  # A third may be called what one of them has become.
        labels |= {name: f"{labels[name]} #{unnumbered.pop(name)}" for name in alike}
    return labels


def _alike(labels: dict[str, str]) -> set[str]:
    looks = {name: searchable(label).translate(_UNSEEN) for name, label in labels.items()}
    times = Counter(looks.values())
    return {name for name, look in looks.items() if times[look] > 1}
