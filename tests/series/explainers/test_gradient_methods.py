"""Glacier, LatentCF and CELS on models without gradients of their own, and the numerics that they share."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifier

from cfcore import CELS, InputError, LatentCF, Model, explain
from cfcore_series.explainers.autoencoders import LinearAutoencoder, UserAutoencoder
from cfcore_series.explainers.descent import l1_step
from cfcore_series.explainers.step_weights import step_weights
from cfcore_series.numerics.adam import Adam
from cfcore_series.numerics.finite_differences import block_differences
from cfcore_series.numerics.time_axis import stretched, unstretched_gradient
from tests.samples import load, walks

#: Each must get there from the query alone.
METHODS = [{"use": "glacier", "restarts": 0}, {"use": "latent_cf", "restarts": 0}, {"use": "cels"}]
ITALY = load("ItalyPowerDemand")
FITTED_PCA = PCA(5).fit(ITALY["X_train"])


def planted(steps=40, window=slice(8, 12)):
    """Return queries, a model that reads one window, and training series. Its class 1 has a bump there."""
    X = np.random.default_rng(0).normal(0, 0.3, (24, steps))
    X[14:, window] += 2
    return X[:4], lambda X: expit(6 * (X[:, window].mean(axis=1) - 1)), X[4:]


@settings(max_examples=20)
@given(seed=st.integers(0, 999), blocks=st.integers(1, 14))
def test_block_differences_project_the_gradient_and_are_whole_with_a_block_for_each_coordinate(seed, blocks):
    rng = np.random.default_rng(seed)
    point, direction, weights = rng.normal(size=(3, 2, 6))
    direction[0, 2] = 0
    _, estimate = block_differences(lambda P: (weights * P**2).sum(axis=(1, 2)), point, direction, blocks, rng)
    gradient = 2 * weights * point * (direction != 0)
    assert np.sum(estimate * (gradient - estimate)) == pytest.approx(0, abs=1e-8)
    assert estimate.any()
    if blocks >= 11:
        assert_allclose(estimate, gradient, atol=1e-8)


@settings(max_examples=20)
@given(length=st.integers(1, 9), steps=st.integers(1, 9))
def test_a_gradient_is_carried_back_through_stretching(length, steps):
    series, gradient = walks(0, 2, length), walks(1, 2, steps)
    expected = approx_fprime(series.ravel(), lambda flat: np.sum(gradient * stretched(flat.reshape(2, -1), steps)))
    assert_allclose(unstretched_gradient(gradient, length).ravel(), expected, atol=1e-5)


def test_steps_with_an_l1_penalty_reach_the_soft_threshold_with_exact_zeros():
    goal, penalties, change, adam = np.array([2, -1, 0.3, -0.2, 0.3]), np.r_[[0.5] * 4, 0], np.ones(5), Adam()
    for _ in range(600):
        change = l1_step(adam, change, change - goal, penalties, 0.02)
    assert_allclose(change, [1.5, -0.5, 0, 0, 0.3], atol=1e-4)
    assert_array_equal(change[2:4], 0)


def test_the_penalties_of_cels_have_the_gradient_of_their_formula():
    mask = np.random.default_rng(0).random((2, 7))

    def penalty(flat):
        return 0.6 * flat.mean() + 0.5 * np.mean(np.abs(np.diff(flat.reshape(2, 7))) ** 3)

    assert_allclose(CELS().penalty_gradient(mask).ravel(), approx_fprime(mask.ravel(), penalty), atol=1e-6)


@pytest.mark.parametrize("method", ["glacier", "cels"])
@pytest.mark.parametrize("labels_only", [False, True])
def test_the_change_lies_where_the_model_looks(method, labels_only):
    X, model, train = planted()
    made = explain(X, (lambda X: model(X) > 0.5) if labels_only else model, train, method)
    squares = np.square(made.X_cf - X)
    assert made.found.all()
    assert squares[:, 6:14].sum() > 0.9 * squares.sum()
    assert (squares > 0).mean() < 0.5


def test_cels_takes_each_cell_from_the_query_or_from_its_nearest_unlike_neighbour():
    X, model, train = planted()
    for x, found in zip(X, explain(X, model, train, "cels").X_cf, strict=True):
        neighbour = min(train[10:], key=lambda one: np.square(one - x).sum())
        assert_array_equal(found[found != x], neighbour[found != x])


def test_cels_draws_on_the_second_likeliest_class_though_another_is_nearer():
    def model(X):
        odds = np.exp(np.column_stack([0 * X[:, 0], 9 * X[:, 0] - 8, X[:, 1] - 1]))
        return odds / odds.sum(axis=1, keepdims=True)

    assert explain([[0.0, 0]], model, [[1, 0.1], [0.1, 5]], "cels").X_cf.tolist() == [[0, 5]]


def test_cels_returns_a_whole_neighbour_only_if_the_next_ones_do_no_better():
    arguments = [[0.0, 0, 0]], lambda X: expit(X.sum(axis=1) - 2.5)
    assert explain(*arguments, [[1, 1, 1]], "cels").X_cf.tolist() == [[1, 1, 1]]
    assert explain(*arguments, [[1, 1, 1], [4, 0.1, 0.1]], "cels").X_cf.tolist() == [[4, 0, 0]]


def test_the_quarter_of_the_segments_that_matters_most_is_free():
    assert step_weights(np.array([0, 5, 1, 4, 0, 3, 2, 0, 0, -9]), 20).tolist() == [
        *(1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1)
    ]
    assert step_weights(np.zeros(10), 20).all()


@pytest.mark.parametrize("weights", ["local", "global"])
def test_step_weights_keep_the_change_to_the_steps_that_tell_the_classes_apart(weights):
    X, _, train = planted(10, slice(2, 3))
    train[10:, 2] += 6

    def model(X):
        """It reads all steps alike, but only one differs between the classes."""
        return expit(X.sum(axis=1) - 4)

    def changed(**options):
        return explain(X, model, train, "glacier", prediction_weight=1e-3, **options).X_cf != X

    assert changed(step_weights=weights)[:, 2].all()
    assert changed(step_weights=weights).mean() <= 0.3 < changed().mean()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["ridge", "forest", "score"])
def test_margins_scores_and_the_votes_of_a_forest_guide_the_search(method, kind):
    X, train, y = ITALY["X"][:3], ITALY["X_train"], ITALY["y_train"]
    ridge = RidgeClassifier().fit(train, y)
    model = {
        "ridge": ridge,
        "forest": ExtraTreesClassifier(10, random_state=0).fit(train, y),
        "score": Model(lambda X: 650 + 40 * ridge.decision_function(X), output="score", threshold=650),
    }[kind]
    made = explain(X, model, train, method)
    assert made.found.all()
    assert np.square(made.X_cf - X).sum() < np.square(explain(X, model, train, "comte").X_cf - X).sum()
    if kind == "score":
        assert_allclose(made.X_cf, explain(X, ridge, train, method).X_cf, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_how_confident_the_model_is_does_not_matter(method):
    X, train = ITALY["X"][:2], ITALY["X_train"]
    ridge = RidgeClassifier().fit(train, ITALY["y_train"])
    shy, sure = (
        explain(X, Model(lambda X, by=by: by * ridge.decision_function(X), output="logits"), train, method).X_cf
        for by in (0.01, 100)
    )
    assert np.isfinite(shy).all()
    assert_allclose(shy, sure, atol=1e-6)


@pytest.mark.parametrize("method", [*METHODS, "sets"])
def test_neither_the_unit_nor_the_offset_of_a_channel_matters(method):
    data = load("BasicMotions")
    X, model, train = data["X"][:2], data["model"], data["X_train"]
    moved = explain(X * 1e-9 + 1e-6, lambda X: model.predict_proba((X - 1e-6) * 1e9), train * 1e-9 + 1e-6, method)
    assert moved.found.all()
    assert_allclose((moved.X_cf - 1e-6) * 1e9, explain(X, model.predict_proba, train, method).X_cf, atol=1e-5)


def test_glacier_needs_no_donor():
    X, model, train = planted()
    assert explain(X, model, train[:10], "glacier", step_weights="local").found.all()


@pytest.mark.parametrize("method", ["glacier", "latent_cf"])
def test_a_model_that_is_flat_around_the_query_is_approached_from_a_donor_unless_that_is_forbidden(method):
    train = np.r_[np.linspace(-0.1, 0.1, 400), 50][:, np.newaxis] * [1, 1]
    arguments = [[0.0, 0]], lambda X: np.where(X[:, 0] > 45, 0.9, 0.1), train, method
    assert 45 < explain(*arguments).X_cf[0, 0] < 50
    assert not explain(*arguments, restarts=0).found.any()
    with pytest.raises(InputError, match="only labels has no slope at the query"):
        explain([[0.0, 0]], lambda X: X[:, 0] > 45, train, method, restarts=0)


def test_the_default_autoencoder_reconstructs_as_principal_components_do():
    train = ITALY["X_train"][:, np.newaxis]
    autoencoder = LinearAutoencoder(train, 5)
    expected = FITTED_PCA.inverse_transform(FITTED_PCA.transform(train[:, 0]))
    assert_allclose(autoencoder.decode(autoencoder.encode(train))[:, 0], expected, atol=1e-9)
    assert_allclose(autoencoder.encode(train).std(axis=0), 1)
    assert LinearAutoencoder(train, None).encode(train).shape[1] == PCA(0.999).fit(train[:, 0]).n_components_


@pytest.mark.parametrize("layout", ["channels_first", "time_first", None])
def test_an_autoencoder_carries_a_gradient_back_to_the_code(layout):
    train, gradient = walks(0, 12, 2, 5), walks(1, 2, 5)
    pca = PCA(3).fit((train.swapaxes(1, 2) if layout == "time_first" else train).reshape(12, -1))
    autoencoder = UserAutoencoder(pca, train, layout) if layout else LinearAutoencoder(train, 3)
    codes = autoencoder.encode(train)
    expected = approx_fprime(codes[0], lambda code: np.sum(gradient * autoencoder.decode(code[np.newaxis])))
    assert_allclose(autoencoder.pull_back(codes[0], gradient), expected, atol=1e-5)
    assert np.square(autoencoder.decode(codes) - train).mean() < train.var() / 4


@pytest.mark.parametrize(
    "autoencoder",
    [
        FITTED_PCA,
        (FITTED_PCA.transform, FITTED_PCA.inverse_transform),
        "tests.series.explainers.test_gradient_methods:FITTED_PCA",
    ],
)
def test_a_counterfactual_is_a_series_that_the_users_autoencoder_decodes(autoencoder):
    made = explain(ITALY["X"][:2], ITALY["model"], ITALY["X_train"], "latent_cf", autoencoder=autoencoder)
    assert made.found.all()
    assert_allclose(FITTED_PCA.inverse_transform(FITTED_PCA.transform(made.X_cf)), made.X_cf, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"autoencoder": np.abs}, "must be an .encoder, decoder. pair"),
        ({"autoencoder": PCA}, "or a fitted object"),
        ({"autoencoder": PCA(2)}, "encoder raised NotFittedError"),
        ({"autoencoder": FITTED_PCA, "latent_size": 3}, "latent_size is for the default"),
        ({"autoencoder": (np.abs, np.diff)}, r"decoder gives series of shape \(23,\), but those of X have \(24,\)"),
        ({"autoencoder": (np.abs, lambda codes: codes * np.nan)}, "decoder must give finite numbers"),
        ({"autoencoder": (np.zeros_like, np.abs)}, "every training series the same code"),
    ],
)
def test_an_unusable_autoencoder_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        explain(ITALY["X"][:1], ITALY["model"], ITALY["X_train"], LatentCF(**options))


@pytest.mark.parametrize("method", ["glacier", "cels"])
def test_an_estimate_leaves_the_channels_that_the_model_ignores(method):
    train, queries = np.random.default_rng(0).normal(size=(2, 20, 6, 30)).cumsum(axis=-1)
    made = explain(queries[:4], lambda X: 1 / (1 + np.exp(-X[:, 0, -10:].mean(axis=1))), train, method)
    assert made.found.all()
    assert np.array_equal(made.X_cf[:, 1:], queries[:4, 1:])


def test_cels_asks_only_about_series_between_the_query_and_a_donor():
    train, queries = np.random.default_rng(0).lognormal(size=(2, 20, 12))

    def model(X):
        assert (X > 0).all()
        return 1 / (1 + np.exp(-np.log(X).sum(axis=1)))

    assert explain(queries[:3], model, train, "cels").found.all()


@pytest.mark.parametrize("method", ["cels", "sets"])
def test_repeated_training_series_cost_no_counterfactuals(method):
    train, queries = np.random.default_rng(0).normal(size=(2, 30, 24)).cumsum(axis=-1)
    made = explain(queries[:3], lambda X: 1 / (1 + np.exp(-X.mean(axis=1))), train.repeat(5, axis=0), method, k=3)
    assert not np.isnan(made.X_cf).any()
