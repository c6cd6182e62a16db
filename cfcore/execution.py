"""Run tasks in this process or on an executor, and store their answers as checkpoints."""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextvars import ContextVar
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from cfcore.parameters import Count, validated
from cfcore.progress import progress
from cfcore.registry import backend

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
    """A task for `spread`: the call ``function(shared, *arguments, *hints)``, which must depend on nothing else."""

    function: Callable[..., R]
    #: What many tasks have in common, such as a model or a large array. A worker is sent it once.
    shared: Any
    arguments: tuple[Any, ...] = ()
    #: Further arguments that only save time. They are no part of a checkpoint's key.
    hints: tuple[Any, ...] = ()
    #: Whether to checkpoint the answer. It must then be a list of arrays.
    kept: bool = False
    #: Says whether a checkpoint agrees with the answer that the call gives now. Hints may make the two unequal.
    agree: Callable[[Any, Any], bool] = same_arrays

    def __call__(self) -> R:
        return self.function(self.shared, *self.arguments, *self.hints)


class Dispatcher(Protocol):
    """What the "dispatcher" backend makes of an executor. `capacity` is how many tasks to keep under way."""

    def capacity(self) -> int: ...
    def submit(self, call: Call[R]) -> Future[R]: ...
    def answer(self, future: Future[R]) -> R: ...


class Reuse(Protocol):
    """What the "reuse" backend gives: one check's access to the checkpoints of its run."""

    seed: int

    def begin(self, call: Call[R]) -> tuple[R | None, Callable[[R], None]]:
        """Return a checkpoint that may stand for the task; or None, and a function to store or verify its answer."""

    def unverified(self, calls: Iterable[Call[R]]) -> dict[int, tuple[R, int]]:
        """Return, by position, each task's checkpoint and the number of the run that made it."""

    def count(self, what: str, found: int, sampled: int) -> None:
        """Record, for the result's notes, how many answers were reused and how many of them verified."""


# A context variable, because a detector's fit(X) has no argument to pass an executor in.
_current = ContextVar[tuple[Dispatcher | None, Reuse | None]]("cfcore_execution", default=(None, None))


@contextlib.contextmanager
def _using(dispatcher: Dispatcher | None, reuse: Reuse | None) -> Iterator[None]:
    token = _current.set((dispatcher, reuse))
    try:
        yield
    finally:
        _current.reset(token)


def in_process() -> contextlib.AbstractContextManager[None]:
    """Run the tasks inside in this process and without checkpoints, as when they are timed or part of another task."""
    return _using(None, None)


@contextlib.contextmanager
def using_executor(executor: Executor | None, own_modules: Callable[[], set[str]] = set) -> Iterator[None]:
    """Send the tasks inside to `executor`, if there is one. `own_modules` names the modules that its workers lack."""
    if executor is None:
        yield
        return
    dispatcher = backend("dispatcher")(executor, own_modules)
    with contextlib.closing(dispatcher), _using(dispatcher, current_reuse()):
        yield


def using_checkpoints(reuse: Reuse | None) -> contextlib.AbstractContextManager[None]:
    return _using(_current.get()[0], reuse or current_reuse())


def current_reuse() -> Reuse | None:
    return _current.get()[1]


def spread(calls: Iterable[Call[R]]) -> Iterator[tuple[int, R]]:
    """Run tasks on the current executor, and yield the position and answer of each as it finishes.

    Tasks are taken from `calls` only as workers are ready for them. Without an executor they run in this process, in
    order. So does a single task, for which a worker would gain nothing.
    """
    dispatcher, reuse = _current.get()
    waiting = iter(calls)
    head = list(itertools.islice(waiting, 2 if dispatcher else 0))
    capacity = dispatcher.capacity() if dispatcher and len(head) > 1 else 0
    running: dict[Future[R], tuple[int, Callable[[R], None] | None]] = {}

    def finished(number: int, checkpoint: Callable[[R], None] | None, answer: R) -> tuple[int, R]:
        if checkpoint:
            checkpoint(answer)
        return number, answer

    def collect(room: int) -> Iterator[tuple[int, R]]:
        while dispatcher and len(running) > room:
            done = wait(running, return_when=FIRST_COMPLETED).done
            # Errors come last, so that no finished answer is lost to another task's.
            for future in sorted(done, key=lambda each: bool(each.exception())):
                yield finished(*running.pop(future), dispatcher.answer(future))

    try:
        for number, call in enumerate(itertools.chain(head, waiting)):
            stored, checkpoint = reuse.begin(call) if reuse and call.kept else (None, None)
            if stored is not None:
                yield number, stored
            elif dispatcher and capacity:
                running[dispatcher.submit(call)] = number, checkpoint
                yield from collect(capacity - 1)
            else:
                with in_process():
                    answer = call()
                yield finished(number, checkpoint, answer)
        yield from collect(0)
    finally:
        for future in running:
            future.cancel()


def gather(calls: Iterable[Call[list[R]]], description: str, rows: int) -> list[list[R]]:
    """Like `spread`, but return the answers in order, with a progress bar of `rows`, counted by ``len(answer[0])``."""
    answers: dict[int, list[Any]] = {}
    with progress(description, rows) as advance:
        for number, answer in spread(calls):
            answers[number] = answer
            advance(len(answers[number][0]))
    return [answers[number] for number in sorted(answers)]


def thread_count() -> int:
    """Return ``CFCORE_THREADS``, or else the CPUs that affinity and container limits leave the process."""
    if setting := os.environ.get("CFCORE_THREADS"):
        return int(validated(Count, setting, "CFCORE_THREADS"))
    import joblib

    return int(joblib.cpu_count())


def spot_check(count: int, at_least: int, seed: int) -> NDArray[np.intp]:
    """Pick which of `count` stored answers to compute again: a stratified sample of a tenth, or `at_least` so many."""
    size = min(count, max(at_least, -(-count // 10)))
    edges = np.arange(size + 1) * count // max(size, 1)
    return np.random.default_rng(seed).integers(edges[:-1], edges[1:], dtype=np.intp)
