"""Bare torch modules. The oracles are the module's own call, and finite differences."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cfcore import Evaluator, Model, ModelError
from cfcore.model.probe import probing
from cfcore.toolkit import MeteredModel

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.*")

X = np.random.default_rng(0).normal(size=(6, 1, 12))


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def net_of(width=3, *last, channels=1, **convolution):
    """A net in training mode, whose logits all lie between 0 and 1."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        body = [nn.Conv1d(channels, 4, 3, **convolution), nn.BatchNorm1d(4), nn.Sigmoid(), nn.Dropout()]
        head = nn.Linear(4, width)
    head.weight.data *= 0.3
    head.bias.data = torch.linspace(0.4, 0.6, width)
    steps = [each if isinstance(each, nn.Module) else Apply(each) for each in last]
    return nn.Sequential(*body, nn.AdaptiveMaxPool1d(1), nn.Flatten(), head, *steps).double()


def logits_of(net, inputs=X):
    return copy.deepcopy(net).double().eval()(torch.tensor(inputs)).detach()


def probabilities(width=3, inputs=X, **options):
    logits = logits_of(net_of(width, **options), inputs)
    return (logits.softmax(1) if width > 1 else torch.cat([-logits, logits], 1).sigmoid()).numpy()


def assert_gradients(model, inputs=X, label=1):
    values, gradients = model.gradients(inputs, [label] * len(inputs))
    step = np.random.default_rng(1).normal(size=inputs.shape) * 1e-6
    change = (model.scores(inputs + step) - model.scores(inputs - step))[:, label] / 2
    assert np.abs(change).max() > 1e-10
    assert_allclose(values, model.scores(inputs)[:, label])
    assert_allclose((gradients * step).reshape(len(inputs), -1).sum(axis=1), change, rtol=1e-4)


def softmax_by_hand(z):
    return z.exp() / z.exp().sum(1, keepdim=True)


def softmax_in_place(z):
    z = z.clone()
    z[:, :] = z.softmax(1).clone()
    return z


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    ("width", "last", "scale"),
    [
        (3, nn.Identity(), "logits"),
        (3, nn.ReLU(), "logits"),
        (3, nn.LogSoftmax(1), "logits"),
        (3, lambda z: z.softmax(1).log(), "logits"),
        (3, lambda z: SimpleNamespace(logits=z), "logits"),
        (3, lambda z: {"features": z[:, :1], "logits": z}, "logits"),
        (3, lambda z: z.squeeze(), "logits"),
        (3, nn.Softmax(1), "probabilities"),
        (3, lambda z: z.log_softmax(1).exp(), "probabilities"),
        (3, lambda z: torch.stack([z.softmax(1), z.softmax(1)]).mean(0), "probabilities"),
        (3, lambda z: z.softmax(1) @ torch.eye(3).double(), "probabilities"),
        (3, softmax_by_hand, "probabilities"),
        (3, softmax_in_place, "probabilities"),
        (1, nn.Identity(), "logits"),
        (1, lambda z: z.squeeze(), "logits"),
        (1, nn.Sigmoid(), "probabilities"),
        (1, lambda z: torch.sigmoid(z).squeeze(), "probabilities"),
        (1, lambda z: torch.cat([1 - z.sigmoid(), z.sigmoid()], 1), "probabilities"),
    ],
)
def test_the_last_step_says_how_to_read_the_outputs(width, last, scale, frozen):
    assert (abs(logits_of(net_of(width)) - 0.5) < 0.5).all()
    for batch_size in (1, 4):
        model = Model(net_of(width, last).requires_grad_(not frozen), batch_size=batch_size)
        assert_allclose(model.predict_proba(X), probabilities(width))
        assert [f"read as {scale}" in note for note in model.notes] == [True]
        assert_gradients(model)


@pytest.mark.parametrize(
    ("width", "last", "message"),
    [
        (3, nn.Sigmoid(), '3 sigmoids.*output="multi_label"'),
        (2, lambda z: (z - 0.5).sigmoid(), '2 sigmoids.*output="multi_label"'),
        (1, lambda z: 1 / (1 + (-z).exp()), "tell logits from probabilities.*output="),
        (1, lambda z: z.clamp(0, 1), "tell logits from probabilities.*output="),
        (1, lambda z: (z > 0).double(), "tell logits from probabilities.*output="),
        (1, nn.LogSigmoid(), "logarithms of probabilities"),
        (2, lambda z: z.log_softmax(1)[:, 1], "logarithms of probabilities"),
        (3, nn.Softmax(0), "ends in a softmax, but"),
        (3, lambda z: z.argmax(1), "gives labels"),
        (3, lambda z: (z, z), "returned 2 outputs"),
        (3, lambda z: z.T, r"given 6 inputs but returned the shape \(3, 6\)"),
        (3, lambda z: z * torch.nan, "NaN"),
    ],
)
def test_outputs_that_cannot_be_told_are_refused(width, last, message):
    with pytest.raises(ModelError, match=message):
        Model(net_of(width, last)).predict(X)


