"""A ChatModel writes answers: what it sends, what it reads, and what a troubled server costs."""

import json
import logging
import pickle
import threading

import pytest

from cfcore import ChatModel, Context, InputError, ModelError, ModelUnavailableError
from cfcore_models.completions import Completion
from cfcore_models.writers import as_writer
from tests.models.chat_server import BLOCKED, BROKEN, Reply, completion, prompt_of, server_fixture  # noqa: F401

REQUESTS = [(f"prompt {number}", sample) for number in range(15) for sample in range(2)]
KEY = "sk-Zq81xW4mT7vB2nK9pL3c"


def write(model, requests=REQUESTS[:1], answers=None, seed=0, max_calls=None):
    answers = {} if answers is None else answers
    as_writer(model).write(requests, answers.__setitem__, seed=seed, max_calls=max_calls)
    return answers


def test_a_request_holds_only_what_the_user_gave(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert write(server.model()) == {0: Completion("You said: prompt 0", "stop", False, 7, 4)}
    [request] = server.requests
    assert request.body == {"model": "tiny", "messages": [{"role": "user", "content": "prompt 0"}]}
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", None)


def test_parameters_are_sent_and_no_text_is_formatted(server):
    sampling = {"temperature": 0.5, "top_p": 0.9, "max_tokens": 9, "stop": ["END"]}
    model = server.model(system="Be {brief}.", template='{"a": {text}} {0}', body={"top_k": 3}, **sampling)
    write(model, [(r"{text} {text_pair} \1", 0)])
    messages = [("system", "Be {brief}."), ("user", r'{"a": {text} {text_pair} \1} {0}')]
    messages = [{"role": role, "content": content} for role, content in messages]
    assert server.requests[0].body == {"model": "tiny", "messages": messages, "top_k": 3, **sampling}


@pytest.mark.parametrize("end", ["/", "/chat/completions", "?api-version=1"])
def test_the_path_is_added_once_and_before_a_query(server, end):
    write(ChatModel("tiny", server.base_url + end))
    assert server.requests[0].path == "/v1/chat/completions" + end * ("?" in end)


def test_seeds_differ_for_each_prompt_and_sample_and_repeat(server):
    def seeds(requests, own=1, run=0):
        answers = write(server.model(lambda request: str(request.body["seed"]), seed=own), requests, seed=run)
        return {requests[at]: int(answer.text) for at, answer in answers.items()}

    first = seeds(some := REQUESTS[:6])
    assert first == seeds(some[::-1])
    assert len({*first.values(), *seeds(some, own=0).values(), *seeds(some, run=1).values()}) == 18
    assert all(0 <= seed < 2**31 for seed in first.values())


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion(None), ("", "stop", False)),
        (completion(None, refusal="I can't."), ("I can't.", "stop", True)),
        (completion([{"type": "refusal", "refusal": "No."}]), ("No.", "stop", True)),
        (completion("Once upon", "length"), ("Once upon", "length", False)),
        (completion(None, "content_filter"), ("", "content_filter", False)),
        ({"choices": [{"finish_reason": "content_filter"}]}, ("", "content_filter", False)),
        (BLOCKED, ("", "content_filter", False)),
        (completion("Hi", None, reasoning_content="Hm."), ("Hi", None, False)),
        (completion("<think>Hm.</think>\n\nHi"), ("Hi", "stop", False)),
        (completion("Hm.</think>Hi"), ("Hi", "stop", False)),
        (completion("<think>Hm, so", "length"), ("", "length", False)),
        (completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi"}]), ("Hi", "stop", False)),
    ],
)
def test_these_are_answers_and_no_failures(server, reply, expected):
    answer = write(server.model(lambda _: reply))[0]
    assert (answer.text, answer.finish_reason, answer.refused) == expected
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply", [*BROKEN, completion(3), completion("Half", "error"), {"choices": [{"text": "Hi"}]}, [1]], ids=str
)
def test_a_broken_reply_is_retried_and_never_an_answer(server, reply):
    with pytest.raises(ModelUnavailableError, match="After 3 attempts"):
        write(server.model(lambda _: reply))
    assert list(map(prompt_of, server.requests)) == ["prompt 0"] * 3


def test_a_troubled_server_loses_nothing_and_answers_nothing_twice(server):
    model, answers = server.model(server.flaky(), timeout=1.5, retries=9, concurrency=3), []
    calls = as_writer(model).write(REQUESTS, lambda *answer: answers.append(answer), seed=0, max_calls=None)
    assert sorted((at, each.text) for at, each in answers) == [
        (at, f"You said: {prompt}") for at, (prompt, _) in enumerate(REQUESTS)
    ]
    assert (calls, len(server.requests), len(server.answered)) == (39, 39, 30)


def test_requests_run_at_once_up_to_the_concurrency(server):
    together = threading.Barrier(3, timeout=10)
    write(server.model(lambda _: str(together.wait()), concurrency=3), REQUESTS[:9])
    assert server.most_busy == 3


