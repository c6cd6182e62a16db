"""A third party writes a metric as the built-ins do, with public names alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cfcore import Euclidean, Evaluator, InputError, Pairs, PluginError, SeriesMetric, mean_of, share_of

X = np.zeros((3, 2))
X_CF = [[3, 4], None, [0, -1]]


def metric(measure, **attributes):
    methods = {"name": lambda self: "mine", "measure": lambda self, pairs: measure(pairs)}
    return type("Mine", (SeriesMetric,), methods | attributes)()


def evaluate(measure, **attributes):
    return Evaluator([metric(measure, **attributes)]).evaluate(X, X_CF, model=lambda X: X[:, 0] > 0)


@pytest.mark.parametrize(
    ("measure", "cases"),
    [
        (lambda pairs: pairs.distances(Euclidean()), [5, np.nan, 1]),
        (lambda pairs: pairs.edits().sum(axis=(1, 2)), [2, np.nan, 1]),
        (lambda pairs: pairs.distances({"use": "lp", "p": 1}), [7, np.nan, 1]),
        (lambda pairs: pairs.valid, [1, np.nan, 0]),
        (lambda pairs: share_of(pairs.grid(pairs.valid, failed=0)), [1, 0, 0]),
    ],
)
def test_values_per_pair_give_the_score_its_cases_and_the_valid_subset(measure, cases):
    result = evaluate(measure)
    np.testing.assert_array_equal(np.array(result.cases["mine"], dtype=float), cases)
    assert result["mine"] == pytest.approx(np.nanmean(cases))
    assert result.score("mine", subset="valid").value == cases[0]


def test_booleans_get_wilsons_interval():
    low, high = evaluate(lambda pairs: np.array([True, True])).score("mine").interval
    assert (low, high) == pytest.approx((2 / (2 + 1.96**2), 1), abs=1e-4)


def test_several_scores_and_rows_of_nan():
    result = evaluate(lambda pairs: {"a": [1, 3], "b": [np.nan, 7]}, better={"a": "lower", "b": None})
    assert (result["a"], result.score("a").better, result["b"]) == (2, "lower", 7)
    assert "b: 1 of 2 rows are NaN, and were left out." in result.notes


@pytest.mark.parametrize("value", [0.5, [1], [1, 2, 3], ["a", "b"], None, {"undeclared": [1, 2]}])
def test_anything_but_a_value_per_pair_is_refused(value):
    with pytest.raises(PluginError, match=r"^mine: "):
        evaluate(lambda pairs: value)


def arrays_in(value, depth=2):
    """Yield each array that is reached through public attributes and tuples."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        yield from (array for item in value for array in arrays_in(item, depth))
    elif depth and type(value).__name__ in ("Pairs", "Inputs", "SeriesSet"):
        parts = (getattr(value, name) for name in dir(value) if not name.startswith("_"))
        yield from (array for part in parts for array in arrays_in(part, depth - 1))


@pytest.mark.parametrize("inputs", [{"model": lambda X: expit(X[:, 0] - 1)}, {"model": None, "y_cf": [1, None, 0]}])
def test_it_cannot_change_what_other_metrics_see(inputs):
    pairs = Pairs(X, X_CF, X_train=X, y=[0, 0, 0], y_train=[0, 1, 0], time_per_instance=[1, 2, 3], **inputs)
    shared = [pairs.edits(), pairs.original_labels, pairs.cf_labels, pairs.train_labels, pairs.valid, pairs.flipped]
    if pairs.model:
        shared += [*arrays_in(pairs), *(each.probabilities for each in pairs.predictions())]
    assert not any(array.flags.writeable for array in shared)


def test_the_callers_own_arrays_stay_writable():
    given = {"X": np.zeros((2, 1, 3)), "X_cf": np.ones((2, 2, 1, 3)), "time_per_instance": np.ones(2)}
    given |= {"X_train": np.ones((2, 1, 3)), "y": np.array([0, 1], dtype=object), "hardness_scores": np.ones(2)}
    given |= {"perturbed_inputs": np.ones((2, 2, 1, 3)), "cf_sets": np.ones((2, 2, 1, 3))}
    Pairs(**given)
    assert all(array.flags.writeable for array in given.values())


@pytest.mark.parametrize("summary", [mean_of, share_of])
def test_values_that_are_not_laid_out_as_a_grid_are_refused(summary):
    with pytest.raises(PluginError, match=r"grid of shape \(3, 1\), but got \(3,\). Use pairs.grid"):
        evaluate(lambda pairs: summary(np.ones(3)))


def test_a_metric_that_reads_labels_without_any_is_told_what_it_needs():
    with pytest.raises(InputError, match="needs model or y, which was not given"):
        Evaluator([metric(lambda pairs: pairs.valid)]).evaluate(X, X_CF)


def test_a_keyword_of_its_own_follows_the_pairs_by_index():
    mine = metric(lambda pairs: pairs.per_pair("price"), needs="price", per_query="price")
    queries, X_cf = (pd.DataFrame(each, index=list("abc")) for each in (X, [[1, 1], [np.nan] * 2, [1, 1]]))
    assert Evaluator([mine]).evaluate(queries, X_cf, price=pd.Series({"b": 100, "c": 4, "a": 2}))["mine"] == 3
    with pytest.raises(InputError, match="mine needs price"):
        mine.compute(X, X_CF)
