import json

import numpy as np
import pandas
import pytest

from cfcore import Explanations, InputError, compare, explain, run_config
from tests.series.comparison.methods import LOG, Spike, by_method, data_set, is_positive, spiked

X, X_TRAIN = data_set()["X"], data_set()["X_train"]
HERE = {"dataset": "a", "model": "model"}


def having(keys=None, /, **counterfactuals):
    return {"a": data_set(counterfactuals=counterfactuals, **keys or {})}


def failures(result, method):
    return [why for name, why in zip(result.cases["method"], result.cases["failure"], strict=True) if name == method]


def test_they_score_as_the_explainer_that_made_them():
    result = compare(having(theirs=spiked(X, 2, 3)), {"ours": Spike(2, 3)}, ["sparsity", "proximity", "noise_validity"])
    for name in ("validity", "sparsity", "proximity_dtw", "noise_validity", "weighted_score"):
        assert by_method(result, name)["theirs"] == by_method(result, name)["ours"]
    assert by_method(result, "validity")["theirs"] == 5 / 8


def test_they_follow_the_chosen_queries():
    series = np.r_[X, -X][np.random.default_rng(0).permutation(16)]
    widths = np.arange(16)[:, np.newaxis] % 9 + 1
    keys = {"X": series, "target": 1, "counterfactuals": {"theirs": spiked(series, widths)}}
    result = compare({"a": data_set(**keys)}, metrics="sparsity", n_queries=5)
    rows = result.cases["index"]
    assert (series[rows] < 0).all()
    assert result.cases["sparsity"] == (widths[rows, 0] / 10).tolist()


def test_the_model_verifies_them():
    def model(X):
        if X.max() > 99:
            raise ValueError("too large")
        return is_positive(X)

    answers = [None, np.full(10, np.nan), spiked(X[2], 1, 0.1), X[3] + 1, spiked(X[4], 1, 1000), *spiked(X[5:])]
    result = compare(having({"model": model, "immutable_ranges": [(9, 10)]}, theirs=answers), metrics="sparsity")
    assert failures(result, "theirs") == [
        *["it gave no answer"] * 2,
        "the model does not give its answer the wanted class",
        "it changed an immutable cell",
        "crashed: The model raised ValueError: too large",
        *[None] * 3,
    ]
    assert (by_method(result, "validity"), by_method(result, "sparsity")) == (
        {"theirs": 3 / 8},
        {"theirs": pytest.approx(0.1)},
    )


def test_of_several_a_query_each_must_be_valid_and_new():
    sets = np.stack([spiked(X, 1), spiked(X, 3)], axis=1)
    sets[0, 1], sets[1, 0], sets[2, 0] = sets[0, 0], X[1], np.nan
    result = compare(having(theirs=sets, none=[None] * 8), metrics="sparsity", k=2)
    assert failures(result, "theirs")[:4] == [
        "it repeated a counterfactual",
        "the model does not give its answer the wanted class",
        "it gave too few",
        None,
    ]
    assert by_method(result, "validity") == {"theirs": 13 / 16, "none": 0}
    score = result.score("sparsity", **HERE, method="theirs")
    assert (score.value, score.n) == (pytest.approx(0.2), 5)


@pytest.mark.parametrize("form", ["frame", "time_first", "unequal"])
def test_they_come_in_the_form_of_the_queries(form):
    def converted(values):
        if form == "unequal":
            return [one[: 5 + 5 * (row % 2)] for row, one in enumerate(values)]
        return pandas.DataFrame(values) if form == "frame" else values.reshape(-1, 5, 2)

    def model(batch):
        return [int(one.sum() > 0) for one in (batch.to_numpy() if form == "frame" else batch)]

    keys = {"X": converted(X), "X_train": converted(X_TRAIN), "model": model}
    keys["layout"] = "time_first" if form == "time_first" else None
    made = explain(**keys, method="comte")
    result = compare(having(keys, theirs=converted(spiked(X, 2)), saved=made), metrics="sparsity")
    assert by_method(result, "sparsity")["theirs"] == pytest.approx(0.3 if form == "unequal" else 0.2)
    assert by_method(result, "validity") == {"theirs": 1, "saved": 1}


def test_seeds_add_no_evidence_to_them():
    one, three = (
        compare(having(theirs=spiked(X, 2, 3)), [Spike()], "sparsity", seeds=seeds) for seeds in ([0], [0, 1, 2])
    )
    assert one.score("validity", **HERE, method="theirs") == three.score("validity", **HERE, method="theirs")
    assert (len(failures(three, "theirs")), three.score("crashes", method="theirs").n) == (8, 8)


def timed(seconds, rows, width=1):
    made = explain(X, is_positive, X_TRAIN, Spike(width))
    attempts = [attempt._replace(seconds=seconds, model_rows=rows) for attempt in made.attempts]
    return Explanations(made.queries, made.form, attempts)


def test_an_unknown_cost_is_undefined_and_neither_best_nor_worst(tmp_path):
    answers = {"bare": spiked(X, 2), "quick": timed(1, 10), "slow": timed(2, 30, 3).save(tmp_path / "slow.npz")}
    datasets = {name: data_set(counterfactuals=answers) for name in "ab"}
    result = compare(datasets, metrics=["sparsity", "efficiency"], weights={"sparsity": 1, "efficiency_time_s": 9})
    for name, quick, slow in (("efficiency_time_s", 1, 2), ("model_rows", 10, 30)):
        expected = {"bare": np.nan, "quick": quick, "slow": slow}
        assert by_method(result, name) == pytest.approx(expected, nan_ok=True)
        assert "came without" in result.score(name, method="bare").reason
        assert by_method(result, "mean_rank", metric=name) == {"quick": 1, "slow": 2}
        assert result.score("wilcoxon", metric=name, method="quick", versus="slow").p_value == 0.5
    assert by_method(result, "weighted_score") == pytest.approx({"quick": 1, "bare": 2 / 3, "slow": 1 / 3})


