"""What holds for every explainer, and what `explain` does about one that misbehaves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from cfcore import Evaluator, Explainer, Explanations, External, InputError, Model, PluginError, explain
from tests.samples import DATA, DATA_SETS, load, walks

QUICK = [
    "native_guide",
    "comte",
    {"use": "tsevo", "generations": 8},
    "minimal_segment",
    {"use": "robust_segment", "max_rows": 150},
    {"use": "sets", "n_candidates": 12},
    {"use": "glacier", "max_iter": 6},
    {"use": "latent_cf", "max_iter": 6},
    {"use": "cels", "max_iter": 6},
]
EVERY = [
    *QUICK,
    {"use": "native_guide", "form": "barycentre", "step": 0.25},
    {"use": "native_guide", "saliency": np.abs},
    {"use": "glacier", "step_weights": "local", "max_iter": 3},
]
LEARNING = ["sets", "glacier", "latent_cf", "cels"]
SPARSITY = {"GunPoint": 0.03, "ItalyPowerDemand": 0.13, "BasicMotions": 0.14}


class Counting:
    """Labels a series by the sign of its sum."""

    def __init__(self):
        self.rows = self.calls = 0

    def __call__(self, X):
        self.rows, self.calls = self.rows + len(X), self.calls + 1
        return ["up" if np.nansum(one) > 0 else "down" for one in X]


@pytest.mark.slow
@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize("method", ["native_guide", "comte", "tsevo", "minimal_segment", *LEARNING])
def test_every_real_query_is_solved(name, method):
    data = load(name)
    made = explain(data["X"], data["model"], data["X_train"], method)
    assert made.found.all()
    assert (data["model"].predict(made.X_cf) != data["model"].predict(data["X"])).all()
    if method == "minimal_segment":
        result = Evaluator(["sparsity", "composition"]).evaluate(data["X"], made.X_cf)
        assert result["sparsity"] <= SPARSITY[name]
        assert result["mean_n_segments"] == 1
        assert made.model_rows.mean() < 500


@pytest.mark.parametrize("method", EVERY)
@settings(max_examples=15)
@given(seed=st.integers(0, 999), budget=st.none() | st.integers(1, 80), k=st.integers(1, 3), fixed=st.integers(0, 2))
def test_limits_are_kept_and_all_that_is_found_is_real(method, seed, budget, k, fixed):
    X, train, model = walks(seed, 3, 3, 10), walks(seed + 1, 12, 3, 10), Counting()
    limits = {"immutable_channels": [fixed], "immutable_ranges": [(2, 5)], "budget": budget}
    made = explain(X, model, train, method, k=k, seed=seed, **limits)
    sets, found = made.X_cf.reshape(3, k, 3, 10), made.found.reshape(3, k)
    # Beside the search: the training series, the queries, one look at each answer, and the probe.
    probed = len(train) + 1
    assert model.rows == made.model_rows.sum() + len(train) + len(X) + found.sum() + probed
    assert (made.model_rows <= (budget or np.inf)).all()
    assert np.isnan(sets[~found]).all()
    for x, own, flags, failure in zip(X, sets, found, made.failures, strict=True):
        assert len({one.tobytes() for one in own[flags]}) == flags.sum()
        assert (failure is None) == flags.all()
        for one in own[flags]:
            assert model([one]) != model([x])
            assert_array_equal(one[fixed], x[fixed])
            assert_array_equal(one[:, 2:5], x[:, 2:5])


@pytest.mark.parametrize("method", QUICK)
def test_a_seed_gives_one_output_whatever_the_other_queries_and_the_batch_size(method):
    data = load("BasicMotions")
    X, rest = data["X"][:4], (data["model"], data["X_train"], method)
    assert_array_equal(explain(X, *rest, seed=3).X_cf[::-1][:2], explain(X[:1:-1], *rest, seed=3, batch_size=7).X_cf)


@pytest.mark.parametrize("method", QUICK)
def test_k_distinct_counterfactuals_reach_the_target_even_on_a_budget(method):
    data = load("BasicMotions")
    X = data["X"][data["y"] != 2][:4]
    made = explain(X, data["model"], data["X_train"], method, target=2, k=3, budget=150)
    assert (made.X_cf.shape, made.found.all()) == ((4, 3, 6, 100), True)
    assert Evaluator(["validity"]).evaluate(X, made.X_cf, model=data["model"], target=2)["validity"] == 1


@pytest.mark.parametrize("method", ["native_guide", "robust_segment"])
def test_where_no_whole_donor_is_valid_the_search_among_parts_gets_the_whole_budget(method):
    train = walks(0, 8, 2, 40) / 100
    train[4:, 1] += 1

    def model(X):
        """Only the immutable channel counts, so no search can end before its budget does."""
        return (X[:, 1].mean(axis=1) > 0.5).astype(int)

    made = explain(train[:1], model, train, method, k=4, budget=200, immutable_channels=[1])
    assert not made.found.any()
    assert 190 < made.model_rows[0] <= 200  # A few rows are kept for dropping channels.


@pytest.mark.parametrize("method", QUICK)
def test_model_calls_are_batched(method):
    explain(walks(0, 3, 4, 40), model := Counting(), walks(1, 20, 4, 40), method)
    assert model.rows / model.calls > 2


@pytest.mark.parametrize("method", EVERY)
def test_series_of_unequal_length_come_back_so(method):
    X, train = [np.full(n, -1.0) for n in (5, 9)], [np.full(n, 3.0) for n in (4, 7, 12)]
    made = explain(X, Counting(), train, method)
    assert [(len(one), one.sum() > 0) for one in made.X_cf] == [(5, True), (9, True)]


def test_the_users_layout_is_kept():
    X, train = walks(0, 4, 2, 12), walks(1, 9, 2, 12)
    turned = explain(X.swapaxes(1, 2), Counting(), train.swapaxes(1, 2), layout="time_first", immutable_channels=0)
    assert_array_equal(turned.X_cf.swapaxes(1, 2), explain(X, Counting(), train, immutable_channels=[0]).X_cf)


@pytest.mark.parametrize("method", QUICK)
def test_without_another_class_a_failure_is_nan_and_says_why(method):
    made = explain([[1, 2]], Counting(), [[3, 4]], method)
    assert (np.isnan(made.X_cf).all(), made.found.tolist()) == (True, [False])
    assert repr(made) == "Explanations(0 of 1 found; 1: the model gives no training series the wanted class)"


def test_a_query_that_has_its_target_is_its_own_counterfactual():
    assert explain([[1, 2], [-1, -2]], Counting(), [[3, 4]], target="up").X_cf.tolist() == [[1, 2], [-1, 4]]


class Acting(Explainer):
    def __init__(self, act):
        self.act = act

    def explain(self, X, model, X_train, *, target=None, seed=0):
        return self.act(X, model)


def overspend(X, model):
    Model(model).predict(X.repeat(6, axis=0))
    return -X


@pytest.mark.parametrize(
    ("act", "options", "failure"),
    [
        (lambda X, model: 2 * X, {}, "the model does not give its answer the wanted class"),
        (lambda X, model: -X, {"immutable_ranges": [range(1)]}, "it changed an immutable cell"),
        (lambda X, model: -X, {"k": 2}, "it repeated a counterfactual"),
        (overspend, {"budget": 5}, "it ran out of its budget"),
    ],
)
def test_a_third_partys_answer_is_not_taken_on_trust(act, options, failure):
    made = explain([[1, 2]], Counting(), [[-3, -4]], Acting(act), **options)
    assert (made.failures, made.found.flat[-1]) == ([failure], False)


@pytest.mark.parametrize("act", [lambda X, model: X[0], lambda X, model: X * [1, np.nan], lambda X, model: X * np.inf])
def test_a_misshapen_answer_is_an_error(act):
    with pytest.raises(PluginError, match="Query 0: .*(shape|must be finite)"):
        explain([[1, 2]], Counting(), [[-3, -4]], Acting(act))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"immutable_channels": [1]}, "the channels of X are 0 to 0"),
        ({"immutable_ranges": (0, 1)}, r"must list \(start, stop\) pairs"),
        ({"immutable_ranges": [(1, 5)]}, "needs start < stop <= 2"),
        ({"immutable_ranges": [(0, 2)]}, "Every cell is immutable"),
        ({"k": 0}, "k: "),
        ({"target": 1}, "the two never match"),
        ({"budgett": 3}, "budgett: no such parameter"),
        ({"confidence": 0}, "confidence: "),
        ({"method": "native_guide", "saliency": [1, 2, 3]}, r"saliency must be finite numbers of shape \(2,\)"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        explain([[1, 2]], Counting(), [[-3, -4]], **options)


class Foreign:
    """Shaped like tscf-eval's classes."""

    def __init__(self, model, data, random_state=None, scale=1):
        self.model, (self.X, self.y), self.shift, self.scale = model, data, random_state, scale

    def explain(self, x):
        assert x.shape == self.X[0].shape
        [label] = self.model.predict(x[np.newaxis])
        return self.scale * self.X[self.y != label][0] + self.shift, "other", {}


