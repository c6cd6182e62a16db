"""Hugging Face Datasets and their columns."""

import numpy as np
import pytest

from cfcore import Evaluator, InputError, compare_accuracy, explain, group_fairness, load_series, load_texts

datasets = pytest.importorskip("datasets")

ROWS = {
    "text": ["good", "bad", "so good", "not good", "dull"],
    "label": [1, 0, -1, 0, 0],
    "series": [[row + 0.5, 1, 2] for row in range(5)],
}


@pytest.fixture
def dataset():
    return datasets.Dataset.from_dict(ROWS).cast_column("label", datasets.ClassLabel(names=["negative", "positive"]))


def model(texts):
    return [int("good" in text) for text in texts]


@pytest.mark.parametrize("form", [None, "numpy", "pandas", "arrow"])
def test_the_rows_are_those_after_select_and_filter(dataset, form):
    part = dataset.select([3, 2, 1, 0]).filter(lambda row: row["text"] != "bad").with_format(form)
    texts, series = load_texts(part), load_series(part)
    assert (texts.texts, texts.labels) == (["not good", "so good", "good"], [0, None, 1])
    assert (series.X[:, 0, 0].tolist(), series.y.tolist()) == ([3.5, 2.5, 0.5], [0, None, 1])


def test_its_parquet_file_keeps_what_has_no_label(dataset, tmp_path):
    dataset.to_parquet(tmp_path / "a.parquet")
    assert load_texts(tmp_path / "a.parquet").labels == [1, 0, None, 0, 0]


def test_minus_one_is_a_label_in_a_plain_column():
    assert load_texts(datasets.Dataset.from_dict(ROWS)).labels == ROWS["label"]


def test_a_text_without_a_label_is_no_error_of_the_model(dataset):
    shuffled, stream = dataset.shuffle(seed=0).with_format("numpy"), dataset.to_iterable_dataset()
    for data in (shuffled, (shuffled["text"], shuffled["label"]), (stream["text"], stream["label"])):
        assert compare_accuracy(data, model, "to_upper")["accuracy_original"] == 3 / 4


def test_groups(dataset):
    part, truth, predicted = dataset.select([4, 0, 1]), [1, 0, 1], [1, 1, 0]
    expected = group_fairness(truth, predicted, {"label": [0, 1, 0]}).cases
    for groups in (part.select_columns("label"), part["label"]):
        assert group_fairness(truth, predicted, groups).cases == expected
    with pytest.raises(InputError, match="row 2 of y_true is missing"):
        group_fairness(dataset["label"], [0] * 5, list("aabba"))


def test_series(dataset):
    part = dataset.select([4, 0]).remove_columns("text")
    X_cf, y_cf = [[4.5, 1, 9], [0.5, 1, 9]], datasets.Dataset.from_dict({"y": [1, 1]})["y"]
    for X in (part, part["series"], part.with_format("numpy")["series"]):
        result = Evaluator(["validity", "sparsity"]).evaluate(X, X_cf, y=part["label"], y_cf=y_cf)
        assert (result["validity"], result["sparsity"]) == pytest.approx((1 / 2, 1 / 3))


def test_explainers(dataset):
    train = dataset.remove_columns("text")
    X, target = train.select([4, 0]), datasets.Dataset.from_dict({"target": [0, 1]})["target"]

    def large(batch):
        return (batch[:, 0] > 2).astype(int)

    assert large(explain(X, large, train, "native_guide", target=target).X_cf).tolist() == [0, 1]


def test_a_class_label_is_never_a_step():
    table = datasets.Dataset.from_dict({"dawn": [0.5], "dusk": [1.5], "kind": [0]})
    table = table.cast_column("kind", datasets.ClassLabel(names=["a"]))
    with pytest.raises(InputError, match="'kind' is a ClassLabel column"):
        load_series(table)
    with pytest.raises(InputError, match="'kind' of X seems to hold labels"):
        Evaluator(["sparsity"]).evaluate(table, np.ones((1, 3)))
    assert load_series(table.with_format("numpy", columns=["dawn", "dusk"])).X.tolist() == [[[0.5, 1.5]]]


@pytest.mark.parametrize(
    ("wrap", "cause"),
    [
        (lambda dataset: datasets.DatasetDict(train=dataset), "several splits. Pick one by its name: 'train'"),
        (lambda dataset: dataset.to_iterable_dataset(), "a streaming Dataset"),
        (lambda dataset: dataset.with_transform(lambda batch: batch), "has a transform"),
    ],
)
def test_what_has_no_plain_rows_is_refused(dataset, wrap, cause):
    for use in (
        load_texts,
        load_series,
        lambda data: compare_accuracy(data, model, "to_upper"),
        lambda data: group_fairness([0], [0], data),
        lambda data: Evaluator(["sparsity"]).evaluate(data, [[0]]),
    ):
        with pytest.raises(InputError, match=cause):
            use(wrap(dataset))
