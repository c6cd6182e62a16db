import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal

from cfcore import CfcoreError, Distance, Evaluator, Metric, OutlierDetector, Plausibility, Proximity, Sparsity
from tests import naive
from tests.samples import first_is_positive, load, walks

X, CUBE = walks(0, 4, 6), walks(1, 4, 3, 6)
NAN = np.nan


def with_value(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def scores(*args, **kwargs):
    return [score for score in Evaluator().evaluate(*args, **kwargs).scores if not score.name.startswith("_")]


@pytest.mark.parametrize(
    ("queries", "X_cf", "keywords", "message"),
    [
        (X, X[:3], {}, r"shape \(3, 6\) but X has \(4, 6\)"),
        (X, X[:, :1], {}, r"shape \(4, 1\) but X has \(4, 6\)"),
        (X, X[0], {}, r"shape \(6,\) but X has \(4, 6\)"),
        (X, X[..., None], {}, r"shape \(4, 6, 1\) but X has \(4, 6\)"),
        (X, np.empty((4, 0, 6)), {}, r"shape \(4, 0, 6\) but X has"),
        (CUBE, CUBE.swapaxes(1, 2), {}, 'X_cf has 6 channels but X has 3. .*layout="time_first"'),
        (CUBE, [None, *CUBE[1:, :2]], {}, "X_cf row 1 has 2 channels but X has 3"),
        (X, [None, *X[1:, :5]], {}, "X_cf row 1 has 5 steps but X row 1 has 6"),
        (X, [None, X[1]], {}, "X_cf has 2 rows but X has 4"),
        (X, [X[:2], X[:2], X[:3], X[:2]], {}, "row 3 holds 2 series but row 2 holds 3"),
        (X, None, {}, "X_cf is None"),
        (X[0], X[0], {}, r"X must have the shape .* pass \[X\]"),
        ([], [], {}, "X is empty"),
        (np.empty((3, 0)), np.empty((3, 0)), {}, "X is empty"),
        (with_value(X, 2, NAN), X, {}, "X row 2 is empty or all NaN"),
        (with_value(X, (1, 2), NAN), X, {}, "X row 1 has NaN at step 2"),
        (X, with_value(X, (3, 0), NAN), {}, "X_cf row 3 has NaN at step 0"),
        (X, with_value(X, (3, 5), NAN), {}, "X_cf row 3 has 5 steps but X row 3 has 6"),
        (X, with_value(X, (2, 5), -np.inf), {}, "X_cf row 2 has infinity at step 5"),
        (X, with_value(CUBE, (2, 1, 4), NAN), {}, "X_cf row 2, entry 1, has NaN at step 4"),
        (with_value(CUBE, (0, 1, 5), NAN), CUBE, {}, "X row 0 has NaN at step 5 of channel 1"),
        (np.ma.masked_equal([[1, -9, 2]], -9), [[1, 2, 3]], {}, "X row 0 has NaN at step 1"),
        (X.astype(str), X, {}, "X must hold real numbers"),
        (X, X + 1j, {}, "X_cf must hold real numbers"),
        ([[1, None, "2"]], [[1, 2, 3]], {}, "X must hold real numbers, but holds '2'"),
        ("X.npy", X, {}, "X must hold real numbers"),
        (pd.DataFrame(X), pd.DataFrame(X).iloc[:, ::-1], {}, "columns of X in another order"),
        (pd.DataFrame(X), pd.DataFrame(X).iloc[::-1], {}, "index of X in another order"),
        (X, X, {"model": first_is_positive, "target": (1, 0)}, "target has tuple labels"),
        (X, X, {"model": lambda X: np.full(len(X), 0.3), "target": 1, "y": [2] * 4}, "y 2 is not a class"),
        (pd.DataFrame(X), X, {"perturbed_inputs": X, "cf_sets": pd.DataFrame(X).iloc[:, ::-1]}, "cf_sets has the col"),
        (X, X, {"X_train": CUBE}, "X_train has 3 channels but X has 1"),
        (X, X, {"X_train": with_value(X, (1, 1), np.inf)}, "X_train row 1 has infinity"),
        (X, X, {"layout": "time"}, "layout: .*'time_first', but got 'time'"),
        (X, X, {"seed": -1}, "seed: "),
        (X, X, {"x_train": X}, "Unknown keyword 'x_train'. Did you mean 'X_train'?"),
        (X, X, {"y": [0, 1], "y_cf": [0] * 4}, "y has 2 labels but X has 4 rows"),
        (X, X, {"y": [0] * 4, "y_cf": np.eye(4)}, "y_cf row 0 has 4 labels, but must have 1"),
        (X, CUBE, {"y": [0] * 4, "y_cf": [1] * 4}, "y_cf row 0 has 1 labels, but must have 3"),
        (X, X, {"y": ["a"] * 4, "y_cf": [0] * 4}, "y has text labels such as 'a', but y_cf has numeric"),
        (X, X, {"y": [0, NAN, 0, 0], "y_cf": [0] * 4}, "y row 1 has nan, which is not a label"),
        (X, X, {"y": "abcd", "y_cf": list("abcd")}, "y must be a sequence"),
        (X, X, {"y_cf": [0] * 4, "target": "1"}, "target has text labels"),
        (X, X, {"model": first_is_positive, "target": "1"}, "target has text labels"),
        (X, X, {"model": first_is_positive, "target": [1, 0]}, "target has 2 labels but X has 4"),
        (X, X, {"model": lambda X: np.full(len(X), 0.3), "target": 2}, "target 2 is not a class"),
        (X, X, {"model": load("GunPoint")["model"], "target": 2}, "target 2 is not a class .* Choices: 0, 1"),
        (X, X, {"time_per_instance": [1, NAN, 1, 1]}, "time_per_instance row 1 is nan"),
        (X, X, {"time_per_instance": [1, 1, -1, 1]}, "time_per_instance row 2 is negative"),
        (X, X, {"X_train": X, "hardness_scores": [1]}, "hardness_scores has 1 values but X_train has 4"),
        (X, X, {"perturbed_inputs": CUBE, "cf_sets": [*CUBE[:3], CUBE[3, :2]]}, "cf_sets row 3 holds 2"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(queries, X_cf, keywords, message):
    with pytest.raises(ValueError, match=message) as raised:
        Evaluator().evaluate(queries, X_cf, **keywords)
    assert isinstance(raised.value, CfcoreError)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        list,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.Series(list(X)),
        lambda X: X.astype(np.uint8),
        lambda X: X.astype(np.float16),
        lambda X: X.astype(object),
        np.asfortranarray,
        lambda X: X[:, None],
        lambda X: X[..., None],
        lambda X: np.pad(X * 1.0, ((0, 0), (0, 3)), constant_values=NAN),
    ],
)
def test_the_container_changes_no_score(convert):
    queries, X_cf = np.random.default_rng(0).integers(0, 4, size=(2, 6, 8))
    assert scores(convert(queries), convert(X_cf)) == scores(queries * 1.0, X_cf * 1.0)


def test_time_first_gives_the_same_scores_and_the_model_its_own_layout():
    data = load("BasicMotions")
    X, X_cf, train = (data[key].swapaxes(-1, -2) for key in ("X", "X_cf_multi", "X_train"))

    def model(batch):
        assert batch.shape[1:] == (100, 6)
        return data["model"].predict_proba(batch.swapaxes(1, 2))

    expected = scores(data["X"], data["X_cf_multi"], X_train=data["X_train"], model=data["model"])
    assert scores(X, X_cf, X_train=train, model=model, layout="time_first") == expected


def test_a_layout_overrides_the_guess_for_one_step_series():
    X, X_cf = np.zeros((1, 2, 1)), np.array([[[3.0], [4.0]]])
    assert Proximity().compute(X, X_cf) == pytest.approx(1 / 6)
    assert Proximity().compute(X, X_cf, layout="channels_first") == pytest.approx(1 / 4.5)


def test_a_model_fitted_on_a_data_frame_is_given_one():
    frame = pd.DataFrame({"a": [1.0, -1.0], "b": [0.0, 0.0]})
    result = Evaluator(["validity", "controllability"]).evaluate(frame, -frame, model=lambda rows: rows["a"] > 0)
    assert (result["validity"], result["controllability"]) == (1, 1)


def test_unequal_lengths_score_the_same_listed_or_padded():
    listed = [[walks([side, n], n) for n in (5, 9, 7, 8)] for side in (0, 1)]
    padded = [np.array([np.pad(one, (0, 11 - len(one)), constant_values=NAN) for one in side]) for side in listed]
    expected = scores(*listed, model=first_is_positive, X_train=listed[0])
    assert scores(*padded, model=first_is_positive, X_train=padded[0]) == expected
    assert scores(listed[0], padded[1], model=first_is_positive, X_train=padded[0]) == expected
    assert Proximity().compute(*listed) == pytest.approx(np.mean([1 / (1 + d) for d in map(naive.dtw, *listed)]))
    assert Sparsity().compute([[0, 0], [0] * 4], [[1, 0], [1, 0, 0, 0]]) == (1 / 2 + 1 / 4) / 2


@pytest.mark.parametrize("method", ["lof", "if", {"use": "mp_ocsvm", "window": "full"}])
def test_a_detector_that_needs_equal_lengths_says_so(method):
    listed = [walks(n, n) for n in (5, 9, 7)]
    with pytest.raises(ValueError, match="needs series of equal length"):
        Plausibility(method).compute(listed, listed, X_train=listed)


def test_the_callers_arrays_survive_parts_that_write_to_their_arguments():
    def spoil(*arrays):
        for array in arrays:
            array[...] = 0

    class Vandal(Metric, Distance, OutlierDetector):
        def name(self):
            return "vandal"

        def compute(self, X, X_cf, X_train, y, hardness_scores, cf_sets, **kwargs):
            spoil(X, X_cf, X_train, y, hardness_scores, *cf_sets)
            return 0

        def between(self, a, b):
            spoil(a, b)
            return 1

        def fit(self, X):
            spoil(X)
            return self

        def is_inlier(self, X):
            spoil(X)
            return [True] * len(X)

    def model(batch):
        labels = data["model"].predict(batch)
        spoil(batch)
        return labels

    data = load("ItalyPowerDemand")
    inputs = {key: data[key] for key in ("X", "X_cf", "X_train", "y", "hardness_scores", "cf_sets")}
    inputs["cf_sets"] = list(inputs["cf_sets"])
    before = copy.deepcopy(inputs)
    metrics = [Vandal(), Proximity(distance=Vandal()), Plausibility(Vandal()), "controllability", "sparsity"]
    result = Evaluator(metrics).evaluate(**inputs, model=model)
    assert_equal(inputs, before)
    assert result["sparsity"] == pytest.approx(0.40138888888888896)


def test_read_only_arrays_are_enough():
    frozen = X.copy()
    frozen.flags.writeable = False
    assert scores(frozen, frozen) == scores(X, X)
    assert_array_equal(frozen, X)
