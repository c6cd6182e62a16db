"""Run the exercises on a component and record its outputs, in this process and in a new one."""

import contextlib
import dataclasses
import functools
import math
import os
import pickle
import random
import reprlib
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from unittest import SkipTest, mock

import numpy as np

from cfcore import CfcoreWarning, Component, ConformanceError, to_config
from cfcore.toolkit import describe_error, installed_plugins
from cfcore_authoring.conformance.exercises import exercises

#: The output of each exercise, by its label.
Outputs: TypeAlias = dict[str, Any]

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 80
# The argument and the result go through a file, since a plugin may print.
_SCRIPT = """
import pathlib, pickle, sys
file = pathlib.Path(sys.argv[1])
sys.path[:], argument = pickle.loads(file.read_bytes())
{}
file.write_bytes(pickle.dumps(result))
"""


class Run(NamedTuple):
    component: Component
    outputs: Outputs
    #: Why it refused each exercise that has no output.
    refusals: dict[str, str]


class SubprocessRun(NamedTuple):
    outputs: Outputs
    error: str | None
    #: The modules whose global generator was seeded. Draws are ignored, since libraries make them on import.
    seeded: list[str]


@dataclasses.dataclass(eq=False)
class ComponentUnderTest:
    """A component and its recorded outputs. `factory` returns a new instance each time, if it can."""

    label: str
    kind: str
    factory: Callable[[], Component]
    #: Runs the components that are checked together in one new process, since imports and compiling may be slow.
    run_all_in_subprocess: Callable[[], Mapping[int, SubprocessRun | None]] = dict

    def build(self) -> Component:
        with fixed_environment():
            return self.factory()

    @functools.cached_property
    def first_run(self) -> Run | BaseException:
        """The first run of all its exercises, or the error that stopped it."""
        try:
            run = Run(self.build(), {}, {})
            for exercise in exercises(run.component):
                try:
                    with fixed_environment():
                        run.outputs[exercise.label] = exercise.call(run.component, **exercise.inputs)
                except (Exception, SystemExit) as error:
                    error.add_note(f"(On {exercise.label}.)")
                    refusable = exercise.refusable and exercise.after not in run.outputs
                    if not (refusable and isinstance(error, ValueError | NotImplementedError)):
                        raise
                    run.refusals[exercise.label], refusal = describe_error(error), error
        except (Exception, SystemExit) as error:
            return error
        return refusal if run.refusals and not run.outputs else run

    @property
    def run(self) -> Run:
        """The first run. If that failed, the rule that asks for it is skipped."""
        if isinstance(self.first_run, BaseException):
            raise SkipTest("it must keep its contract first")
        return self.first_run

    def mismatch(self, component: Component) -> str | None:
        """Say where the outputs of `component` first differ from those of the first run."""
        return difference(self.run.outputs, outputs_of(component, self.run.outputs))

    @functools.cached_property
    def unrepeatable(self) -> str | None:
        """Where a later run differs from the first, if one does."""
        return self.mismatch(self.run.component) or self.mismatch(self.build())

    def subprocess_run(self) -> SubprocessRun:
        if id(self) not in (runs := self.run_all_in_subprocess()):
            raise SkipTest("it must keep its contract and pickle first")
        if (run := runs[id(self)]) is None:
            raise SkipTest("another process cannot import its class")
        return run


def outputs_of(component: Component, labels: Iterable[str]) -> Outputs:
    with fixed_environment():
        return {
            each.label: each.call(component, **each.inputs) for each in exercises(component) if each.label in labels
        }


@contextlib.contextmanager
def fixed_environment() -> Iterator[None]:
    """Fix the locale, which an output may depend on, and silence the warnings that a result would hold as notes."""
    with installed_plugins().find("settings", "locale").load()("en_US"), warnings.catch_warnings():
        warnings.simplefilter("ignore", CfcoreWarning)
        yield


def difference(first: object, second: object) -> str | None:
    """Say where two outputs first differ by more than rounding."""

    def compare(one: Any, other: Any, place: str) -> Iterator[str]:
        if isinstance(one, Mapping) and isinstance(other, Mapping) and one.keys() == other.keys():
            for key in one:
                yield from compare(one[key], other[key], f"{place}, {key}" if place else key)
        elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
            for pair in zip(one, other, strict=True):
                yield from compare(*pair, place)
        elif one != other and not (type(one) is type(other) is float and math.isclose(one, other, abs_tol=1e-12)):
            yield f"{place}: {_BRIEF.repr(one)}, then {_BRIEF.repr(other)}"

    return next(compare(to_config(first), to_config(second), ""), None)


def in_subprocess(code: str, argument: object, timeout: float | None = None) -> Any:
    """Run code that sets ``result`` from ``argument``, in a process with another hash seed."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "exchange")).write_bytes(pickle.dumps((sys.path, argument)))
        done = subprocess.run(
            [sys.executable, "-P", "-c", _SCRIPT.format(code), file],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ConformanceError(f"A new process stopped with status {done.returncode}. {cause}")
        return pickle.loads(file.read_bytes())


def run_in_subprocess(subjects: Sequence[ComponentUnderTest]) -> dict[int, SubprocessRun | None]:
    """Return, by ``id``, the run of each that can be pickled. It is None if only this process has the class."""
    jobs = {}
    for subject in subjects:
        with contextlib.suppress(Exception):  # Other rules report the cause.
            module = type(subject.run.component).__module__
            jobs[id(subject)] = pickle.dumps(subject.build()), module, list(subject.run.outputs)
    code = f"from {__name__} import _run_pickle; result = {{key: _run_pickle(*job) for key, job in argument.items()}}"
    return dict(in_subprocess(code, jobs)) if jobs else {}


def _run_pickle(content: bytes, module: str, labels: list[str]) -> SubprocessRun | None:
    outputs, failure = {}, None
    with (
        mock.patch.object(random, "seed", wraps=random.seed) as python_seed,
        mock.patch.object(np.random, "seed", wraps=np.random.seed) as numpy_seed,
    ):
        try:
            outputs = outputs_of(pickle.loads(content), labels)
        except (Exception, SystemExit) as error:
            absent = error.name if isinstance(error, ModuleNotFoundError) else None
            if module == "__main__" or f"{module}.".startswith(f"{absent}."):
                return None
            failure = describe_error(error)
    return SubprocessRun(outputs, failure, ["random"] * python_seed.called + ["numpy.random"] * numpy_seed.called)