def test_retry_after_is_obeyed(server):
    write(server.model(lambda request: "Hi" if request.number else Reply(429, headers={"Retry-After": "0.1"})))
    assert server.requests[1].time - server.requests[0].time >= 0.1


@pytest.mark.parametrize("max_calls", [0, 2, 10])
def test_max_calls_counts_retries_and_lets_calls_under_way_finish(server, max_calls):
    def slow(request):
        server.closing.wait(0.02)
        return Reply(503) if request.number % 4 == 0 else "Hi"

    with pytest.raises(InputError, match=f"max_calls is reached after {max_calls} calls"):
        write(server.model(slow, retries=9), REQUESTS, answers := {}, max_calls=max_calls)
    assert len(server.requests) == max_calls
    assert len(answers) == len(server.answered) == max_calls * 3 // 4


def test_max_calls_may_be_just_enough(server):
    assert len(write(server.model(), REQUESTS[:5], max_calls=5)) == 5


def test_a_failure_stops_the_run_but_keeps_the_answers_under_way(server):
    together = threading.Barrier(4, timeout=10)

    def behaviour(request):
        if request.number < 4:
            together.wait()
        if prompt_of(request) == "prompt 2":
            return Reply(400, {"error": {"message": "Too long.", "code": "context_length_exceeded"}})
        server.closing.wait(0.1)
        return "Hi"

    with pytest.raises(ModelError, match=r"The prompt 'prompt 2' was rejected.*Too long"):
        write(server.model(behaviour), REQUESTS[::2], answers := {})
    assert {0, 1, 3} <= answers.keys()
    assert len(answers) == len(server.requests) - 1 < 14


@pytest.mark.parametrize("interrupt", [KeyboardInterrupt, OSError])
def test_an_interrupt_loses_only_the_calls_under_way(server, interrupt):
    def deliver(position, answer):
        if len(answers) == 5:
            raise interrupt
        answers[position] = answer

    model, answers = server.model(), {}
    with pytest.raises(interrupt):
        as_writer(model).write(REQUESTS, deliver, seed=0, max_calls=None)
    assert len(write(model, [each for at, each in enumerate(REQUESTS) if at not in answers])) == 25
    assert len(server.requests) <= 30 + 4


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_the_key_is_sent_and_is_nowhere_else(server, monkeypatch, caplog, status):
    monkeypatch.setenv("CHAT_SECRET", KEY)
    caplog.set_level(logging.DEBUG)
    model = server.model(
        lambda _: Reply(status, completion(f"Wrong key {KEY}"), {"X-Key": KEY}), token_env="CHAT_SECRET"
    )
    with pytest.raises((ModelError, ModelUnavailableError)) as raised:
        write(model)
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    writer = as_writer(model)
    seen = [raised.getrepr(style="short"), caplog.text, model, writer.origin, writer.identity, pickle.dumps(model)]
    assert KEY[3:12] not in "".join(map(str, seen))


def test_identity_has_what_answers_depend_on_and_nothing_else(server):
    writer = as_writer(server.model(system="Be brief.", stop="END", concurrency=9, timeout=1))
    settings = {"url": server.url, "system": "Be brief.", "template": "{text}", "stop": ["END"]}
    assert writer.identity == {"name": "tiny", **settings}
    assert (writer.origin[0], json.loads(writer.origin[1])) == ("chat:tiny", settings)


def test_a_config_names_a_chat_model(server):
    context = Context()
    model = context.model({"use": "chat:org/tiny:1b", "base_url": server.base_url, "max_tokens": 5, "batch_size": 2})
    write(model)
    assert (server.requests[0].body["model"], server.requests[0].body["max_tokens"]) == ("org/tiny:1b", 5)
    assert context.models == dict([model.origin])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": None}, "base_url is required"),
        ({"base_url": "localhost:8000"}, "base_url must be a URL"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1/v1"}, "base_url holds credentials"),
        ({"name": ""}, "name"),
        ({"template": "Rate {txt}"}, "template has no {text}"),
        ({"body": {"n": 4}}, "body may not set 'n'"),
        ({"body": {"seed": 4}}, "Use the parameter seed"),
        ({"body": {"provider": {"api_key": KEY}}}, "api_key holds credentials"),
        ({"body": {"a": {1}}}, "body: .*not JSON"),
        ({"api_key": KEY}, "no such parameter"),
        ({"temperature": -1}, "temperature"),
        ({"token_env": "UNSET_CHAT_TOKEN"}, "UNSET_CHAT_TOKEN is not set"),
    ],
)
def test_bad_parameters_are_refused(options, message):
    with pytest.raises(InputError, match=message) as raised:
        ChatModel(**{"name": "tiny", "base_url": "http://127.0.0.1:9/v1"} | options)
    assert KEY not in str(raised.value)
