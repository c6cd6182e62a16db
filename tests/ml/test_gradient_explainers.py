"""The explainers that follow gradients, on bare networks and with networks as autoencoders."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from cfcore import InputError, Model, ModelError, Query, Task, explain
from cfcore_series.explainers.autoencoders import UserAutoencoder
from cfcore_series.explainers.cels import _Masks
from cfcore_series.explainers.lead import Lead
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.adam import EPSILON, Adam
from tests.samples import load, walks

torch = pytest.importorskip("torch")
nn = torch.nn

GRADIENT = ["glacier", "latent_cf", "cels"]
#: The kind of network for each data set, and the factor of its logits.
NETWORKS = {"GunPoint": ("average", 0.02), "ItalyPowerDemand": ("batch_norm", 1), "BasicMotions": ("max", 30)}


@functools.cache
def problem(name):
    from tests.benchmarks.networks import trained_network

    data, (kind, sharpness) = load(name), NETWORKS[name]
    network = trained_network(data["X_train"], np.unique(data["y_train"], return_inverse=True)[1], kind=kind)
    network.sharpness = sharpness
    return data["X"][::4][:4], network, data["X_train"]


def seeded(build):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return build()


def test_adam_takes_the_steps_that_torch_does():
    point = torch.zeros(5, dtype=torch.float64, requires_grad=True)
    optimiser, adam, ours = torch.optim.Adam([point], 0.1, eps=EPSILON), Adam(), np.zeros(5)
    for gradient in walks(0, 30, 5):
        point.grad = torch.tensor(gradient)
        optimiser.step()
        ours += adam.step(gradient, 0.1)
    assert_allclose(ours, point.detach().numpy())


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("output", ["logits", "margins"])
def test_the_exact_lead_and_its_gradient_match_the_estimated_ones(classes, output):
    model = Model(seeded(lambda: nn.Sequential(nn.Flatten(), nn.Linear(6, classes)).double()), output=output)
    x, *train = walks(0, 5, 2, 3)
    task = Task(model, np.array(train), model.predict(np.array(train)), 0, "channels_first")
    search = Search(task, Query(x, 0, 0, 1, np.ones((2, 3), bool), 0), None, graded=False, least=None)
    space, mask = _Masks(x, x + 1e-4 * train[0]), np.full((2, 3), 0.5)
    exact, estimated = (
        Lead(search, feedback, 1, np.random.default_rng(0)).slope(space, mask) for feedback in ("gradients", "scores")
    )
    assert exact[0] == pytest.approx(estimated[0], abs=1e-6)
    assert_allclose(exact[1], estimated[1], rtol=1e-4)


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    "method", ["sets", {"use": "glacier", "restarts": 0}, {"use": "latent_cf", "restarts": 0}, "cels"]
)
def test_every_query_of_a_bare_network_reaches_its_target_with_less_than_a_whole_donor(name, method):
    X, network, train = problem(name)
    model = Model(network)
    target = (model.predict(X) + 1) % len(set(model.predict(train)))
    made = explain(X, network, train, method, target)
    assert_array_equal(network(torch.tensor(made.X_cf).float()).argmax(axis=1), target)
    assert made.found.all()
    if method in ("sets", "cels"):
        assert (made.X_cf != X).mean() < 0.6
    else:
        donors = (train[model.predict(train) == each] for each in target)
        nearest = [min(np.linalg.norm(x - one) for one in own) for x, own in zip(X, donors, strict=True)]
        assert np.linalg.norm((made.X_cf - X).reshape(len(X), -1), axis=1).sum() < 0.9 * sum(nearest)


@pytest.mark.parametrize("method", [*GRADIENT, "tsevo"])
@pytest.mark.parametrize("budget", [1, 2, 5, 13, 90])
def test_gradients_count_in_the_budget_and_leave_immutable_cells_alone(method, budget):
    X, network, train = problem("BasicMotions")
    made = explain(X[:2], network, train, method, k=2, budget=budget, immutable_ranges=[(0, 9)], confidence=0.6)
    assert (made.model_rows <= budget).all()
    assert "it changed an immutable cell" not in made.failures
    assert made.found.all() or budget < 90


@pytest.mark.parametrize("method", GRADIENT)
def test_exact_gradients_take_fewer_rows_than_estimates(method):
    X, network, train = problem("ItalyPowerDemand")
    exact, estimated = (explain(X[:2], network, train, method, estimate_gradients=each) for each in (False, True))
    assert estimated.found.all()
    assert exact.model_rows.sum() < estimated.model_rows.sum() / 2


class Level(nn.Module):
    """The logit of a series of any length, with time first, is the mean of its second channel."""

    def forward(self, X):
        return X[:, :, 1].mean(axis=1, keepdim=True)


@pytest.mark.parametrize("method", GRADIENT)
def test_series_of_unequal_length_with_time_first_get_their_gradients(method):
    rng = np.random.default_rng(0)
    X = [rng.normal(-1, 0.2, (steps, 2)) for steps in (6, 15)]
    train = [rng.normal(level, 0.2, (steps, 2)) for level in (-1, 2) for steps in (7, 9, 12)]
    options = {} if method == "cels" else {"restarts": 0}
    made = explain(X, Model(Level(), output="logits"), train, method, layout="time_first", **options)
    for x, found in zip(X, made.X_cf, strict=True):
        assert found[:, 1].mean() > 0
        assert method == "latent_cf" or (found[:, 0] == x[:, 0]).all()


def test_a_gradient_that_is_not_finite_is_an_error_that_names_the_remedy():
    class Root(nn.Module):
        def forward(self, X):
            return (0 * X).sqrt()[:, :1] + X.sum(axis=1, keepdim=True)

    arguments = [[-1.0, -1]], Model(Root(), output="logits"), [[2.0, 2], [-2, -1]], "glacier"
    with pytest.raises(ModelError, match="gradient is not finite. To do without it, set estimate_gradients"):
        explain(*arguments)
    assert explain(*arguments, estimate_gradients=True).found.all()


class Convolutional(nn.Module):
    """Its codes have two axes, and its dropout would make them random in training mode."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Conv1d(2, 3, 2, stride=2), nn.Dropout(), nn.Tanh())
        self.decoder = nn.Sequential(nn.Dropout(), nn.ConvTranspose1d(3, 2, 2, stride=2), nn.Tanh())


