"""Run calls here or on the run's executor, and keep their answers in its checkpoints."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np

from cfcore.progress import progress
from cfcore.work.reuse import Reuse, Stale

if TYPE_CHECKING:
    from cfcore.context import Context
    from cfcore.work.shipping import Courier

R = TypeVar("R")


def same_arrays(stored: Any, fresh: Any) -> bool:
    """Say whether two lists of arrays are equal, but for the last digits of floats."""

    def same(one: Any, other: Any) -> bool:
        if one.shape == other.shape and one.dtype.kind == other.dtype.kind == "f":
            return np.allclose(one, other, rtol=1e-6, atol=0, equal_nan=True)
        return np.array_equal(one, other) or not (one.size or other.size)

    return len(stored) == len(fresh) and all(map(same, stored, fresh))


@dataclasses.dataclass(frozen=True)
class Call(Generic[R]):
    """``function(shared, *arguments, *hints)``, which must depend on nothing else."""

    function: Callable[..., R]
    #: What many calls have in common, such as a model or a large array. A worker is sent it once.
    shared: Any
    arguments: tuple[Any, ...] = ()
    #: Further arguments that can only save time, so that a checkpoint holds whatever they are.
    hints: tuple[Any, ...] = ()
    #: Whether to checkpoint the answer. It must then be a list of arrays.
    kept: bool = False
    #: Says whether a checkpoint agrees with the answer that the call gives now. Hints may make the two unequal.
    agree: Callable[[Any, Any], bool] = same_arrays

    def __call__(self) -> R:
        return self.function(self.shared, *self.arguments, *self.hints)


@dataclasses.dataclass(frozen=True)
class _Session:
    courier: "Courier | None" = None
    reuse: Reuse | None = None


# A context variable, because a detector's fit(X) has no argument to pass an executor in.
_session = ContextVar("cfcore_session", default=_Session())  # noqa: B039 (it is frozen)


@contextlib.contextmanager
def _in(session: _Session) -> Iterator[None]:
    token = _session.set(session)
    try:
        yield
    finally:
        _session.reset(token)


def in_place() -> contextlib.AbstractContextManager[None]:
    """Neither spread nor checkpoint the work inside: it is part of a call, or it is being timed."""
    return _in(_Session())


@contextlib.contextmanager
def working(executor: Executor | None, reuse: Reuse | None = None, context: "Context | None" = None) -> Iterator[None]:
    """Let the work inside use these. What is None stays as it was. `context` has the modules that workers lack."""
    outer = _session.get()
    with contextlib.ExitStack() as stack:
        courier = outer.courier
        if executor is not None:
            from cfcore.work.shipping import Courier

            courier = stack.enter_context(contextlib.closing(Courier(executor, context)))
        stack.enter_context(_in(_Session(courier, reuse or outer.reuse)))
        yield


def current_reuse() -> Reuse | None:
    return _session.get().reuse


def spread(calls: Iterable[Call[R]]) -> Iterator[tuple[int, R]]:
    """Yield each call's number and answer, as they finish. Calls are drawn only as workers are ready for them.

    Without an executor they run here, in order. So does a lone call, for which a worker would gain nothing.
    """
    courier, reuse = _session.get().courier, _session.get().reuse
    waiting = iter(calls)
    head = list(itertools.islice(waiting, 2 if courier else 0))
    capacity = courier.capacity() if courier and len(head) > 1 else 0
    running: dict[Future[R], tuple[int, bytes | None, Callable[[R], bool] | None]] = {}

    def finished(number: int, key: bytes | None, agrees: Callable[[R], bool] | None, answer: R) -> tuple[int, R]:
        if agrees and not agrees(answer):
            raise Stale
        if reuse and key and not agrees:
            reuse.checkpoints.put(key, answer)
        return number, answer

    def collect(room: int) -> Iterator[tuple[int, R]]:
        while courier and len(running) > room:
            # An answer that is in must not be lost to another call's error.
            for future in sorted(
                wait(running, return_when=FIRST_COMPLETED).done, key=lambda each: bool(each.exception())
            ):
                yield finished(*running.pop(future), courier.answer(future))

    try:
        for number, call in enumerate(itertools.chain(head, waiting)):
            key = reuse.key(call) if reuse and call.kept else None
            stored = reuse.checkpoints.get(key) if reuse and key else None
            agrees = functools.partial(call.agree, stored.answer) if stored else None
            if reuse and stored and not reuse.is_sampled(call, stored):
                yield number, cast(R, stored.answer)
            elif courier and capacity:
                running[courier.submit(call)] = number, key, agrees
                yield from collect(capacity - 1)
            else:
                with in_place():
                    answer = call()
                yield finished(number, key, agrees, answer)
        yield from collect(0)
    finally:
        for future in running:
            future.cancel()


def in_order(calls: Iterable[Call[list[R]]], description: str, rows: int) -> list[list[R]]:
    """Return every answer, and show progress. The first part of an answer has an item for each row of its batch."""
    answers: dict[int, list[Any]] = {}
    with progress(description, rows) as advance:
        for number, answer in spread(calls):
            answers[number] = answer
            advance(len(answers[number][0]))
    return [answers[number] for number in sorted(answers)]
