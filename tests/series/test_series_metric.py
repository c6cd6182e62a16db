"""A third party writes a metric as the built-ins do, with public names alone."""

import numpy as np
import pandas as pd
import pytest

from cfcore import Euclidean, Evaluator, InputError, PluginError, SeriesMetric, share_of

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


@pytest.mark.parametrize("array", [lambda pairs: pairs.cf.values, lambda pairs: pairs.edits()])
def test_it_cannot_change_what_other_metrics_see(array):
    with pytest.raises(Exception, match="read-only"):
        evaluate(lambda pairs: array(pairs).fill(0))


def test_a_keyword_of_its_own_follows_the_pairs_by_index():
    mine = metric(lambda pairs: pairs.per_pair("price"), needs="price", per_query="price")
    queries, X_cf = (pd.DataFrame(each, index=list("abc")) for each in (X, [[1, 1], [np.nan] * 2, [1, 1]]))
    assert Evaluator([mine]).evaluate(queries, X_cf, price=pd.Series({"b": 100, "c": 4, "a": 2}))["mine"] == 3
    with pytest.raises(InputError, match="mine needs price"):
        mine.compute(X, X_CF)
