"""The probe passes real models, and catches their real faults."""

import os

import numpy as np
import pytest

import cfcore
from cfcore import Evaluator, Model, ModelError
from cfcore.model.probe import probing
from tests.samples import load

os.environ.setdefault("KERAS_BACKEND", "torch")

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ENDS = ("is a nurse.", "is late.", "made a film, and it was long.", "is here, or so I was told by those who went.")
TEXTS = [f"{who} {end}" for who in ("He", "My sister", "The old man from next door") for end in ENDS]


@pytest.fixture(scope="module")
def sst2():
    """Return a maker of functions that pad their batch, as users write them."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SST2)

    def function(dtype="float32", training=False, mask=True, order=list):
        network = transformers.AutoModelForSequenceClassification.from_pretrained(SST2)
        network.to(getattr(torch, dtype)).train(training)

        @torch.no_grad()
        def model(texts):
            tokens = tokenizer(order(texts), padding=True, return_tensors="pt")
            logits = network(tokens["input_ids"], tokens["attention_mask"] if mask else None).logits
            return logits.softmax(dim=1).float().numpy()

        return model

    return function


def audit(model):
    return cfcore.CounterfactualBiasDetector().process(TEXTS, model, concepts_to_consider=["gender"])


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_distilbert_passes(sst2, dtype):
    cases = audit(model := sst2(dtype)).cases
    assert cases["p_original"][0] == pytest.approx(model(TEXTS[:1])[0, 1], abs=0.03)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"training": True}, "dropout"),
        ({"mask": False}, "padding leak"),
        ({"order": lambda texts: sorted(texts, key=len)}, "sort its inputs"),
    ],
)
def test_distilberts_faults_are_named(sst2, fault, cause):
    with pytest.raises(ModelError, match=cause):
        audit(sst2(**fault))


def test_dropout_does_not_hide_behind_half_precision(sst2):
    with pytest.raises(ModelError, match="dropout"):
        cfcore.mean_score(TEXTS[:3], sst2("bfloat16", training=True))


def test_rocket_passes_also_at_its_boundary():
    rocket = pytest.importorskip("aeon.classification.convolution_based").RocketClassifier(200, random_state=0)
    data = load("BasicMotions")
    rocket.fit(data["X_train"], data["model"].predict(data["X_train"]))
    made = cfcore.explain(data["X"][:6], rocket, data["X_train"], "native_guide")
    assert Evaluator(["validity"]).evaluate(data["X"][:6], made, model=rocket)["validity"] == 1


@pytest.mark.parametrize("dtype", ["float32", "mixed_bfloat16"])
def test_keras_passes_unless_its_dropout_is_on(dtype):
    keras, X = pytest.importorskip("keras"), load("BasicMotions")["X"].swapaxes(1, 2) / 10
    layers, initializer = keras.layers, keras.initializers.GlorotUniform(0)
    network = keras.Sequential(
        [
            layers.Conv1D(8, 5, activation="relu", kernel_initializer=initializer, dtype=dtype),
            layers.GlobalAveragePooling1D(dtype=dtype),
            layers.Dropout(0.1, seed=0, dtype=dtype),
            layers.Dense(4, activation="softmax", kernel_initializer=initializer, dtype=dtype),
        ]
    )
    expected = np.asarray(network.predict(X, verbose=0), dtype=float)
    with probing():
        assert Model(network).predict_proba(X) == pytest.approx(expected)
    with probing(), pytest.raises(ModelError, match="dropout"):
        Model(lambda X: network(X, training=True).detach().float().numpy()).predict(X)
