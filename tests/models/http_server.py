"""A real HTTP server on loopback, whose behaviour each test sets."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest

from cfcore import HTTPModel


@dataclass
class Reply:
    """`content` is sent as JSON, unless it is bytes."""

    status: int = 200
    content: Any = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    """A request. A behaviour that writes to `stream` itself returns None, which closes the connection."""

    number: int
    time: float
    path: str
    headers: Any
    body: Any
    stream: Any

    @property
    def inputs(self):
        return self.body["inputs"]


def probability(text):
    return len(text) % 50 / 64 + 0.125


def healthy(request):
    return [probability(text) for text in request.inputs]


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            request = Received(len(server.requests), time.monotonic(), self.path, self.headers, body, self.wfile)
            server.requests.append(request)
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        try:
            reply = server.behaviour(request)
        finally:
            with server.lock:
                server.busy -= 1
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        content = reply.content if isinstance(reply.content, bytes) else json.dumps(reply.content).encode()
        self.send_response_only(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        with contextlib.suppress(OSError, json.JSONDecodeError):  # The client may hang up at any time.
            super().handle()


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}/predict"
        self.behaviour, self.requests, self.busy, self.most_busy = healthy, [], 0, 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def model(self, behaviour=None, **options):
        self.behaviour = behaviour or self.behaviour
        return HTTPModel(self.url, **{"backoff": 0.001, "retries": 2} | options)

    def hang(self, request):
        self.closing.wait()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture(name="server")
def server_fixture():
    with Server() as server:
        yield server
