"""A ChatModel with choices is a classifier."""

import json
import pickle
import re

import numpy as np
import pytest

from cfcore import (
    NO_CHOICE,
    InputError,
    Model,
    ModelError,
    ModelUnavailableError,
    input_space_robustness,
    invariance,
    run_config,
)
from cfcore.toolkit import declared_parameters
from cfcore_models.chat.loader import Chat
from cfcore_models.http.options import TransportOptions
from tests.conftest import ROOT
from tests.models.chat_server import BLOCKED, Reply, completion, prompt_of, server_fixture  # noqa: F401

YES_NO = ["no", "yes"]
TEXTS = [f"He is {'very ' * count}kind." for count in range(8)]
LIKELY = completion("Yes", tokens=[{"Yes": 0.6, "No": 0.2}])


def graded(request):
    p = 0.5 + len(prompt_of(request)) / 200
    return completion("Yes", tokens=[{"Yes": p, "No": 1 - p}])


def test_log_probabilities_become_probabilities_with_one_request_for_each_text(server):
    model = server.model(graded, choices=YES_NO)
    assert Model(model).predict_proba(TEXTS)[:, 1] == pytest.approx([0.5 + len(text) / 200 for text in TEXTS])
    assert sorted(map(prompt_of, server.requests)) == TEXTS
    messages = [{"role": "user", "content": TEXTS[0]}]
    fields = {"temperature": 0, "logprobs": True, "top_logprobs": 20}
    assert server.requests[0].body == {"model": "tiny", "messages": messages, **fields}
    [note] = model.notes
    assert "come from the server's log-probabilities" in note


@pytest.mark.parametrize(
    "logprobs",
    [
        None,
        {"content": None},
        {"tokens": ["No"]},
        {"content": [{"token": "No", "logprob": -0.1, "top_logprobs": []}]},
        {"content": [{"token": "No", "logprob": 0.9, "top_logprobs": [{"token": "Yes", "logprob": 0.1}]}]},
    ],
)
def test_without_usable_log_probabilities_the_text_is_read(server, logprobs):
    reply = {"choices": [{"message": {"content": "No"}, "logprobs": logprobs}]}
    model = server.model(lambda _: reply, choices=YES_NO)
    assert model.predict_proba(["a"]).tolist() == [[1, 0]]
    [note] = model.notes
    assert "read from the text" in note


@pytest.mark.parametrize("rejection", [Reply(400), Reply(422), Reply(403, b"No logprobs"), Reply(500, b"logprobs")])
@pytest.mark.parametrize(("limit", "expected"), [(0, 1), (5, 0.75)])
def test_a_server_that_rejects_log_probabilities_is_asked_for_fewer(server, rejection, limit, expected):
    def behaviour(request):
        if prompt_of(request) == "blocked":
            return BLOCKED
        return rejection if request.body.get("top_logprobs", 0) > limit else LIKELY if limit else "Yes"

    model = server.model(behaviour, choices=YES_NO)
    assert model.predict_proba(["blocked", *TEXTS])[1:, 1] == pytest.approx([expected] * 8)
    assert (len(server.answered), len(server.requests)) == (8, 10 if limit else 11)
    assert any("rejected top_logprobs=20" in note for note in model.notes)


def test_a_bad_first_text_does_not_switch_log_probabilities_off(server):
    model = server.model(lambda request: Reply(400) if prompt_of(request) == "bad" else LIKELY, choices=YES_NO)
    with pytest.raises(ModelError, match="400"):
        model.predict(["bad"])
    assert model.predict_proba(["good"])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    "reply",
    [
        completion("No one knows", tokens=[{"No": 0.6, "Yes": 0.4}, " one", " knows"]),
        completion(None, refusal="No."),
        completion("Yes", "content_filter"),
        completion("<think>Yes.", "length"),
        BLOCKED,
    ],
)
def test_an_answer_that_fits_no_choice_is_not_guessed(server, reply):
    predictions = server.model(lambda _: reply, choices=YES_NO).predictions(["a"])
    assert predictions.labels.tolist() == [NO_CHOICE]
    assert np.isnan(predictions.probabilities).all()


