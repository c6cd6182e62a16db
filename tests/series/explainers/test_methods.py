"""Each method against a slow twin, or against a model whose answer is known."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from tslearn.barycenters import dtw_barycenter_averaging

from cfcore import LOF, OutlierDetector, explain
from tests.samples import Linear, load


def bumpy(X):
    """A model in which a wider window is often no better."""
    return (np.sin(np.reshape(X, (len(X), -1)) ** 2 * 2).sum(axis=1) > 2.5).astype(int)


@settings(max_examples=40)
@given(st.integers(0, 9999))
def test_with_room_in_its_budget_minimal_segment_equals_trying_every_window(seed):
    x, *train = np.random.default_rng(seed).normal(size=(9, 12))
    [label], donors = bumpy([x]), [one for one in train if bumpy([one]) != bumpy([x])]
    copies = (np.r_[x[:a], one[a:b], x[b:]] for one in donors for a, b in itertools.combinations(range(13), 2))
    working = [copy for copy in copies if bumpy([copy])[0] != label]
    best = min(working, key=lambda copy: ((copy != x).sum(), np.square(copy - x).sum()), default=np.full(12, np.nan))
    assert_array_equal(explain([x], bumpy, train, "minimal_segment", budget=10_000).X_cf[0], best)


def test_minimal_segment_is_no_wider_than_every_window_of_ten_donors_at_a_fraction_of_the_rows():
    data, steps = load("GunPoint"), np.arange(150)
    model, widths, rows = data["model"], [], 0
    for x, label in zip(data["X"], data["y"], strict=True):
        donors = sorted(
            data["X_train"][model.predict(data["X_train"]) != label], key=lambda one: ((one - x) ** 2).sum()
        )
        for width in itertools.count(1):
            copies = [
                np.where((a <= steps) & (steps < a + width), one, x) for one in donors[:10] for a in range(151 - width)
            ]
            rows += len(copies)
            if (model.predict(np.array(copies)) != label).any():
                widths.append(width)
                break
    made = explain(data["X"], model, data["X_train"], "minimal_segment")
    assert ((made.X_cf != data["X"]).sum(axis=1) <= widths).all()
    assert made.model_rows.sum() < rows / 8


def needs_two_channels(X):
    return ((X[:, 1, 4:6] > 0).all(axis=1) & (X[:, 3, 4:6] > 0).all(axis=1)).astype(int)


@pytest.mark.parametrize(("method", "steps"), [("minimal_segment", slice(4, 6)), ("comte", slice(None))])
def test_only_the_channels_that_are_needed_change(method, steps):
    expected = np.zeros((5, 9))
    expected[[1, 3], steps] = 1
    donor = np.array([3, 1, 4, 1, 5.0])[:, np.newaxis] * np.ones(9)
    assert_array_equal(explain(np.zeros((1, 5, 9)), needs_two_channels, [donor], method).X_cf[0], expected)


def test_comte_follows_the_probabilities_to_the_fewest_channels():
    # The channels that differ most count least: three of them are needed, or two others.
    model = Linear([[0] * 5, [0.04, 0.04, 0.04, 0.6, 0.6]], [1, 0], [0, 1])
    donor = np.array([9, 9, 9, 1, 1.0])[:, np.newaxis]
    made = explain(np.zeros((1, 5, 1)), model, [donor], "comte", layout="channels_first")
    assert made.X_cf.ravel().tolist() == [0, 0, 0, 1, 1]


class NoSpikes(OutlierDetector):
    def fit(self, X):
        return self

    def is_inlier(self, X):
        return [one.max() < 5 for one in X]


def test_minimal_segment_passes_its_detector():
    arguments = [[0.0] * 4], lambda X: X.sum(axis=1) > 3, [[9.0, 0, 0, 0], [1, 2, 2, 1]], "minimal_segment"
    assert explain(*arguments).X_cf.tolist() == [[9, 0, 0, 0]]
    assert explain(*arguments, detector=NoSpikes()).X_cf.tolist() == [[0, 2, 2, 0]]
    data = load("ItalyPowerDemand")
    made = explain(data["X"], data["model"], data["X_train"], "minimal_segment", detector="lof")
    assert LOF().fit(data["X_train"]).is_inlier(made.X_cf).all()


@pytest.mark.parametrize("saliency", [[0, 0, 1, 3, 2, 0], lambda x: np.array([[0, 0, 1, 3, 2, 0]])])
def test_saliency_picks_the_window_that_grows(saliency):
    made = explain([[0.0] * 6], lambda X: X.sum(axis=1) > 1.5, [[2, 1, 1, 1, 1, 1]], "native_guide", saliency=saliency)
    assert made.X_cf.tolist() == [[0, 0, 0, 1, 1, 0]]


def test_the_barycentre_is_the_first_that_flips_the_model():
    data = load("ItalyPowerDemand")
    x, model, train = data["X"][0], data["model"], data["X_train"]
    guide = min(train[model.predict(train) != data["y"][0]], key=lambda one: ((one - x) ** 2).sum())
    blends = [
        dtw_barycenter_averaging(
            [x, guide], init_barycenter=((1 - b) * x + b * guide)[:, None], weights=np.array([1 - b, b])
        ).T
        for b in np.arange(1, 10) / 10
    ]
    first = next(blend for blend in blends if model.predict(blend) != data["y"][0])
    assert_allclose(explain([x], model, train, "native_guide", form="barycentre", step=0.1).X_cf, first)


@pytest.mark.parametrize("mutation", ["opposing", "frequency", "gaussian"])
def test_tsevo_gains_with_generations_and_varies_with_the_seed(mutation):
    data = load("GunPoint")
    X = data["X"][:5]

    def run(**options):
        return explain(X, data["model"], data["X_train"], "tsevo", mutations=mutation, **options).X_cf

    assert (run(generations=25) != X).sum() < (run(generations=1) != X).sum() / 1.5
    assert not np.array_equal(run(generations=3, seed=1), run(generations=3, seed=2))
