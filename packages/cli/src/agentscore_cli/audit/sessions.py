"""The sessions that an audit shows: each once, with what was dismissed taken out, and the worst first."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from agentscore_cli.audit.cache import Entry, Stored
from agentscore_cli.audit.selection import Selection
from agentscore_cli.audit.settings import Settings
from agentscore_cli.exits import CommandError
from agentscore_core import Config
from agentscore_core.model.errors import ConfigError
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, concern
from agentscore_core.presentation.naming import name_of
from agentscore_core.readers.io.project_rules import local_dismissals
from agentscore_core.results.figures import with_dismissals

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORT_ID = 8
_MOST_CHOICES = 20


@dataclass(frozen=True, slots=True)
class Audited:
    log: str
    stored: Stored
    result: Result

    def time_of(self, finding: Finding) -> datetime | None:
        """The end of the last turn in which it happened."""
        times = self.stored.turn_times[max(finding.turns) - 1 :][:1]
        seconds = next(filter(None, [*times, self.stored.facts.active_at]), None)
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def audited_sessions(
    entries: list[Entry], selection: Selection, settings: Settings, here: dict[str, str], report: Callable[[str], None]
) -> list[Audited]:
    """The entries come newest first. `here` is what the current folder's project has dismissed."""

    @cache
    def config_of(folder: Path | None) -> Config:
        config = settings.of(folder).with_dismissed(here)
        try:
            return config.with_dismissed(local_dismissals(folder))
        except ConfigError as error:
            report(str(error))
            return config

    copies: dict[object, list[Audited]] = defaultdict(list)
    for entry in entries:
        for stored in (each for each in entry.sessions if selection.wants(each.facts)):
            result = with_dismissals(stored.read_result(), config_of(stored.facts.folder))
            # An agent may keep a copy of a log, as an archive or a backup.
            identity = result.framework, result.id, result.started_at or entry.log
            copies[identity].append(Audited(entry.log, stored, result))
    longest = (max(same, key=_extent) for same in copies.values())
    return sorted(longest, key=lambda each: concern(each.result))


def _extent(copy: Audited) -> tuple[float, int, int]:
    return copy.stored.facts.active_at or 0, len(copy.stored.turn_times), copy.result.stats.calls


def the_one_named(sessions: list[Audited], wanted: str) -> list[Audited]:
    """There are several only if they share the whole id."""
    chosen = [each for each in sessions if each.result.id == wanted] or sessions
    if not chosen:
        raise CommandError(f"no session's id starts with '{wanted}'")
    if len({each.result.id for each in chosen}) > 1:
        lines = [f"  {each.result.id}  {name_of(each.result).title}" for each in chosen[:_MOST_CHOICES]]
        raise CommandError(f"{len(chosen):,} ids start with '{wanted}'; give more of one:", *lines)
    return chosen


def short_id(session_id: str, every_id: Iterable[str]) -> str:
    """As much of a UUID as tells it from the others. Other ids may all begin alike."""
    if not _UUID.fullmatch(session_id):
        return session_id
    shared = (len(os.path.commonprefix([session_id, other])) for other in every_id if other != session_id)  # noqa: RUF071
    return session_id[: max(max(shared, default=0) + 1, _SHORT_ID)]
