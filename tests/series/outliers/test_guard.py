import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.guard import Guard
from cfcore_series.outliers.training_set import quantiles_without
from tests.benchmarks.plausibility import cross_faded
from tests.samples import DATA_SETS, load, walks


def passes(train, series, without=None):
    return Guard(as_series(train, "X")).passes(as_series(series, "X"), without)


@pytest.mark.parametrize("name", DATA_SETS)
def test_a_third_faded_in_from_another_class_passes(name):
    data = load(name)
    train, real = (list(map(np.atleast_2d, data[key])) for key in ("X_train", "X"))
    faded = list(cross_faded(train, data["y_train"], real, data["y_true"], np.random.default_rng(0)))
    assert passes(train, faded).mean() >= 0.9


def test_amplitude_is_compared_within_a_shape():
    slow, fast = np.sin(np.outer([0.1, 0.9], np.arange(80)))
    train = np.repeat([slow, 10 * fast], 5, axis=0) + np.random.default_rng(0).normal(0, 0.01, (10, 80))
    assert passes(train, [slow, 10 * fast, fast, 0.3 * slow, 10 * slow]).tolist() == [True, True, False, False, True]


def test_white_noise_passes_only_if_the_training_series_are_white():
    noise, other = np.random.default_rng(0).normal(size=(2, 200, 100))
    assert passes(other, noise).mean() >= 0.9
    assert passes(np.sin(walks(0, 200, 100) / 4), noise).mean() <= 0.02


def test_constant_channels_and_padding_change_nothing():
    train, new = ([0.9 ** (side * row) * walks([side, row], 1, 20 + row) for row in range(30)] for side in (0, 1))
    expected = passes(train, new)
    assert 0 < expected.mean() < 1
    assert_array_equal([passes(train, [x])[0] for x in new], expected)
    widened = ([np.vstack([x, np.full_like(x, 0.1)]) for x in each] for each in (train, new))
    assert_array_equal(passes(*widened), expected)


def test_leaving_one_out_equals_a_fit_without_it():
    train = walks(0, 25, 40) * np.geomspace(1, 10, 25)[:, np.newaxis]
    expected = [passes(np.delete(train, row, 0), train[[row]])[0] for row in range(25)]
    assert_array_equal(passes(train, train, np.arange(25)), expected)


@given(values=st.lists(st.integers(0, 9), min_size=2, max_size=12), level=st.floats(0, 1))
def test_quantiles_without_equal_numpys(values, level):
    values, rows = np.array(values, dtype=float), np.arange(len(values))
    expected = [np.quantile(np.delete(values, row), level) for row in rows]
    assert_allclose(quantiles_without(values, level, rows), expected, atol=1e-12)