def test_where_only_the_numbers_tell_no_batch_is_read_in_another_way():
    model = Model(Apply(lambda x: x.clamp(-9, 9)))
    assert_allclose(model.predict_proba([[-1.0, -1.0]]), [[0.5, 0.5]])
    assert_allclose(model.predict_proba([[0.25, 0.25]]), [[0.5, 0.5]])
    with pytest.raises(ModelError, match="output="):
        model.predict_proba([[0.25, 0.75]])


@pytest.mark.parametrize("last", [nn.Identity(), nn.Sigmoid()])
def test_multi_label_outputs_get_one_sigmoid(last):
    model = Model(net_of(3, last), output="multi_label")
    assert_allclose(model.scores(X), logits_of(net_of()).sigmoid())
    assert_gradients(model)
    assert_gradients(Model(net_of(3, last), output="multi_label", target_class=2), label=0)


def test_a_declared_output_is_taken_as_it_is():
    assert_allclose(Model(net_of(1), output="score").scores(X)[:, 1:], logits_of(net_of(1)))
    assert_allclose(Model(net_of(1), output="probabilities").scores(X)[:, 1:], logits_of(net_of(1)))
    assert_gradients(Model(net_of(1), output="score"))


def test_the_log_odds_of_a_sure_net_keep_their_gradient():
    values, gradients = Model(Apply(lambda x: 100 * x)).gradients(np.array([[0.0, 5.0]]), [1], log_odds=True)
    assert (values.tolist(), gradients.tolist()) == ([500], [[-100, 100]])


def test_a_module_is_left_as_it_was_by_threads_and_by_an_exception():
    net = net_of(3, nn.Identity())
    net[2].eval()
    net[0].bias.requires_grad_(False)
    net[0].weight.grad = torch.ones_like(net[0].weight)

    def state():
        weights = [(each.requires_grad, each.grad is None or each.grad.tolist()) for each in net.parameters()]
        values = [each.tolist() for each in net.state_dict().values()]
        return [each.training for each in net.modules()], weights, values, torch.get_rng_state().tolist()

    before, shared, start = state(), Model(net), threading.Barrier(4)

    def ask(model):
        start.wait()
        return model.predict_proba(X), model.gradients(X, [0] * len(X))[0]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, [shared, shared, Model(net), Model(net)] * 5))
    for rows, values in answers:
        assert_allclose(rows, probabilities())
        assert_allclose(values, rows[:, 0])
    net[-1].register_forward_hook(lambda *_: 1 / 0)
    for model in (shared, Model(net)):
        with pytest.raises(ModelError, match="ZeroDivisionError"):
            model.gradients(X, [0] * len(X))
    assert state() == before


def test_a_random_module_draws_anew_but_not_from_the_global_state():
    net, before = net_of(3, lambda z: z + torch.randn_like(z)), torch.get_rng_state()
    model = Model(net, stochastic=True)
    draws = [model.predict_proba(X).tobytes() for _ in range(3)]
    assert len(set(draws)) == 3
    assert Model(net).predict_proba(X).tobytes() == draws[0]
    with probing(), pytest.raises(ModelError, match="dropout"):
        Model(net).predict(X)
    assert before.equal(torch.get_rng_state())


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
def test_a_caller_may_have_turned_gradients_off(context):
    model = Model(nn.Sequential(nn.ReLU(inplace=True), net_of(1, nn.Sigmoid())))
    with context():
        assert_gradients(model)


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
def test_a_module_that_turns_gradients_off_is_read_but_has_none(context):
    net = net_of(1, nn.Sigmoid())
    net.forward = context()(net.forward)
    assert_allclose(Model(net).predict_proba(X[:, 0]), probabilities(1))
    with pytest.raises(ModelError, match="no gradient"):
        Model(net).gradients(X, [0] * len(X))


def test_gradients_count_as_model_rows():
    model = MeteredModel(Model(net_of()), None)
    model.gradients(X, [0] * len(X))
    assert model.rows == len(X)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("last", [nn.Identity(), nn.Softmax(1)])
def test_a_module_runs_in_its_own_dtype(dtype, last):
    model, labels = Model(net_of(3, last).to(dtype)), [0] * len(X)
    with probing():
        assert_allclose(model.predict_proba(X), probabilities(), atol=0.005)
    assert_allclose(model.gradients(X, labels)[1], Model(net_of()).gradients(X, labels)[1], atol=0.002)


