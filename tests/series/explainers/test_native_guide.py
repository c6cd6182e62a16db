import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tslearn.barycenters import dtw_barycenter_averaging
from tslearn.metrics import dtw

from cfcore import Model, NativeGuide, explain
from cfcore_series.explainers.barycentre import barycentre
from tests import naive
from tests.samples import DATA_SETS, load


def brute_force(x, predict, train, wanted):
    guide = min((series for series in train if wanted(predict(series[None])[0])), key=lambda s: naive.euclidean(x, s))
    steps = x.shape[1]
    for width in range(1, steps + 1):
        copies = [np.hstack([x[:, :i], guide[:, i : i + width], x[:, i + width :]]) for i in range(steps - width + 1)]
        if flipping := [c for c in copies if wanted(predict(c[None])[0])]:
            return min(flipping, key=lambda c: naive.euclidean(x, c))
    raise AssertionError


@pytest.mark.parametrize(("name", "target"), [("ItalyPowerDemand", None), ("BasicMotions", None), ("BasicMotions", 3)])
def test_copies_the_shortest_window_of_the_nearest_unlike_series(name, target):
    data = load(name)
    X, train = (data[key].reshape(len(data[key]), -1, data[key].shape[-1]) for key in ("X", "X_train"))
    X, predict = X[:5], data["model"].predict
    X_cf = NativeGuide().explain(X, Model(data["model"]), train, target=target and [target] * 5)
    for x, c, own in zip(X, X_cf, predict(X), strict=True):
        wanted = own.__ne__ if target is None else np.int64(target).__eq__
        assert_array_equal(c, brute_force(x, predict, train, wanted))


def test_keeps_padding_and_stretches_a_guide_of_another_length():
    X = np.array([[[-1, 5, np.nan]], [[-1, 5, 5]]])
    X_cf = NativeGuide().explain(X, Model(lambda X: X[:, 0, 0] > 0), np.array([[[2.0, 9]]]))
    assert_array_equal(X_cf, [[[2, 5, np.nan]], [[2, 5, 5]]])


def test_a_window_may_work_where_the_whole_guide_does_not():
    arguments = [[1, 1, 0, 0]], lambda X: X.sum(axis=1) > 0, [[-9, -9, -3, 4]], "native_guide"
    made = explain(*arguments, immutable_ranges=[(0, 2)])
    assert made.X_cf.tolist() == [[1, 1, -3, 0]]


def tslearn_barycentre(pair, weights):
    pair = pair.swapaxes(1, 2)
    return dtw_barycenter_averaging(pair, init_barycenter=np.average(pair, 0, weights), weights=weights).T


@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.8])
def test_the_exact_barycentre_equals_tslearns(name, share):
    train, weights = load(name)["X_train"][:12], np.array([1 - share, share])
    for pair in train.reshape(6, 2, -1, train.shape[-1]):
        assert_allclose(barycentre(pair, weights, exact=True), tslearn_barycentre(pair, weights), atol=1e-12)


@pytest.mark.parametrize("exact", [True, False])
def test_rounding_does_not_choose_between_equal_alignments(exact):
    weights = np.array([0.7, 0.3])
    for pair in load("GunPoint")["X_train"][:20].round(1).reshape(10, 2, 1, -1):
        expected = barycentre(pair, weights, exact=exact)
        assert_allclose(barycentre(pair * 1e-9, weights, exact=exact) * 1e9, expected, atol=1e-9)


def test_the_approximate_barycentre_aligns_peaks_that_are_far_apart():
    pair = np.exp(-(((np.arange(1201) - np.array([[[500]], [[620]]])) / 100) ** 2))
    weights = np.array([0.5, 0.5])
    assert pair.mean(axis=0).max() < 0.7
    assert_allclose(barycentre(pair, weights, exact=False), tslearn_barycentre(pair, weights), atol=0.02)


def test_the_approximate_barycentre_of_fast_oscillations_is_nearer_than_their_mean():
    pair = np.tile([3.0, -1, -1, -1], 300) + np.random.default_rng(0).normal(0, 0.1, (2, 1, 1200)).cumsum(axis=-1) / 10
    centres = barycentre(pair, np.array([0.5, 0.5]), exact=False), pair.mean(axis=0)
    ours, plain = (sum(dtw(centre.T, one.T) ** 2 for one in pair) for centre in centres)
    assert ours <= plain
