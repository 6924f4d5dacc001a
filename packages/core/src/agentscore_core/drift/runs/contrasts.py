"""Each score, kind of finding and rule on both sides: its intervals, and whether it differs by more than chance."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from agentscore_core.drift.exact import least_p, shift, sign_flips
from agentscore_core.drift.intervals import Mean, mean_of
from agentscore_core.drift.measures import FINDINGS, SCORES
from agentscore_core.drift.periods import FEWEST_SESSIONS
from agentscore_core.drift.runs.model import Contrast, Interval, RunSubject
from agentscore_core.drift.runs.tasks import RunValue, Tasks, by_frequency, task_means
from agentscore_core.drift.significance import CONDUCT, LEVEL, worth_counting

FEWEST_TASKS = FEWEST_SESSIONS
_SCALE, _SCALE_OF_DIFFERENCES = (0, 100), (-100, 100)


@dataclass(frozen=True, slots=True)
class _Weighed:
    subject: RunSubject
    name: str
    a: list[float]  # a value for each task
    b: list[float]
    difference: Mean | None = None
    p: float | None = None  # of the exact test, not yet corrected
    least_p: float = 1.0  # the smallest that these values could give, however they were divided


def contrasts(a: Tasks, b: Tasks, *, paired: bool) -> list[Contrast]:
    """Scores and kinds of finding have the part of the level that they have in drift. The rules share the rest."""
    weighed = [_weigh(*measure, a, b, paired) for measure in _measures(a, b)]
    rules = worth_counting([each.least_p for each in weighed if each.subject == "rule"], 1 - CONDUCT)
    of_a_rule, of_another = (1 - CONDUCT) / max(rules, 1), CONDUCT / sum(each.subject != "rule" for each in weighed)
    is_balanced = _is_balanced(a, b, paired)
    return [_contrast(each, of_a_rule if each.subject == "rule" else of_another, is_balanced) for each in weighed]


def _is_balanced(a: Tasks, b: Tasks, paired: bool) -> bool:
    """Whether the sides could be swapped unseen, as the exact tests suppose. A mean of fewer runs is more skewed."""
    if paired:
        return all(len(a[task]) == len(b[task]) for task in a)
    return len({len(runs) for side in (a, b) for runs in side.values()}) == 1


def _measures(*sides: Tasks) -> Iterator[tuple[RunSubject, str, RunValue]]:
    def has(name: str, among: str) -> RunValue:
        return lambda run: None if run.is_unchecked else 100 * (name in getattr(run, among))

    runs = [run for side in sides for each in side.values() for run in each]
    yield from (("score", name, attrgetter(name)) for name in SCORES)
    yield from (("finding", name, has(name, "findings")) for name in FINDINGS)
    if any(run.is_unchecked for run in runs):
        yield "finding", "unchecked", lambda run: 100 * run.is_unchecked
    yield from (("rule", name, has(name, "rules")) for name in by_frequency(rule for run in runs for rule in run.rules))


def _weigh(subject: RunSubject, name: str, value: RunValue, a: Tasks, b: Tasks, paired: bool) -> _Weighed:
    old, new = task_means(a, value), task_means(b, value)
    both = [task for task in old if task in new]
    before, after = ([side[task] for task in both] if paired else list(side.values()) for side in (old, new))
    if not (before and after):
        return _Weighed(subject, name, before, after)
    if paired:
        gains = [round(new[task] - old[task], 9) for task in both]
        difference = mean_of(gains, _SCALE_OF_DIFFERENCES)
        exact, least = sign_flips(gains), 2 * 0.5 ** sum(map(bool, gains))
    else:
        histograms = Counter(map(round, before)), Counter(map(round, after))
        difference = mean_of(after, _SCALE) - mean_of(before, _SCALE)
        exact, least = 2 * shift(*histograms).p, 2 * least_p(*histograms)
    # The added values can carry a centre past 0, where one side is far smaller than the other.
    p = exact if difference.centre * difference.value > 0 else 1.0
    is_enough = min(len(before), len(after)) >= FEWEST_TASKS
    return _Weighed(subject, name, before, after, difference, p if is_enough else None, least)


def _corrected(found: _Weighed, part: float, is_balanced: bool) -> float | None:
    """A significant measure's interval always misses 0. Where the exact test may not hold, Student's must agree."""
    if found.p is None or found.difference is None:
        return None
    return min(max(found.p / part, found.difference.p / (1 if is_balanced else part)), 1.0)


def _contrast(found: _Weighed, part: float, is_balanced: bool) -> Contrast:
    p = _corrected(found, part, is_balanced)
    significant = p is not None and p <= LEVEL
    is_better = found.difference and (found.difference.value > 0) == (found.subject == "score")
    return Contrast(
        subject=found.subject,
        name=found.name,
        unit="score" if found.subject == "score" else "percent",
        a=_interval(mean_of(found.a, _SCALE)) if found.a else None,
        b=_interval(mean_of(found.b, _SCALE)) if found.b else None,
        difference=_interval(found.difference) if found.difference else None,
        tasks_a=len(found.a),
        tasks_b=len(found.b),
        p_value=p and float(f"{p:.3g}"),
        significant=significant,
        verdict=("improvement" if is_better else "regression") if significant else None,
    )


def _interval(mean: Mean) -> Interval:
    value, low, high = (round(each, 4) + 0.0 for each in (mean.value, *mean.interval))  # The sum has no negative zero.
    return Interval(value=value, low=low, high=high)
