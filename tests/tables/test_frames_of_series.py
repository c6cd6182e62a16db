"""Series in Parquet files, polars frames and Arrow tables."""

import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cfcore import Euclidean, Evaluator, InputError, load_series, run_config

X = np.random.default_rng(0).normal(size=(4, 3))
Y = [0, 1, 1, 0]
X_CF = X * [-1, 1, 1]
NAN = float("nan")
frames = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
unindexed = pytest.mark.parametrize("frame", [pl.DataFrame, pa.table])


def wide(values):
    return {f"t{at}": column for at, column in enumerate(values.T)}


@pytest.fixture(params=["memory", "parquet"])
def load(request, tmp_path):
    """Load a frame as it is, or from the file that its own library writes."""

    def loaded(frame, **options):
        if request.param == "memory":
            return load_series(frame, **options)
        path = tmp_path / "a.parquet"
        write = {pd.DataFrame: pd.DataFrame.to_parquet, pl.DataFrame: pl.DataFrame.write_parquet}
        write.get(type(frame), pq.write_table)(frame, path)
        return load_series(path, **options)

    return loaded


@frames
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_wide_table_keeps_every_bit(load, frame, dtype):
    file = load(frame({"label": Y, **wide(X.astype(dtype))}))
    assert_array_equal(file.X[:, 0], X.astype(dtype))
    assert (file.y.tolist(), file.notes) == (Y, [])


def test_nulls_booleans_decimals_and_categories(load):
    steps = {"t0": [Decimal("1.234"), Decimal("2.000")], "t1": [True, False], "t2": [3, None]}
    file = load(pa.table({**steps, "class": pa.array(["b", None]).dictionary_encode()}))
    assert_array_equal(file.X[:, 0], [[1.234, 1, 3], [2, 0, NAN]])
    assert file.y.tolist() == ["b", None]


@pytest.mark.parametrize("index", [[7, 3, 9, 1], pd.Index([7, 3, 9, 1], name="subject"), pd.RangeIndex(2, 10, 2)])
def test_an_index_is_no_step_but_names_the_cases(load, index):
    file = load(pd.DataFrame(X, index))
    assert_array_equal(file.X[:, 0], X)
    assert list(file.names["cases"]) == list(index)


TIMES = {
    "integers": [9, 10, 100],
    "dates": [datetime.date(2024, 1, day) for day in (2, 10, 13)],
    "durations": [datetime.timedelta(hours=hours) for hours in (2, 10, 30)],
    # The clocks go back: 02:10, 02:40, and 02:20.
    "zoned": [
        datetime.datetime(2024, 10, 27, *clock, tzinfo=datetime.UTC).astimezone(ZoneInfo("Europe/Berlin"))
        for clock in ((0, 10), (0, 40), (1, 20))
    ],
}


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_a_long_table_is_sorted_by_time(load, times):
    rows = [{"id": case, "time": times[step], "value": X[case, step]} for step in (2, 0, 1) for case in range(4)]
    assert_array_equal(load(pa.Table.from_pylist(rows)).X[:, 0], X)


def test_the_levels_of_an_index_serve_by_name_and_are_never_dropped_in_silence(load):
    index = pd.MultiIndex.from_product([range(4), range(3)], names=["instances", "timepoints"])
    panel = pd.DataFrame({"a": X.ravel(), "b": X_CF.ravel()}, index).sort_index(ascending=[True, False])
    assert_array_equal(load(panel, case="instances", time="timepoints", value=["a", "b"]).X, np.stack([X, X_CF], 1))
    dated = pd.DataFrame(X, pd.date_range("2024", periods=4), list("abc"))
    subjects = pd.DataFrame({"time": range(4), "value": X[:, 0]}, pd.Index(list("aabb"), name="subject"))
    for frame in (panel, dated, subjects):
        with pytest.raises(InputError, match="the pandas index holds"):
            load(frame)


