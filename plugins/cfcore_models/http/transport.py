"""Post JSON to one URL: a bounded number of requests at once, with time limits and retries.

httpx limits each read but not a whole request, and a thread that waits on a socket cannot be stopped. So requests run
on an event loop, where they can be cancelled. The loop has a thread of its own, and so works in a notebook too.
"""

import asyncio
import concurrent.futures
import dataclasses
import functools
import itertools
import json
import logging
import os
import ssl
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

import httpx

from cfcore import InputError, ModelError, ModelUnavailableError
from cfcore.toolkit import counted, describe_error, printable
from cfcore_models.budget import Budget
from cfcore_models.http.credentials import Token, require_plain_headers, require_plain_url
from cfcore_models.http.options import TransportOptions
from cfcore_models.http.retry import backoff, retry_after

T = TypeVar("T")

#: The statuses by which servers refuse an input. Text Embeddings Inference gives 424 if its model fails.
_REFUSALS = (400, 413, 422, 424)
_EXCERPT = 300

#: The token of the call that a task belongs to.
_token = ContextVar[Token]("cfcore_http_token")


@dataclasses.dataclass(frozen=True)
class Request(Generic[T]):
    """A body to post as JSON, and a function that reads the parsed reply or raises a `ModelError`."""

    body: Any
    read: Callable[[Any], T]
    #: Takes an error's status and content. It returns an answer if the error stands for one, and otherwise None.
    read_error: Callable[[int, str], T | None] = lambda status, content: None
    #: Whether a reply that cannot be read is retried, as a broken connection is.
    retry_unreadable: bool = False


class HTTPStatusError(ModelError):
    """The server answered a request with an error status that its inputs may have caused."""


class ReplyError(ModelError):
    """The server reported success, but its reply cannot be read."""


