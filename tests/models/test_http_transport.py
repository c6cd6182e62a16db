"""HTTPModel against a server that throttles, fails and hangs."""

import asyncio
import gc
import random
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cfcore import HTTPModel, ModelError, ModelUnavailableError
from cfcore_models.http.retry import retry_after
from tests.models.http_server import Reply, healthy, probability, server_fixture  # noqa: F401

TEXTS = ["x" * length for length in range(24)]
EXPECTED = list(map(probability, TEXTS))


def answers(model, texts=TEXTS):
    return model.scores(texts)[:, 1].tolist()


def failing_at_first(*replies):
    return lambda request: replies[request.number] if request.number < len(replies) else healthy(request)


def test_answers_keep_their_order_when_replies_do_not(server):
    last_came = threading.Event()

    def first_is_last(request):
        if TEXTS[-1] in request.inputs:
            last_came.set()
        assert TEXTS[0] not in request.inputs or last_came.wait(10)
        return healthy(request)

    assert answers(server.model(first_is_last, request_size=5)) == EXPECTED
    assert sorted(len(request.inputs) for request in server.requests) == [4, 5, 5, 5, 5]


def test_threads_share_the_bound_on_requests(server):
    three = threading.Barrier(3, timeout=10)

    def in_threes(request):
        three.wait()
        time.sleep(0.01)
        return healthy(request)

    model = server.model(in_threes, concurrency=3, request_size=8)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answers, [model] * 4)) == [EXPECTED] * 4
    assert server.most_busy == 3


@pytest.mark.parametrize("failure", [*map(Reply, (429, 500, 502, 503, 504)), None], ids=str)
def test_a_passing_failure_is_retried_with_growing_waits(server, failure):
    state = random.getstate()
    assert answers(server.model(failing_at_first(*[failure] * 3), retries=3, backoff=0.01)) == EXPECTED
    # After a 500, it is the control that waits.
    waits = [later.time - earlier.time for earlier, later in zip(server.requests, server.requests[1:], strict=False)]
    least = [0, 0.01, 0.02] if failure == Reply(500) else [0.01, 0.02, 0.04]
    assert all(wait >= bound for wait, bound in zip(waits[:3], least, strict=True))
    assert random.getstate() == state


def test_retry_after_holds_back_every_request(server):
    both, told = threading.Barrier(2, timeout=10), threading.Event()

    def throttling(request):
        if request.number < 2:
            both.wait()
        if request.number == 0:
            request.stream.write(b"HTTP/1.1 429 \r\nRetry-After: 0.4\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            return told.set()
        if request.number == 1:
            told.wait(10)
            time.sleep(0.15)
        return healthy(request)

    assert answers(server.model(throttling, concurrency=2, request_size=6)) == EXPECTED
    assert min(request.time for request in server.requests[2:]) >= server.requests[0].time + 0.4


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 37),
        ("Sunday, 06-Nov-94 08:49:37 GMT", 37),
        ("Sun Nov  6 08:49:37 1994", 37),
        ("Sun, 06 Nov 1994 08:00:00 GMT", 0),
        *((value, None) for value in ("", "soon", "-1", "nan")),
    ],
)
def test_retry_after_is_seconds_or_a_date_on_the_servers_clock(value, seconds):
    assert retry_after({"retry-after": value, "date": "Sun, 06 Nov 1994 08:49:00 GMT"}) == seconds