def test_a_tiny_probability_in_float16_has_a_gradient():
    net = nn.Sequential(nn.Linear(1, 2, bias=False), nn.Softmax(1)).half()
    net[0].weight.data = torch.tensor([[0.0], [1.0]]).half()
    assert_allclose(Model(net).gradients(np.array([[12.0]]), [0], log_odds=True)[1], [[-1]], rtol=0.02)


@pytest.mark.parametrize(
    "convert",
    [
        lambda net: net,
        torch.jit.script,
        lambda net: torch.jit.trace(net.eval(), torch.tensor(X)),
        lambda net: torch.compile(net, backend="eager", fullgraph=True),
    ],
    ids=["plain", "script", "trace", "compile"],
)
def test_a_compiled_module_is_read_alike_and_can_be_sent_to_workers(convert):
    model = Model(convert(net_of(1, nn.Sigmoid())))
    fresh = pickle.dumps(model._interface)
    assert_allclose(model.predict_proba(X), probabilities(1))
    assert_gradients(model)
    for sent in (fresh, pickle.dumps(model._interface)):
        assert_allclose(pickle.loads(sent).predict(X), logits_of(net_of(1)))


@pytest.mark.parametrize("options", [{}, {"padding": "same"}, {"padding": 1, "padding_mode": "circular"}])
@pytest.mark.parametrize("batch_size", [1, 6])
def test_univariate_series_get_the_channel_axis_that_a_convolution_needs(options, batch_size):
    net = net_of(**options)
    for each in (net, torch.jit.script(net), nn.Sequential(Apply(lambda x: x.unsqueeze(1)), net)):
        model = Model(each, batch_size=batch_size)
        assert_allclose(model.predict_proba(X[:, 0]), probabilities(**options))
        assert_gradients(model, X[:, 0])


def test_series_are_never_taken_for_the_channels_of_one():
    net = nn.Sequential(nn.Conv1d(6, 6, 3), nn.AdaptiveAvgPool1d(2))
    assert net(torch.tensor(X[:, 0]).float()).shape == (6, 2)
    with pytest.raises(ModelError, match=r"shape \(6, 1, 12\).*give X the axes"):
        Model(net).predict(X[:, 0])


def test_unequal_series_are_not_padded():
    series = [X[0, :, :7], X[1], X[2, :, :7], X[3, :, :9]]
    expected = np.vstack([probabilities(inputs=each[None]) for each in series])
    assert_allclose(Model(net_of()).predict_proba(series), expected)
    padded = np.stack([np.pad(each, [(0, 0), (0, 12 - each.shape[1])], constant_values=np.nan) for each in series])
    model = Model(net_of(), present=lambda batch: [each[:, ~np.isnan(each[0])] for each in batch])
    for each, gradient in zip(series, model.gradients(padded, [1] * 4)[1], strict=True):
        assert_allclose(gradient[:, : each.shape[1]], Model(net_of()).gradients(each[None], [1])[1][0], atol=1e-12)


@pytest.mark.parametrize(
    ("held", "transposes"),
    [
        (lambda X: pd.DataFrame(X[:, 0]), False),
        (lambda X: pd.DataFrame({"a": [pd.Series(each[0]) for each in X]}), False),
        (lambda X: pd.concat({at: pd.DataFrame({"a": each[0]}) for at, each in enumerate(X)}), True),
        (lambda X: [pd.DataFrame({"a": each[0]}) for each in X], True),
    ],
    ids=["frame", "nested", "long", "frames"],
)
def test_a_check_passes_pandas_series_as_they_are_laid_out(held, transposes):
    net, seen = net_of(), []
    net.register_forward_hook(lambda module, inputs, output: seen.append(output))
    Evaluator(["validity"]).evaluate(
        held(X), held(-X), model=nn.Sequential(Apply(lambda x: x.mT), net) if transposes else net
    )
    assert_allclose(seen[0].softmax(1), probabilities())


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.EmbeddingBag.from_pretrained(torch.linspace(0.1, 0.9, 9)[:, None])

    def forward(self, texts):
        return torch.cat([self.words(torch.tensor([[len(word) for word in text.split()]])) for text in texts])


def test_a_frozen_module_may_read_texts_or_token_numbers():
    expected = torch.tensor([0.25, 0.5]).sigmoid()
    assert_allclose(Model(Reader()).predict_proba(["a be", "film"])[:, 1], expected, rtol=1e-6)
    assert_allclose(Model(Reader().words).predict_proba(np.array([[1, 2], [4, 4]]))[:, 1], expected, rtol=1e-6)


def test_a_modules_own_predict_is_used():
    net = net_of()
    net.predict = lambda X: ["a"] * len(X)
    assert_array_equal(Model(net).predict(X), ["a"] * len(X))


def test_adapting_a_function_imports_no_library(python):
    code = "import sys, cfcore; cfcore.Model(len); print({'torch', 'keras', 'transformers'} & set(sys.modules))"
    assert python("-c", code).stdout == "set()\n"