@frames
@pytest.mark.parametrize("name", ["series", "target", "values"])
def test_a_column_of_lists(load, frame, name):
    file = load(frame({name: [[1.5, 2.0, 3.0], [4.0], None], "label": list("aba"), "site": [1, 1, 2]}))
    assert_array_equal(file.X[:, 0], [[1.5, 2, 3], [4, NAN, NAN], [NAN] * 3])
    assert (file.y.tolist(), file.notes) == (list("aba"), ["these columns were left out: site."])


def test_channels_of_lists(load):
    both = np.stack([X, X_CF], axis=1)
    assert_array_equal(load(pl.DataFrame({"x": X.tolist(), "y": X_CF.tolist()})).X, both)
    assert_array_equal(load(pl.DataFrame({"x": both.tolist()})).X, both)
    assert_array_equal(load(pl.DataFrame({"x": both.swapaxes(1, 2).tolist()}), layout="time_first").X, both)
    assert load(pl.DataFrame({"x": [[7, 5, 6]], "time": [[30, 4, 10]]})).X.tolist() == [[[5, 6, 7]]]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"x": [[1, 2]], "label": [[0, 1]]}, "'label' could hold labels or values"),
        ({"x": [[1, 2], [3, 4]], "channel": ["a", "b"]}, "suggests a row per channel"),
        ({"x": [[1, 2], [3, 4]], "id": [1, 1]}, "line 2 repeats the id 1"),
        ({"x": [[1, 2]], "time": [[0]]}, "a time for each value"),
        ({"x": [[1, 2]], "time": [[0, 0]]}, "a time twice"),
        ({"x": [[[1, 2], [3]]]}, "line 1: 'x' must be a list of numbers"),
    ],
)
def test_unclear_lists_are_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        load_series(pa.table(table))


def test_a_config_reads_series_labels_and_times_from_one_file(tmp_path):
    pl.DataFrame({"series": X.tolist(), "label": Y}).write_parquet(tmp_path / "x.parquet")
    answers = {"series": X_CF.tolist(), "label": [1, 0, 0, 0], "seconds": [1, 2, 3, 4]}
    pl.DataFrame(answers).write_parquet(tmp_path / "cf.parquet")
    (config := tmp_path / "cfcore.toml").write_text(
        '[[checks]]\nuse = "evaluate"\nX = "x.parquet"\ny = "x.parquet"\nX_cf = "cf.parquet"\ny_cf = "cf.parquet"\n'
        'time_per_instance = { path = "cf.parquet", value = "seconds" }'
    )
    [result] = run_config(config).values()
    assert [result[name] for name in ("validity", "sparsity", "efficiency_time_s")] == pytest.approx([0.75, 1 / 3, 2.5])


def test_a_config_never_takes_the_truth_for_predictions(tmp_path):
    pl.DataFrame({"series": X.tolist(), "label": Y, "predicted": Y[::-1]}).write_parquet(tmp_path / "x.parquet")
    keys = "".join(f'{key} = "x.parquet"\n' for key in ("X", "X_cf", "y", "y_cf"))
    (config := tmp_path / "cfcore.toml").write_text(f'[[checks]]\nuse = "evaluate"\n{keys}')
    with pytest.raises(InputError, match="such as 'predicted'. Pick one with 'value'"):
        run_config(config)


def scores(X, X_cf, **inputs):
    result = Evaluator(["validity", "sparsity"]).evaluate(X, X_cf, **inputs)
    return pytest.approx((result["validity"], result["sparsity"]))


@unindexed
def test_frames_and_their_columns_go_where_arrays_do(frame):
    labels = frame({"y": Y, "y_cf": [1, 0, 0, 0]})
    assert scores(frame(wide(X)), frame(wide(X_CF)), y=labels["y"], y_cf=labels["y_cf"]) == (3 / 4, 1 / 3)
    queries, answers = (frame({"series": each.tolist(), "label": Y}) for each in (X, X_CF))
    for pair in ((queries, answers), (queries["series"], answers["series"])):
        assert scores(*pair, model=lambda batch: batch[:, 0] > 0) == (1, 1 / 3)


