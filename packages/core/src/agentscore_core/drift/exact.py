"""Exact tests of two samples. Scores and counts are full of ties and rare values, where approximations raise alarms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import erfc, exp, lgamma, sqrt
from operator import add

Histogram = Mapping[int, int]  # how many sessions had each value
_MOST_FLIPS = 150
_SIZES = 100


@dataclass(frozen=True, slots=True)
class Shift:
    """The evidence that values moved the way their mean did."""

    rose: bool
    cut: int  # what moved most surely is the share of values at or above this
    p: float  # one-sided


def upper_tail(hits: int, drawn: int, all_hits: int, size: int) -> float:
    """The chance of `hits` or more among `drawn` of `size` things: Fisher's exact test, one-sided."""
    misses = size - all_hits
    if hits <= max(0, drawn - misses):
        return 1.0
    if hits * size < drawn * all_hits:  # Terms are summed away from the peak, so that they only shrink.
        return 1 - upper_tail(drawn - hits + 1, drawn, misses, size)
    term = total = exp(_log_ways(all_hits, hits) + _log_ways(misses, drawn - hits) - _log_ways(size, drawn))
    while term > total * 1e-12:
        term *= (all_hits - hits) * (drawn - hits) / ((hits + 1) * (misses - drawn + hits + 1))
        total += term
        hits += 1
    return min(total, 1.0)


def shift(before: Histogram, after: Histogram) -> Shift:
    """Fisher's test at up to three cuts, which share the level by how evenly they divide the sessions.

    Cuts and shares come from the two samples pooled, so choosing them takes nothing from the test's validity.
    """
    pooled = Counter(before)
    pooled.update(after)
    size, drawn, rose = pooled.total(), sum(after.values()), mean(after) > mean(before)
    cuts = _cuts(pooled) if 0 < drawn < size else {}
    shares = {cut: min(above, size - above) for cut, above in cuts.items()}
    best = Shift(rose, 1, 1.0)
    for cut, above in cuts.items():
        hits = sum(number for value, number in after.items() if value >= cut)
        p = upper_tail(hits, drawn, above, size) if rose else upper_tail(drawn - hits, drawn, size - above, size)
        best = min(best, Shift(rose, cut, p * sum(shares.values()) / shares[cut]), key=lambda each: each.p)
    return best


def least_p(before: Histogram, after: Histogram) -> float:
    """The smallest p that any division of these values between the two sides could give."""
    pooled = Counter(before)
    pooled.update(after)
    size, drawn = pooled.total(), sum(after.values())
    ends = (hits for above in _cuts(pooled).values() for hits in (above, size - above))
    return min((upper_tail(min(hits, drawn), drawn, hits, size) for hits in ends), default=1.0)


def sign_flips(differences: Sequence[float]) -> float:
    """The chance of a sum this far from 0 if each sign were a coin's toss. For pairs of yes and no, McNemar's test.

    Sizes are rounded to hundredths of the largest. With many differences the normal curve stands in for the count.
    """
    moved = [each for each in differences if each]
    if len(moved) > _MOST_FLIPS:
        return erfc(abs(sum(moved)) / sqrt(2 * sum(each * each for each in moved)))
    largest = max(map(abs, moved), default=1)
    sizes = [round(each / largest * _SIZES) for each in moved]
    least = min(sum(size for size in sizes if size > 0), -sum(size for size in sizes if size < 0))
    ways = [1] + [0] * least  # of choosing sizes with each sum
    for size in map(abs, sizes):
        ways[size:] = map(add, ways[size:], ways)
    return min(2 * sum(ways) / (1 << len(sizes)), 1.0)


def mean(histogram: Histogram) -> float:
    return sum(value * number for value, number in histogram.items()) / (sum(histogram.values()) or 1)


def _cuts(pooled: Counter[int]) -> dict[int, int]:
    """The values nearest to the quartiles, each with the number of sessions at or above it."""
    values = sorted((value for value in pooled if pooled[value]), reverse=True)
    above = dict(zip(values[:-1], accumulate(pooled[value] for value in values), strict=False))
    if len(above) <= 3:
        return above
    quarter = pooled.total() / 4
    nearest = (min(above, key=lambda value: abs(above[value] - quarter * part)) for part in (1, 2, 3))
    return {value: above[value] for value in nearest}


def _log_ways(size: int, chosen: int) -> float:
    return lgamma(size + 1) - lgamma(chosen + 1) - lgamma(size - chosen + 1)
