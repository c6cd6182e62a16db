import importlib
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.neighbors import KNeighborsClassifier

from cfcore import (
    CfcoreWarning,
    Distance,
    Efficiency,
    Evaluator,
    InputError,
    Plausibility,
    Proximity,
    Robustness,
    Sparsity,
    Validity,
)
from tests import naive
from tests.samples import first_is_positive, load, walks

PER_QUERY = ("X", "X_cf", "time_per_instance", "perturbed_inputs", "cf_sets")


def everything(rows=slice(None), **changes):
    data = load("ItalyPowerDemand")
    inputs = {key: data[key][rows] for key in PER_QUERY}
    return inputs | {key: data[key] for key in ("model", "X_train", "hardness_scores")} | changes


def values(result):
    return {name: value for name, value in result.items() if not name.startswith("_")}


def test_tscf_evals_opening_example_works():
    evaluator = Evaluator([Validity(), Proximity(p=2), Sparsity()])
    X, noise = np.random.default_rng(0).normal(size=(2, 100, 50))
    results = evaluator.evaluate(X, X + noise * 0.1, y=np.zeros(100), y_cf=np.ones(100))
    assert list(results) == ["validity", "proximity_l2", "sparsity", "_evaluator_time_s"]
    assert results["validity"] == 1
    assert results["proximity_l2"] == pytest.approx(np.mean(1 / (1 + np.linalg.norm(noise * 0.1, axis=1))))
    assert results["sparsity"] == pytest.approx(1, abs=1e-3)


def test_without_metrics_it_takes_those_that_the_inputs_allow():
    X = walks(0, 5, 8)
    bare = Evaluator().evaluate(X, X + 1)
    assert set(values(bare)) == {
        *("proximity_dtw", "sparsity", "plausibility_dtw_lof", "contiguity", "robustness_lipschitz_dtw"),
        *("mean_n_segments", "mean_avg_segment_len", "composition"),
    }
    assert "10 metrics were not run: validity needs model (or y and y_cf); noise_validity" in bare.notes[0]
    assert bare.cases["valid"] == [None] * 5
    labelled = Evaluator().evaluate(X, X + 1, model=first_is_positive)
    assert set(labelled) - set(bare) == {"validity", "noise_validity", "controllability"}
    data = load("ItalyPowerDemand")
    full = Evaluator().evaluate(**everything(X_cf=data["X_cf_multi"], other_models=data["model"]))
    assert len(full.provenance.check["metrics"]) == 16
    assert all(note.startswith("plausibility") for note in full.notes)


def test_missing_inputs_are_all_reported_before_any_work():
    class Untouched(Distance):
        def between(self, a, b):
            raise AssertionError

    metrics = [Proximity(distance=Untouched()), "validity", "confidence", "counterfactual_hardness"]
    message = "validity needs model .*; confidence needs model; cf_hardness needs X_train and hardness_scores"
    with pytest.raises(InputError, match=message):
        Evaluator(metrics).evaluate([[0]], [[1]])


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ([], "metrics is empty"),
        ([Sparsity(), Sparsity(atol=1)], "2 metrics have the key 'sparsity'.*key="),
        ([Sparsity(key="valid")], "reserved"),
        (["sparsity", "proximty"], r"metrics\[1\]: .*Did you mean 'proximity'"),
        ([len], "instance of cfcore.Metric"),
    ],
)
def test_a_bad_list_of_metrics_is_refused_at_once(metrics, message):
    with pytest.raises(InputError, match=message):
        Evaluator(metrics)


def test_a_key_tells_two_of_a_kind_apart():
    metrics = [Sparsity(), Sparsity(atol=1, key="coarse"), {"use": "composition", "key": "c"}]
    result = Evaluator(metrics).evaluate([[0, 0]], [[0.5, 2]])
    assert (result["sparsity"], result["coarse"], result["c_mean_n_segments"]) == (1, 0.5, 1)


def test_timings_need_a_metric_that_uses_them():
    with pytest.raises(InputError, match="time_per_instance was given, but no metric uses it"):
        Evaluator(["sparsity"]).evaluate([[0]], [[1]], time_per_instance=[1])


def test_the_valid_subset_is_a_run_on_the_valid_counterfactuals_alone():
    data = load("ItalyPowerDemand")
    valid = data["y"] != data["y_cf"]
    result, alone = Evaluator().evaluate(**everything()), Evaluator().evaluate(**everything(valid))
    assert_array_equal(result.cases["valid"], valid)
    for name in values(alone):
        score, expected = result.score(name, subset="valid"), alone.score(name)
        assert score.n == expected.n == 19
        random = name in ("controllability", "noise_validity")  # Their draws follow the query's row.
        assert score.value == pytest.approx(expected.value, abs=0.05 if random else 1e-12)