@pytest.mark.parametrize("value", ["86400", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_an_absurd_retry_after_is_an_error(server, value):
    with pytest.raises(ModelUnavailableError, match="Retry-After asks for .* but max_wait is 120"):
        answers(server.model(lambda _: Reply(503, headers={"Retry-After": value})))
    assert len(server.requests) == 1


def test_a_request_is_not_given_up_while_the_server_serves_others(server):
    def unfair(request):
        if request.inputs == TEXTS[:1] and sum(each.inputs != TEXTS[:1] for each in server.requests) < 23:
            seen = len(server.requests)
            while len(server.requests) < seen + 2 and sum(each.inputs != TEXTS[:1] for each in server.requests) < 23:
                time.sleep(0.001)
            return Reply(429)
        return healthy(request)

    assert answers(server.model(unfair, concurrency=2, request_size=1, retries=1)) == EXPECTED


@pytest.mark.parametrize(("status", "requests"), [(429, 3), (503, 3), (500, 4), (401, 1), (403, 1), (404, 1), (400, 2)])
def test_a_server_that_always_fails_is_unavailable(server, status, requests):
    with pytest.raises(ModelUnavailableError, match=f'answered {status} .*: "the reason"'):
        answers(server.model(lambda _: Reply(status, "the reason")))
    assert len(server.requests) == requests


def test_a_closed_port_is_unavailable():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        model = HTTPModel(f"http://127.0.0.1:{unheard.getsockname()[1]}", retries=1, backoff=0.001)
        with pytest.raises(ModelUnavailableError, match="After 2 attempts.*ConnectError"):
            answers(model)


@pytest.mark.parametrize(("status", "attempts"), [(400, 1), (413, 1), (422, 1), (500, 3)])
def test_a_failure_that_an_input_causes_is_the_models_and_needs_no_wait(server, status, attempts):
    model = server.model(lambda request: Reply(status) if "bad" in request.inputs else healthy(request), backoff=100)
    with pytest.raises(ModelError, match=f"answered {status}"):
        model.predict(["bad"])
    assert [request.inputs for request in server.requests].count(["bad"]) == attempts


def test_an_input_is_not_blamed_for_an_outage_that_has_just_ended(server):
    assert answers(server.model(failing_at_first(Reply(200, b"<html>"), Reply(503)))) == EXPECTED
    server.requests.clear()
    assert answers(server.model(failing_at_first(Reply(503), Reply(503), Reply(500)))) == EXPECTED


def test_a_passing_failure_does_not_make_a_crash_an_outage(server):
    def crashing(request):
        return Reply(503 if request.number == 3 else 500) if request.inputs == ["bad"] else healthy(request)

    with pytest.raises(ModelError, match="answered 500"):
        server.model(crashing).predict(["bad"])


def test_the_control_is_an_input_that_was_answered(server):
    model = server.model(lambda request: healthy(request) if request.inputs == ["good"] else Reply(422))
    model.predict(["good"])
    with pytest.raises(ModelError):
        model.predict(["bad"])


@pytest.mark.parametrize("start", [None, b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n["])
def test_the_time_limit_covers_a_whole_request(server, start):
    def trickle(request):
        request.stream.write(start)
        while not server.closing.wait(0.01):
            request.stream.write(b" ")

    with pytest.raises(ModelUnavailableError, match="within the timeout of 0.1 s"):
        answers(server.model(trickle if start else server.hang, timeout=0.1, retries=0))


def test_a_request_that_hangs_is_sent_again(server):
    model = server.model(lambda request: healthy(request) if request.number else server.hang(request), timeout=1)
    assert answers(model) == EXPECTED


def test_an_endless_reply_is_cut_off(server):
    def endless(request):
        request.stream.write(b"HTTP/1.1 200 OK\r\n\r\n[")
        while not server.closing.is_set():
            request.stream.write(b"0," * 1000)

    with pytest.raises(ModelUnavailableError, match="larger than max_reply_bytes, which is 10,000"):
        answers(server.model(endless, max_reply_bytes=10_000))


@pytest.mark.parametrize("status", [404, 422])
def test_the_first_final_failure_cancels_the_rest(server, status):
    def one_fails(request):
        if request.inputs == TEXTS[:1]:
            return Reply(status)
        return server.hang(request) if request.inputs[0] in TEXTS else healthy(request)

    with pytest.raises((ModelError, ModelUnavailableError), match=str(status)):
        answers(server.model(one_fails, request_size=1, timeout=1000))
    assert len(server.requests) <= 6


def test_ctrl_c_cancels_the_requests_and_leaves_the_model_usable(server):
    def interrupt(request):
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        server.hang(request)

    model = server.model(interrupt, request_size=1, concurrency=1, timeout=1000)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts out ignoring it.
    try:
        with pytest.raises(KeyboardInterrupt):
            answers(model)
    finally:
        signal.signal(signal.SIGINT, before)
    server.behaviour = healthy
    assert answers(model, ["new"]) == [probability("new")]
    assert [request.inputs for request in server.requests] == [TEXTS[:1], ["new"]]


def test_it_works_inside_an_event_loop_as_in_a_notebook(server):
    async def cell():
        return answers(server.model())

    assert asyncio.run(cell()) == EXPECTED


def test_a_model_that_is_dropped_leaves_no_thread(server):
    before = set(threading.enumerate())
    answers(model := server.model())
    [thread] = [each for each in set(threading.enumerate()) - before if each.name == "cfcore-http"]
    del model
    gc.collect()
    thread.join(10)
    assert not thread.is_alive()


@pytest.mark.parametrize("status", [400, 413, 500])
def test_a_limit_on_the_size_of_a_request_is_no_fault_of_the_inputs(server, status):
    model = server.model(lambda request: Reply(status) if len(request.inputs) > 2 else healthy(request))
    with pytest.raises(ModelUnavailableError, match="not 3 copies of it. Lower request_size"):
        model.predict(["a", "b", "c"])


def test_a_bad_input_among_others_is_still_the_models_fault(server):
    model = server.model(lambda request: Reply(413) if "bad" in request.inputs else healthy(request))
    with pytest.raises(ModelError, match="answered 413"):
        model.predict(["a", "bad", "c"])


def test_an_input_that_cannot_be_sent_is_no_crash_of_the_model(server):
    with pytest.raises(ModelUnavailableError, match="could not be made: TypeError"):
        server.model(healthy).predict([b"bytes"])
