import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cfcore import bootstrap_interval, wilson_interval
from cfcore_series.comparison.rank_tests import holm
from cfcore_text.checks.estimates import mean_and_interval


def mean(resamples):
    return resamples.mean(axis=1)


@given(successes=st.integers(0, 50), failures=st.integers(1, 50))
def test_wilson_equals_scipy(successes, failures):
    n = successes + failures
    assert wilson_interval(successes, n) == pytest.approx(stats.binomtest(successes, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize("n", [10, 40])
def test_the_bootstrap_covers_the_mean_about_95_times_in_100(n):
    samples = np.random.default_rng(0).beta(2, 5, size=(1500, n))
    intervals = np.array([bootstrap_interval(sample, mean, seed) for seed, sample in enumerate(samples)])
    assert 0.925 < np.mean((intervals[:, 0] <= 2 / 7) & (intervals[:, 1] >= 2 / 7)) < 0.97


def test_one_unit_has_no_interval():
    assert bootstrap_interval(np.ones(1), mean, 0) is None


def test_the_interval_of_single_values_is_scipys():
    values = np.random.default_rng(0).normal(0.3, size=15)
    mean, interval = mean_and_interval(values, np.ones(15))
    assert (mean, *interval) == pytest.approx((values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()))


def test_the_interval_of_equal_clusters_is_that_of_their_means():
    values = np.random.default_rng(0).normal(0.3, size=(6, 4))
    _, interval = mean_and_interval(values.sum(axis=1), np.full(6, 4.0))
    assert interval == pytest.approx(tuple(stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()))


def test_holms_adjustment_steps_down_and_never_reverses_an_order():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]).tolist() == pytest.approx([0.12, 0.05, 0.12, 1, 1])