class WithMethods(Convolutional):
    def encode(self, X):
        return self.encoder(X)

    def decode(self, codes):
        return 2 * self.decoder(codes)


def in_keras():
    keras = pytest.importorskip("keras")
    layers, initialiser = keras.layers, keras.initializers.GlorotUniform(0)
    encoder = [keras.Input((2, 6)), layers.Flatten(), layers.Dense(4, kernel_initializer=initialiser)]
    decoder = [keras.Input((4,)), layers.Dense(12, "tanh", kernel_initializer=initialiser), layers.Reshape((2, 6))]
    return keras.Sequential(encoder), keras.Sequential(decoder)


@pytest.mark.parametrize("build", [Convolutional, WithMethods, in_keras])
def test_a_network_as_decoder_gives_its_own_gradient_and_is_left_as_it_was(build):
    source, train, gradient = seeded(build), walks(0, 8, 2, 6) / 3, walks(1, 2, 6)
    autoencoder = UserAutoencoder(source, train, "channels_first")
    [code] = autoencoder.encode(train[:1])
    expected = approx_fprime(code, lambda each: np.sum(gradient * autoencoder.decode(each[np.newaxis])), 1e-3)
    assert autoencoder._decoder.has_gradients
    assert_allclose(autoencoder.pull_back(code, gradient), expected, atol=5e-3)
    assert getattr(source, "training", True)


def test_a_counterfactual_is_what_the_users_decoder_makes_of_some_code():
    X, network, train = problem("ItalyPowerDemand")
    axes = torch.linalg.svd(torch.tensor(train).float())[2][:6]
    encoder, decoder = nn.Linear(24, 6, bias=False), nn.Linear(6, 24, bias=False)
    encoder.weight.data, decoder.weight.data = axes, axes.T
    made = explain(X, network, train, "latent_cf", autoencoder=(encoder, decoder), restarts=0)
    assert made.found.all()
    assert_allclose(made.X_cf @ (axes.T @ axes).numpy(), made.X_cf, atol=1e-4)


def test_an_encoder_that_gives_two_tensors_is_refused():
    class Variational(WithMethods):
        def encode(self, X):
            return self.encoder(X), self.encoder(X)

    with pytest.raises(InputError, match="not one tensor. Of a VAE, give the mean"):
        UserAutoencoder(Variational(), walks(0, 8, 2, 6), "channels_first")
