"""Spread work that releases the GIL over the CPUs."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cfcore.parameters import Count, validated

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """Return ``CFCORE_THREADS``, or else the CPUs that affinity and container limits leave the process."""
    if setting := os.environ.get("CFCORE_THREADS"):
        return int(validated(Count, setting, "CFCORE_THREADS"))
    import joblib

    return int(joblib.cpu_count())


def thread_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return `function` of each item, in order.

    The pool lasts for this call only, so a forked process never inherits one whose threads are gone.
    """
    if len(items) < 2 or (threads := thread_count()) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads, thread_name_prefix="cfcore")
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)  # On Ctrl-C, wait only for the items under way.
