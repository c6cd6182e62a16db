"""Texts, labels and groups in data frames, Arrow tables and Parquet files."""

import datetime
import sys
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cfcore import (
    CounterfactualBiasDetector,
    InputError,
    MissingDependencyError,
    compare_accuracy,
    group_fairness,
    invariance,
    load_texts,
    run_config,
)

TEXTS = ["He is good", "She is good", "He is bad", "so good"]
LABELS = [1, 1, 0, 0]
TABLE = {"id": [7, 8, 9, 10], "text": TEXTS, "label": LABELS}
frames = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


def model(texts):
    return [float("good" in text) for text in texts]


@frames
def test_a_whole_frame_gives_its_texts_and_labels(frame):
    file = load_texts(frame(TABLE))
    assert (file.texts, file.labels, file.label_column) == (TEXTS, LABELS, "label")
    assert compare_accuracy(frame(TABLE), model, "to_upper")["accuracy_original"] == 3 / 4
    assert invariance(frame(TABLE), model, "to_upper").cases == invariance(TEXTS, model, "to_upper").cases
    detector = CounterfactualBiasDetector()
    whole = detector.process(frame(TABLE), model, concepts_to_consider=["gender"])
    assert whole.cases == detector.process(TEXTS, model, LABELS, ["gender"]).cases


@frames
def test_a_check_names_the_columns_of_a_frame(frame):
    data = frame({"text": ["x"] * 4, "label": [1] * 4, "clean": TEXTS, "gold": LABELS})
    assert compare_accuracy(data, model, "to_upper", text="clean", label="gold")["accuracy_original"] == 3 / 4


@frames
def test_what_is_unclear_in_a_frame_is_refused(frame):
    with pytest.raises(InputError, match="no column has a usual name for texts: a, b"):
        invariance(frame({"a": TEXTS, "b": TEXTS}), model, "to_upper")
    with pytest.raises(InputError, match="line 2: text is missing"):
        load_texts(frame({"text": ["a", None]}))
    with pytest.raises(InputError, match="sheet says how to read a file"):
        load_texts(frame(TABLE), sheet="one")
    with pytest.raises(InputError, match="Pass one column"):
        CounterfactualBiasDetector().process(frame(TABLE), model, labels=[0, 0, 1, 1])


def test_polars_series_serve_as_texts_and_labels():
    pair = pl.Series(TEXTS), pl.Series([1, None, 0, 0])
    assert compare_accuracy(pair, model, "to_upper")["accuracy_original"] == pytest.approx(2 / 3)


def test_a_lazy_frame_is_refused():
    lazy = pl.LazyFrame(TABLE)
    for use in (load_texts, lambda data: invariance(data, model), lambda data: group_fairness(LABELS, LABELS, data)):
        with pytest.raises(InputError, match=r"Call \.collect\(\)"):
            use(lazy)


@pytest.mark.parametrize("frame", [pl.DataFrame, lambda table: pa.table(pd.DataFrame(table, index=[5, 3, 9, 0]))])
def test_groups_may_be_a_frame(frame):
    groups = {"sex": ["f", "m", "f", "m"], "town": ["a", "a", "b", "b"]}
    result = group_fairness(pl.Series(LABELS), pl.Series([1, 0, 1, 0]), frame(groups))
    assert result.cases == group_fairness(LABELS, [1, 0, 1, 0], groups).cases


@pytest.mark.parametrize("index", [None, [9, 4, 2, 7], pd.Index(list("abcd"), name="key"), pd.RangeIndex(4, 12, 2)])
def test_a_stored_index_is_no_column(tmp_path, index):
    pd.DataFrame({"words": TEXTS, "gold": LABELS}, index=index).to_parquet(tmp_path / "a.parquet")
    file = load_texts(tmp_path / "a.parquet", text=0, label=-1)
    assert file.columns == {"words": TEXTS, "gold": LABELS}
    assert (file.texts, file.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (pa.array([1, None]), [1, None]),
        (pa.array([1.0, float("nan")], pa.float32()), [1, None]),
        (pa.array([True, None]), [True, None]),
        (pa.array(["b", None]).dictionary_encode(), ["b", None]),
        (pa.array([Decimal("1.000"), Decimal("2.500")]), [1, 2.5]),
        (pa.array([datetime.date(2024, 1, 2), None]), [datetime.date(2024, 1, 2), None]),
    ],
)
def test_parquet_labels_keep_their_type(tmp_path, column, labels):
    pq.write_table(pa.table({"text": ["NA", "007"], "label": column}), tmp_path / "a.parquet")
    file = load_texts(tmp_path / "a.parquet")
    assert file.texts == ["NA", "007"]
    assert [(type(label), label) for label in file.labels] == [(type(label), label) for label in labels]


def test_a_fairness_table_may_be_parquet(tmp_path):
    table = {
        "label": [True, True, False, False, True, False],
        "decision": [True, False, False, False, True, True],
        "score": [Decimal(score) for score in ("0.9", "0.4", "0.5", "0.1", "0.8", "0.7")],
        "sex": pl.Series(list("ffffmm"), dtype=pl.Categorical),
    }
    pl.DataFrame(table).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "cfcore.toml").write_text(
        '[[checks]]\nuse = "group_fairness"\ndata = "a.parquet"\ngroups = "sex"\ny_pred = "decision"\ny_score = "score"'
    )
    [result] = run_config(tmp_path / "cfcore.toml").values()
    assert result["demographic_parity_difference"] == 1 - 1 / 4


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: b"", lambda data: data[:4] + data[60:]])
def test_a_damaged_parquet_file_is_refused(tmp_path, damage):
    pq.write_table(pa.table(TABLE), path := tmp_path / "a.parquet")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="a.parquet: cannot be read as a Parquet file"):
        load_texts(path)


def test_a_parquet_file_is_refused_past_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("cfcore_tables.parquet.MAX_CELLS", 5)
    pq.write_table(pa.table({"text": ["a"], "tokens": [[1, 2, 3, 4, 5]]}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="6 values are past the limit of 5"):
        load_texts(tmp_path / "a.parquet")


def test_parquet_without_pyarrow_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingDependencyError, match=r"pip install '\.\[parquet\]'"):
        load_texts(tmp_path / "a.parquet")
