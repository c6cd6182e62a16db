"""Which models write answers, and how a function is asked for them."""

import functools

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from cfcore import ChatModel, HTTPModel, InputError, Model, ModelError
from cfcore.toolkit import backend
from cfcore_models.completions import Completion
from cfcore_models.writers import as_writer

REQUESTS = [(f"prompt {number}", sample) for number in range(20) for sample in range(2)]
CLASSIFIER = DummyClassifier().fit([[0], [1]], ["bad", "good"])
NEVER_CALLED = "http://127.0.0.1:9/v1"


def shout(prompts):
    return [prompt.upper() for prompt in prompts]


def write(model, answers, max_calls=None):
    return as_writer(model).write(REQUESTS, answers.__setitem__, seed=0, max_calls=max_calls)


@pytest.mark.parametrize("model", [shout, Model(shout), lambda p: np.array(shout(p)), lambda p: map(str.upper, p)])
def test_a_function_answers_each_request(model):
    assert write(model, answers := {}) == 40
    assert answers == {at: Completion(prompt.upper()) for at, (prompt, _) in enumerate(REQUESTS)}
    assert type(answers[0].text) is str


def test_answers_are_delivered_before_a_later_batch_fails():
    with pytest.raises(ModelError, match="raised ZeroDivisionError"):
        write(lambda prompts: 1 / 0 if answers else prompts, answers := {})
    assert list(answers) == list(range(16))


@pytest.mark.parametrize("max_calls", [0, 5, 39])
def test_a_function_gets_no_more_prompts_than_max_calls(max_calls):
    asked = []
    with pytest.raises(InputError, match=f"max_calls is reached after {max_calls} calls"):
        write(lambda prompts: asked.extend(prompts) or prompts, answers := {}, max_calls)
    assert len(asked) == len(answers) == max_calls
    assert write(shout, {}, 40) == 40


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda prompts: prompts[1:], "15 answers for 16 prompts"),
        (lambda prompts: prompts.pop() and prompts, "15 answers for 16 prompts"),
        (lambda prompts: "x" * len(prompts), "returned a str"),
        (dict.fromkeys, "returned a dict"),
        (lambda prompts: None, "returned a NoneType"),
        (lambda prompts: [0.5] * len(prompts), "a float for the prompt 'prompt 0'"),
        (lambda prompts: [*prompts[1:], None], "a NoneType for the prompt 'prompt 7'"),
    ],
)
def test_wrong_answers_are_refused(function, message):
    with pytest.raises(ModelError, match=message):
        write(function, answers := {})
    assert not answers


@pytest.mark.parametrize(
    "model",
    [CLASSIFIER, CLASSIFIER.predict, Model(CLASSIFIER), Model(shout, classes=["A", "B"]), HTTPModel(NEVER_CALLED), "a"],
)
def test_what_writes_no_answers_is_refused(model):
    with pytest.raises(InputError, match="writes no answers. Give a ChatModel"):
        as_writer(model)


def test_a_chat_model_writes_only_without_choices():
    assert backend("writer")(Model(ChatModel("tiny", NEVER_CALLED))).origin[0] == "chat:tiny"
    with pytest.raises(InputError, match="has choices"):
        as_writer(ChatModel("tiny", NEVER_CALLED, choices=["no", "yes"]))


def test_a_function_is_known_by_its_name_and_source():
    first = as_writer(lambda prompts: prompts)
    second = as_writer(lambda prompts: prompts[::-1])
    assert first.origin == second.origin
    assert first.identity != second.identity
    assert as_writer(functools.partial(shout)).origin == (f"{__name__}:shout", None)
