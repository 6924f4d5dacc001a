"""One baseline against one set of recent sessions."""

from collections.abc import Sequence
from itertools import pairwise
from math import floor
from typing import Literal

from agentscore_core.drift.exact import Histogram, mean
from agentscore_core.drift.firsts import first_destructive
from agentscore_core.drift.measures import FINDINGS, Measure, Side, behaviour, conduct
from agentscore_core.drift.model import Change, Comparison, Movement, Status, Step, Trend
from agentscore_core.drift.onset import Timeline
from agentscore_core.drift.periods import Split, period
from agentscore_core.drift.significance import Tested, overall, untested, weigh_behaviour, weigh_conduct

_STEPS_A_SIDE = 10
_FEWEST_IN_A_STEP = 3
# Dating a change takes a pass over all sessions, and the changes of one agent mostly begin together.
_MOST_DATED = 12

_Run = tuple[Literal["baseline", "current"], Side]


def compare(name: str | None, split: Split, groups: int, *, has_unread: bool = False) -> Comparison:
    """`groups` is how many comparisons share the chance of a false alarm."""
    tests = _tests(split, groups)
    leading = sorted((each for each in tests if each.significant), key=_gravity)
    timeline, runs = Timeline(split.baseline, split.current), _runs(split)
    trends = [_trend(each, timeline, runs) for each in tests if each.better is not None]
    shifts = [each for each in leading if each.better is None]
    changes = [_change(each, timeline if rank < _MOST_DATED else None) for rank, each in enumerate(shifts)]
    changes += [_change(each, None) for each in _comings_and_goings(tests)]
    lead = next(each for each in (*trends, *changes) if _is_of(each, leading[0].measure)) if leading else None
    status = _status(leading) if split.is_enough else "too-few-sessions"
    if status != "drift" and (has_unread or _damage_could_hide_drift(split, groups)):
        status = "incomplete"
    return Comparison(
        name=name,
        status=status,
        overall=None if status in ("incomplete", "too-few-sessions") else overall(tests),
        basis=split.basis,
        baseline=period(split.baseline),
        current=period(split.current),
        began=lead.began if lead else None,
        examples=lead.examples if lead else [],
        steps=[Step(side=side, **dict(period(run))) for side, run in runs],
        trends=trends,
        changes=changes,
        first_destructive=list(first_destructive(split)),
        comparisons=sum(each.counted for each in tests),
        undated_left_out=len(split.undated),
    )


def _tests(split: Split, groups: int) -> list[Tested]:
    sides = split.baseline, split.current
    if not split.is_enough:
        return [untested(each) for each in (*conduct(*sides), *(behaviour(*sides) if all(sides) else ()))]
    return [*(weigh_conduct(each, groups) for each in conduct(*sides)), *weigh_behaviour([*behaviour(*sides)], groups)]


def _gravity(test: Tested) -> tuple[int, float | None]:
    """Regressions, then changes of behaviour, then improvements; the surest first."""
    return (False, None, True).index(test.better), test.p


def _status(leading: Sequence[Tested]) -> Status:
    if not leading:
        return "stable"
    return "improved" if leading[0].better else "drift"


def _damage_could_hide_drift(split: Split, groups: int) -> bool:
    """Whether there would be a regression, if the unread part of each log held every kind of finding.

    That is supposed of both sides, since a steady share of damaged logs hides as much now as it did before.
    """
    if not (split.is_enough and any(each.damaged for each in split.current)):
        return False
    everything = {"findings": dict.fromkeys(FINDINGS, 1)}
    sides = split.baseline, split.current
    worst = ([each.model_copy(update=everything) if each.damaged else each for each in side] for side in sides)
    tests = (weigh_conduct(each, groups) for each in conduct(*worst))
    return any(each.significant and not each.better for each in tests)


def _comings_and_goings(tests: Sequence[Tested]) -> list[Tested]:
    """The tools and acts that only one side has, too rarely to be significant; the commonest first."""
    rare = (each for each in tests if each.measure.subject in ("tool", "act") and not each.significant)
    found = [each for each in rare if _movement(each.measure) in ("appeared", "vanished")]
    return sorted(found, key=lambda each: -mean(each.measure.before) - mean(each.measure.after))


def _is_of(change: Change, measure: Measure) -> bool:
    return (change.subject, change.name) == (measure.subject, measure.name)


def _change(test: Tested, timeline: Timeline | None) -> Change:
    measure = test.measure
    began = timeline.onset(test) if timeline else None
    is_judged = test.significant and test.better is not None
    return Change(
        subject=measure.subject,
        name=measure.name,
        unit=_unit(measure),
        baseline=_level(measure, measure.before),
        current=_level(measure, measure.after),
        movement=_movement(measure),
        p_value=test.p and float(f"{test.p:.3g}"),
        significant=test.significant,
        verdict=("improvement" if test.better else "regression") if is_judged else None,
        began=began,
        examples=timeline.examples(test, began) if timeline else [],
    )


def _trend(test: Tested, timeline: Timeline, runs: Sequence[_Run]) -> Trend:
    values = ([found for found in map(test.measure.value, run) if found is not None] for _, run in runs)
    series = [_shown(test.measure, sum(each) / len(each)) if each else None for each in values]
    return Trend(**dict(_change(test, timeline if test.significant else None)), series=series)


def _runs(split: Split) -> list[_Run]:
    """Runs of equal length, not of equal time: a quiet day would be a wild point."""
    runs: list[_Run] = []
    sides: list[_Run] = [("baseline", split.baseline), ("current", split.current)]
    for label, side in sides:
        steps = min(max(len(side) // _FEWEST_IN_A_STEP, 1), _STEPS_A_SIDE)
        bounds = (len(side) * step // steps for step in range(steps + 1))
        runs += [(label, side[start:end]) for start, end in pairwise(bounds) if side]
    return runs


def _unit(measure: Measure) -> Literal["score", "percent", "per-session"]:
    if measure.subject == "score":
        return "score"
    return "percent" if measure.subject in ("finding", "order") else "per-session"


def _level(measure: Measure, histogram: Histogram) -> float | None:
    return _shown(measure, mean(histogram)) if any(histogram.values()) else None


def _shown(measure: Measure, value: float) -> float:
    if measure.subject == "score":  # It is never rounded up to the next point.
        return min(round(value, 4), floor(value) + 0.9999)
    return round(value * (100 if _unit(measure) == "percent" else 1), 4)


def _movement(measure: Measure) -> Movement:
    before, after = mean(measure.before), mean(measure.after)
    if before == after or not (any(measure.before.values()) and any(measure.after.values())):
        return "none"
    if measure.subject in ("tool", "act", "order") and not (before and after):
        return "appeared" if after else "vanished"
    return "rose" if after > before else "fell"
