import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from cfcore import bootstrap_interval, wilson_interval


def mean(resamples):
    return resamples.mean(axis=1)


@given(successes=st.integers(0, 50), failures=st.integers(1, 50))
def test_wilson_equals_scipy(successes, failures):
    n = successes + failures
    assert wilson_interval(successes, n) == pytest.approx(binomtest(successes, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize("n", [10, 40])
def test_the_bootstrap_covers_the_mean_about_95_times_in_100(n):
    samples = np.random.default_rng(0).beta(2, 5, size=(1500, n))
    intervals = np.array([bootstrap_interval(sample, mean, seed) for seed, sample in enumerate(samples)])
    assert 0.925 < np.mean((intervals[:, 0] <= 2 / 7) & (intervals[:, 1] >= 2 / 7)) < 0.97


def test_one_unit_has_no_interval():
    assert bootstrap_interval(np.ones(1), mean, 0) is None
