import numpy as np
import pandas as pd
import pytest

from cfcore import DTW, CounterfactualBiasDetector, InputError, compare_accuracy, group_fairness, import_model
from cfcore.labels import as_labels, is_missing
from cfcore.toolkit import Alignment


def aligned(**arguments):
    rows = Alignment()
    return [rows.aligned(name, data) for name, data in arguments.items()]


def series(index, values=(10, 20, 30)):
    return pd.Series(values, index=index)


@pytest.mark.parametrize(
    "index",
    [
        *(list("cab"), [7, 3, 9], [2, 0, 1], pd.MultiIndex.from_tuples([("a", 2), ("a", 1), ("b", 1)]), [4, np.nan, 1]),
        pd.Index([None, 1, 7], dtype="Int64"),
        pd.Index(["a", "b", None], dtype="string"),
        pd.MultiIndex.from_arrays([[1, np.nan, 2], [1, 1, 1]]),
    ],
)
def test_the_same_labels_in_another_order_follow_the_first(index):
    first, second, nothing = aligned(a=series(index), b=series(index).iloc[[2, 1, 0]], c=None)
    assert (first.tolist(), second.tolist(), nothing) == ([10, 20, 30], [10, 20, 30], None)
    assert aligned(a=series(index), b=series(index), c=[1, 2, 3])[1].tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("first", "second"),
    [([7, 1, 9], range(3)), (range(3), list("cab")), ([5, 5, 1], [5, 5, 1]), ([2, 0, 1], [2, 0, 1])],
)
def test_equal_indexes_and_a_new_one_beside_other_labels_go_by_position(first, second):
    assert aligned(a=series(first), b=series(second), c=[1, 2, 3])[1].tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("indexes", "message"),
    [
        ([range(3), [2, 0, 1]], r"b has the index of a in another order.*sort_index.*reset_index"),
        ([[2, 0, 1], range(3)], r"a has the index of b in another order.*sort_index.*to_numpy"),
        ([[7, 3, 9], [7, 3, 8]], "b and a have different indexes.* b has no row 9.*reset_index"),
        ([[5, 5, 1], [1, 5, 5]], "their labels repeat"),
        ([[7, 3, 9], None, [3, 7, 9]], "c has the index of a in another order, and b has no labels"),
        ([[7, 3, 9], [3, 7, 9], None], "b has the index of a in another order, and c has no labels"),
        ([range(3), [7, 3, 9], [3, 7, 9]], "c has the index of b in another order, and a has no labels"),
    ],
)
def test_what_could_be_meant_two_ways_is_refused(indexes, message):
    arguments = {name: [1, 2, 3] if each is None else series(each) for name, each in zip("abc", indexes, strict=False)}
    with pytest.raises(InputError, match=message):
        aligned(**arguments)


def test_texts_keep_their_labels_in_every_entrance():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    rows = pd.DataFrame({"text": ["He is good", "She is bad", "good day", "bad day"], "y": [1, 0, 1, 0]}, list("wxyz"))
    texts, labels = rows.text, rows.y.sort_values()
    model = import_model(make_pipeline(CountVectorizer(), MultinomialNB()), (texts, labels))
    assert model.predict(list(texts)).tolist() == [1, 0, 1, 0]
    assert compare_accuracy((texts, labels), model, str.lower)["accuracy_original"] == 1
    for own, given in ((texts, labels), (list(texts), rows.y), (texts, rows.y.to_numpy())):
        assert compare_accuracy(own, model, str.lower, labels=given)["accuracy_original"] == 1
    augmented = CounterfactualBiasDetector().augment(texts, labels, ["gender"])
    assert list(augmented.labels) == ["good" in text for text in augmented.texts]


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([1, None, 0], dtype="Int64"),
        pd.array([1, None, 0]),
        np.ma.masked_equal([1, 9, 0], 9),
        [np.array(1), np.array(np.nan), np.int8(0)],
        [1, pd.NaT, 0],
    ],
)
def test_labels_are_python_values_and_only_gaps_are_missing(labels):
    one, gap, zero = as_labels(labels)
    assert (one, type(one), zero) == (1, int, 0)
    assert [is_missing(each) for each in (one, gap, zero)] == [False, True, False]


@pytest.mark.parametrize("label", [np.int64(0), np.float32(1), np.array(2), np.bool_(False), np.str_("a"), (np.nan,)])
def test_a_real_value_is_never_missing(label):
    assert not is_missing(label)


def test_fairness_aligns_its_columns_and_composes_group_names():
    rows = pd.DataFrame({"y": [1, 0, 1, 0], "g": ["\xe9", "e\u0301", "b", "b"], "h": list("uvvv")}, list("wxyz"))
    for groups in (rows[["g", "h"]][::-1], {"g": rows.g[::-1], "h": rows.h}):
        result = group_fairness(rows.y, rows.y.sort_values(), groups, rows.y[::-1])
        assert (result["accuracy"], result["auc"], result.score("accuracy", g="\xe9").n) == (1, 1, 2)
        assert result.score("selection_rate", h="u").value == 1
    y = rows.y.reset_index(drop=True)
    with pytest.raises(InputError, match="y_pred has the index of y_true in another order"):
        group_fairness(y, y.sort_values(), list(rows.g))


def test_a_distance_pairs_frames_by_their_labels():
    frame = pd.DataFrame(np.arange(6).reshape(2, 3), list("ab"), list("xyz"))
    assert DTW().paired(frame, frame[::-1]).tolist() == [0, 0]
    with pytest.raises(InputError, match="B has the columns of A in another order"):
        DTW().pairwise(frame, frame.iloc[:, ::-1])
