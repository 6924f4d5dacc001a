"""The statistics of `compare`, against scipy."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from agentscore_core.drift.exact import sign_flips
from agentscore_core.drift.intervals import critical_t, mean_of, t_tails

SCALE = (0, 100)
SAMPLES = st.lists(st.sampled_from([0, 100 / 3, 50, 90, 100]), min_size=1, max_size=60)


def within(interval, value, least, most):
    return pytest.approx((max(min(interval.low, value), least), min(max(interval.high, value), most)), abs=1e-6)


@settings(max_examples=40)
@given(st.floats(-12, 12), st.integers(1, 1000))
def test_students_distribution(t, degrees):
    assert t_tails(t, degrees) == pytest.approx(2 * stats.t.sf(abs(t), degrees), abs=1e-8)
    assert critical_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees))


@settings(max_examples=40)
@given(SAMPLES)
def test_a_mean(values):
    found, expected = mean_of(values, SCALE), stats.ttest_1samp([*values, *SCALE], 0)
    assert found.p == pytest.approx(expected.pvalue, abs=1e-9)
    assert found.interval == within(expected.confidence_interval(), sum(values) / len(values), *SCALE)


@settings(max_examples=40)
@given(SAMPLES, SAMPLES)
def test_a_difference_is_welchs_with_whole_degrees(before, after):
    found = mean_of(after, SCALE) - mean_of(before, SCALE)
    welch = stats.ttest_ind([*after, *SCALE], [*before, *SCALE], equal_var=False)
    assert (found.degrees, found.centre / found.variance**0.5) == pytest.approx((welch.df, welch.statistic), abs=1e-9)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(welch.statistic), int(welch.df + 1e-9)), abs=1e-8)


@pytest.mark.parametrize("seed", range(15))
def test_sign_flips_are_a_permutation_test(seed):
    random = Random(seed)
    differences = [100, *(random.choice([0, random.randint(-60, 100)]) for _ in range(random.randint(1, 10)))]
    expected = stats.permutation_test([differences], lambda x, axis: x.sum(axis), permutation_type="samples")
    assert sign_flips(differences) == pytest.approx(expected.pvalue)


@settings(max_examples=40)
@given(st.integers(1, 75), st.integers(0, 75))
def test_for_yes_and_no_they_are_mcnemars_exact_test(up, down):
    assert sign_flips([100] * up + [-100] * down + [0] * 9) == pytest.approx(stats.binomtest(up, up + down).pvalue)


def test_with_many_they_come_close_to_it():
    assert sign_flips([1] * 540 + [-1] * 460) == pytest.approx(stats.binomtest(540, 1000).pvalue, rel=0.1)
    assert sign_flips([]) == sign_flips([0, 0]) == 1