@pytest.mark.parametrize("shape", [(3,), (1, 3), (3, 2)])
def test_another_librarys_class_is_built_counted_and_given_the_users_layout(shape):
    X, layout = np.ones((2, *shape)), "time_first" if shape == (3, 2) else None
    made = explain(X, Counting(), -4 * X, External(Foreign, {"scale": 2}), seed=1, layout=layout)
    assert_array_equal(made.X_cf, -7 * X)
    assert made.model_rows.tolist() == [1, 1]


def test_a_ready_objects_rows_are_unknown_and_not_zero():
    ready = Foreign(Model(Counting()), (np.array([[-1.0]]), np.array(["down"])), 0)
    made = explain([[1]], Counting(), [[-1]], ready)
    assert (made.found.all(), np.isnan(made.model_rows).all()) == (True, True)
    with pytest.raises(InputError, match="cannot be held to a budget"):
        explain([[1]], Counting(), [[-1]], ready, budget=9)


def test_the_stored_sample_of_version_1_opens_whole(tmp_path):
    made = explain([[-1.0, -1], [1.0, 1, 1]], Counting(), [[5.0, 5]], "native_guide", k=2)
    for path in (DATA / "explanations" / "v1.npz", made.save(tmp_path / "e.npz")):
        loaded = Explanations.load(path)
        assert_array_equal(loaded.X_cf[0], [[5, -1], [np.nan] * 2])
        assert_array_equal(loaded.X_cf[1], np.full((2, 3), np.nan))
        assert (loaded.failures, loaded.model_rows.tolist()) == (made.failures, [3, 0])
        assert (loaded.seconds > 0).all()


@pytest.mark.parametrize("cut", [0, 3, 200])
def test_a_damaged_file_is_refused_by_name(tmp_path, cut):
    (tmp_path / "e.npz").write_bytes((DATA / "explanations" / "v1.npz").read_bytes()[:cut])
    with pytest.raises(InputError, match="e.npz: this is no file of explanations"):
        Explanations.load(tmp_path / "e.npz")
