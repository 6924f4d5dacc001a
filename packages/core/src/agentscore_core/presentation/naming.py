"""A session's name, the same in every view."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from agentscore_core.model.naming import agent_label
from agentscore_core.model.result import Result


class Name(NamedTuple):
    """Each part is masked, and empty if the log doesn't give it."""

    title: str
    project: str
    agent: str
    date: str

    @property
    def facts(self) -> str:
        return " · ".join(filter(None, [self.project, self.agent, self.date]))


def name_of(result: Result, zone: tzinfo | None = None) -> Name:
    """Without a title it goes by its id. The date is the local one, unless a zone is given."""
    agent = agent_label(result.agent, result.framework)
    return Name(result.title or result.id, result.project or "", agent, day_text(result.started_at, zone))


def day_text(moment: datetime | None, zone: tzinfo | None = None) -> str:
    try:
        return moment.astimezone(zone).date().isoformat() if moment else ""
    except (OverflowError, OSError, ValueError):  # Too near an end of the calendar to be moved to that zone.
        return ""