@pytest.mark.parametrize("failure", [None, np.full(24, np.nan)])
def test_a_failed_attempt_is_invalid_and_otherwise_left_out(failure):
    inputs = everything()
    result = Evaluator().evaluate(**inputs | {"X_cf": [*inputs["X_cf"][:-2], failure, failure]})
    rest = Evaluator().evaluate(**everything(slice(-2)))
    special = {"validity": rest["validity"] * 28 / 30, "efficiency_time_s": inputs["time_per_instance"].mean()}
    assert values(result) == pytest.approx(values(rest) | special)
    assert (result.score("validity").n, result.score("sparsity").n) == (30, 28)
    assert (result.cases["valid"][-1], result.cases["failed"][-1]) == (False, True)
    assert "2 of 30 counterfactuals are failed attempts" in result.notes[0]


@pytest.mark.parametrize("X_cf", [[None] * 30, np.full((30, 24), np.nan), np.full((30, 2, 24), np.nan)])
def test_when_every_attempt_failed_only_validity_and_time_are_defined(X_cf):
    result = Evaluator().evaluate(**everything(X_cf=X_cf))
    defined = {score.label for score in result.scores if score.defined}
    assert defined == {"validity", "efficiency_time_s", "_evaluator_time_s"}
    assert result["validity"] == 0
    assert all(score.reason for score in result.scores if not score.defined)


@pytest.mark.parametrize("parent", [Efficiency, Robustness])
def test_only_a_bare_compute_gives_zero_for_an_undefined_score(parent):
    class Doubled(parent):
        def compute(self, X, X_cf, **kwargs):
            return 2 * super().compute(X, X_cf, **kwargs)

    for metric in (parent(), Doubled()):
        score = Evaluator([metric]).evaluate([[0]], [[1]]).score(metric.name())
        assert (np.isnan(score.value), score.n, bool(score.reason)) == (True, 0, True)
        with pytest.warns(CfcoreWarning, match="is undefined"):
            assert metric.compute([[0]], [[1]]) == 0


def test_each_query_weighs_the_same_however_many_of_its_attempts_failed():
    X_cf = [[[1, 0], [1, 1]], [None, [0, 0]]]
    result = Evaluator(["validity", "sparsity"]).evaluate([[0, 0]] * 2, X_cf, y=[0, 0], y_cf=[[1, 0], [None, 0]])
    assert result.cases["sparsity"] == [0.75, 0]
    assert (result["sparsity"], result["validity"], result.cases["valid"]) == (0.375, 0.25, [0.5, 0])
    assert result.score("sparsity", subset="valid").value == 0.5


def test_cases_hold_each_querys_value_and_intervals_surround_the_scores():
    inputs = everything()
    result = Evaluator().evaluate(**inputs)
    assert_allclose(result.cases["proximity_dtw"], [1 / (1 + d) for d in map(naive.dtw, inputs["X"], inputs["X_cf"])])
    for name, value in values(result).items():
        low, high = result.score(name).interval
        assert low < value < high
        assert len(result.cases[name]) == 30


def test_the_model_is_asked_once_for_each_array():
    inputs = everything()
    metrics = ["validity", Validity("soft"), "confidence", "connectedness", Plausibility(per_class=True)]
    Evaluator(metrics).evaluate(inputs["X"], inputs["X_cf"], model=inputs["model"], X_train=inputs["X_train"])
    calls = Counter(inputs["model"].calls)
    needed = Counter({("predict", 30): 2, ("predict_proba", 30): 2, ("predict", 67): 1})
    assert needed <= calls
    assert sum(rows for _, rows in (calls - needed).elements()) <= 32
    assert max(rows for _, rows in calls - needed) < 30


class Logged(Distance):
    symmetric = True
    asked = None

    def between(self, a, b):
        Logged.asked[frozenset([a.tobytes(), b.tobytes()])] += 1
        return naive.euclidean(a, b)


def test_no_distance_is_computed_twice_in_a_run():
    Logged.asked = Counter()
    names = ("plausibility", "connectedness", "counterfactual_hardness", "robustness", "proximity")
    metrics = [{"use": name, "distance": Logged()} for name in names]
    X, X_cf, train = walks(0, 3, 12, 5)
    inputs = {"model": first_is_positive, "X_train": train, "hardness_scores": np.ones(12)}
    Evaluator([*metrics, Proximity(distance=Logged(), key="again")]).evaluate(X, X_cf, **inputs)
    given = {series.tobytes() for series in (*X, *X_cf, *train)}  # Plausibility also makes controls of its own.
    assert {count for pair, count in Logged.asked.items() if pair <= given} == {1}


