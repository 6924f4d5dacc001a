"""Student's intervals for means of values on a bounded scale.

Scores pile up at 100 and findings are rare, so a small sample often has no spread at all. Each sample therefore gets
one more value at each end of its scale, as in Agresti and Caffo's interval for two rates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import atan2, cos, fsum, pi, sin, sqrt

from agentscore_core.drift.significance import LEVEL

_MOST_DEGREES = 1000  # More would narrow an interval by a thousandth.


@dataclass(frozen=True, slots=True)
class Mean:
    value: float  # of the sample itself
    centre: float  # this and the next two are of the sample with the added values
    variance: float  # of the centre
    degrees: float
    scale: tuple[float, float]

    @property
    def interval(self) -> tuple[float, float]:
        """It stays on the scale, and always holds `value`."""
        reach, (least, most) = critical_t(self._whole_degrees) * sqrt(self.variance), self.scale
        return max(min(self.centre - reach, self.value), least), min(max(self.centre + reach, self.value), most)

    @property
    def p(self) -> float:
        """Two-sided, against a mean of 0."""
        return t_tails(self.centre / sqrt(self.variance), self._whole_degrees)

    @property
    def _whole_degrees(self) -> int:
        return min(int(self.degrees + 1e-9), _MOST_DEGREES)

    def __sub__(self, other: "Mean") -> "Mean":
        """Of independent samples, by Welch's method."""
        variance = self.variance + other.variance
        degrees = variance**2 / (self.variance**2 / self.degrees + other.variance**2 / other.degrees)
        scale = self.scale[0] - other.scale[1], self.scale[1] - other.scale[0]
        return Mean(self.value - other.value, self.centre - other.centre, variance, degrees, scale)


def mean_of(values: Sequence[float], scale: tuple[float, float]) -> Mean:
    padded = [*values, *scale]
    centre, degrees = fsum(padded) / len(padded), len(padded) - 1
    variance = fsum((value - centre) ** 2 for value in padded) / degrees / len(padded)
    return Mean(fsum(values) / len(values), centre, variance, degrees, scale)


def t_tails(t: float, degrees: int) -> float:
    """The chance of a t at least this far from 0. For whole degrees of freedom it is a finite series."""
    angle, is_odd = atan2(abs(t), sqrt(degrees)), degrees % 2
    total, term = 0.0, cos(angle) if is_odd else 1.0
    for power in range(is_odd, degrees - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = (angle + sin(angle) * total) * 2 / pi if is_odd else sin(angle) * total
    return max(1 - inside, 0.0)


@cache
def critical_t(degrees: int) -> float:
    low, high = 0.0, 16.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, degrees) > LEVEL else (low, middle)
    return high
