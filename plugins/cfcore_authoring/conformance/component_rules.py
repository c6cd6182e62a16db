"""The rules for components. Each one's docstring is the advice that is printed when it is broken."""

import json
import pickle
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import SkipTest

import numpy as np

from cfcore import Component, Distance, Explainer, Floats, Generator, Metric, Perturbation, resolve, to_config
from cfcore.toolkit import content_hash, declared_parameters, installed_plugins, parameters_of, suggest
from cfcore_authoring.conformance.exercises import EXERCISES, exercises
from cfcore_authoring.conformance.harness import ComponentUnderTest, difference, fixed_environment, outputs_of
from cfcore_authoring.conformance.rules import Remark, Rule, rule

_UNUSUAL_SEED = 1_870_349_221


@rule("can be built")
def _builds(subject: ComponentUnderTest) -> list[str]:
    """Make the class importable. If it cannot be built from its defaults, give it example_parameters."""
    if isinstance(subject.first_run, BaseException):
        raise subject.first_run
    return []


@rule("keeps its contract")
def _contract(subject: ComponentUnderTest) -> Iterator[str | Remark]:
    """Return what the contract's docstring asks for. To refuse several channels, or a list of unequal series, raise
    ValueError. If the class cannot be built from its defaults, give it example_parameters.
    """
    _builds.check(subject)
    component, answers, refusals = subject.run
    if isinstance(component, Metric):
        values = (value for answer in answers.values() for value in answer["compute"].values())
        if all(np.isnan(value).all() for value in values):
            yield "compute gave no number but NaN, on any sample."
    if isinstance(component, Perturbation) and not any(answers.values()):
        yield Remark("It varies none of the sample texts, so the rules below show little.")
    if isinstance(component, Explainer) and all(np.isnan(answer).all() for answer in answers.values()):
        yield Remark("It finds no counterfactual for any sample, so the rules below show little.")
    if isinstance(component, Generator) and answers["a draw of 200"] == answers["another seed"]:
        yield Remark("Two seeds give the same texts. If it draws at random, it must use the rng that it is given.")
    for label, reason in refusals.items():
        yield Remark(f"It refuses {label}: {reason}")


@rule("parameters reload")
def _reload(subject: ComponentUnderTest) -> Iterator[str]:
    """Use only parameters that JSON can hold, and components. Take a function or an object by its name."""
    kind = installed_plugins().kind_of(type(subject.run.component))
    assert kind
    config = json.loads(json.dumps(to_config(component := subject.build(), reveal=True), allow_nan=False))
    for name, value in config.items():
        if unsaved := re.search(r'"<(\w+\.[\w.<>]+)>"', json.dumps(value)):
            yield f"Its parameter {name} holds a {unsaved[1]}, which a result cannot record."
            return
    with fixed_environment():
        reloaded = resolve(kind.contract, json.loads(json.dumps(config)))
    if change := difference(to_config(component), to_config(reloaded)):
        yield f"Its parameters change on the way through JSON: {change}."
    elif not subject.unrepeatable and (change := subject.mismatch(reloaded)):
        yield f"Built again from {config}, it answers otherwise on {change}."


@rule("pickles")
def _pickles(subject: ComponentUnderTest) -> Iterator[str]:
    """Define the class at the top of a module, and keep lambdas, locks and open files out of its attributes."""
    for when, component in {"after use": subject.run.component, "when new": subject.build()}.items():
        copy = pickle.loads(pickle.dumps(component))
        if not subject.unrepeatable and (change := subject.mismatch(copy)):
            yield f"Pickled {when}, it answers otherwise on {change}."


def _parameters(component: Component) -> Any:
    return to_config({name: vars(component).get(name, value) for name, value in parameters_of(component).items()})


@rule("leaves its inputs untouched")
def _inputs(subject: ComponentUnderTest) -> Iterator[str]:
    """Work on a copy: write x = x - 1, or x = x.copy() first, and not x -= 1 or x[0] = 1."""
    labels, component = subject.run.outputs, subject.build()
    parameters = _parameters(component)
    for exercise in (each for each in exercises(component) if each.label in labels):
        before = {name: content_hash(value) for name, value in exercise.inputs.items()}
        with fixed_environment():
            exercise.call(component, **exercise.inputs)
        yield from (f"It changed {name}." for name in before if content_hash(exercise.inputs[name]) != before[name])
    if change := difference(parameters, _parameters(component)):
        yield f"It changed its own parameter {change}."


@rule("repeats with a seed")
def _seed(subject: ComponentUnderTest) -> Iterator[str]:
    """Draw only from the rng or seed that the call is given, or from a generator made from a seed parameter in each
    call. Keep no state between calls. Start the name of a score that is a time with _.
    """
    if subject.unrepeatable:
        yield f"With one seed, two runs differ on {subject.unrepeatable}."


def _random_states() -> dict[str, Any]:
    return {"random": random.getstate(), "numpy.random": np.random.get_state()}  # noqa: NPY002