class _Transient(Exception):
    """A failure that may pass: a 429 or 5xx, a timeout or a broken connection."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


class Transport:
    """Posts to `url` and nowhere else. Threads share its limits, and a copy in another process has its own."""

    def __init__(self, url: str, options: TransportOptions) -> None:
        require_plain_url(url, "url")
        if options.proxy:
            require_plain_url(options.proxy, "proxy")
        require_plain_headers(options)
        if options.ca_file:
            options = dataclasses.replace(options, ca_file=options.ca_file.expanduser().absolute())
        # Both are read again when they are used, but a fault should show before any work is done.
        Token(options)
        _trusted(options)
        self.url, self._options = url, options
        self._sessions: dict[int, _Session] = {}  # By process, since a fork inherits no thread.
        self._opening = threading.Lock()

    def __getstate__(self) -> tuple[str, TransportOptions]:
        return self.url, self._options

    def __setstate__(self, state: tuple[str, TransportOptions]) -> None:
        (self.url, self._options), self._sessions, self._opening = state, {}, threading.Lock()

    def post(self, requests: Sequence[Request[T]], control: Request[Any]) -> list[T]:
        """Return what each request reads, in order. The first final failure, or an interrupt, cancels the rest.

        control: a request that a working server answers. It is sent when another fails, to tell whose fault that is.
            If it is answered, the failure is a `ModelError`. If not, it is a `ModelUnavailableError`.
        """
        token, session = self._prepared()
        future = asyncio.run_coroutine_threadsafe(session.post_all(requests, control, token), session.loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def post_each(self, requests: Iterable[Request[T]], deliver: Callable[[int, T], None], budget: Budget) -> None:
        """Post requests that cost money: no control is sent, and each attempt is taken from `budget`.

        `deliver` gets each request's position and what it read, in this thread, before another takes its place. After
        a final failure nothing more is sent, but the attempts under way are delivered. An interrupt cancels them.
        """
        token, session = self._prepared()
        waiting, errors = enumerate(requests), list[BaseException]()
        under_way: dict[concurrent.futures.Future[T], int] = {}
        try:
            while True:
                for position, request in itertools.islice(waiting, self._options.concurrency - len(under_way)):
                    posting = session.post_one(request, budget, token)
                    under_way[asyncio.run_coroutine_threadsafe(posting, session.loop)] = position
                if not under_way:
                    break
                for future in concurrent.futures.wait(under_way, return_when="FIRST_COMPLETED").done:
                    position, error = under_way.pop(future), future.exception()
                    if error is None:
                        deliver(position, future.result())
                        continue
                    if isinstance(error, ModelError):
                        error.row = position
                    errors.append(error)
                    waiting = enumerate(())
        finally:
            for future in under_way:
                future.cancel()
        if errors:
            raise budget.failure or errors[0]

    def _prepared(self) -> tuple[Token, "_Session"]:
        try:
            return Token(self._options), self._session()
        except InputError as error:  # As on a worker that lacks the variable or the file.
            raise ModelUnavailableError(str(error)) from None

    def _session(self) -> "_Session":
        with self._opening:
            if (process := os.getpid()) not in self._sessions:
                session = self._sessions[process] = _Session(self.url, self._options)
                weakref.finalize(self, session.close).atexit = False
            return self._sessions[process]


class _Session:
    """One process's connections to a server. Only the thread of `loop` touches its state."""

    def __init__(self, url: str, options: TransportOptions) -> None:
        self._url, self._options = url, options
        self._client = httpx.AsyncClient(
            headers={"Accept": "application/json", "Accept-Encoding": "identity", "Content-Type": "application/json"},
            verify=_trusted(options),
            proxy=options.proxy,
            timeout=options.timeout,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=options.concurrency),
            follow_redirects=False,
            trust_env=False,
        )
        self._client.headers.update(options.headers)
        self._slots = asyncio.Semaphore(options.concurrency)
        self._paused_until, self._successes = 0.0, 0
        #: Why each call that found the server unavailable ended.
        self._outages: list[str] = []
        for name in ("httpx", "httpcore.http11"):
            logging.getLogger(name).addFilter(_hide_token)
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self._run, name="cfcore-http", daemon=True).start()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.get_loop().run_forever()
            runner.run(self._client.aclose())

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)

    async def post_all(self, requests: Sequence[Request[T]], control: Request[Any], token: Token) -> list[T]:
        _token.set(token)
        earlier, errors = len(self._outages), list[Exception]()

        async def post(request: Request[T]) -> T:
            async with self._slots:
                if len(self._outages) > earlier:  # Another thread's call has just used up its retries.
                    raise ModelUnavailableError(self._outages[-1])
                try:
                    return await self._judged(request, control)
                except ModelUnavailableError as error:
                    self._outages.append(str(error))
                    raise
                except ModelError:
                    raise
                except Exception as error:  # The fault is on this side, so it says nothing of the model.
                    message = f"A request to {self._url} could not be made: {_quoted(describe_error(error))}"
                    raise ModelUnavailableError(message) from None

        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(post(request)) for request in requests]
        except ExceptionGroup as failed:
            errors += failed.exceptions
        if errors:
            raise _detached(min(errors, key=lambda error: isinstance(error, ModelError)))  # An outage goes first.
        return [task.result() for task in tasks]

    async def post_one(self, request: Request[T], budget: Budget, token: Token) -> T:
        _token.set(token)
        async with self._slots:
            with budget.closed_on_failure():
                try:
                    return (await self._retried(request, None, budget))[0]
                except Exception as error:
                    _detached(error)
                    raise

    async def _judged(self, request: Request[T], control: Request[Any], *, is_last: bool = False) -> T:
        """Blame a request for its failure only if the server then answers the control."""
        try:
            return (await self._retried(request, control))[0]
        except ModelError:
            if not await self._await_answer(control) or is_last:
                raise
        # The control failed at first, so the request may have met the same trouble.
        return await self._judged(request, control, is_last=True)

    async def _await_answer(self, control: Request[Any]) -> int:
        """Return how often the control failed before it was answered."""
        try:
            return (await self._retried(control, None))[1]
        except ModelError as error:
            raise ModelUnavailableError(f"A request failed, and so did a control with one input. {error}") from None

    async def _retried(
        self, request: Request[T], control: Request[Any] | None, budget: Budget | None = None
    ) -> tuple[T, int]:
        """Return what the request reads, and how often it had to back off."""
        waits = crashes = 0
        while True:
            successes = self._successes
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if budget:
                budget.spend()
            try:
                return await self._attempt(request), waits
            except _Transient as transient:
                failure = transient
            if failure.wait is not None or failure.status == 429:
                self._pause(failure, waits)
            if failure.status == 429 and self._successes > successes:
                continue  # The server is at work, and only gave others their turn first.
            if control and failure.status == 500 and failure.wait is None:
                # That is how most servers report an exception. If an input caused it, waiting won't help.
                crashes, waits = crashes + 1, 0
                if crashes > self._options.retries:
                    raise HTTPStatusError(f"After {counted(crashes, 'attempt')}: {failure}")
                if crashes == 1:
                    await self._await_answer(control)  # This backs off for as long as the server fails.
            elif waits < self._options.retries:
                await asyncio.sleep(backoff(self._options, waits))
                waits += 1
            else:
                raise ModelUnavailableError(f"After {counted(waits + 1, 'attempt')}: {failure}")

    def _pause(self, failure: _Transient, retries: int) -> None:
        """Hold back every request, for as long as the server asks."""
        wait, limit = failure.wait or backoff(self._options, retries), self._options.max_wait
        if wait > limit:
            raise ModelUnavailableError(f"Retry-After asks for {wait:,.0f} s, but max_wait is {limit:g}. {failure}")
        self._paused_until = max(self._paused_until, time.monotonic() + wait)

    async def _attempt(self, request: Request[T]) -> T:
        response, content = await self._exchange(json.dumps(request.body, separators=(",", ":")))
        if not response.is_success:
            if (answer := request.read_error(response.status_code, content.decode(errors="replace"))) is not None:
                return answer
            raise self._status_error(response, content)
        try:
            result = request.read(_parsed(content, self._options.max_reply_bytes))
            if _token.get().is_in(result):
                raise ModelError("An answer repeats the token. If that is only a dummy, leave out token_env.")
        except (ModelError, ModelUnavailableError) as error:
            unreadable = _Transient if request.retry_unreadable else ReplyError
            kind = unreadable if isinstance(error, ModelError) else ModelUnavailableError
            raise kind(f"{_quoted(str(error), 1000)} {self._described(response, content)}") from None
        self._successes += 1
        return result

    async def _exchange(self, body: str) -> tuple[httpx.Response, bytearray]:
        """Return the response and its content, which ends soon after the limit on its size."""
        content, headers, options = bytearray(), _token.get().headers(), self._options
        try:
            async with (
                asyncio.timeout(options.timeout),
                self._client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > options.max_reply_bytes:
                        break
        except (TimeoutError, httpx.TimeoutException):
            raise _Transient(f"{self._url} gave no whole reply within the timeout of {options.timeout:g} s.") from None
        except (httpx.RequestError, OSError) as error:
            message = f"The request to {self._url} failed with {type(error).__name__}: {_quoted(str(error))}"
            if "CERTIFICATE_VERIFY_FAILED" in message:
                raise ModelUnavailableError(f"{message}. To trust a private authority, give ca_file.") from None
            raise _Transient(message) from None
        return response, content

    def _status_error(self, response: httpx.Response, content: bytearray) -> Exception:
        status, message = response.status_code, self._described(response, content)
        if status == 429 or response.is_server_error:
            return _Transient(message, status, retry_after(response.headers))
        if status in _REFUSALS:
            return HTTPStatusError(message)
        if response.is_redirect:
            place = _quoted(response.headers.get("location", "").partition("?")[0])
            return ModelUnavailableError(f"{self._url} redirects to {place!r} ({status}), and no redirect is followed.")
        if status in (401, 403):
            advice = "The server refuses the token." if self._options.token_env else "To send a token, give token_env."
            return ModelUnavailableError(f"{advice} {message}")
        return ModelUnavailableError(message)

    def _described(self, response: httpx.Response, content: bytearray) -> str:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
        text = content[: 20 * _EXCERPT].decode(errors="replace")
        return f"{self._url} answered {status}: {_quoted(text) or '(nothing)'}"


def _detached(error: Exception) -> Exception:
    """Drop the error that this one replaces. It may quote the token, and Dask pickles it even after ``from None``."""
    error.__context__ = None
    return error


def _parsed(content: bytearray, limit: int) -> Any:
    if len(content) > limit:
        raise ModelError(f"The reply is larger than max_reply_bytes, which is {limit:,}.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise ModelError(f"The reply is {'HTML, ' * content.lstrip().startswith(b'<')}not JSON.") from None


def _quoted(text: str, length: int = _EXCERPT) -> str:
    """Return the start of what a server wrote, on one line and without the token."""
    line = " ".join(_token.get().hidden(text[: 20 * length]).split())
    return printable(line[:length]) + "..." * (len(line) > length)


def _trusted(options: TransportOptions) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=options.ca_file) if options.ca_file else _public_authorities()
    except OSError as error:
        raise InputError(f"ca_file: {options.ca_file} cannot be read as certificates: {error}") from None


@functools.cache
def _public_authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context(trust_env=False)


def _hide_token(record: logging.LogRecord) -> bool:
    """httpx logs a reply's status line and headers, in which a server may repeat the token."""
    if token := _token.get(None):
        record.msg, record.args = token.hidden(record.getMessage()), ()
    return True
