"""What HTTPModel sends, and how it reads or refuses what comes back."""

import numpy as np
import pandas as pd
import pytest

from cfcore import HTTPModel, InputError, Model, ModelError, ModelUnavailableError
from tests.models.http_server import Reply, healthy, server_fixture  # noqa: F401

CLASSES = {"classes": ["neg", "pos"]}
ROWS = [[0.75, 0.25], [0.125, 0.875]]


def scored(**scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


SORTED = [scored(neg=0.75, pos=0.25), scored(pos=0.875, neg=0.125)]
TOP = [*scored(neg=0.75), *scored(pos=0.875)]
ZERO_SHOT = [{"labels": ["neg", "pos"], "scores": [0.75, 0.25]}, {"labels": ["pos", "neg"], "scores": [0.875, 0.125]}]


@pytest.mark.parametrize(
    ("options", "inputs", "body"),
    [
        ({}, ["é\ud800", ""], {"inputs": ["é\ud800", ""]}),
        ({}, [("a", "b")], {"inputs": [["a", "b"]]}),
        ({}, np.arange(4.0).reshape(1, 2, 2) / 3, {"inputs": [[[0, 1 / 3], [2 / 3, 1]]]}),
        ({}, [np.ones(1), np.ones(2)], {"inputs": [[1], [1, 1]]}),
        ({}, pd.DataFrame({"x": [1, 2], "y": [3, 4]}), {"inputs": [[1, 3], [2, 4]]}),
        (
            {"input_key": "instances", "body": {"signature_name": "s"}},
            ["a"],
            {"instances": ["a"], "signature_name": "s"},
        ),
        ({"input_key": "data.rows", "body": {"data": {"n": 1}}}, ["a"], {"data": {"rows": ["a"], "n": 1}}),
        ({"wrap_texts": True}, ["a", ("b", "c")], {"inputs": [["a"], ["b", "c"]]}),
        ({"input_fields": "text"}, ["ab"], {"inputs": [{"text": "ab"}]}),
        ({"input_fields": ["text", "text_pair"]}, [("a", "b")], {"inputs": [{"text": "a", "text_pair": "b"}]}),
    ],
)
def test_inputs_are_sent_as_the_server_takes_them(server, options, inputs, body):
    server.model(lambda _: [0.5] * len(inputs), **options).scores(inputs)
    [request] = server.requests
    assert (request.body, request.headers["Content-Type"]) == (body, "application/json")


@pytest.mark.parametrize(
    ("options", "reply"),
    [
        ({}, ROWS),
        ({}, [0.25, 0.875]),
        ({"output_key": "predictions"}, {"predictions": [[0.25], [0.875]], "error": None}),
        ({"output_key": "a.b", "answer_key": "c.d"}, {"a": {"b": [{"c": {"d": row}} for row in ROWS]}}),
        (CLASSES, SORTED),
        (CLASSES, ZERO_SHOT),
        (CLASSES, [{"neg": 0.75, "pos": 0.25}, {"pos": 0.875, "neg": 0.125}]),
        ({"score_label": "pos"}, SORTED),
        ({"score_label": "LABEL_0"}, [scored(LABEL_0=0.25), scored(LABEL_0=0.875)]),
        ({"answer_key": "score"}, [{"index": 1, "score": 0.875}, {"index": 0, "score": 0.25}]),
        ({"output": "logits"}, np.log(ROWS).tolist()),
    ],
)
def test_the_usual_replies_give_the_same_probabilities(server, options, reply):
    np.testing.assert_allclose(server.model(lambda _: reply, **options).predict_proba(["a", "b"]), ROWS)


@pytest.mark.parametrize("reply", [TOP, [[each] for each in TOP]])
def test_a_top_label_is_read_only_as_a_label(server, reply):
    assert server.model(lambda _: reply, answer_key="label").predict(["a", "b"]).tolist() == ["neg", "pos"]
    for options in ({}, CLASSES, {"output": "score"}, {"score_label": "pos"}):
        with pytest.raises(ModelUnavailableError, match="only the top label"):
            server.model(**options).scores(["a", "b"])


@pytest.mark.parametrize(
    ("options", "reply", "message"),
    [
        ({}, SORTED, r"scores for \['neg', 'pos'\], but classes is not given"),
        ({"classes": ["neg", "pos", "mixed"]}, SORTED, "give a score for each"),
        ({"answer_key": "score"}, TOP, "without their labels"),
        ({"answer_key": "scores"}, ZERO_SHOT, "without their labels"),
        ({"answer_key": "p"}, [{"index": 0, "p": 0.5}] * 2, "does not number the inputs"),
        ({"input_fields": ["a", "b"]}, ROWS, "input_fields has 2 names"),
    ],
)
def test_parameters_that_do_not_fit_the_server_are_no_crash_of_the_model(server, options, reply, message):
    with pytest.raises(ModelUnavailableError, match=message):
        server.model(lambda _: reply, **options).scores(["a", "b"])


def test_a_model_around_it_can_declare_the_outputs(server):
    model = server.model(lambda _: [-3, 7.5])
    assert Model(model, output="score").scores(["a", "b"])[:, 1].tolist() == [-3, 7.5]
    assert server.model(output="score", threshold=0, **CLASSES).predict(["a", "b"]).tolist() == ["neg", "pos"]
    model = server.model(lambda _: [scored(rude=0.75, spam=0.5), scored(spam=0.25, rude=0.125)])
    labels = Model(model, output="multi_label", classes=["spam", "rude"])
    assert labels.scores(["a", "b"]).tolist() == [[0.5, 0.75], [0.25, 0.125]]
    assert Model(labels, target_class="rude").predict(["a", "b"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ([0.5], "1 answer for 2 inputs"),
        ([0.5] * 3, "3 answers for 2 inputs"),
        (b"[0.5, NaN]", "NaN"),
        (b"[[0.5, 1e999], [0, 1]]", "infinite"),
        ([0.5, None], "null"),
        (b" <html>Sign in</html>", "HTML, not JSON.*Sign in"),
        (b"[0.5, 0.", "not JSON"),
        (b"\xff\xfe\xfa", "not JSON"),
        (b"[" * 5000, "not JSON"),
        ({"error": "out of memory"}, "reports an error.*out of memory"),
        ([0.5, {"error": "too long"}], "reports an error.*too long"),
        ({"predictions": [0.5, 0.5]}, "output_key.*predictions"),
        ([{"p": 0.5}] * 2, "answer_key"),
        ([0.5, "pos"], "mixed shapes: a number and a text"),
        ([0.5, True], "mixed shapes"),
        ([[0.5, 0.5], [0.5, 0.25, 0.25]], "mixed shapes: a list of 2 and a list of 3"),
        (["0.25", "0.5"], "number in quotes"),
        ([[], []], "neither of numbers"),
        ([scored(a=0.5) * 2] * 2, "two scores for one label"),
        ([scored(a="1", b=0)] * 2, "not a number"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_wrong_reply_is_an_error_that_names_the_cause(server, reply, message):
    model = server.model(lambda request: Reply(200, reply) if "a" in request.inputs else healthy(request))
    with pytest.raises(ModelError, match=message):
        model.scores(["a", "b"])


def test_shapes_must_agree_between_requests(server):
    with pytest.raises(ModelError, match="mixed shapes"):
        server.model(lambda request: [request.number or "pos"], request_size=1).predict(["a", "b"])


def test_an_error_beside_the_answers_is_an_error(server):
    with pytest.raises(ModelUnavailableError, match="reports an error"):
        server.model(lambda _: {"y": [0.5], "errors": ["used a fallback"]}, output_key="y").predict(["a"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timout": 1}, "Did you mean 'timeout'"),
        ({"timeout": float("inf")}, "timeout"),
        ({"concurrency": 0}, "concurrency"),
        ({"body": {"inputs": 1}}, "body: it has the field 'inputs'"),
        ({"body": {"x": {1}}}, "body: .*set"),
        ({"wrap_texts": True, "input_fields": "a"}, "only one"),
        ({"score_label": "neg", **CLASSES}, "second of two"),
        ({"ca_file": "absent.pem"}, "ca_file"),
        ({"proxy": "nowhere"}, "proxy must be a URL"),
        ({"headers": {"X-A": "b\r\nc"}}, "printable"),
    ],
)
def test_bad_parameters_are_refused_at_once(server, options, message):
    with pytest.raises(InputError, match=message):
        server.model(**options)


@pytest.mark.parametrize("url", ["127.0.0.1/a", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999", None])
def test_only_an_http_url_is_taken(url):
    with pytest.raises(InputError, match="url must be a URL"):
        HTTPModel(url)
