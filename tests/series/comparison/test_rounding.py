import numpy as np
import pytest

from cfcore import InputError, compare, explain
from tests.series.comparison.methods import LOG, Spike, by_method, data_set, spiked

X = -np.random.default_rng(0).uniform(0.01, 0.5, (60, 10))


def having(answers, queries=X, **keys):
    return {"a": data_set(X=queries, counterfactuals={"theirs": answers}, **keys)}


@pytest.mark.parametrize("n_queries", [1, None])
@pytest.mark.parametrize("form", ["%.3f", "%.3g"])
def test_rounded_cells_are_unchanged_however_few_rows_are_scored(form, n_queries):
    answers = np.char.mod(form, spiked(X, 2)).astype(float)
    datasets = having(answers, immutable_ranges=[(5, 10)])
    result = compare(datasets, metrics=["sparsity", "composition"], n_queries=n_queries)
    scores = [by_method(result, name)["theirs"] for name in ("validity", "sparsity", "mean_avg_segment_len")]
    assert scores == pytest.approx([1, 0.2, 2])
    assert sum("seems rounded" in note for note in result.notes) == 1


def test_a_small_edit_of_a_small_channel_is_not_lost_in_the_rounding_of_a_large_one():
    queries = np.stack([X * 1e4, X * 1e-2], axis=1)
    answers = np.char.mod("%.4g", np.stack([spiked(X) * 1e4, spiked(X, 3) * 1e-2], axis=1)).astype(float)
    keys = {"X_train": np.r_[queries, -queries], "model": lambda X: X.sum(axis=(1, 2)) > 0}
    result = compare(having(answers, queries, **keys), metrics="sparsity", n_queries=2)
    assert by_method(result, "sparsity") == {"theirs": pytest.approx(4 / 20)}


def test_rounding_that_could_be_edits_is_refused_before_any_work_until_atol_settles_it():
    answers = spiked(X, 2).round(1)
    LOG.clear()
    with pytest.raises(InputError, match=r"counterfactuals\['theirs'\]: .*atol="):
        compare(having(answers), [Spike()], "sparsity")
    assert not LOG
    result = compare(having(answers, atol=0.051, immutable_ranges=[(5, 10)]), metrics="sparsity")
    assert by_method(result, "sparsity") == {"theirs": pytest.approx(0.2)}


def test_saved_explanations_match_queries_that_were_rounded_since():
    keys = data_set()
    made = explain(X, keys["model"], keys["X_train"], Spike(2))
    result = compare(having(made, X.round(4)), metrics="sparsity")
    assert by_method(result, "sparsity") == {"theirs": pytest.approx(0.2)}
