"""Series in containers that label them: pandas indexes, sktime's panels, named columns, and the order of the axes."""

import pickle
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sktime.classification.feature_based import SummaryClassifier
from sktime.datatypes import convert_to
from sktime.transformations.panel.padder import PaddingTransformer

import cfcore
from cfcore import CfcoreWarning, Evaluator, InputError, Metric, Model, Proximity, compare, explain, load_series
from cfcore_series.series import SeriesSet
from tests.samples import walks

METRICS = ["validity", "proximity", "sparsity", "contiguity"]
IDS = list("qdzbma")


def scores(*args, metrics=METRICS, **kwargs):
    return table(Evaluator(metrics).evaluate(*args, **kwargs))


def table(result):
    timeless = (score for score in result.scores if "time" not in score.name and not score.name.startswith("_"))
    return {(score.name, str(score.group)): f"{score.value:.9g}" for score in timeless}


def edited(X):
    X_cf = X.copy()
    X_cf[::2, ..., 1:4] *= -3
    X_cf[1::2, ..., 0] += 0.01
    return X_cf


class Weighted(Metric):
    per_query = ("weight",)

    def name(self):
        return "weighted"

    def compute(self, X, X_cf, weight, **kwargs):
        return X[:, 0] * weight


class Undeclared(Metric):
    def name(self):
        return "undeclared"

    def compute(self, X, X_cf, bonus, **kwargs):
        return X[:, 1] * np.asarray(bonus)


def test_every_input_follows_the_index_of_its_series():
    X, train = pd.DataFrame(walks(0, 6, 8), IDS), pd.DataFrame(walks(1, 6, 8), list("ABCDEF"))
    inputs = {"X_cf": pd.DataFrame(edited(X.to_numpy()), IDS), "perturbed_inputs": X + 0.1, "cf_sets": X * X}
    columns = {"y": [0, 0, 1, 1, 0, 1], "y_cf": [1, 0, 0, 1, 1, 1], "target": [1, 1, 0, 0, 1, 0]}
    columns |= {"time_per_instance": range(6), "weight": range(6), "bonus": range(6)}
    inputs |= {name: pd.Series(values, IDS) for name, values in columns.items()}
    inputs |= {"y_train": pd.Series([0, 0, 0, 1, 1, 1], train.index), "hardness_scores": train[0].abs()}

    class Training(Metric):
        def name(self):
            return "training"

        def compute(self, X, X_cf, X_train, y_train, hardness_scores, cf_sets, perturbed_inputs):
            return X_train[:, 0] @ (y_train + hardness_scores) + X[:, 0] @ (cf_sets + perturbed_inputs)[:, 0]

    evaluator = Evaluator([*METRICS, "efficiency", Weighted(), Undeclared(), Training()])
    expected = evaluator.evaluate(
        X.to_numpy(), X_train=train.to_numpy(), **{k: v.to_numpy() for k, v in inputs.items()}
    )
    shuffled = {name: each.sample(frac=1, random_state=at) for at, (name, each) in enumerate(inputs.items())}
    result = evaluator.evaluate(X, X_train=train, **shuffled)
    assert table(result) == table(expected)
    assert_array_equal(result.cases["efficiency_time_s"], range(6))


def test_a_split_goes_by_position_with_new_frames_and_other_labels_are_refused():
    X = walks(0, 6, 8)
    split, labels = pd.DataFrame(X, [9, 2, 14, 0, 7, 3]), {"y": pd.Series([0] * 6), "y_cf": pd.Series([1, 0] * 3)}
    assert scores(split, pd.DataFrame(edited(X)), **labels) == scores(X, edited(X), **labels)
    with pytest.raises(InputError, match="X_cf and X have different indexes"):
        scores(split, pd.DataFrame(X, IDS), **labels)


def test_a_comparison_aligns_answers_and_inputs():
    X, train = pd.DataFrame(walks(0, 6, 8), IDS), pd.DataFrame(walks(1, 10, 8), range(10, 20))
    given = {"answers": -X, "weight": pd.Series(range(6), IDS), "y_train": train[0] > 0, "target": X[0] < 0}

    def run(convert, X, train):
        answers, weight, y_train, target = map(convert, given.values())
        data = {"X": X, "X_train": train, "y_train": y_train, "target": target, "inputs": {"weight": weight}}
        data |= {"model": lambda rows: np.asarray(rows)[:, 0] > 0, "counterfactuals": {"mine": answers}}
        return table(compare(datasets={"d": data}, explainers=["minimal_segment"], metrics=["validity", Weighted()]))

    assert run(lambda each: each[::-1], X, train) == run(np.asarray, X.to_numpy(), train.to_numpy())