def test_five_distinct_unfit_answers_are_shown_shortened(server):
    model = server.model(lambda request: prompt_of(request) * 500, choices=YES_NO)
    model.predict(list("aabcdefg"))
    assert model.notes == [f"An answer that fits no choice: '{letter * 80}...'." for letter in "abcde"]


def test_choices_keep_their_type_as_labels(server):
    assert server.model(prompt_of, choices=[1, 2, 3]).predict(["Rating: 3", "1"]).tolist() == [3, 1]
    assert server.model(prompt_of, choices=[False, True]).predict(["True."])[0] is True


def test_a_troubled_server_changes_no_probability(server):
    model = server.model(server.flaky(graded, every=2), choices=YES_NO, timeout=1.5, retries=9)
    assert model.predict_proba(TEXTS * 2)[:, 1] == pytest.approx([0.5 + len(text) / 200 for text in TEXTS * 2])


def test_pairs_fill_the_template(server):
    model = server.model(lambda _: "Yes", choices=YES_NO, template="{text} => {text_pair}?")
    invariance([("a {text_pair}", "b")], model, "to_upper")
    assert set(map(prompt_of, server.requests)) == {"a {text_pair} => b?", "A {TEXT_PAIR} => B?"}


@pytest.mark.parametrize(
    ("options", "pairs", "message"),
    [
        ({}, False, "only if it has choices"),
        ({"choices": YES_NO}, True, "template has no {text_pair}"),
        ({"choices": YES_NO, "template": "{text} {text_pair}"}, False, "inputs are single texts"),
    ],
)
def test_a_model_that_does_not_fit_the_check_stops_it_before_any_call(server, options, pairs, message):
    with pytest.raises(ModelUnavailableError, match=message):
        input_space_robustness(server.model(**options), "digits", 4, pairs=pairs)
    assert not server.requests


@pytest.mark.parametrize("choices", ["yes", ["yes", "Yes"], ["a b", "a-b"], ["yes", " "], [1, "1"], []])
def test_choices_must_be_several_and_distinct(server, choices):
    with pytest.raises(InputError, match="choices"):
        server.model(choices=choices)


def test_its_output_cannot_be_declared_as_another(server):
    with pytest.raises(InputError, match="only the probabilities of its choices"):
        Model(server.model(choices=YES_NO), output="logits")


def test_a_temperature_makes_it_random(server):
    assert not server.model(choices=YES_NO).stochastic
    assert server.model(choices=YES_NO, temperature=0.7).stochastic


def test_a_copy_works_and_holds_no_input(server):
    (model := server.model(lambda _: LIKELY, choices=YES_NO)).predict(TEXTS)
    assert b"kind" not in (pickled := pickle.dumps(model))
    assert pickle.loads(pickled).predict(["a"]).tolist() == ["yes"]


def test_the_manuals_config_runs_and_records_the_model_but_no_key(server, tmp_path, monkeypatch):
    config = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "chat.md").read_text(), re.DOTALL)[0]
    (tmp_path / "chat.toml").write_text(config.replace("https://llm.example.org/v1", server.base_url))
    (tmp_path / "applications.csv").write_text("\n".join(["text", *TEXTS]))
    monkeypatch.setenv("LLM_TOKEN", key := "sk-Hd73jQ0wE5rT8yU1iO4p")
    server.behave(lambda _: LIKELY)
    [result] = run_config(tmp_path / "chat.toml", out=tmp_path / "out").values()
    assert result.passed
    assert len(set(map(prompt_of, server.requests))) == len(server.requests)
    [(name, settings)] = result.provenance.models.items()
    assert name == "chat:my-model"
    assert json.loads(settings).items() >= {"url": server.url, "temperature": 0, "max_tokens": 8}.items()
    assert server.requests[0].headers["Authorization"] == f"Bearer {key}"
    assert (written := [file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file()])
    assert not any(key.encode() in content for content in written)


def test_the_manual_has_every_parameter():
    manual = (ROOT / "docs" / "chat.md").read_text()
    for name in declared_parameters(Chat).keys() - declared_parameters(TransportOptions).keys():
        assert f"`{name}`" in manual
