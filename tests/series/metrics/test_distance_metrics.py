import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import (
    DTW,
    CfcoreWarning,
    Connectedness,
    CounterfactualHardness,
    Diversity,
    Efficiency,
    Evaluator,
    InputError,
    Lp,
    PerturbationStability,
    Proximity,
    Robustness,
)
from tests import naive
from tests.samples import first_is_positive, walks


def small_integers(seed, *shape):
    return np.random.default_rng(seed).integers(-3, 4, size=shape).astype(float)


@pytest.mark.parametrize(
    ("metric", "name"),
    [
        (Proximity(), "proximity_dtw"),
        (Proximity(1), "proximity_l1"),
        (Proximity(float("inf"), "lp"), "proximity_linf"),
        (Proximity(distance="lp"), "proximity_l2"),
        (Proximity(distance=Lp(0.5)), "proximity_l0.5"),
        (Proximity(distance=DTW(window=2)), "proximity_dtw"),
        (Proximity(distance="euclidean"), "proximity_euclidean"),
    ],
)
def test_proximity_is_named_for_its_distance(metric, name):
    assert metric.name() == name


def test_a_p_that_does_not_apply_is_never_dropped_in_silence():
    with pytest.raises(InputError, match="p=1 contradicts"):
        Proximity(1, Lp(3))
    with pytest.warns(CfcoreWarning, match="p=2 was not used"):
        assert Proximity(2, "dtw").compute([[0, 1, 1]], [[0, 0, 1]]) == 1


def test_diversity_is_exact_for_many_counterfactuals():
    sets = 0.1 * walks(0, 2, 60, 5)
    logs = [np.log(np.linalg.eigvalsh([[1 / (1 + naive.euclidean(a, b)) for a in s] for b in s])).sum() for s in sets]
    value = Diversity("euclidean").compute(sets[:, 0], sets, max_components=5)
    assert value == pytest.approx(np.exp(np.mean(logs)), rel=1e-9, abs=0)


def test_one_repeated_counterfactual_makes_diversity_exactly_zero():
    sets = walks(0, 30, 40, 5)
    sets[7, 33] = sets[7, 2]
    assert Diversity("euclidean").compute(sets[:, 0], sets) == 0


def test_diversity_leaves_out_a_query_with_a_failed_attempt():
    result = Evaluator("diversity").evaluate([[0], [0]], [[[0], [1]], [[5], None]], max_components=3)
    assert (result["diversity_dpp_dtw"], result.score("diversity_dpp_dtw").n) == (pytest.approx(0.75), 1)
    assert "1 queries with a failed attempt" in result.notes[-1]


@given(seed=st.integers(0, 1000), n=st.integers(1, 12), k=st.integers(1, 13))
def test_robustness_equals_its_naive_twin_and_uses_the_first_counterfactual(seed, n, k):
    X, sets = small_integers(seed, n, 2), walks(seed, n, 2, 2)
    expected = naive.robustness(X, sets[:, 0], k, naive.dtw) or np.nan
    result = Evaluator([Robustness(k)]).evaluate(X, sets)
    assert result["robustness_lipschitz_dtw"] == pytest.approx(expected, nan_ok=True)


def test_robustness_counts_identical_queries_and_has_no_evidence_without_others():
    result = Evaluator("robustness").evaluate([[0], [0]], [[1], [2]])
    score = result.score("robustness_lipschitz_dtw")
    assert (np.isnan(score.value), score.n, score.defined) == (True, 0, False)
    assert "2 of 2 pairs of queries at distance 0" in result.notes[-1]


@given(seed=st.integers(0, 1000), n=st.integers(1, 14), quantile=st.floats(0, 1), size=st.integers(1, 8))
def test_connectedness_equals_its_naive_twin(seed, n, quantile, size):
    train, X_cf = small_integers(seed, n, 2), small_integers(seed + 1, 6, 2)
    peers = (train[(train[:, 0] > 0) == (c[0] > 0)] for c in X_cf)
    expected = [naive.connected(*case, quantile, size, naive.euclidean) for case in zip(X_cf, peers, strict=True)]
    evaluator = Evaluator([Connectedness(quantile, size, "euclidean")])
    labels = {"y_cf": first_is_positive(X_cf), "y_train": first_is_positive(train)}
    for classes in ({"model": first_is_positive}, labels):
        assert evaluator.evaluate(-X_cf, X_cf, X_train=train, **classes).cases["connectedness"] == expected


def test_hardness_notes_when_there_are_fewer_than_k_training_series():
    with pytest.warns(CfcoreWarning, match="only 2 training series"):
        assert CounterfactualHardness().compute([[0]], [[1]], [[0], [1]], [0.2, 0.4]) == pytest.approx(0.3)


def test_stability_skips_failures_and_unmoved_inputs_and_allows_sets_of_any_size():
    inputs = {"perturbed_inputs": [[[1], [3], [9]], [[0]]], "cf_sets": [[[12], [19], None], [[11]]]}
    result = Evaluator([PerturbationStability()]).evaluate([[0], [0]], [[10], [10]], **inputs)
    assert (result["stability_lipschitz_local"], result["stability_variance"]) == ((2 + 3) / 2, 3.5)
    assert [note.split(": ")[1][:9] for note in result.notes[1:]] == ["1 failed ", "1 perturb", "1 queries"]


def test_equal_perturbed_inputs_have_no_spread_despite_rounding():
    inputs = {"perturbed_inputs": [[[0.1]] * 3], "cf_sets": [[[1], [2], [3]]]}
    assert not Evaluator([PerturbationStability()]).evaluate([[0]], [[1]], **inputs).score("stability_variance").defined


def test_efficiency_takes_any_iterable_and_notes_a_count_that_differs():
    assert Efficiency().compute([[0]] * 2, [[1]] * 2, iter([1, 2])) == 1.5
    with pytest.warns(CfcoreWarning, match="3 values for 1 queries"):
        assert Efficiency().compute([[0]], [[1]], time_per_instance=range(3)) == 1


@pytest.mark.slow
def test_the_interval_of_robustness_allows_for_pairs_that_share_a_query():
    rng, scores = np.random.default_rng(0), []
    for _ in range(200):
        X = rng.normal(size=(50, 20)).cumsum(axis=1)
        X_cf = X + rng.normal(size=X.shape) * rng.uniform(0, 2, (50, 1))
        scores.append(Evaluator("robustness").evaluate(X, X_cf).scores[0])
    typical = np.mean([score.value for score in scores])
    assert 0.91 < np.mean([score.interval[0] <= typical <= score.interval[1] for score in scores]) < 1