def test_the_only_known_cost_wins_nothing():
    result = compare(having(bare=spiked(X), saved=timed(1, 10)), metrics=["efficiency"])
    assert not by_method(result, "mean_rank", metric="efficiency_time_s")
    assert "**" not in result.to_markdown()


def test_known_model_rows_are_held_to_the_budget():
    result = compare(having(bare=spiked(X), over=timed(1, 11), within=timed(1, 10)), metrics="sparsity", budget=10)
    assert by_method(result, "validity") == {"bare": 1, "over": 0, "within": 1}
    assert "bare is not held to the budget, as its model rows are unknown." in result.notes


TWO = {"model": None, "models": {"one": is_positive, "other": lambda X: X[:, 1] > 0}}


def test_each_model_has_its_own():
    result = compare(having(TWO, theirs={"other": spiked(X, 4), "one": spiked(X, 1)}), metrics="sparsity")
    values = [result.score("sparsity", dataset="a", model=name, method="theirs").value for name in TWO["models"]]
    assert values == pytest.approx([0.1, 0.4])


def test_they_are_hashed_and_not_embedded():
    first, second = (compare(having(x=spiked(X, width).tolist()), metrics="sparsity").provenance for width in (1, 2))
    assert [name for name in first.inputs if first.inputs[name] != second.inputs[name]] == ["a counterfactuals x"]
    assert first.check == second.check
    assert len(json.dumps(first.check["datasets"])) < 300


def test_a_table_is_read_beside_queries_in_memory(tmp_path):
    np.savetxt(tmp_path / "cf.csv", spiked(X, 2), delimiter=",")
    result = compare(having(theirs=tmp_path / "cf.csv"), metrics="sparsity")
    assert by_method(result, "sparsity") == {"theirs": pytest.approx(0.2)}


CONFIG = """
[[checks]]
use = "compare"
metrics = ["sparsity"]

[checks.datasets.a]
X = "d.npz"
X_train = "d.npz"
model = "tests.series.comparison.methods:is_positive"

[checks.datasets.a.counterfactuals]
one = "1.npy"
two = "d.npz"
three = "d.npz:other"
four = { path = "4.csv", header = false }
five = "5.npz"
"""


def test_a_config_names_files_beside_it(tmp_path):
    np.save(tmp_path / "1.npy", spiked(X, 1))
    np.savez(tmp_path / "d.npz", X=X, X_train=X_TRAIN, two=spiked(X, 2), other=spiked(X, 3))
    np.savetxt(tmp_path / "4.csv", np.r_[spiked(X, 4)[:7], np.full((1, 10), np.nan)], delimiter=",")
    timed(1, 7, 5).save(tmp_path / "5.npz")
    (tmp_path / "c.toml").write_text(CONFIG)
    result = run_config(tmp_path / "c.toml", tmp_path / "out")["compare"]
    assert list(by_method(result, "sparsity").values()) == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5])
    assert (by_method(result, "validity")["four"], by_method(result, "model_rows")["five"]) == (7 / 8, 7)


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        (having(x=X[:3]), r"datasets\['a'\]: counterfactuals\['x'\] has the shape \(3, 10\) but X has \(8, 10\)"),
        (having(x=np.stack([X, X], axis=1)), "holds 2 for each query, but k is 1"),
        (having(x=None), "is None"),
        (having(x="absent.npz"), "there is no file"),
        (having(spike=X), "'spike' names both an explainer and counterfactuals"),
        (having(x=X) | {"b": data_set()}, "'x' are missing from the data sets b"),
        (having(TWO, x=X), "give a table with answers for each of one, other"),
        (having(TWO, x={"one": X}), "give a table with answers for each of one, other"),
        (having(x=explain(X[::-1], is_positive, X_TRAIN, Spike())), "was made for other queries"),
        (having(x=explain(X[:2], is_positive, X_TRAIN, Spike())), "has 2 rows but X has 8"),
        (having({"X": pandas.DataFrame(X)}, x=pandas.DataFrame(X)[::-1]), "in another order"),
    ],
)
def test_bad_answers_are_refused_before_any_work(datasets, message):
    LOG.clear()
    with pytest.raises(InputError, match=message):
        compare(datasets, [Spike()], "sparsity")
    assert not LOG


def test_something_must_be_compared():
    with pytest.raises(InputError, match="nothing to compare"):
        compare({"a": data_set()})


def test_a_file_that_holds_other_queries_is_refused(tmp_path):
    np.savez(path := tmp_path / "theirs.npz", X=X[::-1], X_cf=spiked(X[::-1], 2))
    with pytest.raises(InputError, match="was made for other queries: its query 0 is not row 0 of X"):
        compare(having(theirs=path))
    np.savez(path, X=X, X_cf=spiked(X, 2))
    assert by_method(compare(having(theirs=path), metrics="sparsity"), "sparsity") == {"theirs": pytest.approx(0.2)}
