"""Sharing one 5% chance of a false alarm among all measures, and summing the changes up in one figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentscore_core.drift.exact import Shift, least_p, mean, shift
from agentscore_core.drift.measures import FINDINGS, SCORES, Measure

LEVEL = 0.05
# Each family has a fixed part of the level, so that hundreds of tools take no power from scores and findings.
CONDUCT = 0.6
_BEHAVIOUR = {("volume", "tool", "act"): 0.3, ("order",): 0.1}
_FOR_REGRESSIONS = 0.75
_WEIGHT_OF_ORDER = 0.5


@dataclass(frozen=True, slots=True)
class Tested:
    measure: Measure
    shift: Shift
    p: float | None  # corrected; None with too few sessions
    counted: bool = True  # whether it took a part of the level

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p <= LEVEL

    @property
    def better(self) -> bool | None:
        """None for behaviour, which is neither good nor bad."""
        return {"score": self.shift.rose, "finding": not self.shift.rose}.get(self.measure.subject)


def untested(measure: Measure) -> Tested:
    return Tested(measure, Shift(mean(measure.after) > mean(measure.before), 1, 1.0), None, counted=False)


def weigh_conduct(measure: Measure, groups: int) -> Tested:
    found = shift(measure.before, measure.after)
    is_worse = found.rose == (measure.subject == "finding")
    part = CONDUCT / len(SCORES + FINDINGS) * (_FOR_REGRESSIONS if is_worse else 1 - _FOR_REGRESSIONS) / groups
    return Tested(measure, found, min(found.p / part, 1.0))


def weigh_behaviour(measures: Sequence[Measure], groups: int) -> Iterator[Tested]:
    """Bonferroni's correction with Tarone's saving: a measure too rare ever to be significant is not counted."""
    for subjects, weight in _BEHAVIOUR.items():
        part = weight / groups / 2  # half for each direction
        family = [(least_p(each.before, each.after), each) for each in measures if each.subject in subjects]
        number = worth_counting([least for least, _ in family], part)
        for least, measure in family:
            if least > LEVEL * part / number:
                yield Tested(measure, untested(measure).shift, 1.0, counted=False)
            else:
                found = shift(measure.before, measure.after)
                yield Tested(measure, found, min(found.p * number / part, 1.0))


def worth_counting(least_ps: Sequence[float], part: float) -> int:
    """Among how many measures a `part` of the level is divided, given the smallest p that each could have."""
    ranked = sorted(least_ps)
    return next((n for n in range(1, len(ranked)) if ranked[n] > LEVEL * part / n), len(ranked))


def overall(tests: Sequence[Tested]) -> int:
    """From 0 to 100. The largest change of conduct, the turnover of calls and that of order each take a part."""
    sizes = [_size(each) / (100 if each.measure.subject == "score" else 1) for each in tests if each.better is not None]
    calls = max(_turnover([each for each in tests if each.measure.subject == kind]) for kind in ("tool", "act"))
    volume = _turnover([each for each in tests if each.measure.subject == "volume"])
    order = _turnover([each for each in tests if each.measure.subject == "order" and each.counted])
    unchanged = (1 - max(sizes)) * (1 - max(calls, volume)) * (1 - order * _WEIGHT_OF_ORDER)
    return max(round(100 * (1 - unchanged)), int(any(each.significant for each in tests)))


def _size(test: Tested) -> float:
    """The difference of the means, which fades to nothing as chance becomes a likely cause."""
    trust = (1 - (1.0 if test.p is None else test.p)) ** 4
    return trust and trust * abs(mean(test.measure.after) - mean(test.measure.before))


def _turnover(tests: Sequence[Tested]) -> float:
    """The Bray-Curtis dissimilarity: 0 if both sides do the same as often, 1 if they have nothing in common."""
    everything = sum(mean(each.measure.before) + mean(each.measure.after) for each in tests)
    return sum(map(_size, tests)) / everything if everything else 0.0
