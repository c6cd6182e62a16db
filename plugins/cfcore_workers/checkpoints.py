"""Store the answers of a run's tasks in SQLite, and reuse them once a sample has been computed again and agrees.

SQLite leaves each answer whole or absent, even if the process is killed or the disk is full.
"""

import contextlib
import functools
import io
import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Call, InputError
from cfcore.toolkit import StaleCheckpoints, cache_key, content_hash, require_writable
from cfcore_workers.locking import FILE_NAME, raise_if_locked

FORMAT_VERSION = 1
#: A run whose config is refused deletes its new checkpoints, unless they took more tasks or seconds than this.
_FEW_CALLS, _FEW_SECONDS = 8, 60
#: One checkpoint in this many is computed again.
_ONE_IN = 10


class Checkpoints:
    """The checkpoints in `folder`. They are always stored, and read only to `resume`. The file is locked while open."""

    def __init__(self, folder: Path, resume: bool) -> None:
        self._path, self.resume = folder / FILE_NAME, resume
        self._is_new, self._claimed = not self._path.exists(), False
        self._connection: sqlite3.Connection | None = None
        #: The number of this run, with which it marks each answer that it stores.
        self._run = 0
        #: The keys of the earlier runs' answers that it has read.
        self._read: set[bytes] = set()
        self._stored, self._started = 0, time.monotonic()

    def get(self, key: bytes) -> tuple[list[NDArray[Any]], int] | None:
        """Return an earlier run's answer, which is yet to be verified, and the number of that run."""
        with self._opened() as database:
            query = "SELECT answer, run FROM calls WHERE key = ? AND run != ?"
            if not (self.resume and (row := database.execute(query, [key, self._run]).fetchone())):
                return None
        self._read.add(key)
        return _decoded(row[0]), row[1]

    def put(self, key: bytes, answer: Any) -> None:
        if (content := _encoded(answer)) is not None:
            with self._opened() as database:
                database.execute("INSERT OR REPLACE INTO calls VALUES (?, ?, ?)", [key, self._run, content])
            self._stored += 1

    def claim(self) -> None:
        """Open the file now, to learn before any work that the folder can be written in and is free."""
        with self._opened():
            self._claimed = True

    def unread(self) -> set[bytes]:
        """Return the keys of the earlier runs' answers that this one has not come to."""
        with self._opened() as database:
            return {key for [key] in database.execute("SELECT key FROM calls WHERE run != ?", [self._run])} - self._read

    def drop_unread(self) -> None:
        """Delete the `unread` answers. Call it only after the run: the user may just have forgotten to resume."""
        with self._opened() as database:
            database.executemany("DELETE FROM calls WHERE key = ?", ([key] for key in self.unread()))

    def drop_all(self) -> None:
        """Forget the earlier runs' answers, and go on as a run that doesn't resume."""
        self.resume, self._read = False, set()
        with self._opened() as database:
            database.execute("DELETE FROM calls WHERE run != ?", [self._run])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._connection:
            self._connection.close()
            refused = isinstance(error, InputError) and not self._claimed
            brief = self._stored <= _FEW_CALLS and time.monotonic() - self._started < _FEW_SECONDS
            if refused and self._is_new and self._run == 1 and (brief or not self._stored):
                with contextlib.suppress(OSError):
                    self._path.unlink()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            yield self._connection or self._open()
        except sqlite3.Error as error:
            raise_if_locked(error, self._path.parent)
            damaged = error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            raise InputError(
                f"{self._path} cannot be used: {error}.{' Delete it to start again.' * damaged}"
            ) from error

    def _open(self) -> sqlite3.Connection:
        require_writable(self._path.parent)
        database = self._connection = sqlite3.connect(self._path, timeout=0.5, isolation_level=None)
        for setting in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
            database.execute(f"PRAGMA {setting}")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(
                f"{self._path} has the format {version}, and this cfcore reads {FORMAT_VERSION}. Upgrade cfcore."
            )
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        database.execute("CREATE TABLE IF NOT EXISTS calls (key BLOB PRIMARY KEY, run INTEGER, answer BLOB)")
        self._run = 1 + (database.execute("SELECT max(run) FROM calls").fetchone()[0] or 0)
        return database


def _encoded(arrays: list[NDArray[Any]]) -> bytes | None:
    """Write arrays one after another, as .npy. Objects go as JSON; if that would change any, nothing is kept."""
    file = io.BytesIO()
    for array in arrays:
        if array.dtype.hasobject and not all(type(item) in (str, int, float, bool) for item in array.flat):
            return None
        file.write(b"o" if array.dtype.hasobject else b"a")
        np.save(file, np.array(json.dumps(array.tolist()).encode()) if array.dtype.hasobject else array)
    return file.getvalue()


def _decoded(content: bytes) -> list[NDArray[Any]]:
    file, arrays = io.BytesIO(content), []
    while kind := file.read(1):
        array = np.load(file)
        arrays.append(np.array(json.loads(array.item()), dtype=object) if kind == b"o" else array)
    return arrays


class Reuse:
    """One check's access to a run's checkpoints. `versions` goes into every key, and may grow during the check."""

    def __init__(self, store: Checkpoints, seed: int, versions: object) -> None:
        self.store, self.seed, self._versions = store, seed, versions
        self._shared: dict[int, tuple[object, str]] = {}  # Holding an object keeps its id its own.
        self._alike: Counter[str] = Counter()
        self._tasks: Counter[tuple[str, int]] = Counter()
        self._found: Counter[str] = Counter()
        self._sampled: Counter[str] = Counter()

    def begin(self, call: Call[Any]) -> tuple[Any, Callable[[Any], None]]:
        """Of the tasks on one shared object that one earlier run stored, the first and every tenth are run again."""
        if not (found := self.store.get(key := self._key(call))):
            return None, functools.partial(self.store.put, key)
        stored, run = found
        self._tasks[group := (self._shared_key(call.shared), run)] += 1
        self.count("other stored calls", 1, sampled := self._tasks[group] % _ONE_IN == 1)

        def verify(answer: Any) -> None:
            if not call.agree(stored, answer):
                raise StaleCheckpoints

        return None if sampled else stored, verify

    def unverified(self, calls: Iterable[Call[Any]]) -> dict[int, tuple[Any, int]]:
        found = (self.store.get(self._key(call)) for call in calls) if self.store.resume else ()
        return {position: each for position, each in enumerate(found) if each}

    def _key(self, call: Call[Any]) -> bytes:
        shared, arguments = self._shared_key(call.shared), content_hash(call.arguments)
        return bytes.fromhex(cache_key(self._versions, call.function, shared, arguments))

    def _shared_key(self, shared: object) -> str:
        """Two objects with one description, such as two models of one class, are told apart by their order."""
        if id(shared) not in self._shared:
            self._alike[key := cache_key(shared)] += 1
            self._shared[id(shared)] = shared, f"{key}-{self._alike[key]}"
        return self._shared[id(shared)][1]

    def count(self, what: str, found: int, sampled: int) -> None:
        self._found[what] += found
        self._sampled[what] += sampled

    def notes(self) -> list[str]:
        if not self._found:
            return ["Resumed, but no checkpoint fitted this check."] * self.store.resume
        amounts = (f"{count:,} {what} ({self._sampled[what]:,} sampled)" for what, count in self._found.items())
        return [
            f"Resumed, and reused {' and '.join(amounts)}. The sample was computed again, and agrees. A sample can't "
            "see a change that affects only answers outside it: after a change to a model or to what it reads, don't "
            "resume."
        ]
