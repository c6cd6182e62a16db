"""HTTPModel in checks and configs: it gives the numbers of the same model in Python, and an outage gives none."""

import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from cfcore import (
    Context,
    Evaluator,
    InputError,
    ModelError,
    ModelUnavailableError,
    compare,
    input_space_robustness,
    invariance,
    run_config,
)
from cfcore.toolkit import declared_parameters
from cfcore_models.http.loaders import Https
from tests.conftest import ROOT
from tests.models.http_server import Reply, healthy, probability, server_fixture  # noqa: F401

TEXTS = [f"He is {'very ' * count}kind." for count in range(8)]
X_TRAIN, X = np.random.default_rng(0).normal(size=(2, 12, 8))
OUTAGES = [None, Reply(429), Reply(401), Reply(500), Reply(400), Reply(200, b"<html>")]


def rising(series):
    return (1 / (1 + np.exp(-np.sum(series, axis=1)))).tolist()


def until(count, before, outage):
    return lambda request: before(request) if request.number < count else outage


def values(result):
    return [(score.label, score.value) for score in result.scores]


def test_a_text_check_gives_what_the_function_gives_and_names_the_url(server):
    result = invariance(TEXTS, server.model(request_size=3), "add_typos")
    assert values(result) == values(invariance(TEXTS, lambda texts: list(map(probability, texts)), "add_typos"))
    assert result.provenance.models == {server.url: None}


def test_a_series_check_gives_what_the_function_gives(server):
    evaluator, model = Evaluator(["validity"]), server.model(lambda request: rising(request.inputs))
    flips = (X.sum(axis=1) > 0) != (X_TRAIN.sum(axis=1) > 0)
    assert evaluator.evaluate(X, X_TRAIN, model=model)["validity"] == pytest.approx(flips.mean())


def test_a_server_that_sorts_its_inputs_is_caught_by_the_probe(server):
    with pytest.raises(ModelError, match="order"):
        invariance(TEXTS, server.model(lambda request: sorted(healthy(request))), "add_typos")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_worker_processes_call_the_server_and_report_an_outage(server):
    model, options = server.model(), {"perturbation": "add_typos", "batch_size": 2, "shrink": 0}
    expected = values(invariance(TEXTS, model, **options))
    assert b"kind" not in pickle.dumps(model)
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("fork")) as workers:
        assert values(invariance(TEXTS, model, executor=workers, **options)) == expected
        server.behaviour = lambda _: Reply(503)
        with pytest.raises(ModelUnavailableError):
            input_space_robustness(model, "digits", 4, batch_size=2, executor=workers)


@pytest.mark.parametrize("status", [400, 422, 500])
def test_a_text_that_crashes_the_server_counts_and_is_shrunk(server, status):
    model = server.model(lambda sent: Reply(status) if "7" in "".join(sent.inputs) else healthy(sent), backoff=100)
    result = input_space_robustness(model, "digits", 8, min_length=3, max_length=3)
    answered = ["7" not in text for text in result.cases["text"]]
    assert 0 < sum(answered) < 8
    assert list(result.cases["success"]) == answered
    assert set(result.cases["shrunk_text"]) == {None, "7"}


@pytest.mark.parametrize("outage", OUTAGES, ids=str)
@pytest.mark.parametrize("count", [0, 1])
def test_an_outage_is_no_crash_on_a_text(server, outage, count):
    with pytest.raises(ModelUnavailableError):
        input_space_robustness(server.model(until(count, healthy, outage)), "digits", 8)


def test_an_outage_stops_shrinking(server):
    def shouting(request):
        return [int(text.isupper()) for text in request.inputs]

    invariance(TEXTS, model := server.model(shouting), "to_upper", shrink=0)
    server.behaviour = until(2 * len(server.requests), shouting, Reply(503))
    with pytest.raises(ModelUnavailableError) as raised:
        invariance(TEXTS, model, "to_upper")
    assert "fail_if_answered" in [entry.name for entry in raised.traceback]


def test_an_outage_is_not_counted_against_an_explainer(server):
    def run():
        return compare(
            {"walks": {"X": X[:2], "X_train": X_TRAIN, "model": model}}, ["native_guide"], metrics=["validity"]
        )

    def before(request):
        return rising(request.inputs)

    model = server.model(before, retries=0)
    run()
    midway = len(server.requests) * 3 // 2
    server.behaviour = lambda request: Reply(503) if request.number == midway else before(request)
    with pytest.raises(ModelUnavailableError):
        run()


def test_a_config_gives_the_parameters_of_the_loader_and_of_model(server):
    model = Context().model({"use": server.url, "request_size": 2, "batch_size": 3, "output": "score"})
    assert model.scores(TEXTS[:4])[:, 1].tolist() == list(map(probability, TEXTS[:4]))
    assert sorted(len(request.inputs) for request in server.requests) == [1, 1, 2]
    assert Context().model(server.url).origin == (server.url, None)
    with pytest.raises(InputError, match="Did you mean 'token_env'"):
        Context().model({"use": server.url, "tokenenv": "A"})


def test_the_manuals_config_runs(server, tmp_path, monkeypatch):
    [config] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "http.md").read_text(), re.DOTALL)
    (tmp_path / "service.toml").write_text(config.replace("https://models.example.org/predict", server.url))
    (tmp_path / "reviews.csv").write_text("\n".join(["text", *TEXTS]))
    monkeypatch.setenv("MODEL_TOKEN", "abc")
    server.behaviour = lambda request: {"predictions": [[0.25, 0.75]] * len(request.body["instances"])}
    [result] = run_config(tmp_path / "service.toml").values()
    assert result.verdicts
    assert result.passed
    assert result.provenance.models == {server.url: None}
    assert server.requests[0].headers["Authorization"] == "Bearer abc"


def test_the_manual_has_every_parameter():
    manual = (ROOT / "docs" / "http.md").read_text()
    for name in declared_parameters(Https):
        assert f"`{name}`" in manual


def test_other_models_import_no_http_library(python):
    python("-c", "import sys, cfcore; cfcore.Model(len); assert 'httpx' not in sys.modules")
