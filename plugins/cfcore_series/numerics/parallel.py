"""Spread work that releases the GIL over the CPUs."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cfcore.toolkit import thread_count

T = TypeVar("T")
R = TypeVar("R")


def thread_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return `function` of each item, in order.

    The calling thread works too: woken for each result, it would take a CPU from the others. The pool
    lasts for this call only, so a forked process never inherits one whose threads are gone.
    """
    if len(items) < 2 or (threads := min(thread_count(), len(items))) < 2:
        return [function(item) for item in items]
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}

    def take() -> tuple[int, T] | None:
        try:
            return waiting.popleft()
        except IndexError:
            return None

    def work() -> None:
        try:
            for index, item in iter(take, None):
                results[index] = function(item)
        finally:
            waiting.clear()  # After an error or Ctrl-C, wait only for the items under way.

    with ThreadPoolExecutor(threads - 1, thread_name_prefix="cfcore") as pool:
        helpers = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for helper in helpers:
        helper.result()
    return [results[index] for index in range(len(items))]


def batches(count: int, size: int) -> list[slice]:
    """Return consecutive slices that cover `count` items. Each holds up to `size` items, and at least one."""
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]
