"""A component under test, and the answers that it gives."""

import contextlib
import functools
import math
import random
import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from unittest import SkipTest

import numpy as np

from cfcore import CfcoreWarning, Component, to_config
from cfcore.toolkit import describe_error, installed_plugins
from cfcore_authoring.conformance.exercises import Exercise, exercises

#: By the label of the exercise.
Answers: TypeAlias = dict[str, Any]


class ComponentUnderTest:
    """`build` gives the component: a new one each time, if it can."""

    def __init__(self, label: str, build: Callable[[], Component]) -> None:
        self._label, self._build = label, build

    def __str__(self) -> str:
        return self._label

    def build(self) -> Component:
        with sandbox():
            return self._build()

    @functools.cached_property
    def first_run(self) -> tuple[Component, Answers, dict[str, str]]:
        """The component, its answers, and why it refused each other exercise."""
        component, answers, refusals = self.build(), {}, {}
        for exercise in exercises(component):
            try:
                answers[exercise.label] = perform(component, exercise)
            except (Exception, SystemExit) as error:
                error.add_note(f"(On {exercise.label}.)")
                refusable = exercise.refusable and exercise.after not in answers
                if not (refusable and isinstance(error, ValueError | NotImplementedError)):
                    raise
                refusals[exercise.label], refusal = describe_error(error), error
        if not answers:
            raise refusal
        return component, answers, refusals

    @functools.cached_property
    def works(self) -> bool:
        try:
            return bool(self.first_run)
        except (Exception, SystemExit):
            return False

    @property
    def component(self) -> Component:
        """The component after its first run."""
        return self._sound_run()[0]

    @property
    def answers(self) -> Answers:
        return self._sound_run()[1]

    def _sound_run(self) -> tuple[Component, Answers, dict[str, str]]:
        if not self.works:
            raise SkipTest("it must keep its contract first")
        return self.first_run

    def exercises(self) -> list[Exercise]:
        """Return the exercises that it takes, with new inputs."""
        return [each for each in exercises(self.component) if each.label in self.answers]

    def departure(self, component: Component) -> str | None:
        """Say where `component` first answers otherwise than the first run did."""
        return difference(self.answers, answers_of(component, self.answers))

    @functools.cached_property
    def unrepeatable(self) -> str | None:
        """Where a later run differs from the first, if one does."""
        return self.departure(self.component) or self.departure(self.build())


def perform(component: Component, exercise: Exercise) -> Any:
    with sandbox():
        return exercise.call(component, **exercise.inputs)


def answers_of(component: Component, labels: Iterable[str]) -> Answers:
    return {each.label: perform(component, each) for each in exercises(component) if each.label in labels}


@contextlib.contextmanager
def sandbox() -> Iterator[None]:
    """Fix what an answer may rightly depend on, and silence what a result would hold as notes."""
    with installed_plugins().find("settings", "locale").load()("en_US"), warnings.catch_warnings():
        warnings.simplefilter("ignore", CfcoreWarning)
        yield


def difference(first: object, second: object) -> str | None:
    """Say where two answers first differ by more than rounding."""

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


_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 80


def random_states() -> dict[str, object]:
    """Return the state of each global random generator."""
    return {"random": random.getstate(), "numpy.random": to_config(np.random.get_state())}  # noqa: NPY002


@contextlib.contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seed the global random generators, and put them back as they were."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
