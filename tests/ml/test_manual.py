"""The examples of docs/deep-learning.md. Tiny models, in folders with the same names, stand in for the Hub's."""

import os
import re

import numpy as np
import pytest

from cfcore import run_config
from tests.conftest import ROOT
from tests.ml.test_pipelines import MULTI, NLI, model_of, tokenizer_of

os.environ.setdefault("KERAS_BACKEND", "torch")
keras = pytest.importorskip("keras")

PAGE = (ROOT / "docs" / "deep-learning.md").read_text()
STAND_INS = {
    "my-moderator": {"problem_type": MULTI, "id2label": {0: "insult", 1: "threat"}},
    "facebook/bart-large-mnli": {"id2label": NLI, "label2id": {name: at for at, name in NLI.items()}},
    "cross-encoder/ms-marco-MiniLM-L6-v2": {"num_labels": 1},
}


def examples(language):
    blocks = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return [pytest.param(code, id=str(index)) for index, code in enumerate(blocks)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name, config in STAND_INS.items():
        for part in (model_of(**config), tokenizer_of(unk_token="<unk>")):
            part.save_pretrained(folder / name)
    X = np.random.default_rng(0).normal(size=(6, 10))
    np.savez(folder / "data.npz", X=X, X_cf=-X)
    keras.Sequential([keras.Input((10,)), keras.layers.Dense(2)]).save(folder / "net.keras")
    (folder / "my_project.py").write_text("import torch\nnet = torch.nn.Linear(10, 2)")
    (folder / "reviews.csv").write_text("text\nhe is a good man\nshe is very bad\n")
    return folder


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(code, project, monkeypatch):
    monkeypatch.chdir(project)
    exec(code, {})


@pytest.mark.parametrize("code", examples("toml"))
def test_example_configs_run(code, project):
    (project / "cfcore.toml").write_text(code)
    [result] = run_config(project / "cfcore.toml").values()
    assert result.provenance.models
    assert any(np.isfinite(score.value) for score in result.scores)
