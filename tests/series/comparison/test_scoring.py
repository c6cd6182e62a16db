"""Which queries each score counts, and what an undefined score does."""

import io

import numpy as np
import pytest

from cfcore import ExpectationError, Metric, OutlierDetector, Plausibility, Result, compare
from tests.series.comparison.methods import Spike, Width, by_method, data_set, spiked

X = data_set()["X"]
HERE = {"dataset": "a", "model": "model"}


def uneven(**options):
    """`weak` solves the first query alone, and `strong` changes one more step with each query."""
    answers = {"weak": spiked(X, 2, 1.1), "strong": spiked(X, np.arange(1, 9)[:, np.newaxis]), "idle": X}
    return compare({"a": data_set(counterfactuals=answers)}, metrics="sparsity", **options)


def test_each_method_is_also_scored_on_the_queries_that_it_solved(tmp_path):
    result = Result.load(uneven().save(tmp_path / "r.json"))
    own = [result.score("sparsity_own", **HERE, method=name) for name in ("weak", "strong", "idle")]
    assert [(score.value, score.n) for score in own[:2]] == [(0.2, 1), (pytest.approx(0.45), 8)]
    assert not own[2].defined
    assert by_method(result, "sparsity_own")["strong"] == pytest.approx(0.45)
    assert result.cases["sparsity_own"][8:16] == [width / 10 for width in range(1, 9)]


def test_ranks_and_plain_lookups_stay_on_the_common_queries():
    result = uneven()
    score = result.score("sparsity", **HERE, method="strong")
    assert (score.value, score.n) == (0.1, 1)
    assert by_method(result, "mean_rank", metric="sparsity") == {"weak": 2, "strong": 1, "idle": 3}


def test_reports_show_both_with_their_n():
    result, terminal = uneven(), io.StringIO()
    result.report(terminal)
    assert "0.450" in terminal.getvalue().partition("on its own queries")[2]
    assert "| a | 8 of 8 | strong | 0.450 |" in result.to_markdown()
    assert "a & 8 of 8 & strong & 0.450 &" in result.to_latex()


class Counting(Width):
    calls = 0

    def compute(self, X, X_cf):
        self.calls += 1
        return super().compute(X, X_cf)


@pytest.mark.parametrize(("height", "calls"), [(9, 2), (3, 3)])
def test_equal_sets_of_queries_are_scored_once(height, calls):
    compare({"a": data_set()}, {"x": Spike(1), "y": Spike(2, height)}, [metric := Counting("lower")])
    assert metric.calls == calls


def test_scores_on_common_and_on_own_queries_are_gated_apart():
    result = uneven()
    result.expect("sparsity_own", min=0.4, where={"method": "strong"})
    result.expect("sparsity", max=0.1, where={"method": "strong"})
    with pytest.raises(ExpectationError):
        result.expect("sparsity_own", max=0.1, where={"method": "strong"})


class Unsure(Metric):
    """Prefers wide changes, and is undefined for series as deep as those of the data set b."""

    better = "higher"

    def name(self):
        return "unsure"

    def compute(self, X, X_cf):
        return np.nan if X.min() < -0.5 else (X_cf != X).sum(axis=1)


@pytest.mark.parametrize("weights", [None, {"sparsity": 3, "unsure": 1}])
def test_a_score_that_no_method_has_on_a_data_set_is_as_if_not_asked_for_there(weights):
    a, b, methods = {"a": data_set()}, {"b": data_set(X=X * 2)}, {"x": Spike(1), "y": Spike(2)}
    both, first = (compare(each, methods, ["sparsity", Unsure()], weights=weights) for each in (a | b, a))
    second = compare(b, methods, ["sparsity"], weights=weights and {"sparsity": 1})
    for method in methods:
        parts = [by_method(each, "weighted_score")[method] for each in (first, second)]
        assert by_method(both, "weighted_score")[method] == pytest.approx(np.mean(parts))
    assert both.score("mean_rank", metric="unsure", method="y") == first.score("mean_rank", metric="unsure", method="y")
    assert "unsure is undefined for every method on b: the metric returned NaN." in both.notes
    assert "| unsure | b | every method | the metric returned NaN |" in both.to_markdown()


def test_a_model_that_takes_only_whole_numbers_has_no_noise_validity():
    def model(X):
        if (X % 1).any():
            raise ValueError("counts only")
        return (X.sum(axis=1) > 0).astype(int)

    keys = {"X": [[-1, -2]], "X_train": [[4, 1], [-3, -3]], "model": model, "counterfactuals": {"x": [[4, -2]]}}
    result = compare({"a": keys}, metrics=["noise_validity", "sparsity"])
    assert by_method(result, "sparsity") == {"x": 0.5}
    assert "refuses series with noise (ValueError: counts only)" in result.score("noise_validity", method="x").reason


class Lenient(OutlierDetector):
    def fit(self, X):
        return self

    def is_inlier(self, X):
        return np.ones(len(X), dtype=bool)


def test_a_detector_that_fails_on_controls_moves_no_rank_and_its_pass_rates_are_shown():
    datasets, methods = {"a": data_set(n=20)}, {"x": Spike(1, 3), "y": Spike(2)}
    result, without = (compare(datasets, methods, ["sparsity", *more]) for more in ([Plausibility(Lenient())], []))
    assert by_method(result, "weighted_score") == by_method(without, "weighted_score")
    assert not by_method(result, "mean_rank", metric="plausibility_lenient")
    assert result.score("control_rate", metric="plausibility_lenient", **HERE, control="noise").value == 1
    reason = result.score("plausibility_lenient", method="x").reason
    assert f"plausibility_lenient is undefined for every method on a: {reason}." in result.notes
    assert r"plausibility\_lenient & a & 1.00 & 1.00" in result.to_latex()


@pytest.mark.parametrize("doubt", [0.0, 0.3])
def test_probabilities_of_0_and_1_rank_no_method_on_confidence(doubt):
    def model(X):
        """It is certain, except of a narrow spike."""
        chance = (X.sum(axis=1) > 0) - doubt * (X.max(axis=1) > 5)
        return np.c_[1 - chance, chance]

    metrics = ["confidence", {"use": "validity", "mode": "soft"}]
    result = compare({"a": data_set(model=model)}, {"narrow": Spike(1), "wide": Spike(5)}, metrics)
    assert by_method(result, "weighted_score") == {"narrow": 0.75, "wide": 0.75}
    for name in ("mean_conf_cf", "validity_soft"):
        assert not by_method(result, "mean_rank", metric=name)
        assert "only ever 0 or 1" in result.score(name, method="narrow").reason
