"""Run a component in a second Python process, to see what depends on the hash seed or on global state."""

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

from cfcore import ConformanceError
from cfcore.toolkit import describe_error
from cfcore_authoring.conformance.recorded_outputs import Answers, ComponentUnderTest, answers_of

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
class Outcome:
    """What became of a pickled component in a new process."""

    #: Who seeded a global random generator, imports included. Mere draws are let be: libraries make them on import.
    reseeding: list[str] = dataclasses.field(default_factory=list)
    answers: Answers = dataclasses.field(default_factory=dict)
    error: str | None = None
    #: False for a class that only the first process has, as one in a script or a notebook.
    importable: bool = True


class SecondProcess:
    """One new process for all the subjects of a run, since its imports and compiling may be slow."""

    def __init__(self, subjects: Sequence[ComponentUnderTest]) -> None:
        self._subjects = subjects

    def outcome(self, subject: ComponentUnderTest) -> Outcome:
        if (outcome := self._outcomes.get(self._subjects.index(subject))) is None:
            raise SkipTest("it must keep its contract and pickle first")
        if not outcome.importable:
            raise SkipTest("another process cannot import its class")
        return outcome

    @functools.cached_property
    def _outcomes(self) -> dict[int, Outcome]:
        pickles = {}
        for at, subject in enumerate(self._subjects):
            try:
                pickles[at] = (
                    list(subject.answers),
                    type(subject.component).__module__,
                    pickle.dumps(subject.build()),
                )
            except Exception:  # Other rules say why.
                continue
        return dict(ask(f"from {__name__} import receive; answer = receive(question)", pickles)) if pickles else {}


def receive(pickles: Mapping[int, tuple[list[str], str, bytes]]) -> dict[int, Outcome]:
    return {at: _outcome(*pickled) for at, pickled in pickles.items()}


def _watching(module: ModuleType, log: list[str]) -> AbstractContextManager[object]:
    original = module.seed

    def seed(*args: Any, **kwargs: Any) -> None:
        log.append(f"it calls {module.__name__}.seed, or a library that it imports does.")
        original(*args, **kwargs)

    return mock.patch.object(module, "seed", seed)


def _outcome(labels: list[str], module: str, pickled: bytes) -> Outcome:
    outcome = Outcome()
    try:
        with _watching(random, outcome.reseeding), _watching(np.random, outcome.reseeding):
            outcome.answers = answers_of(pickle.loads(pickled), labels)
    except (Exception, SystemExit) as error:
        outcome.error = describe_error(error)
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        outcome.importable = module != "__main__" and not f"{module}.".startswith(f"{absent}.")
    return outcome
