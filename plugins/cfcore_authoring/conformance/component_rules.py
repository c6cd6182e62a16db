"""The rules that a component keeps."""

import functools
import json
import pickle
import re
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import SkipTest

import numpy as np

from cfcore import Component, Distance, Explainer, Floats, Generator, Metric, Perturbation, resolve, to_config
from cfcore.toolkit import content_hash, declared_parameters, installed_plugins, parameters_of, suggest
from cfcore_authoring.conformance.recorded_outputs import (
    ComponentUnderTest,
    answers_of,
    difference,
    global_seed,
    perform,
    random_states,
    sandbox,
)
from cfcore_authoring.conformance.rules import Remark, Rule
from cfcore_authoring.conformance.subprocess_checks import SecondProcess


def _contract(subject: ComponentUnderTest) -> Iterator[str | Remark]:
    component, answers, refusals = subject.first_run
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


def _reload(subject: ComponentUnderTest) -> Iterator[str]:
    kind = installed_plugins().kind_of(type(subject.component))
    assert kind
    config = json.loads(json.dumps(to_config(component := subject.build(), reveal=True), allow_nan=False))
    for name, value in config.items():
        if unsaved := re.search(r'"<(\w+\.[\w.<>]+)>"', json.dumps(value)):
            yield f"Its parameter {name} holds a {unsaved[1]}, which a result cannot record."
            return
    with sandbox():
        reloaded = resolve(kind.contract, json.loads(json.dumps(config)))
    if change := difference(to_config(component), to_config(reloaded)):
        yield f"Its parameters change on the way through JSON: {change}."
    elif not subject.unrepeatable and (change := subject.departure(reloaded)):
        yield f"Built again from {config}, it answers otherwise on {change}."


def _pickles(subject: ComponentUnderTest) -> Iterator[str]:
    for when, component in {"after use": subject.component, "when new": subject.build()}.items():
        copy = pickle.loads(pickle.dumps(component))
        if not subject.unrepeatable and (change := subject.departure(copy)):
            yield f"Pickled {when}, it answers otherwise on {change}."


def _parameters(component: Component) -> Any:
    return to_config({name: vars(component).get(name, value) for name, value in parameters_of(component).items()})


def _inputs(subject: ComponentUnderTest) -> Iterator[str]:
    exercises, component = subject.exercises(), subject.build()
    parameters = _parameters(component)
    for exercise in exercises:
        before = {name: content_hash(value) for name, value in exercise.inputs.items()}
        perform(component, exercise)
        yield from (f"It changed {name}." for name in before if content_hash(exercise.inputs[name]) != before[name])
    if change := difference(parameters, _parameters(component)):
        yield f"It changed its own parameter {change}."


def _seed(subject: ComponentUnderTest) -> Iterator[str]:
    if subject.unrepeatable:
        yield f"With one seed, two runs differ on {subject.unrepeatable}."


def _global_state(second_process: SecondProcess, subject: ComponentUnderTest) -> Iterator[str]:
    runs = []
    for seed in (2**31 - 1, 2**31 - 2):
        labels = subject.answers
        with global_seed(seed):
            before = random_states()
            runs.append(answers_of(subject.build(), labels))
            moved = [name for name, state in random_states().items() if state != before[name]]
        if moved:
            yield f"It seeds or draws from the global {' and '.join(moved)}."
            return
    if not subject.unrepeatable and (change := difference(*runs)):
        yield f"Its answer depends on the global seed, on {change}."
    else:
        yield from (f"On import or first use, {call}" for call in second_process.outcome(subject).reseeding)


def _other_process(second_process: SecondProcess, subject: ComponentUnderTest) -> Iterator[str]:
    outcome = second_process.outcome(subject)
    if outcome.error:
        yield f"In a new process, it raised {outcome.error}"
    elif not subject.unrepeatable and (change := difference(subject.answers, outcome.answers)):
        yield f"A new process answers otherwise on {change}."


def _bounds(subject: ComponentUnderTest) -> Iterator[str]:
    component = subject.component
    if "bounds" in declared_parameters(type(component)):
        raise SkipTest("bounds is a parameter here. To declare a range, write bounds = (low, high) with no annotation")
    bounds = getattr(component, "bounds", None)
    for label, answer in subject.answers.items() if bounds is not None else ():
        scores = answer.get("compute") or {"between": np.append(answer["within"], answer["across"])}
        ranges: Mapping[str, Any] = bounds if isinstance(bounds, Mapping) else dict.fromkeys(scores, bounds)
        for name, (low, high) in ranges.items():
            if name not in scores:
                yield f"bounds names {name!r}, which is not among its scores. {suggest(name, scores)}"
                continue
            values = np.append(scores[name], answer.get("per_instance", {}).get(name, []))
            for value in values[(values < low - 1e-9) | (values > high + 1e-9)][:1]:
                yield f"{name} is {value:.10g} on {label}, outside its bounds of {low:g} to {high:g}."


