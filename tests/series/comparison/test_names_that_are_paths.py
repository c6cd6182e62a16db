"""A data set or a model that is named by its path is written without its folders."""

import numpy as np
import pytest

from cfcore import compare


@pytest.mark.parametrize("as_list", [False, True])
def test_names_lose_their_folders_and_two_stay_two(tmp_path, as_list):
    X_train, X = np.random.default_rng(0).normal(size=(2, 12, 8))
    models = {f"{tmp_path}/zqxjvkw/m.joblib": lambda X: (X.reshape(len(X), -1)[:, -1] > 0).astype(int)}
    table = {"X": X, "X_train": X_train, "models": models, "counterfactuals": {"flip": dict.fromkeys(models, -X)}}
    datasets = {f"{tmp_path}/zqxjvkw/{folder}/waves": table for folder in "ab"}
    given = [{"name": name, **table} for name in datasets] if as_list else datasets
    result = compare(given, ["native_guide"], ["validity"], n_queries=2, store=tmp_path / "store")
    assert (set(result.cases["dataset"]), set(result.cases["model"])) == ({"waves", "waves (2)"}, {"m.joblib"})
    assert "zqxjvkw" not in result.save(tmp_path / "r.json").read_text() + str(list(tmp_path.glob("store/*")))
