"""The executors that the command line offers."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor

from cfcore import InputError, MissingDependencyError
from cfcore.toolkit import Count, thread_count, validated
from cfcore_workers.dispatch import FreshPool, payload_folders


@contextlib.contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    """Start a pool of `count` processes, which share out the CPUs and never outlive the run."""
    count = validated(Count, count, "--workers")
    threads = max(1, thread_count() // count)
    pool = FreshPool(count, multiprocessing.get_context("spawn"), _start_worker, (threads,))
    others = set(multiprocessing.active_children())
    try:
        yield pool
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()  # After Ctrl-C, a call under way could take hours.
        pool.shutdown(cancel_futures=True)


def _start_worker(threads: int) -> None:
    os.environ["CFCORE_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            for folder in list(payload_folders):
                shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextlib.contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise MissingDependencyError(
            "--scheduler needs Dask. In a clone of cfcore, run: pip install '.[dask]'"
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} has no workers. Start some with 'dask worker {address}'."
            ) from None
        yield client.get_executor()