def test_distances_with_different_parameters_share_nothing():
    metrics = [Proximity(distance={"use": "dtw", "window": window}, key=f"w{window}") for window in (0, 1)]
    result = Evaluator(metrics).evaluate([[0, 1, 0, 0]], [[0, 0, 1, 0]])
    assert (result["w0"], result["w1"]) == (1 / (1 + 2**0.5), 1)


def test_a_seed_gives_one_result_at_any_batch_size():
    runs = [Evaluator().evaluate(**everything(**options)) for options in ({}, {"batch_size": 7}, {"seed": 1})]
    first, second, other = ([score.interval for score in run.scores] for run in runs)
    assert_allclose(first[:-1], second[:-1], rtol=1e-12)
    assert runs[0].cases["controllability"] == runs[1].cases["controllability"] != runs[2].cases["controllability"]
    assert first != other


def test_global_random_state_is_left_alone():
    def state():
        return random.getstate(), np.random.get_state()  # noqa: NPY002

    importlib.import_module("rich.style")  # It draws a number on import, and scikit-learn imports it.
    before, inputs = state(), everything()
    Evaluator().evaluate(**inputs)
    Evaluator(map(Plausibility, ["if", "mp_ocsvm"])).evaluate(inputs["X"], inputs["X_cf"])
    assert_equal(state(), before)


def test_recorded_metrics_and_pickled_ones_give_the_same_scores():
    data = load("GunPoint")
    metrics = [Proximity(np.inf), Proximity(distance={"use": "dtw", "window": 3}), Plausibility("lof", n_neighbors=5)]
    evaluator = Evaluator([*metrics, Sparsity(0.1, key="coarse")])
    result = evaluator.evaluate(data["X"], data["X_cf"])
    for twin in (Evaluator(result.provenance.check["metrics"]), pickle.loads(pickle.dumps(evaluator))):
        assert values(twin.evaluate(data["X"], data["X_cf"])) == values(result)


def test_input_hashes_follow_content():
    X = walks(0, 3, 4)
    a, b, c = (Evaluator("sparsity").evaluate(X, cf).provenance.inputs for cf in (X, X.tolist(), X + 1e-9))
    assert a == b
    assert (a["X"], a["X_cf"] == c["X_cf"]) == (c["X"], False)


def test_a_metric_alone_warns_of_what_a_result_would_note():
    with pytest.warns(CfcoreWarning, match="1 of 2 counterfactuals are failed"):
        assert Sparsity().compute([[0], [0]], [[1], None]) == 1


def test_a_metric_alone_ignores_foreign_keywords_but_not_misspelt_ones():
    assert Sparsity().compute([[0]], [[1]], colour="red", _cached_y_pred=[0]) == 1
    for keyword, meant in [("x_train", "X_train"), ("y_cfs", "y_cf")]:
        with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
            Plausibility().compute([[0]], [[1]], **{keyword: [[0]]})


def test_the_default_path_imports_no_slow_library(python):
    script = """
import sys, numpy, cfcore
X = numpy.random.default_rng(0).normal(size=(6, 9))
cfcore.Evaluator().evaluate(X, -X, X_train=X, model=lambda X: X[:, 0] > 0)
print(sorted({"tslearn", "stumpy", "sklearn", "pandas", "scipy.stats"} & set(sys.modules)))
"""
    assert python("-c", script).stdout.strip() == "[]"


@pytest.mark.parametrize(("y", "y_cf"), [(("0", "1"), ["0.0", "0.0"]), ([0, 1], np.array(["0", "0"]))])
def test_labels_that_are_spelt_in_two_ways_are_one(y, y_cf):
    assert Evaluator(["validity"]).evaluate(np.zeros((2, 3)), np.ones((2, 3)), y=y, y_cf=y_cf)["validity"] == 0.5


def test_a_target_is_spelt_as_the_models_class_but_two_classes_stay_two():
    X, validity = np.zeros((1, 3)), Evaluator(["validity"])
    for classes, target, expected in (([0, 1], "1", 1), (["1", "1.0"], "1.0", 1), (["1", "1.0"], "1", 0)):
        model = KNeighborsClassifier(1).fit([X[0], X[0] + 1], classes)
        assert validity.evaluate(X, X + 1, model=model, target=target)["validity"] == expected
