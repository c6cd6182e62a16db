"""Gradients through `Model`, for a loader that gives a vector-Jacobian product, against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit, softmax

from cfcore import Explainer, InputError, Model, ModelError, explain
from cfcore.toolkit import MeteredModel

RNG = np.random.default_rng(0)
X = RNG.normal(size=(5, 2, 6))
LOADER = """
import numpy as np
from cfcore import ModelInterface, ModelLoader

class Loader(ModelLoader):
    def adapt(self, model, declared):
        return ModelInterface(model.forward, vjp=model.vjp) if hasattr(model, "vjp") else None

@hookimpl
def cfcore_model_loaders():
    return {"linear": Loader}
"""


class Linear:
    """Multiplies each series, flattened and cut or filled to 12 cells, by a matrix."""

    def __init__(self, width, squash=None):
        self.weights, self.squash = np.random.default_rng(1).normal(size=(12, width)) / 3, squash

    def forward(self, batch):
        logits = np.array([each.ravel() @ self.weights[: each.size] for each in batch])
        return self.squash(logits) if self.squash else logits

    def vjp(self, batch):
        p = self.forward(batch)

        def pull_back(weights):
            if self.squash is expit:
                weights = weights * p * (1 - p)
            elif self.squash:
                weights = p * (weights - (weights * p).sum(axis=1, keepdims=True))
            rows = weights @ self.weights.T
            return [row[: each.size].reshape(each.shape) for row, each in zip(rows, batch, strict=True)]

        return p, pull_back


@pytest.fixture(autouse=True)
def loader(add_plugin):
    add_plugin("linear_models", "linear", LOADER)


def finite_differences(function, X):
    slopes = np.zeros(X.shape)
    for cell in np.ndindex(X.shape[1:]):
        step = np.zeros(X.shape[1:])
        step[cell] = 1e-6
        slopes[:, *cell] = (function(X + step) - function(X - step)) / 2e-6
    return slopes


@pytest.mark.parametrize(
    ("network", "declared"),
    [
        (Linear(3), {"output": "logits"}),
        (Linear(1), {"output": "logits"}),
        (Linear(3, lambda logits: softmax(logits, axis=1)), {"output": "probabilities"}),
        (Linear(1, expit), {"output": "probabilities"}),
        (Linear(3), {"output": "margins"}),
        (Linear(1), {"output": "score"}),
        (Linear(3, expit), {"output": "multi_label"}),
        (Linear(3), {"output": "multi_label_logits"}),
        (Linear(3), {"output": "multi_label_logits", "target_class": 2}),
    ],
)
@pytest.mark.parametrize("log_odds", [False, True])
def test_gradients_equal_finite_differences(network, declared, log_odds):
    model, labels = Model(network, batch_size=2, **declared), [0, 1, 1, 0, 1]

    def value(X):
        own = model.scores(X)[range(5), labels]
        return logit(own) if log_odds and model.scale not in ("margins", "score") else own

    values, gradients = model.gradients(X, labels, log_odds=log_odds)
    assert_allclose(values, value(X), atol=1e-9)
    assert_allclose(gradients, finite_differences(value, X), atol=1e-6)


def test_log_odds_have_a_gradient_where_the_model_is_sure():
    network = Linear(2)
    _, gradients = Model(network, output="logits").gradients(1e4 * X, [1] * 5, log_odds=True)
    assert_allclose(gradients[0].ravel(), network.weights[:, 1] - network.weights[:, 0])


class Slopes(Explainer):
    """Records the model's gradient beside finite differences, and finds nothing."""

    seen = ()

    def explain(self, X, model, X_train, *, target=None, seed=0):
        exact = model.gradients(X, ["b"])[1]
        Slopes.seen = exact, finite_differences(lambda X: model.scores(X)[:, 1], X) * ~np.isnan(X)
        return X * np.nan


@pytest.mark.parametrize(
    ("held", "layout"),
    [(X, None), (X.swapaxes(1, 2), "time_first"), (X[:, 0], None), ([X[0, :, :4], *X[1:]], None)],
    ids=["channels_first", "time_first", "flat", "unequal"],
)
def test_an_explainer_gets_gradients_in_its_own_layout_and_pays_a_row_for_each(held, layout):
    made = explain(held[:2], Model(Linear(2), output="logits", classes=["a", "b"]), held, Slopes(), layout=layout)
    exact, estimated = Slopes.seen
    assert_allclose(exact, estimated, atol=1e-6)
    assert made.model_rows.tolist() == [1 + 2 * exact.size] * 2


def test_gradients_count_against_a_budget_even_through_another_model():
    meter = MeteredModel(Model(Linear(2), output="logits"), free=X[:0])
    meter.restart(7)
    Model(meter).gradients(X, [0] * 5)
    with pytest.raises(ModelError, match="budget of 7"):
        meter.gradients(X, [0] * 5)
    assert (meter.rows, meter.exceeded) == (5, True)


def test_what_cannot_give_a_right_gradient_is_refused():
    with pytest.raises(ModelError, match="no gradients"):
        Model(np.abs).gradients(X, [0] * 5)
    with pytest.raises(ModelError, match="only rearranges"):
        Model(Linear(2), output="logits", present=lambda X: 2 * X).gradients(X, [0] * 5)
    with pytest.raises(InputError, match="from 0 to 1"):
        Model(Linear(2), output="logits").gradients(X, [2] * 5)
    with pytest.raises(InputError, match="5 inputs but 1 labels"):
        Model(Linear(2), output="logits").gradients(X, [0])