def _mismatch(found: Floats, due: Floats, scale: float) -> tuple[float, float] | None:
    """Return the first pair of values that rounding cannot explain. `scale` is that of a typical distance."""
    wrong = ~np.isclose(found, due, rtol=1e-6, atol=1e-5 * scale * (due == 0) + 1e-9 * scale)
    return (found[wrong][0], due[wrong][0]) if wrong.any() else None


def _symmetry(subject: ComponentUnderTest) -> Iterator[str]:
    for label, answer in subject.answers.items() if getattr(subject.component, "symmetric", False) else ():
        within, scale = answer["within"], np.median(answer["across"])
        if pair := _mismatch(within, within.T, scale):
            yield f"On {label}, d(a, b) is {pair[0]:.10g} but d(b, a) is {pair[1]:.10g}."
        if pair := _mismatch(within.diagonal(), np.zeros(len(within)), scale):
            yield f"On {label}, d(a, a) is {pair[0]:.10g}."


def _fast_paths(subject: ComponentUnderTest) -> Iterator[str]:
    mirrored = type(subject.component).pairwise is Distance.pairwise  # type: ignore[attr-defined]
    for label, answer in subject.answers.items():
        across = answer["across"]
        due = {"pairwise(A, B)": across, "pairwise_within": across, "paired(A, B)": across[:, :0:-1].diagonal()}
        # The default pairwise(A) trusts `symmetric`, whose own rule finds that fault.
        for method, values in (due if mirrored else due | {"pairwise(A)": answer["within"]}).items():
            if not subject.unrepeatable and (pair := _mismatch(answer[method], values, np.median(across))):
                yield f"On {label}, {method} gives {pair[0]:.10g} where between gives {pair[1]:.10g}."


def _batches(subject: ComponentUnderTest) -> Iterator[str]:
    for label, answer in subject.answers.items():
        if not subject.unrepeatable and (count := np.sum(answer["together"] != answer["alone"])):
            yield f"On {label}, {count} of {len(answer['alone'])} get another verdict when asked about alone."


def rules_for(kind: str, second_process: SecondProcess) -> list[Rule[ComponentUnderTest]]:
    """Return the rules of a kind of component, those that others rest on first."""
    rules = [
        Rule(
            "keeps its contract",
            _contract,
            "Return what the contract's docstring asks for. To refuse several channels, or a list of unequal series, "
            "raise ValueError. If the class cannot be built from its defaults, give it example_parameters.",
        ),
        Rule(
            "parameters reload",
            _reload,
            "Take every setting as a parameter that JSON can hold: numbers, text, lists, mappings and components. "
            "Name a function or an object by text, and look it up inside.",
        ),
        Rule(
            "pickles",
            _pickles,
            "Define the class at the top of a module, and keep lambdas, locks and open files out of its attributes. "
            "Workers get components by pickle.",
        ),
        Rule(
            "leaves its inputs untouched",
            _inputs,
            "Work on a copy: write x = x - 1, or x = x.copy() first, and not x -= 1 or x[0] = 1.",
        ),
        Rule(
            "repeats with a seed",
            _seed,
            "Take all chance from the rng or seed that the call is given, or make a generator from a seed parameter "
            "inside each call. Keep no state between calls. Start the name of a score that is a time with _.",
        ),
        Rule(
            "leaves global random state alone",
            functools.partial(_global_state, second_process),
            "Use the rng that the call is given, or numpy.random.default_rng(seed), and not the functions of random "
            "or numpy.random. Pass random_state to scikit-learn.",
        ),
        Rule(
            "answers alike in another process",
            functools.partial(_other_process, second_process),
            "Sort a set before drawing from it or looping over it, use zlib.crc32 in place of hash(), and keep what "
            "it needs in its attributes, not in globals.",
        ),
    ]
    bounds = Rule("stays within its bounds", _bounds, "Correct the formula, or widen or remove bounds.")
    own = {
        "metrics": [bounds],
        "distances": [
            bounds,
            Rule(
                "is symmetric if it says so",
                _symmetry,
                "Correct between, or remove symmetric = True, which lets cfcore skip d(b, a) and d(a, a).",
            ),
            Rule(
                "paired and pairwise equal between",
                _fast_paths,
                "Correct the override, or remove it: the default calls between for each pair.",
            ),
        ],
        "outlier_detectors": [
            Rule(
                "judges each series alone",
                _batches,
                "Learn every threshold and scale in fit. is_inlier must not compare the series that it is given.",
            )
        ],
    }
    return [*rules, *own.get(kind, ())]
