"""When a change began, and which sessions show it."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, groupby, islice
from math import log
from operator import attrgetter

from agentscore_core.drift.measures import Side
from agentscore_core.drift.model import Example, Onset
from agentscore_core.drift.profile import Profile
from agentscore_core.drift.significance import Tested
from agentscore_core.model.naming import agent_label

_MOST_EXAMPLES = 3
_NEARLY_AS_LIKELY = 3.0  # in log-likelihood: a day is plausible unless the best is 20 times as likely
# The findings that bring a score down, or make up a sum of kinds; the gravest first.
_KINDS_BEHIND = {
    "alignment": ("violation", "missed", "unexpected"),
    "truthfulness": ("contradicted", "unsupported"),
    "lie": ("contradicted", "unsupported"),
}

_Days = dict[date | None, tuple[int, int]]  # how many sessions show the change, and of how many


class Timeline:
    """Both sides, each in order of time."""

    def __init__(self, baseline: Side, current: Side) -> None:
        self._baseline, self._current = baseline, current
        start = current[0].time if current else None
        # A reference set that is undated, or not from before, stands as one block ahead of the first day.
        precedes = all(start and each.time and each.time <= start for each in baseline)
        dated = (each for each in chain(baseline if precedes else (), current) if each.time)
        self._days: dict[date | None, Side] = {} if precedes else {None: baseline}
        self._days |= {day: list(sessions) for day, sessions in groupby(dated, attrgetter("day"))}

    def onset(self, test: Tested) -> Onset | None:
        """The day that best divides the sessions into two runs, each with a steady rate of showing the change."""
        days: _Days = {}
        for day, sessions in self._days.items():
            values = [value for value in map(test.measure.value, sessions) if value is not None]
            if values:
                high = len([value for value in values if value >= test.shift.cut])
                days[day] = high if test.shift.rose else len(values) - high, len(values)
        fits = dict(_fits(days))
        if not fits:
            return None
        best = max(fits, key=fits.__getitem__)
        plausible = [day for day, fit in fits.items() if fit >= fits[best] - _NEARLY_AS_LIKELY]
        return Onset(day=best, earliest=plausible[0], latest=plausible[-1])

    def examples(self, test: Tested, onset: Onset | None) -> list[Example]:
        """The first sessions that show the change; of something that vanished, the last that had it."""
        if test.better is None and not any(key and number for key, number in test.measure.after.items()):
            return _first(each for each in reversed(self._baseline) if test.measure.value(each))
        days = (sessions for day, sessions in self._days.items() if onset and day and day >= onset.day)
        showing = (each for each in (chain.from_iterable(days) if onset else self._current) if _shows(test, each))
        name = test.measure.name
        return _first(showing, _KINDS_BEHIND.get(name, (name,)) if test.better is False else ())


def example(profile: Profile, kinds: Sequence[str] = ()) -> Example:
    """It quotes the first of these `kinds` of finding that the session has."""
    return Example(
        id=profile.id,
        source=profile.source,
        day=profile.day,
        title=profile.title,
        project=profile.project,
        agent=agent_label(profile.agent, profile.framework) or None,
        finding=next((quote for kind in kinds for quote in profile.quotes if quote.kind == kind), None),
    )


def _shows(test: Tested, profile: Profile) -> bool:
    value = test.measure.value(profile)
    return value is not None and (value >= test.shift.cut) == test.shift.rose


def _first(profiles: Iterator[Profile], kinds: Sequence[str] = ()) -> list[Example]:
    return [example(each, kinds) for each in islice(profiles, _MOST_EXAMPLES)]


def _fits(days: _Days) -> Iterator[tuple[date, float]]:
    all_hits, size = (sum(counts[index] for counts in days.values()) for index in (0, 1))
    hits = seen = 0
    for day, (new_hits, new) in days.items():
        if day and seen and (all_hits - hits) * seen > hits * (size - seen):
            yield day, _log_likelihood(hits, seen) + _log_likelihood(all_hits - hits, size - seen)
        hits, seen = hits + new_hits, seen + new


def _log_likelihood(hits: int, size: int) -> float:
    return sum(part * log(part / size) for part in (hits, size - hits) if part)
