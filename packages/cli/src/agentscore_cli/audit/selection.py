"""Which of the machine's sessions an audit is about."""

import os
import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from agentscore_cli.audit.cache import Facts
from agentscore_cli.exits import CommandError
from agentscore_core.model.naming import AGENT_LABELS
from agentscore_core.presentation.wording import count
from agentscore_core.readers.io.history import LocalLog

_AGE = re.compile(r"(\d{1,4}) ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?)")
_UNITS = {"h": "hour", "d": "day", "w": "week"}
_DAYS_BACK = {"today": 0, "yesterday": 1}


class Period(NamedTuple):
    start: float  # in seconds since 1970
    text: str


ALL_TIME = Period(float("-inf"), "on this machine")


def period_since(given: str) -> Period:
    """A date or a time without a zone is local."""
    now, text = datetime.now().astimezone(), given.strip().lower()
    if text == "all":
        return ALL_TIME
    if age := _AGE.fullmatch(text):
        number, unit = int(age[1]), _UNITS[age[2] or age[3] or age[4]]
        start = now.timestamp() - timedelta(**{f"{unit}s": number}).total_seconds()
        return Period(start, f"in the last {unit if number == 1 else count(number, unit)}")
    try:
        days = _DAYS_BACK.get(text)
        moment = _day(now, days) if days is not None else datetime.fromisoformat(given.strip())
        start = moment.timestamp()
    except (ValueError, OverflowError, OSError):
        example = f"such as 12h, 7d or 4w; a date, such as {now:%Y-%m}-01; today, yesterday or all"
        raise CommandError(f"--since can't read '{given}'", f"It takes an age, {example}.") from None
    if start > now.timestamp():
        raise CommandError(f"--since {given} lies in the future")
    return Period(start, f"since {moment.isoformat(' ', 'minutes').removesuffix(' 00:00')}")


@dataclass(frozen=True, slots=True)
class Selection:
    period: Period
    projects: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    session_id: str | None = None  # or the start of one

    def __post_init__(self) -> None:
        for flag, given in ("--project", self.projects), ("--agent", self.agents), ("--session", [self.session_id]):
            if any(each is not None and not each.strip() for each in given):
                raise CommandError(f"the value of {flag} is empty")

    def may_hold(self, log: LocalLog) -> bool:
        """Whether a log can have such a session, as far as that is known without opening it."""
        named = [[name for name in AGENT_LABELS if _names_agent(agent, name)] for agent in self.agents]
        is_unsure = not (named and all(named)) or log.agent not in AGENT_LABELS
        return log.changed_at >= self.period.start and (is_unsure or any(log.agent in names for names in named))

    def wants(self, facts: Facts) -> bool:
        names = facts.agent, facts.framework
        return (
            (facts.active_at is None or facts.active_at >= self.period.start)
            and facts.id.startswith(self.session_id or "")
            and (not self.agents or any(_names_agent(agent, name) for agent in self.agents for name in names))
            and (not self.projects or any(_names_project(project, facts) for project in self.projects))
        )

    @property
    def text(self) -> str:
        """As in "3 sessions of codex in shop in the last 7 days"."""
        agents, projects = " or ".join(self.agents), " or ".join(self.projects)
        return " ".join(filter(None, [agents and f"of {agents}", projects and f"in {projects}", self.period.text]))


def _day(now: datetime, days_back: int) -> datetime:
    return datetime.combine(now.date() - timedelta(days_back), time.min)


def _names_agent(given: str, name: str | None) -> bool:
    """`claude`, `claude-code` and `Claude Code` are one."""
    given, name = (re.sub(r"[\W_]", "", each.casefold()) for each in (given, name or ""))
    return bool(given) and name.startswith(given)


def _names_project(given: str, facts: Facts) -> bool:
    """A path stands for its folder and those below it, and anything else for a part of the project's name."""
    if not (given in (".", "..", "~") or "/" in given or os.sep in given):
        return given.casefold() in facts.project.casefold()
    folder = os.path.realpath(os.path.expanduser(given))  # noqa: PTH111 - Path.expanduser can raise.
    return facts.folder is not None and Path(os.path.realpath(facts.folder)).is_relative_to(folder)
