"""Ask questions that only a new process can answer."""

import dataclasses
import functools
import os
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import SkipTest, mock

import numpy as np

from cfcore.errors import ConformanceError, summarise
from cfcore.testing.specimen import Answers, Specimen, answers_of

# Questions and answers go by file, since a plugin may print.
_FRAME = """
import pathlib, pickle, sys
file = pathlib.Path(sys.argv[1])
sys.path[:], question = pickle.loads(file.read_bytes())
{}
file.write_bytes(pickle.dumps(answer))
"""


def ask(code: str, question: object, timeout: float | None = None) -> Any:
    """Run code that sets ``answer`` from ``question``, in a process with another hash seed."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "exchange")).write_bytes(pickle.dumps((sys.path, question)))
        done = subprocess.run(
            [sys.executable, "-P", "-c", _FRAME.format(code), file],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ConformanceError(f"A new process stopped with status {done.returncode}. {cause}")
        return pickle.loads(file.read_bytes())


@dataclasses.dataclass
class Visit:
    """What became of a pickled component in a new process."""

    #: Who seeded a global random generator, imports included. Mere draws are let be: libraries make them on import.
    reseeding: list[str] = dataclasses.field(default_factory=list)
    answers: Answers = dataclasses.field(default_factory=dict)
    error: str | None = None
    #: False for a class that only the first process has, as one in a script or a notebook.
    importable: bool = True


class Elsewhere:
    """One new process for all the specimens of a run, since its imports and compiling may be slow."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self._specimens = specimens

    def visit(self, specimen: Specimen) -> Visit:
        if (visit := self._visits.get(self._specimens.index(specimen))) is None:
            raise SkipTest("it must keep its contract and pickle first")
        if not visit.importable:
            raise SkipTest("another process cannot import its class")
        return visit

    @functools.cached_property
    def _visits(self) -> dict[int, Visit]:
        parcels = {}
        for at, specimen in enumerate(self._specimens):
            try:
                parcels[at] = (
                    list(specimen.answers),
                    type(specimen.component).__module__,
                    pickle.dumps(specimen.build()),
                )
            except Exception:  # Other rules say why.
                continue
        return dict(ask(f"from {__name__} import receive; answer = receive(question)", parcels)) if parcels else {}


def receive(parcels: Mapping[int, tuple[list[str], str, bytes]]) -> dict[int, Visit]:
    return {at: _visit(*parcel) for at, parcel in parcels.items()}


def _watching(module: ModuleType, log: list[str]) -> AbstractContextManager[object]:
    original = module.seed

    def seed(*args: Any, **kwargs: Any) -> None:
        log.append(f"{sys._getframe(1).f_globals.get('__name__')} calls {module.__name__}.seed.")
        original(*args, **kwargs)

    return mock.patch.object(module, "seed", seed)


def _visit(labels: list[str], module: str, pickled: bytes) -> Visit:
    visit = Visit()
    try:
        with _watching(random, visit.reseeding), _watching(np.random, visit.reseeding):
            visit.answers = answers_of(pickle.loads(pickled), labels)
    except (Exception, SystemExit) as error:
        visit.error = summarise(error)
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        visit.importable = module != "__main__" and not f"{module}.".startswith(f"{absent}.")
    return visit
