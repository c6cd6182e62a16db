import hashlib
import json
from fractions import Fraction

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from cfcore import CounterfactualBiasDetector, Result, invariance, run_config, to_upper
from cfcore.hashing import content_hash


@pytest.mark.parametrize(
    "make", [lambda n: pd.Series([n]), Fraction, lambda n: {"a": [np.ones(2) * n]}, lambda n: np.array([None, n])]
)
def test_a_hash_follows_the_content_of_any_input(make):
    assert content_hash(make(1)) == content_hash(make(1)) != content_hash(make(2))


def predict(texts):
    return [0.5] * len(texts)


def test_a_model_passed_as_an_object_is_recorded_by_its_name():
    audit = CounterfactualBiasDetector().process(["He left."], predict)
    assert audit.provenance.models == invariance(["He left."], predict, to_upper).provenance.models
    assert audit.provenance.models == {f"{__name__}:predict": None}


def test_each_check_of_a_config_records_its_models_file(tmp_path):
    (tmp_path / "mine.py").write_text("def model(texts): return [0.5] * len(texts)")
    joblib.dump(DummyClassifier().fit(["a", "b"], [0, 1]), tmp_path / "model.joblib")
    files = {"mine:model": "mine.py", "model.joblib": "model.joblib"}
    checks = [
        {"use": "bias", "name": f"c{at}", "model": model, "texts": ["He left."]} for at, model in enumerate(files)
    ]
    (tmp_path / "c.yaml").write_text(json.dumps({"checks": checks}))
    run_config(tmp_path / "c.yaml", tmp_path / "out")
    assert [Result.load(tmp_path / "out" / f"c{at}.json").provenance.models for at in (0, 1)] == [
        {model: f"sha256:{hashlib.sha256((tmp_path / file).read_bytes()).hexdigest()}"} for model, file in files.items()
    ]
