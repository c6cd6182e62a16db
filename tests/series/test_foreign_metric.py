import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cfcore import Composition, Efficiency, Evaluator, InputError, Metric, PluginError, Robustness, Sparsity, Validity
from tests.samples import first_is_positive, walks

X = np.zeros((3, 2))
X_CF = np.array([[1.0, 1], [2, 2], [6, 6]])
LABELS = {"y": [0, 0, 0], "y_cf": [1, 1, 0]}


class Shift(Metric):
    better = "lower"

    def name(self):
        return "shift"

    def compute(self, X, X_cf, **kwargs):
        return (X_cf - X).mean()


def test_name_and_compute_are_enough():
    result = Evaluator([Shift()]).evaluate(X, X_CF, **LABELS)
    score = result.score("shift")
    assert (score.value, score.n, score.better, score.interval) == (3, 3, "lower", None)
    assert result.score("shift", subset="valid").value == 1.5


def test_values_per_instance_give_cases_and_an_interval():
    class Detailed(Shift):
        def per_instance(self, X, X_cf, **kwargs):
            return (X_cf - X).mean(axis=1)

    class Worst(Detailed):
        def compute(self, X, X_cf):
            return (X_cf - X).max()

    result = Evaluator([Detailed(), {"use": "tests.series.test_foreign_metric:Shift", "key": "plain"}]).evaluate(
        X, X_CF
    )
    assert (result.cases["shift"], result.score("shift").interval, result["plain"]) == ([1, 2, 6], (1, 6), 3)
    worst = Evaluator([Worst()]).evaluate(X, X_CF, **LABELS)
    assert (worst["shift"], worst.score("shift").interval, worst.cases["shift"]) == (6, None, [1, 2, 6])


def test_a_mapping_gives_several_scores_and_an_array_its_mean():
    class Several(Shift):
        def compute(self, X, X_cf, **kwargs):
            return {"top": X_cf.max(), "each": X_cf[:, 0]}

    result = Evaluator([Several()]).evaluate(X, X_CF, **LABELS)
    assert (result["top"], result["each"], result.cases["each"]) == (6, 3, [1, 2, 6])
    assert result.score("top", subset="valid").value == 2


def test_it_gets_a_row_per_counterfactual_with_keywords_to_match():
    seen = []

    class Spy(Shift):
        per_query = ("weights",)

        def compute(self, X, X_cf, **kwargs):
            seen.append([X[:, 0], X_cf[:, 0], kwargs["y"], kwargs["y_cf"], kwargs["weights"]])
            return 0

    labels = {"y": [0, 1], "y_cf": [[2, 3], [None, 4]]}
    Evaluator([Spy()]).evaluate([[1], [2]], [[[5], [6]], [None, [7]]], weights=[8, 9], **labels)
    assert_array_equal(seen[0], [[1, 1, 2], [5, 6, 7], [0, 0, 1], [2, 3, 4], [8, 8, 9]])


def test_it_can_ask_for_whole_sets():
    class Range(Shift):
        takes_sets = True

        def compute(self, X, X_cf, **kwargs):
            return np.ptp(X_cf, axis=(1, 2))

    result = Evaluator([Range()]).evaluate([[0]] * 3, [[[1], [4]], [[1], None], [[2], [3]]])
    assert (result["shift"], result.score("shift").n) == (2, 2)


class Weighted(Shift):
    def compute(self, X, X_cf, weights):
        return sum(weight * row[0] for weight, row in zip(weights, X_cf, strict=False))


def test_its_signature_names_the_keywords_that_it_needs():
    assert Evaluator([Weighted(), "sparsity"]).evaluate(X, X_CF, weights=[1, 0, 1])["shift"] == 7
    with pytest.raises(InputError, match="shift needs weights"):
        Evaluator([Weighted()]).evaluate(X, X_CF)


@pytest.mark.parametrize("weights", [[1, 0, 1], np.ones(3), range(3)])
def test_an_undeclared_column_is_never_paired_with_the_wrong_rows(weights):
    score = Evaluator([Weighted()]).evaluate(X, [None, *X_CF[1:]], weights=weights).score("shift")
    assert not score.defined
    assert "per_query" in score.reason


def test_a_subclass_of_a_built_in_runs_its_own_compute():
    class Percent(Sparsity):
        def compute(self, X, X_cf, **kwargs):
            return 100 * super().compute(X, X_cf, **kwargs)

    assert Evaluator([Percent()]).evaluate(X, X_CF)["sparsity"] == 100


@pytest.mark.parametrize("value", [None, "0.5", [1, 2], np.ones((3, 2))])
def test_a_value_that_is_no_score_is_refused(value):
    class Faulty(Shift):
        def compute(self, X, X_cf, **kwargs):
            return value

    with pytest.raises(PluginError, match=r"^shift: "):
        Evaluator([Faulty()]).evaluate(X, X_CF)


def test_it_cannot_take_another_metrics_key():
    class Thief(Shift):
        def compute(self, X, X_cf, **kwargs):
            return {"sparsity": 0}

    with pytest.raises(InputError, match="2 metrics have the key 'sparsity'"):
        Evaluator(["sparsity", Thief()]).evaluate(X, X_CF)


@pytest.mark.parametrize("built_in", [Validity, Efficiency, Sparsity, Robustness, Composition])
@pytest.mark.parametrize("shape", [(6, 4), (6, 3, 4)])
def test_an_override_that_changes_nothing_gives_its_parents_scores(built_in, shape):
    class Same(built_in):
        def compute(self, X, X_cf, **kwargs):
            return super().compute(X, X_cf, **kwargs)

    X_cf = walks(1, *shape)
    X_cf.reshape(-1, 4)[[1, 4]] = np.nan
    inputs = {"model": first_is_positive} | ({"time_per_instance": range(6)} if built_in is Efficiency else {})
    ours, theirs = (Evaluator([cls(key="k")]).evaluate(walks(0, 6, 4), X_cf, **inputs) for cls in (Same, built_in))
    assert [ours.score(name) for name in ours][:-1] == [theirs.score(name) for name in theirs][:-1]


def test_values_per_instance_never_change_the_score():
    class Detailed(Shift):
        def per_instance(self, X, X_cf, **kwargs):
            return (X_cf - X).mean(axis=1)

    assert Evaluator([Detailed()]).evaluate([[0], [0]], [[[1], [2]], [None, [6]]])["shift"] == 3


def test_rows_of_nan_are_counted_and_infinity_has_no_interval():
    class Patchy(Shift):
        def compute(self, X, X_cf, **kwargs):
            return {"some": [1, np.nan, np.nan], "huge": [1, 2, np.inf]}

    result = Evaluator([Patchy()]).evaluate(X, X_CF)
    assert "some: 2 of 3 rows are NaN, and were left out." in result.notes
    assert (result["huge"], result.score("huge").interval) == (np.inf, None)


def test_failing_on_the_valid_subset_alone_does_not_cost_the_run():
    class Third(Shift):
        needs = "y"

        def compute(self, X, X_cf, **kwargs):
            return X_cf[2, 0]

    result = Evaluator([Third()]).evaluate(X, X_CF, **LABELS)
    assert result["shift"] == 6
    assert "raised IndexError" in result.score("shift", subset="valid").reason
