"""Start process pools and Dask clients, and send tasks to their workers. What tasks share is sent only once."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from cfcore import Call, InputError, MissingDependencyError, PluginError
from cfcore.toolkit import Count, describe_error, in_process, installed_plugins, thread_count, validated

#: How many shared objects a worker keeps unpickled.
_MAX_UNPICKLED = 8
_CACHED: Any = type(functools.cache(len))


class _FreshPool(ProcessPoolExecutor):
    """Processes that are started for one run, and can import the modules beside its config."""


class _Payload(NamedTuple):
    digest: str
    #: The plugins that it needs: each one's package, version and description.
    needs: list[tuple[str, str, str]]


class Dispatcher:
    """Submits tasks to an executor, and gets the object that they share to its workers.

    Threads use the object as it is. Local processes read it from a file, and Dask's workers from the cluster.
    Any other executor is sent it with each task, though a worker unpickles it only once.
    """

    def __init__(self, executor: Any, own_modules: Callable[[], set[str]]) -> None:
        executor = executor.get_executor() if hasattr(executor, "get_executor") else executor
        if not isinstance(executor, Executor):
            raise InputError(
                f"executor must be a concurrent.futures.Executor or a Dask client, not a {type(executor).__name__}."
            )
        self._executor, self._find_own_modules = executor, own_modules
        self._client = getattr(executor, "_client", None)
        # Dask takes two equal calls for one, unless told that they may not be pure.
        self._dask_options = getattr(executor, "_kwargs", {}) | {"pure": False} if self._client else {}
        self._folder = tempfile.TemporaryDirectory(prefix="cfcore-")
        self._own_modules: set[str] = set()
        self._sent: dict[int, tuple[object, _Payload, Any]] = {}  # Holding an object keeps its id its own.

    def capacity(self) -> int:
        """How many calls to keep under way: one at work and one waiting, for each worker that there is now."""
        workers = sum(self._client.nthreads().values()) if self._client else getattr(self._executor, "_max_workers", 0)
        return 2 * (workers or thread_count())

    def submit(self, call: Call[Any]) -> Future[Any]:
        if isinstance(self._executor, ThreadPoolExecutor):
            return self._executor.submit(_run, call)
        if id(call.shared) not in self._sent:
            self._sent[id(call.shared)] = call.shared, *self._send(call.shared)
        _, payload, source = self._sent[id(call.shared)]
        rest = self._pickled(dataclasses.replace(call, shared=None))
        executor = self._client.get_executor(**self._dask_options) if self._client else self._executor
        return executor.submit(_serve, payload, source, rest)

    def answer(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise InputError(
                "A worker process died, perhaps for lack of memory. Finished work can be resumed."
            ) from error

    def close(self) -> None:
        self._sent.clear()
        self._folder.cleanup()

    def _send(self, shared: object) -> tuple[_Payload, object]:
        if not isinstance(self._executor, _FreshPool):
            self._own_modules = self._find_own_modules()
        content = self._pickled(shared)
        plugins = (
            each
            for each in installed_plugins().plugins
            if each.built_in or (each.imported and each.module.encode() in content)
        )
        needs = {
            each.package: (each.package, each.version, "cfcore" if each.built_in else str(each)) for each in plugins
        }
        # A function pickles as its name, so equal bytes may mean something else in another run.
        payload = _Payload(hashlib.sha256(self._folder.name.encode() + content).hexdigest(), list(needs.values()))
        if self._client:  # Unlike scattered data, a task's result outlives the worker that held it.
            return payload, self._client.submit(bytes, content, key=f"cfcore-{payload.digest}", **self._dask_options)
        if isinstance(self._executor, ProcessPoolExecutor):
            (path := Path(self._folder.name, payload.digest)).write_bytes(content)
            return payload, path
        return payload, content

    def _pickled(self, value: object) -> bytes:
        """Workers are sent the code of the modules beside a config: they lack them, or may hold an earlier run's."""
        modules = [sys.modules[name] for name in self._own_modules - cloudpickle.list_registry_pickle_by_value()]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(value)
            return file.getvalue()
        except Exception as error:
            raise InputError(
                f"Work cannot be sent to the workers: {describe_error(error)}. Make the model a function in a module "
                "that they have installed, and let that load what cannot be pickled."
            ) from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A function behind ``functools.cache`` would go by its name, even if its module goes by value."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED):
            top = str(value.__module__).partition(".")[0]
            if top in {"__main__", *cloudpickle.list_registry_pickle_by_value()} or "<locals>" in value.__qualname__:
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


_unpickled: dict[str, object] = {}
_unpickling = threading.Lock()
#: On a worker, the temporary folders that it has read from. A run that is killed cannot delete them itself.
_payload_folders: set[Path] = set()


def _serve(payload: _Payload, source: Path | bytes, rest: bytes) -> Any:
    """Run a call, on a worker."""
    with _unpickling:
        try:
            if payload.digest not in _unpickled:
                _require(payload)
                _payload_folders.update([source.parent] if isinstance(source, Path) else [])
                _unpickled[payload.digest] = pickle.loads(source.read_bytes() if isinstance(source, Path) else source)
            call = pickle.loads(rest)
        except ModuleNotFoundError as error:
            raise PluginError(
                f"A worker lacks the module {error.name!r}. Install it there, or start the worker beside it."
            ) from error
        shared = _unpickled[payload.digest] = _unpickled.pop(payload.digest)
        if len(_unpickled) > _MAX_UNPICKLED:
            del _unpickled[next(iter(_unpickled))]
    return _run(dataclasses.replace(call, shared=shared))


def _run(call: Call[Any]) -> Any:
    with in_process():
        return call()


def _require(payload: _Payload) -> None:
    for package, version, description in payload.needs:
        found = next((each.version for each in metadata.distributions(name=package)), None)
        if found != version:
            fault = f"has version {found} of" if found else "lacks"
            raise PluginError(f"A worker {fault} {description}. Install {package}=={version} there.")


@contextlib.contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    """Start a pool of `count` processes, which share out the CPUs and never outlive the run."""
    count = validated(Count, count, "--workers")
    threads = max(1, thread_count() // count)
    pool = _FreshPool(count, multiprocessing.get_context("spawn"), _start_worker, (threads,))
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
            for folder in list(_payload_folders):
                shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextlib.contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    """Connect to the Dask scheduler at `address`, and wait for it to have a worker."""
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
