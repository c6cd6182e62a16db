"""A chat-completions server on loopback. It can throttle, fail, hang and send broken replies.

A behaviour takes a request, and returns a text, a reply from `completion`, a `Reply`, or None to hang up::

    with ChatServer() as server:
        model = server.model(server.flaky(lambda request: f"About {prompt_of(request)}"), timeout=0.3)
"""

import math

import pytest

from cfcore import ChatModel
from tests.models.http_server import Reply, Server

THROTTLED = Reply(429, {"error": {"message": "Slow down.", "code": "rate_limit_exceeded"}}, {"Retry-After": "0.02"})
BLOCKED = Reply(400, {"error": {"message": "The prompt was filtered.", "code": "content_filter"}})
BROKEN = [
    Reply(200, b'{"choices": [{"message": {"cont'),
    Reply(200, b"<html>Bad gateway</html>"),
    Reply(200, {"choices": []}),
    Reply(200, {"error": {"message": "Overloaded."}}),
]


def prompt_of(request):
    return request.body["messages"][-1]["content"]


def echo(request):
    return f"You said: {prompt_of(request)}"


def completion(content, finish_reason="stop", tokens=None, **message):
    """`tokens` has a text for each certain token, or else a table of probabilities whose first key was written."""

    def entry(token, probability):
        return {"token": token, "logprob": math.log(probability), "bytes": list(token.encode())}

    tables = [{each: 1} if isinstance(each, str) else each for each in tokens or ()]
    ranked = [[entry(*pair) for pair in table.items()] for table in tables]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": tokens and {"content": [top[0] | {"top_logprobs": top} for top in ranked]},
    }
    usage = {"prompt_tokens": 7, "completion_tokens": len(str(content or "").split())}
    return {"object": "chat.completion", "choices": [choice], "usage": usage}


class ChatServer(Server):
    """`requests` lists what it received, and `answered` those of them to which it gave a completion."""

    def __init__(self):
        super().__init__()
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.url, self.answered = f"{self.base_url}/chat/completions", []
        self.behave(echo)

    def behave(self, behaviour):
        def respond(request):
            reply = behaviour(request)
            if isinstance(reply, str | dict):
                self.answered.append(request)
            return completion(reply) if isinstance(reply, str) else reply

        self.behaviour = respond

    def model(self, behaviour=None, **options):
        if behaviour:
            self.behave(behaviour)
        return ChatModel("tiny", self.base_url, **{"backoff": 0.001, "retries": 2} | options)

    def flaky(self, behaviour=echo, every=3):
        """Fail every third request in another way, until each way has had its turn. A hang needs a short timeout."""
        faults = [THROTTLED, Reply(500), self.hang, None, Reply(503), *BROKEN]

        def respond(request):
            turn, rest = divmod(request.number, every)
            fault = behaviour if rest or turn >= len(faults) else faults[turn]
            return fault(request) if callable(fault) else fault

        return respond


@pytest.fixture(name="server")
def server_fixture():
    with ChatServer() as server:
        yield server