@rule("leaves global random state alone")
def _global_state(subject: ComponentUnderTest) -> Iterator[str]:
    """Use the rng that the call is given, or numpy.random.default_rng(seed). Pass random_state to scikit-learn."""
    first, original = subject.run.outputs, _random_states()
    try:
        random.seed(_UNUSUAL_SEED)
        np.random.seed(_UNUSUAL_SEED)  # noqa: NPY002
        before = to_config(_random_states())
        reseeded = outputs_of(subject.build(), first)
        moved = [name for name, state in to_config(_random_states()).items() if state != before[name]]
    finally:
        random.setstate(original["random"])
        np.random.set_state(original["numpy.random"])  # noqa: NPY002
    if moved:
        yield f"It seeds or draws from the global {' and '.join(moved)}."
    elif not subject.unrepeatable and (change := difference(first, reseeded)):
        yield f"Its answer depends on the global seed, on {change}."
    else:
        for module in subject.subprocess_run().seeded:
            yield f"It, or a library that it imports, calls {module}.seed on import or on first use."


@rule("answers alike in another process")
def other_process(subject: ComponentUnderTest) -> Iterator[str]:
    """Sort a set before using its order, use zlib.crc32 in place of hash(), and keep no state in globals."""
    if (run := subject.subprocess_run()).error:
        yield f"In a new process, it raised {run.error}"
    elif not subject.unrepeatable and (change := difference(subject.run.outputs, run.outputs)):
        yield f"A new process answers otherwise on {change}."


@rule("stays within its bounds")
def _bounds(subject: ComponentUnderTest) -> Iterator[str]:
    """Correct the formula, or widen or remove bounds."""
    component = subject.run.component
    if "bounds" in declared_parameters(type(component)):
        raise SkipTest("bounds is a parameter here. To declare a range, write bounds = (low, high) with no annotation")
    bounds = getattr(component, "bounds", None)
    for label, answer in subject.run.outputs.items() if bounds is not None else ():
        scores = answer.get("compute") or {"between": np.append(answer["within"], answer["across"])}
        ranges: Mapping[str, Any] = bounds if isinstance(bounds, Mapping) else dict.fromkeys(scores, bounds)
        for name, (low, high) in ranges.items():
            if name not in scores:
                yield f"bounds names {name!r}, which is not among its scores. {suggest(name, scores)}"
                continue
            values = np.append(scores[name], answer.get("per_instance", {}).get(name, []))
            for value in values[(values < low - 1e-9) | (values > high + 1e-9)][:1]:
                yield f"{name} is {value:.10g} on {label}, outside its bounds of {low:g} to {high:g}."


def _first_mismatch(found: Floats, expected: Floats, scale: float) -> tuple[float, float] | None:
    """Return the first pair of values that rounding cannot explain. `scale` is that of a typical distance."""
    wrong = ~np.isclose(found, expected, rtol=1e-6, atol=1e-5 * scale * (expected == 0) + 1e-9 * scale)
    return (found[wrong][0], expected[wrong][0]) if wrong.any() else None


@rule("is symmetric if it says so")
def _symmetry(subject: ComponentUnderTest) -> Iterator[str]:
    """Correct between, or remove symmetric = True, which lets cfcore skip d(b, a) and d(a, a)."""
    for label, answer in subject.run.outputs.items() if getattr(subject.run.component, "symmetric", False) else ():
        within, scale = answer["within"], np.median(answer["across"])
        if pair := _first_mismatch(within, within.T, scale):
            yield f"On {label}, d(a, b) is {pair[0]:.10g} but d(b, a) is {pair[1]:.10g}."
        if pair := _first_mismatch(within.diagonal(), np.zeros(len(within)), scale):
            yield f"On {label}, d(a, a) is {pair[0]:.10g}."


@rule("paired and pairwise equal between")
def _fast_paths(subject: ComponentUnderTest) -> Iterator[str]:
    """Correct the override, or remove it: the default calls between for each pair."""
    mirrored = type(subject.run.component).pairwise is Distance.pairwise  # type: ignore[attr-defined]
    for label, answer in subject.run.outputs.items():
        across = answer["across"]
        expected = {"pairwise(A, B)": across, "pairwise_within": across, "paired(A, B)": across[:, :0:-1].diagonal()}
        # The default pairwise(A) trusts `symmetric`, whose own rule finds that fault.
        for method, values in (expected if mirrored else expected | {"pairwise(A)": answer["within"]}).items():
            if not subject.unrepeatable and (pair := _first_mismatch(answer[method], values, np.median(across))):
                yield f"On {label}, {method} gives {pair[0]:.10g} where between gives {pair[1]:.10g}."


@rule("judges each series alone")
def _batches(subject: ComponentUnderTest) -> Iterator[str]:
    """Learn every threshold and scale in fit. is_inlier must not compare the series that it is given."""
    for label, answer in subject.run.outputs.items():
        if not subject.unrepeatable and (count := np.sum(answer["together"] != answer["alone"])):
            yield f"On {label}, {count} of {len(answer['alone'])} get another verdict when asked about alone."


_OF_KIND = {"metrics": [_bounds], "distances": [_bounds, _symmetry, _fast_paths], "outlier_detectors": [_batches]}


def rules_for(kind: str) -> list[Rule]:
    """Return the rules that a kind of component can break, starting with those that the others depend on."""
    if kind in ("commands", "report_formats"):  # They are exercised, but their outputs need not repeat.
        return [_contract, _reload, _pickles]
    if kind not in EXERCISES:
        return [_builds, _reload, _pickles]
    return [_contract, _reload, _pickles, _inputs, _seed, _global_state, other_process, *_OF_KIND.get(kind, ())]
