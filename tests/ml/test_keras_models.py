"""Keras models, on the backend that KERAS_BACKEND names. The oracles are ``predict``, and finite differences."""

import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax

from cfcore import Context, Model, ModelError

os.environ.setdefault("KERAS_BACKEND", "torch")
keras = pytest.importorskip("keras")
layers, ops = keras.layers, keras.ops

X = np.random.default_rng(0).normal(size=(35, 8, 2))


def layers_of(width, activation):
    """The logits all lie between 0 and 1."""
    first, last = keras.initializers.GlorotUniform(0), keras.initializers.RandomUniform(-0.1, 0.1, 1)
    return [
        layers.Conv1D(4, 3, activation="sigmoid", kernel_initializer=first),
        layers.BatchNormalization(),
        layers.Dropout(0.5, seed=0),
        layers.GlobalAveragePooling1D(),
        layers.Dense(width, activation, kernel_initializer=last, bias_initializer=keras.initializers.Constant(0.5)),
    ]


def sequential(width=3, activation=None, *last):
    return keras.Sequential([keras.Input((8, 2)), *layers_of(width, activation), *last])


def functional(width, last):
    inputs = keras.Input((8, 2))
    return keras.Model(inputs, last(sequential(width)(inputs)))


class Subclass(keras.Model):
    def __init__(self, width, last):
        super().__init__()
        self.body, self.last = sequential(width), last
        self(X[:1].astype("float32"))

    def call(self, x):
        return self.last(self.body(x))


def logits(width):
    return sequential(width).predict(X, verbose=0).astype(float)


def assert_gradients(model):
    values, gradients = model.gradients(X, [1] * len(X))
    step = np.random.default_rng(1).normal(size=X.shape) * 0.03
    change = (model.scores(X + step) - model.scores(X - step))[:, 1] / 2
    assert np.abs(change).max() > 2e-5
    assert_allclose(values, model.scores(X)[:, 1], atol=1e-6)
    assert_allclose((gradients * step).sum(axis=(1, 2)), change, atol=3e-7)


@pytest.mark.parametrize(
    ("build", "width", "scale"),
    [
        (lambda: sequential(3), 3, "logits"),
        (lambda: sequential(3, "log_softmax"), 3, "logits"),
        (lambda: sequential(3, "softmax"), 3, "probabilities"),
        (lambda: sequential(3, None, layers.Softmax(), layers.Flatten()), 3, "probabilities"),
        (lambda: sequential(3, lambda z: ops.exp(z) / ops.sum(ops.exp(z), -1, keepdims=True)), 3, "probabilities"),
        (lambda: sequential(1), 1, "logits"),
        (lambda: sequential(1, "sigmoid"), 1, "probabilities"),
        (lambda: sequential(1, None, layers.Lambda(ops.sigmoid)), 1, "probabilities"),
        (lambda: functional(1, lambda z: layers.Average()([ops.sigmoid(z), ops.sigmoid(z)])), 1, "probabilities"),
        (lambda: functional(3, lambda z: {"logits": z, "features": ops.sigmoid(z)}), 3, "logits"),
        (lambda: Subclass(1, lambda z: z), 1, "logits"),
        (lambda: Subclass(1, ops.sigmoid), 1, "probabilities"),
    ],
)
def test_the_last_step_says_how_to_read_the_outputs(build, width, scale, capfd):
    z, model = logits(width), Model(build())
    assert (abs(z - 0.5) < 0.5).all()
    assert_allclose(model.predict_proba(X), softmax(z, 1) if width > 1 else expit(np.hstack([-z, z])), atol=1e-6)
    assert [f"read as {scale}" in note for note in model.notes] == [True]
    assert_gradients(model)
    assert capfd.readouterr().out == ""


def test_probabilities_are_those_of_predict_to_the_last_digit(capfd):
    network = sequential(3, "softmax")
    for model in (Model(network), Model(network.predict)):
        assert_array_equal(model.predict_proba(X), network.predict(X, verbose=0))
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("activation", [None, "sigmoid"])
def test_multi_label_outputs_get_one_sigmoid(activation):
    model = Model(sequential(3, activation), output="multi_label")
    assert_allclose(model.scores(X), expit(logits(3)), atol=1e-6)
    assert_gradients(model)


def test_outputs_that_cannot_be_told_are_refused():
    with pytest.raises(ModelError, match='"multi_label"'):
        Model(sequential(3, "sigmoid")).predict(X)
    with pytest.raises(ModelError, match="output="):
        Model(sequential(1, None, layers.ReLU(max_value=1))).predict(X)


def test_a_model_may_give_labels(capfd):
    assert_array_equal(Model(functional(3, lambda z: ops.argmax(z, 1))).predict(X), logits(3).argmax(axis=1))
    assert capfd.readouterr().out == ""


def test_a_model_is_left_as_it_was():
    network = sequential()
    weights, model = network.get_weights(), Model(network)
    model.predict(X), model.gradients(X, [0] * len(X))
    for before, after in zip(weights, network.get_weights(), strict=True):
        assert_array_equal(before, after)
    assert getattr(network, "training", True)
    assert all(getattr(each.value, "grad", None) is None for each in network.weights)


def test_a_config_loads_a_file_that_workers_can_be_sent(tmp_path):
    sequential().save(tmp_path / "net.keras")
    interface = Model(Context(tmp_path).model("net.keras"))._interface
    assert_allclose(pickle.loads(pickle.dumps(interface)).predict(X), logits(3), atol=1e-6)
