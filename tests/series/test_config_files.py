import json

import numpy as np
import pytest

from cfcore import InputError, run_config

FILES = {
    "x.ts": "@classLabel true 1 2\n@data\n-1,2,3:1\n-4,5,6:1\n",
    "x.csv": "id,kind,a,b,c\np,1,-1,2,3\nq,1,-4,5,6\n",
    "cf.tsv": "2.0\t1\t2\t3\n1.0\t-4\t5\t7\n",
    "shuffled.csv": "id,a,b,c\nq,-4,5,7\np,1,2,3\n",
    "ragged.ts": "@data\n-1,2,3\n-4,5\n",
    "failed.csv": "a,b,c\n1,2,3\nNaN,NaN,NaN\n",
    "predicted.csv": "prediction\n2\n2\n",
    "series.csv": ",0\n0,2\n1,2\n",
    "indexed.csv": ",a,b,c\n0,-1,2,3\n1,-4,5,6\n",
    "reindexed.csv": ",a,b,c\n1,-4,5,7\n0,1,2,3\n",
    "shuffled_labels.csv": "id,prediction\nq,1\np,2\n",
    "numbered.csv": "id,a,b,c\n0,-1,2,3\n1,-4,5,6\n",
    "shifted.csv": "id,a,b,c\n1,1,2,3\n2,-4,5,7\n",
    "renamed.csv": "id,a,b,c\n8,1,2,3\n9,-4,5,7\n",
    "gap.csv": "prediction\n2\nNA\n",
    "coded.csv": "label\nOK\nNA\n",
    "both.csv": "label,predicted\n1,2\n1,2\n",
    "seconds.txt": "0.5\n1.5\n",
    "models.py": """
import numpy as np
class Sign:
    classes_ = np.array(["1", "2"])
    def __init__(self, shape): self.shape = shape
    def predict(self, X):
        assert self.shape is None or X.shape[1:] == self.shape
        return self.classes_[[int(np.ravel(x)[0] > 0) for x in X]]
flat, deep, tall, unequal = Sign((3,)), Sign((1, 3)), Sign((3, 1)), Sign(None)
""",
}


@pytest.fixture
def evaluate(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    np.save(tmp_path / "x.npy", [[[-1, 2, 3]], [[-4, 5, 6]]])
    np.save(tmp_path / "y.npy", ["1", "1"])

    def evaluate(**keys):
        check = {"use": "evaluate", "X": "x.ts", "X_cf": "cf.tsv", "metrics": ["validity", "sparsity"]} | keys
        (tmp_path / "c.yaml").write_text(json.dumps({"checks": [check]}))
        return run_config(tmp_path / "c.yaml")["evaluate"]

    return evaluate


@pytest.mark.parametrize(
    "keys",
    [
        {"model": "models:flat"},
        {"model": "models:flat", "target": 2, "y": "x.ts", "X_train": "x.ts"},
        {"model": "models:flat", "X": {"path": "x.csv", "label": "kind"}},
        {"model": "models:deep", "X": "x.npy"},
        {"model": "models:deep", "layout": "channels_first"},
        {"model": "models:tall", "layout": "time_first"},
        {"y": "y.npy", "y_cf": "cf.tsv"},
    ],
)
def test_formats_mix_and_labels_match_across_spellings(evaluate, keys):
    result = evaluate(**keys)
    assert (result["validity"], result["sparsity"]) == (0.5, pytest.approx(1 / 3))


def test_the_labels_beside_series_are_predictions_only_if_a_key_says_so(evaluate):
    result = evaluate(metrics=None)
    assert "validity" not in result.scores
    assert "The labels that came with X and X_cf were not used" in " ".join(result.notes)
    assert evaluate(y="x.ts", y_cf="predicted.csv")["validity"] == 1
    assert evaluate(y="x.ts", y_cf="series.csv")["validity"] == 1


def test_the_result_says_what_the_readers_assumed(evaluate):
    assert "X_cf: there is no header, and column 0 was read as labels" in evaluate(model="models:flat").notes[0]
    assert not evaluate(model="models:flat", X_cf={"path": "cf.tsv", "label": 0}).notes


def test_ids_can_be_left_unchecked(evaluate):
    assert (
        evaluate(X="indexed.csv", X_cf={"path": "reindexed.csv", "case": False}, model="models:flat")["sparsity"] == 1
    )


@pytest.mark.parametrize(
    ("X", "X_cf"),
    [
        ("indexed.csv", "shifted.csv"),
        ("numbered.csv", "renamed.csv"),
        ("numbered.csv", {"path": "shifted.csv", "case": False}),
    ],
)
def test_a_fresh_index_and_wholly_other_ids_go_by_position(evaluate, X, X_cf):
    assert evaluate(X=X, X_cf=X_cf, model="models:flat")["validity"] == 0.5


def test_a_failed_attempt_needs_no_label_and_a_class_na_is_noted(evaluate):
    assert evaluate(X_cf="failed.csv", y="x.ts", y_cf="gap.csv")["validity"] == 0.5
    assert "NA in y_cf was read as a name" in " ".join(evaluate(y="coded.csv", y_cf="coded.csv").notes)


def test_a_decoding_error_shows_the_option_as_a_config_has_it(evaluate, tmp_path):
    (tmp_path / "legacy.csv").write_bytes("y\né\né\n".encode("cp1252"))
    with pytest.raises(InputError, match='{ path = "legacy.csv", encoding = "windows-1252" }'):
        evaluate(y="legacy.csv")


def test_a_column_of_numbers_is_read(evaluate):
    assert evaluate(metrics=["efficiency"], time_per_instance="seconds.txt")["efficiency_time_s"] == 1


def test_unequal_series_and_failed_attempts(evaluate):
    assert evaluate(X="ragged.ts", X_cf="failed.csv", model="models:unequal")["validity"] == 0.5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"X": {"path": "x.csv", "label": "kind"}, "X_cf": "shuffled.csv"}, "X_cf has the cases of X in another order"),
        ({"X": {"path": "x.npy", "label": "kind"}}, "X: 'label' does not apply to the format 'npy'"),
        ({"X": "indexed.csv", "X_cf": "reindexed.csv"}, "X_cf has the cases of X in another order"),
        ({"X": {"path": "x.csv", "label": "kind"}, "y_cf": "shuffled_labels.csv"}, "y_cf has the cases of X in"),
        ({"X": "numbered.csv", "X_cf": "shifted.csv"}, "X_cf has some of the cases of X in.*case = false"),
        ({"y": "gap.csv"}, "y: gap.csv: label 2 of 2 is empty, or a mark such as NA"),
        ({"y": "x.ts", "y_cf": "gap.csv"}, "y_cf: gap.csv: label 2 of 2"),
        ({"y_cf": "both.csv"}, "none is clearly y_cf"),
        ({"X": {"label": "kind"}}, "X: path"),
        ({"y": "shuffled.csv"}, "none is clearly y. Pick one with 'value'"),
    ],
)
def test_files_that_do_not_fit_are_refused(evaluate, keys, message):
    with pytest.raises(InputError, match=message):
        evaluate(**keys)
