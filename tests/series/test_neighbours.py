import contextlib
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from cfcore import DTW, Distance, Euclidean, PluginError, Proximity, Robustness
from cfcore_series.distances import dtw
from cfcore_series.pairwise import cache as distance_memo
from cfcore_series.pairwise import neighbours, tiles
from cfcore_series.series import SeriesSet
from tests.samples import walks


class Uphill(Distance):
    def between(self, a, b):
        return float(np.abs(a - b).sum() + 2 * np.maximum(b - a, 0).sum())


@given(
    seed=st.integers(0, 1000),
    n=st.integers(2, 20),
    k=st.integers(1, 19),
    tile=st.integers(1, 25),
    capacity=st.sampled_from([None, 5, 100]),
    distance=st.sampled_from([Euclidean(), Uphill(), DTW()]),
    within=st.booleans(),
)
def test_equals_a_stable_sort_of_the_matrix_at_any_tile_size(seed, n, k, tile, capacity, distance, within):
    A, B = np.random.default_rng(seed).integers(3, size=(2, n, 1, 2)).astype(float)  # Full of ties.
    matrix = np.array([[distance.between(a, b) for b in (A if within else B)] for a in A])
    if within:
        np.fill_diagonal(matrix, np.inf)
    k = min(k, n - 1)
    memo = distance_memo.shared_distances() if capacity else contextlib.nullcontext()
    parts = mock.patch.object(tiles, "_tile_size", return_value=3)
    with (
        parts,
        mock.patch.object(dtw, "PRUNED_BAND", 0),
        mock.patch.object(neighbours, "TILE", tile),
        mock.patch.object(distance_memo, "CAPACITY", capacity),
        memo,
    ):
        found = neighbours.nearest(
            distance, SeriesSet.from_padded(A), None if within else SeriesSet.from_padded(B), k=k
        )
    assert_array_equal(found.indices, matrix.argsort(axis=1, kind="stable")[:, :k])
    assert_array_equal(found.distances, np.sort(matrix, axis=1)[:, :k])


@given(
    seed=st.integers(0, 1000),
    channels=st.sampled_from([(1, "independent"), (2, "independent"), (2, "dependent")]),
    window=st.sampled_from([None, 0, 3, 14]),
    steps=st.sampled_from([25, 60]),
    spread=st.sampled_from([0, 12]),
    share=st.floats(0, 1),
)
def test_pruning_keeps_every_bit_within_the_limits(seed, channels, window, steps, spread, share):
    rng, distance = np.random.default_rng(seed), DTW(window, channels[1])
    A, B = (
        [rng.normal(size=(channels[0], steps - rng.integers(spread + 1))).cumsum(axis=1) for _ in range(n)]
        for n in (5, 11)
    )
    exact = distance.pairwise(A, B)
    limits = np.quantile(exact, share, axis=1, method="nearest", keepdims=True) * np.ones_like(exact)
    with mock.patch.object(dtw, "PRUNED_BAND", 0):
        pruned = distance.pairwise_within(A, B, limits)
    assert ((pruned == exact) | ((pruned == np.inf) & (exact > limits))).all()
    if channels[1] == "dependent":
        assert np.isinf(pruned[exact > 1.001 * limits]).all()


@pytest.mark.parametrize(("steps", "window", "pruned"), [(150, None, True), (24, None, False), (150, 5, False)])
def test_only_a_wide_band_is_pruned(steps, window, pruned):
    distances = DTW(window).pairwise_within(walks(0, 2, steps), walks(1, 3, steps), np.zeros((2, 3)))
    assert np.isinf(distances).tolist() == [[pruned] * 3] * 2


def test_the_whole_matrix_is_never_held():
    X = walks(0, 6000, 4)
    tracemalloc.start()
    try:
        Robustness(distance="euclidean").compute(X, X + 1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6000**2 * 8 / 3


@pytest.mark.parametrize("value", [np.nan, np.inf, -1.0])
def test_a_distance_that_breaks_its_contract_is_named(value):
    class Faulty(Distance):
        def between(self, a, b):
            return value

    with pytest.raises(PluginError, match=f"Faulty returned {value}"):
        Proximity(distance=Faulty()).compute([[0]], [[1]])