def mean_is_positive(panel):
    return [frame.iloc[:, 0].mean() > 0 for frame in convert_to(panel, "df-list")]


def hierarchical(array):
    panel = convert_to(array, "pd-multiindex")
    return panel.set_axis(pd.MultiIndex.from_tuples([("ab"[case // 3], case % 3, t) for case, t in panel.index]))


def named(array):
    return convert_to(array, "pd-multiindex").rename(index=dict(enumerate(IDS)), level=0)


PANELS = {
    **{kind: lambda array, kind=kind: convert_to(array, kind) for kind in ("pd-multiindex", "nested_univ", "df-list")},
    "hierarchical": hierarchical,
    "newest first": lambda array: named(array).iloc[np.arange(48).reshape(6, 8)[:, ::-1].ravel()],
    "one swap": lambda array: named(array).iloc[[1, 0, *range(2, 48)]],
    "time-major": lambda array: convert_to(array, "pd-multiindex").sort_index(level=[1, 0]),
}


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("kind", PANELS)
def test_a_panel_scores_as_its_array(kind, channels):
    X, train, panel = walks(0, 6, channels, 8), walks(1, 6, channels, 8), PANELS[kind]
    expected = scores(X, edited(X), X_train=train, model=mean_is_positive)
    assert scores(panel(X), panel(edited(X)), X_train=panel(train), model=mean_is_positive) == expected
    assert scores(panel(X), edited(X), X_train=train, model=mean_is_positive) == expected
    assert scores(X, panel(edited(X)), X_train=panel(train), model=mean_is_positive) == expected


@pytest.mark.parametrize("kind", ["pd-multiindex", "nested_univ", "df-list"])
def test_an_sktime_classifier_is_given_a_panel_of_unequal_series(kind):
    X = [walks(n, 2, n) for n in (6, 9, 7, 8, 9, 6)]
    panel, X_cf = (convert_to([pd.DataFrame(one.T) for one in each], kind) for each in (X, [-one for one in X]))
    model = PaddingTransformer(9) * SummaryClassifier(estimator=LogisticRegression())
    model.fit(panel, np.array(mean_is_positive(panel)))
    result = Evaluator(["validity", "proximity"]).evaluate(panel, X_cf, X_train=panel, model=model)
    assert result["validity"] == np.mean(model.predict(panel) != model.predict(X_cf)) > 0
    assert result["proximity_dtw"] == Proximity().compute(X, [-one for one in X])


@pytest.mark.parametrize("kind", ["pd-multiindex", "nested_univ", "df-list"])
def test_panels_are_explained_and_compared(kind):
    X, train = walks(0, 3, 2, 8), walks(1, 8, 2, 8)

    def run(X, train):
        made = explain(X, mean_is_positive, train, "minimal_segment")
        data = {"d": {"X": X, "X_train": train, "model": mean_is_positive, "counterfactuals": {"mine": made}}}
        result = compare(datasets=data, explainers=["minimal_segment"], metrics=METRICS)
        return made.X_cf.tolist(), scores(X, made, model=mean_is_positive), table(result)

    assert run(convert_to(X, kind), convert_to(train, kind)) == run(X, train)


def test_labels_and_sets_name_the_instances_of_a_panel():
    X = walks(0, 6, 2, 8)
    sets, y, y_cf = np.stack([edited(X), -X], axis=1), pd.Series([0, 0, 0, 1, 1, 1], IDS), np.ones((6, 2), int)

    def panel(array, names):
        return pd.concat({name: pd.DataFrame(one.T) for name, one in zip(names, array, strict=True)})

    by_set = pd.concat({name: panel(own, [0, 1]) for name, own in reversed(list(zip(IDS, sets, strict=True)))})
    expected = scores(X, sets, y=y.to_numpy(), y_cf=y_cf)
    assert scores(panel(X, IDS), by_set, y=y.sort_index(), y_cf=pd.DataFrame(y_cf, IDS)) == expected
    assert scores(panel(X, IDS), [panel(own, [0, 1]) for own in sets], y=y, y_cf=y_cf) == expected


PANEL = convert_to(walks(0, 3, 2, 8), "pd-multiindex")


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (PANEL.swaplevel(), "last level must be time"),
        (pd.concat([PANEL, PANEL]), r"has the instance and time \(.*\) twice"),
        (convert_to(PANEL, "nested_univ").assign(label=1), "one value in the column 'label'"),
        (pd.DataFrame(walks(0, 30, 3), pd.date_range("2020", periods=30)), r"one series of 30 steps.*pass \[X\]"),
        (pd.DataFrame(walks(0, 6, 40), pd.MultiIndex.from_product([[1, 2], [1, 2, 3]])), "40 channels.*reset_index"),
        ([pd.DataFrame(walks(0, 2, 40))], 'layout="time_first" if the rows are steps'),
        (walks(0, 4, 300, 3), '300 channels of only 3 steps.*layout="time_first".*layout="channels_first"'),
        (walks(0, 4, 24, 3).tolist(), "24 channels of only 3 steps"),
    ],
)
def test_a_doubtful_shape_is_a_question(X, message):
    with pytest.raises(InputError, match=message):
        scores(X, X, metrics=["sparsity"])


def test_days_of_hours_and_ordinary_shapes_ask_nothing():
    days = pd.DataFrame(walks(0, 5, 24), pd.date_range("2020", periods=5))
    for X in (days, walks(0, 2, 12, 29), walks(0, 2, 2, 8), walks(0, 2, 3, 2)):
        assert Evaluator(["sparsity"]).evaluate(X, X + 1)["sparsity"] == 1


def run_check(folder, **keys):
    lines = "".join(f"{key} = {value}\n" for key, value in keys.items())
    (folder / "c.toml").write_text(f"[[checks]]\nuse = 'evaluate'\n{lines}")
    return table(*cfcore.run_config(folder / "c.toml").values())


def test_many_channels_are_settled_by_layout_or_by_a_text_format(tmp_path):
    X = walks(0, 6, 20, 5)
    np.save(tmp_path / "x.npy", X)
    lines = (":".join(",".join(map(str, channel)) for channel in one) for one in X)
    (tmp_path / "x.ts").write_text("@classLabel false\n@data\n" + "\n".join(lines))
    with pytest.raises(InputError, match="layout"):
        load_series(tmp_path / "x.npy")
    with pytest.raises(InputError, match="layout"):
        run_check(tmp_path, X="'x.npy'", X_cf="'x.npy'")
    with pytest.warns(CfcoreWarning, match="20 channels of 5 steps"):
        cfcore.DTW().paired(X, X)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        expected = scores(X, X, metrics=["proximity"], layout="channels_first")
        assert run_check(tmp_path, X="'x.ts'", X_cf="'x.ts'", metrics=["proximity"]) == expected
        data = {"X": tmp_path / "x.ts", "X_train": tmp_path / "x.ts", "model": lambda X: X[:, 0, 0] > 0}
        assert compare(datasets={"d": data}, explainers=["minimal_segment", "native_guide"]).scores


STEPS, MONTHS = [f"t{step}" for step in range(1, 13)], ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug"]


def fitted_on(frame):
    picked = make_column_transformer(("passthrough", sorted(frame)[:6]))
    return make_pipeline(picked, LogisticRegression()).fit(frame, frame[sorted(frame)[4]] > 0)


def frames(names):
    X, train = walks(0, 6, len(names)), walks(1, 30, len(names))
    return [pd.DataFrame(each, columns=names) for each in (X, np.where(np.arange(len(names)) % 4, -X, X), train)]


def shuffled(frame, seed):
    return frame.sample(frac=1, axis=1, random_state=seed)


def by_position(model, names):
    return lambda rows: model.predict_proba(pd.DataFrame(rows, columns=names)[model.feature_names_in_])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("names", "faulty"), [(STEPS, "data"), (MONTHS, "data"), (STEPS, "model")])
def test_a_model_gets_its_columns_by_name_and_metrics_get_time_order(tmp_path, names, faulty):
    data = X, X_cf, train = frames(names)
    model, other = fitted_on(train[sorted(names)] if faulty == "model" else train), fitted_on(shuffled(train, 9))
    metrics = [*METRICS, "transfer"]
    models = {"model": by_position(model, names), "other_models": by_position(other, names)}
    expected = scores(X.to_numpy(), X_cf.to_numpy(), metrics=metrics, **models)
    given = [each if faulty == "model" else shuffled(each, seed) for seed, each in enumerate(data)]
    assert scores(*given[:2], X_train=given[2], metrics=metrics, model=model, other_models=other) == expected
    assert (
        scores(given[0], X_cf[given[0].columns].to_numpy(), metrics=metrics, model=model, other_models=other)
        == expected
    )

    files = dict(zip(["X", "X_cf", "X_train"], ["x.csv", "cf.csv", "train.csv"], strict=True))
    for each, file in zip(given, files.values(), strict=True):
        each.to_csv(tmp_path / file, index=False)
    files |= {"model": "model.joblib", "other_models": "other.joblib"}
    joblib.dump(model, tmp_path / "model.joblib"), joblib.dump(other, tmp_path / "other.joblib")
    assert run_check(tmp_path, metrics=metrics, **{key: repr(file) for key, file in files.items()}) == expected

    def compared(X, X_cf, train, **models):
        data = {"X": X, "X_train": train, "counterfactuals": {"mine": X_cf}, **models}
        return table(compare(datasets={"d": data}, explainers=["minimal_segment"], metrics=metrics))

    expected = compared(*(each.to_numpy() for each in data), **models)
    for each in (given, [tmp_path / file for file in ("x.csv", "cf.csv", "train.csv")]):
        assert compared(*each, model=model, other_models=other) == expected


def test_explanations_come_back_in_the_columns_of_X(tmp_path):
    X, _, train = frames(STEPS)
    model, mixed = fitted_on(train), shuffled(X, 0)
    expected, made = (explain(each, model, train, "minimal_segment") for each in (X, mixed))
    assert_array_equal(pd.DataFrame(made.X_cf, columns=mixed.columns)[STEPS], expected.X_cf)
    for answers in (made, cfcore.Explanations.load(made.save(tmp_path / "made.npz"))):
        assert scores(mixed, answers, model=model) == scores(X, expected, model=model)


def test_a_third_party_metric_can_ask_the_model_about_its_arrays():
    class Chance(Metric):
        def name(self):
            return "chance"

        def compute(self, X, X_cf, model):
            return Model(model).predict_proba(X_cf)[:, 1]

    X, X_cf, train = frames(STEPS)
    model = LogisticRegression().fit(train[sorted(STEPS)], train.t2 > 0)
    result = Evaluator([Chance()]).evaluate(X, X_cf, model=model)
    assert result["chance"] == pytest.approx(model.predict_proba(X_cf[sorted(STEPS)])[:, 1].mean())


def test_columns_that_cannot_be_matched_are_refused():
    X, X_cf, train = frames(STEPS)
    model = fitted_on(train)
    with pytest.raises(InputError, match="X must have the columns .* lacks 't2', and also has 'T2'"):
        scores(X.rename(columns={"t2": "T2"}), X_cf, model=model)
    with pytest.raises(InputError, match="X_train has no names to say which order"):
        scores(shuffled(X, 0), X_cf, X_train=train.to_numpy(), model=model)
    with pytest.raises(InputError, match="X has no names to say which order"):
        scores(X.to_numpy(), shuffled(X_cf, 0), model=model)
    with pytest.raises(InputError, match="X_cf has only some of the columns of X: it lacks 't1'"):
        scores(X, X_cf.drop(columns="t1").assign(label=0), metrics=["sparsity"])
    with pytest.raises(InputError, match="X_cf has the columns of X in another order"):
        scores(PANEL, PANEL.iloc[:, ::-1], metrics=["sparsity"])
    with pytest.raises(InputError, match="X_cf has the columns of X in another order"):
        scores([X.iloc[0]], [X.iloc[0, ::-1]], metrics=["sparsity"])


def test_a_shuffled_panel_goes_by_label_and_never_by_position():
    X, y = walks(0, 6, 2, 8), pd.Series([0, 0, 0, 1, 1, 1], IDS)
    mixed, X_cf = named(X).sample(frac=1, random_state=0), named(edited(X))
    assert scores(mixed, X_cf, y=y, y_cf=y * 0) == scores(X, edited(X), y=list(y), y_cf=[0] * 6)
    assert cfcore.Euclidean().paired(named(X), mixed).tolist() == [0] * 6
    for call in (
        lambda: scores(mixed, edited(X)),
        lambda: scores(X, mixed),
        lambda: scores(mixed, X_cf, y=list(y), y_cf=y),
        lambda: scores(X, X, X_train=mixed, y_train=list(y)),
        lambda: cfcore.Euclidean().paired(mixed, X),
    ):
        with pytest.raises(InputError, match="interleaved in no evident order"):
            call()


@pytest.mark.parametrize(
    "detector",
    [cfcore.LOF(), cfcore.LOF(3), cfcore.IsolationForest(), *map(cfcore.MatrixProfileOCSVM, [4, "full"])],
)
def test_a_detector_refuses_its_columns_in_another_order(detector):
    X, _, train = frames(STEPS)
    fitted = detector.fit(pd.concat([train, train[:1]]))
    assert_array_equal(fitted.is_inlier(X), fitted.is_inlier(X.to_numpy()))
    with pytest.raises(InputError, match="X has the columns of X_train in another order"):
        fitted.is_inlier(X.iloc[:, ::-1])


def sparsity(X, X_cf):
    return Evaluator(["sparsity"]).evaluate(X, X_cf)["sparsity"]


def rows_of(frame):
    return [row for _, row in frame.iterrows()]


@pytest.mark.parametrize("columns", [STEPS[:4], [40, 30, 20, 10]])
def test_a_list_of_rows_is_aligned_by_their_labels(columns):
    X = pd.DataFrame(walks(0, 6, 4), IDS, columns)
    X_cf = X.add([1, 0, 0, 0])[::-1]
    rows = rows_of(X_cf)
    for each in (rows, [None, *rows[1:]], [[row] for row in rows], [X_cf.loc[[at]] for at in X_cf.index]):
        assert sparsity(X, each) == sparsity(rows_of(X), each) == 0.25
    for names in ("ABCDEF", "qqqddd"):  # As of neighbours, or of a column.
        assert sparsity(X, [row.rename(name) for row, name in zip(rows[::-1], names, strict=True)]) == 0.25
    assert sparsity(X.to_numpy(), rows[::-1]) == 0.25
    for each in (rows, [row.rename(f"cf {row.name}") for row in rows[::-1]]):
        assert cfcore.Euclidean().paired(rows_of(X), each) == pytest.approx([1] * 6)
    with pytest.raises(InputError, match="X_cf has the columns of X in another order"):
        sparsity(X, pd.Series([row[::-1] for row in rows], X_cf.index))
    with pytest.raises(InputError, match="X_cf has the index of X in another order"):
        sparsity(X.reset_index(drop=True), rows_of(X.reset_index(drop=True))[::-1])


@pytest.mark.parametrize(
    "indexes", [[range(4), range(3)], [range(3), range(3, 6)], [pd.date_range(y, periods=3) for y in ("2020", "2021")]]
)
def test_listed_series_are_put_in_time_order(indexes):
    X = [pd.Series(walks(0, len(index)), index) for index in indexes]
    back = [one[::-1] for one in X]
    for each in (back, pd.Series(back), [[one] for one in back], [back[0], None]):
        assert sparsity(X, each) == sparsity(back, each) == 0


def test_a_model_gets_a_series_of_series_as_a_list_of_arrays():
    def model(batch):
        assert (type(batch), type(batch[0]), batch[0].shape) == (list, np.ndarray, (12,))
        return [one[1] > 0 for one in batch]

    X, X_cf = (pd.Series(rows_of(each)) for each in frames(STEPS)[:2])
    assert Evaluator(["validity"]).evaluate(X, X_cf, model=model)["validity"] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("ours", "theirs"), [("\xe9", "e\u0301"), ("e\u0301", "\xe9"), ("e\u0301", "e\u0301")])
def test_a_model_gets_its_own_spelling_of_accented_columns(tmp_path, ours, theirs):
    X, X_cf, train = frames(STEPS)
    model = LogisticRegression().fit(train.add_prefix(theirs), train.t1 > 0)
    expected = np.mean(model.predict(X.add_prefix(theirs)) != model.predict(X_cf.add_prefix(theirs)))
    X, X_cf = shuffled(X, 0).add_prefix(ours), X_cf.add_prefix(ours)
    X.to_csv(tmp_path / "x.csv", index=False), X_cf.to_csv(tmp_path / "cf.csv", index=False)
    joblib.dump(model, tmp_path / "m.joblib")
    result = Evaluator(["validity"]).evaluate(X, X_cf, model=model)
    assert result["validity"] == expected > 0
    assert run_check(tmp_path, X="'x.csv'", X_cf="'cf.csv'", model="'m.joblib'", metrics=["validity"]) == table(result)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lengths", [[5, 5, 5], [5, 5, 4]])
def test_a_batch_of_many_channels_raises_no_doubt_on_a_worker(lengths):
    batch = pickle.loads(pickle.dumps(SeriesSet(walks(0, 3, 20, 5), np.array(lengths)).batch()))
    assert cfcore.DTW().paired(batch[:2], batch[:2]).tolist() == [0, 0]
    assert cfcore.Euclidean().between(batch[0], batch[0] + 1) == pytest.approx(10)
