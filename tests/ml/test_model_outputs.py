"""Models that answer with tensors, and aeon's regressors."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from cfcore import Model, ModelError

ROWS = [[0.25, 0.75], [0.875, 0.125]]  # Exact in bfloat16.


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize(
    "form", [lambda t: t, lambda t: t[:, 1], list, lambda t: list(t[:, 1]), lambda t: [list(row) for row in t]]
)
def test_probabilities_may_be_tensors_with_a_gradient(dtype, form):
    torch = pytest.importorskip("torch")
    output = form(torch.tensor(ROWS, dtype=getattr(torch, dtype), requires_grad=True))
    predictions = Model(lambda X: output).predictions(["a", "b"])
    assert (predictions.labels.tolist(), predictions.probabilities.tolist()) == ([1, 0], ROWS)


def test_labels_may_be_a_tensor():
    torch = pytest.importorskip("torch")
    assert Model(torch.tensor).predict([2, 0]).tolist() == [2, 0]


def test_keras_bfloat16_probabilities_are_no_labels():
    output = np.array([0.75, 0.125], dtype=pytest.importorskip("ml_dtypes").bfloat16)
    assert Model(lambda X: output).predict(["a", "b"]).tolist() == [1, 0]


def test_an_aeon_regressor_is_refused():
    regressor = pytest.importorskip("aeon.regression").DummyRegressor()
    regressor.fit(np.arange(12.0).reshape(4, 1, 3), np.array([0.1, 0.9, 0.2, 0.7]))
    for model in (regressor, regressor.predict, make_pipeline(regressor)):
        with pytest.raises(ModelError, match="is a regressor"):
            Model(model)


@pytest.mark.parametrize("classes", [2, 3])
def test_aeons_rocket_gives_the_margins_of_its_ridge(classes):
    rockets = pytest.importorskip("aeon.classification.convolution_based")
    X = np.random.default_rng(0).normal(size=(24, 20)).cumsum(axis=1)
    rocket = rockets.RocketClassifier(n_kernels=20, random_state=0).fit(X, np.array([*"abc"])[np.arange(24) % classes])
    model = Model(rocket)
    assert model.scale == "margins"
    assert model.classes[model.scores(-X).argmax(axis=1)].tolist() == rocket.predict(-X).tolist()
    assert len(np.unique(model.scores(-X))) > 24


def test_a_rocket_inside_a_pipeline_or_a_search_gives_margins_too():
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    rockets = pytest.importorskip("aeon.classification.convolution_based")
    X, y = np.random.default_rng(0).normal(size=(24, 1, 20)), np.arange(24) % 2
    rocket = rockets.RocketClassifier(n_kernels=20, random_state=0)
    pipeline = make_pipeline(FunctionTransformer(np.negative), rocket).fit(X, y)
    expected = rocket.pipeline_.decision_function(-X)
    search = GridSearchCV(pipeline, {}, cv=2).fit(X, y)
    for model in (Model(pipeline), Model(search), Model(pipeline, output="margins")):
        assert model.scale == "margins"
        np.testing.assert_allclose(model.scores(X)[:, 1], expected, atol=1e-6)