@unindexed
def test_each_column_of_lists_is_a_channel(frame):
    queries, answers = (frame({"a": X.tolist(), "b": each.tolist()}) for each in (X, X_CF))
    assert scores(queries, answers, model=lambda batch: batch[:, 1, 0] > 0) == (1, 1 / 6)
    assert scores(queries, answers, model=lambda batch: batch[:, 0, 1] > 0, layout="time_first") == (1, 1 / 6)
    with pytest.raises(InputError, match="in another order"):
        scores(queries, answers.select(["b", "a"]), y=Y, y_cf=Y)


def test_a_model_fitted_on_a_polars_frame_gets_one_with_its_columns_in_order():
    first_step = FunctionTransformer(lambda frame: frame.select(pl.nth(0)).to_numpy())
    both = np.concatenate([X, X_CF])
    model = make_pipeline(first_step, LogisticRegression()).fit(pl.DataFrame(wide(both)), both[:, 0] > 0)
    queries, answers = (pl.DataFrame(wide(each)).select("t2", "t0", "t1") for each in (X, X_CF))
    assert scores(queries, answers, model=model) == (1, 1 / 3)


@frames
@pytest.mark.parametrize("name", ["label", "Target", "y", "activity", "id"])
def test_a_label_column_is_never_a_step(frame, name):
    labelled, plain = frame({**wide(X), name: Y}), np.column_stack([X, Y])
    for use in (
        lambda: scores(labelled, plain, y=Y, y_cf=Y),
        lambda: scores(plain, labelled, y=Y, y_cf=Y),
        lambda: scores(plain, plain, y=Y, y_cf=Y, X_train=labelled),
        lambda: Euclidean().pairwise(labelled, plain),
    ):
        with pytest.raises(InputError, match=f"The column '{name}' of .* would be read as a step"):
            use()


@frames
def test_a_column_that_the_model_was_fitted_on_is_a_step(frame):
    queries, answers = ({**wide(each), "target": Y} for each in (X, X_CF))
    model = LogisticRegression().fit(pd.DataFrame(queries), Y)
    flips = model.predict(pd.DataFrame(queries)) != model.predict(pd.DataFrame(answers))
    assert scores(frame(queries), frame(answers), model=model) == (flips.mean(), 1 / 4)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pl.LazyFrame(wide(X)), r"X: a LazyFrame .* Call \.collect\(\)"),
        (pl.DataFrame({**wide(X), "day": [datetime.date(2024, 1, 1)] * 4}), "'day' of X must hold numbers"),
        (pl.DataFrame({"a": X.tolist(), "age": X[:, 0]}), "'age' holds none"),
        ([pl.DataFrame(wide(X))] * 2, "X is a list of frames"),
    ],
)
def test_unclear_frames_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        scores(data, X_CF, y=Y, y_cf=Y)


def test_no_library_of_frames_is_imported_for_lists(python):
    code = (
        "import sys, cfcore; cfcore.Sparsity().compute([[0, 1]], [[0, 2]]); "
        "cfcore.group_fairness([0, 1], [0, 1], ['a', 'b']); "
        "print({'polars', 'pyarrow', 'datasets', 'aeon'} & {*sys.modules})"
    )
    assert python("-c", code).stdout.strip() == "set()"


@unindexed
@pytest.mark.parametrize("channels", [["a"], ["a", "b"]])
def test_rows_are_matched_by_their_id_column(frame, channels):
    def table(values, ids):
        return frame({"id": ids, **dict.fromkeys(channels, values.tolist())})

    def distance(other):
        return Evaluator(["proximity"]).evaluate(table(X, [*"pqrs"]), other).scores[0].value

    assert distance(table(X_CF[::-1], [*"srqp"])) == distance(table(X_CF, [*"pqrs"]))
    with pytest.raises(InputError, match="no row 's'"):
        distance(table(X_CF, [*"pqrz"]))
