"""SETS and its shapelets, against slow twins and on series with planted shapes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.metrics import mutual_info_score

from cfcore import Model, Task, explain
from cfcore_series.explainers.shapelets import ClassShapelets, best_splits, shape_distances
from tests.samples import walks

WAVE, SAW = np.sin(np.linspace(0, 2 * np.pi, 12)), np.tile([-1, -0.3, 0.3, 1], 3)


def planted(count=24):
    """In the second of two channels, even series have a wave at step 10, and odd ones a saw at step 40."""
    X = np.random.default_rng(0).normal(0, 0.05, (count, 2, 60))
    X[::2, 1, 10:22] += WAVE
    X[1::2, 1, 40:52] += SAW
    return X


def likeness(X, shape):
    return (zscore(sliding_window_view(X[:, 1], 12, axis=1), axis=2) @ zscore(shape)).max(axis=1) / 12


def by_shape(X):
    """A series is of class 1 only once it has lost the wave and gained the saw, at any scale."""
    return ((likeness(X, SAW) > 0.9) & (likeness(X, WAVE) < 0.9)).astype(int)


@settings(max_examples=20)
@given(seed=st.integers(0, 999), width=st.integers(3, 13), offset=st.sampled_from([0, 1e6]))
def test_shape_distances_are_those_of_z_normalised_windows(seed, width, offset):
    shapes, series = walks(seed, 2, width), walks(seed + 1, 3, 13)
    windows = zscore(sliding_window_view(series, width, axis=1), axis=2)
    expected = [np.square(windows - zscore(shape)).sum(axis=2) / (2 * width) for shape in shapes]
    assert_allclose(shape_distances(shapes, series + offset), expected, atol=1e-6)


def test_a_flat_window_resembles_no_shape():
    assert shape_distances(np.array([[0, 1, 2.0]]), np.array([[0.1, 0.1, 0.1, 0.1, 7]]))[0, 0, :2].tolist() == [1, 1]


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_the_threshold_has_the_most_information_gain(seed):
    distances, own = np.random.default_rng(seed).integers(6, size=9).astype(float), np.arange(9) < 4

    def gain(threshold):
        near = distances < threshold
        return mutual_info_score(own, near) / np.log(2) if near.any() and own[near].mean() > own.mean() else 0

    [threshold], [found] = best_splits(distances[np.newaxis], own)
    assert found == pytest.approx(max(map(gain, range(7))), abs=1e-7)
    assert not found or gain(threshold) == pytest.approx(found, abs=1e-7)


def test_the_planted_shapes_are_found_where_they_were_put():
    X = planted()
    shapelets = ClassShapelets(Task(Model(by_shape), X, by_shape(X), 0, "channels_first"), 100, 5)
    for label, (start, stop) in enumerate([(10, 22), (40, 52)]):
        best = shapelets.of(label)[0]
        assert (best.channel, best.gain) == (1, 1)
        assert start - len(best.values) < best.usual_start < stop
        assert [any(True for _ in best.occurrences(one)) for one in X] == list(by_shape(X) == label)


def test_the_papers_edits_remove_one_shape_and_put_in_the_other_within_the_querys_range():
    X = planted(30)
    queries = X[24::2]
    made = explain(queries, by_shape, X[:24], "sets", fallback="none")
    assert made.found.all()
    assert_array_equal(made.X_cf[:, 0], queries[:, 0])
    assert np.abs(made.X_cf[:, 1, 40:52]).max() < 0.3  # The saw is scaled to the noise that it replaces.
    assert (made.X_cf != queries)[:, 1].mean() < 0.8


def test_a_class_that_differs_in_size_needs_the_unscaled_edits():
    X = planted(30)
    arguments = X[24::2], lambda X: np.ptp(X[:, 1, 40:52], axis=1) > 1, X[:24], "sets"
    assert not explain(*arguments, fallback="none").found.any()
    assert explain(*arguments, fallback="unscaled").found.all()


def test_without_shapelets_the_last_resort_copies_little_of_the_neighbour():
    arguments = [np.zeros(40)], lambda X: X.sum(axis=1) > 4.5, [np.zeros(40), np.ones(40)], "sets"
    assert not explain(*arguments, fallback="unscaled").found.any()
    assert 5 <= explain(*arguments).X_cf.sum() <= 7


def test_a_shapelet_of_a_long_series_is_put_in_with_all_its_steps():
    X = np.random.default_rng(0).normal(0, 0.05, (11, 2000))
    X[6:, 900:1100] += np.hanning(200)
    made = explain(X[:1], lambda X: X[:, 900:1100].mean(axis=1) > 0.3, X[1:], "sets", fallback="unscaled")
    assert 0 < (made.X_cf != X[0]).mean() < 0.6
    assert np.isin(made.X_cf, X).all()
