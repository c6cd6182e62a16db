"""Rows and memory grow in step with the length, and the answers stay near the best."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cfcore import explain
from tests.benchmarks.long_series import METHODS, bump, mean, spike, workload
from tests.samples import Linear, load, walks

WINDOWS = ["native_guide", "minimal_segment"]
SEARCHES = ["native_guide", "saliency", "barycentre", "minimal_segment"]
QUICK = {name: METHODS[name] for name in (*SEARCHES, "comte")} | {"tsevo": {"use": "tsevo", "generations": 4}}


def rows_and_memory(method, kind, steps, budget):
    arguments = *workload(kind, steps, 2), method
    tracemalloc.start()
    try:
        made = explain(*arguments, budget=budget)
        assert made.found.all()
        return made.model_rows.sum(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize(("kind", "steps", "budget"), [(spike, 100, None), (bump, 100, 1000), (mean, 500, 10**6)])
def test_ten_times_the_length_takes_at_most_twice_the_rows_and_twenty_times_the_memory(name, kind, steps, budget):
    explain(*workload(kind, 20, 2), QUICK[name])  # Imports and compiling would swell the first peak.
    short, long = (rows_and_memory(QUICK[name], kind, length, budget) for length in (steps, 10 * steps))
    assert long[0] <= 2 * short[0]
    assert long[1] <= 20 * short[1]


def test_native_guides_rows_are_bounded_even_if_the_model_is_erratic():
    X = walks(0, 30, 1000)
    made = explain(X[:10], lambda X: np.sin(1000 * X.sum(axis=1)) > 0.9, X[10:], "native_guide")
    assert made.found.all()
    assert made.model_rows.max() < 4000


@pytest.mark.parametrize("method", WINDOWS)
@pytest.mark.parametrize(("first", "last"), [(0, 0), (2999, 2999), (1234, 1240), (700, 1013), (3, 2990)])
def test_a_window_that_must_span_two_steps_spans_no_more(method, first, last):
    # The donor differs least where it matters.
    donor, expected = 3 + np.random.default_rng(0).random(3000), np.zeros(3000)
    donor[first : last + 1] = expected[first : last + 1] = 1
    made = explain([np.zeros(3000)], lambda X: X[:, first] * X[:, last] > 0, [donor], method)
    assert_array_equal(made.X_cf[0], expected)


@pytest.mark.parametrize("method", WINDOWS)
def test_the_window_for_a_model_of_the_mean_is_near_the_shortest(method):
    ratios = []
    for noise in np.random.default_rng(0).normal(size=(8, 2000)):
        donor = 1 + noise + np.sin(np.arange(2000) / 200)
        sums = np.r_[0, donor.cumsum()]
        shortest = next(width for width in range(1, 2001) if (sums[width:] - sums[:-width]).max() > 600)
        made = explain([np.zeros(2000)], lambda X: X.sum(axis=1) > 600, [donor], method)
        ratios.append(np.count_nonzero(made.X_cf) / shortest)
    assert 1 <= min(ratios) <= max(ratios) < 1.02


@pytest.mark.parametrize("method", WINDOWS)
def test_exact_length_finds_a_window_that_no_wider_one_hints_at(method):
    def model(X):
        return X.all(axis=1) | ((X.sum(axis=1) == 2) & X[:, 211:213].all(axis=1))

    made = explain([np.zeros(300)], model, [np.ones(300)], method, budget=10**6, exact_length=300)
    assert np.flatnonzero(made.X_cf).tolist() == [211, 212]


def test_minimal_segment_takes_a_far_donor_whose_window_is_shorter():
    donors = np.ones((7, 1000))
    donors[-1, 400:410] = 10
    made = explain([np.zeros(1000)], lambda X: X.sum(axis=1) > 99.5, donors, "minimal_segment")
    assert np.flatnonzero(made.X_cf).tolist() == list(range(400, 410))


def test_the_weightiest_window_grows_no_further_than_it_must():
    saliency = -np.abs(np.arange(2000) - 700)
    made = explain([np.zeros(2000)], lambda X: X.sum(axis=1) > 300, [np.ones(2000)], "native_guide", saliency=saliency)
    assert np.flatnonzero(made.X_cf).tolist() == list(range(550, 851))


@pytest.mark.parametrize(("level", "share"), [(0.01, 0.05), (0.38, 0.4), (0.62, 0.65), (0.93, 0.95), (0.97, 1)])
def test_the_barycentre_has_the_least_weight_that_works(level, share):
    arguments = [np.zeros(600)], lambda X: X.mean(axis=1) > level, [np.ones(600)], "native_guide"
    assert_allclose(explain(*arguments, form="barycentre").X_cf, share)
    assert_array_equal(explain(*arguments, form="barycentre", step=1).X_cf, 1)


@pytest.mark.parametrize("method", WINDOWS)
def test_a_window_may_work_where_no_whole_donor_does(method):
    x, donor = np.r_[np.ones(100), np.zeros(900)], np.r_[np.full(100, -99), np.full(200, -1), np.full(700, 1)]
    made = explain([x], lambda X: X.sum(axis=1) > 0, [donor], method, immutable_ranges=[(0, 100)])
    assert np.count_nonzero(made.X_cf != x) == 100


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("budget", [2, 9, 60])
def test_limits_are_kept_among_series_of_unequal_length(name, budget):
    X, train = [walks(n, 2, n) / 100 - 1 for n in (300, 700)], [walks(n, 2, n) / 100 + 3 for n in (300, 500, 700)]
    limits = {"immutable_channels": [1], "immutable_ranges": [(20, 40)], "k": 2, "budget": budget}
    made = explain(X, lambda X: [one[0].mean() > 0 for one in X], train, METHODS[name], **limits)
    assert made.found[:, 0].all()
    assert made.found.all() or budget == 2
    assert made.model_rows.max() <= budget


@pytest.mark.parametrize("name", SEARCHES)
def test_confidence_is_reached(name):
    model = Linear([np.zeros(800), np.full(800, 0.01)], [4, 0], [0, 1])
    made = explain([np.zeros(800)], model, [np.ones(800)], METHODS[name] | {"confidence": 0.9})
    assert 0.9 <= model.predict_proba(made.X_cf)[0, 1] < 0.93


@pytest.mark.parametrize("method", [*QUICK.values(), {"use": "tsevo", "generations": 8, "mutations": "frequency"}])
@pytest.mark.parametrize("long", [False, True])
def test_the_unit_of_measurement_does_not_matter(method, long):
    if long:
        X, model, train = workload(bump, 600, 2)
    else:
        data = load("BasicMotions")
        X, model, train = data["X"][:2], data["model"].predict, data["X_train"]
    tiny = explain(X * 1e-9, lambda X: model(X * 1e9), train * 1e-9, method)
    assert tiny.found.all()
    assert_allclose(tiny.X_cf * 1e9, explain(X, model, train, method).X_cf, atol=1e-9)
