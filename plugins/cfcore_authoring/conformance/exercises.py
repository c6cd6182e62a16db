"""The calls that the kit makes on each kind of component, and the types and shapes that their outputs must have."""

import dataclasses
import itertools
import reprlib
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np

import cfcore
import cfcore_authoring.samples as samples
from cfcore import ConformanceError, Floats, Result, SeriesBatch
from cfcore.toolkit import as_list, describe_error, installed_plugins, keywords_for

SEED = 7
#: A perturbation that gives more variants of one text is taken not to stop.
MAX_VARIANTS = 100_000
_DRAWS = {"a draw of 1": (1, SEED), "a draw of 200": (200, SEED), "another seed": (200, SEED + 1)}
_CHANNELS = {"series of one channel": 1, "series of three channels": 3}
_RAGGED = "series of unequal length"
_PROSE = ("It is fine, but I don't like it.", "Mary flew from London to Paris with 3 bags.")
_TEXTS = (*samples.REVIEWS, *_PROSE, *samples.ODD_TEXTS)


@dataclasses.dataclass(frozen=True)
class Exercise:
    """``call(component, **inputs)`` returns plain data, or raises a `ConformanceError` if the output is malformed."""

    label: str
    call: Callable[..., Any]
    inputs: dict[str, Any]
    #: Whether a component may refuse these inputs with a ValueError, as long as it takes some others.
    refusable: bool = False
    #: The label of an exercise with the same layout. A component that accepted that one may not refuse this one.
    after: str | None = None


def exercises(component: cfcore.Component) -> list[Exercise]:
    """Return the exercises of the component's contract, with new inputs."""
    kind = installed_plugins().kind_of(type(component))
    return list(EXERCISES[kind.name](component)) if kind and kind.name in EXERCISES else []


def _require(condition: object, demand: str, answer: object) -> None:
    if not condition:
        shape = f" of shape {answer.shape}" if isinstance(answer, np.ndarray) else ""
        raise ConformanceError(f"{demand}, but got {reprlib.repr(answer)}{shape}.")


def _numbers(method: str, answer: object, *shapes: tuple[int, ...]) -> Floats:
    numbers = np.asarray(answer)
    wanted = " or ".join(f"numbers of shape {shape}" if shape else "a number" for shape in shapes)
    _require(numbers.dtype.kind in "biuf" and numbers.shape in shapes, f"{method} must return {wanted}", answer)
    return numbers.astype(np.float64)


def _batches(n: int, seed: int) -> dict[str, Any]:
    ragged = [one[:, : samples.STEPS - row % 5].copy() for row, one in enumerate(samples.series(n, 1, seed))]
    return {label: samples.series(n, channels, seed) for label, channels in _CHANNELS.items()} | {_RAGGED: ragged}


def _for_metric(metric: cfcore.Metric) -> Iterator[Exercise]:
    flat = samples.series(12, 1, seed=0)[:, 0], samples.series(40, 1, seed=1)[:, 0]
    deep = samples.series(12, 3, seed=0), samples.series(40, 3, seed=1)
    edits: dict[str, Callable[[Floats, int], Floats]] = {
        "": samples.counterfactuals,
        ", left unchanged": lambda X, start: X.copy(),
        ", changed out of all recognition": lambda X, start: -100.0 * start * X,
    }
    for (layout, arrays), (change, edit) in itertools.product(zip(_CHANNELS, (flat, deep), strict=True), edits.items()):
        X, X_train = map(np.copy, arrays)
        sets = np.stack([edit(X, start) for start in (4, 8, 12)], axis=1)
        X_cf = sets.copy() if metric.takes_sets else sets[:, 0].copy()
        predict = samples.classifier.predict
        keywords = {
            "model": samples.classifier,
            "X_train": X_train,
            "y": predict(X),
            "y_cf": predict(X_cf.reshape(-1, *X.shape[1:])).reshape(X_cf.shape[: 1 + metric.takes_sets]),
            "y_train": predict(X_train),
            "target": 1 - predict(X),
            "time_per_instance": np.linspace(0.1, 1, len(X)),
            "hardness_scores": np.linspace(0, 1, len(X_train)),
            "perturbed_inputs": np.stack([X + nudge for nudge in (0.01, -0.02, 0.03)], axis=1),
            "cf_sets": sets,
            "seed": SEED,
        }
        inputs = {"X": X, "X_cf": X_cf, **keywords, **metric.example_inputs(X.copy())}
        yield Exercise(layout + change, _score, inputs, refusable=True, after=layout)


def _score(metric: cfcore.Metric, X: Floats, X_cf: Floats, **keywords: Any) -> dict[str, dict[str, Floats]]:
    name = metric.name()
    _require(name and isinstance(name, str), "name() must return the score's name", name)
    for better in metric.better.values() if isinstance(metric.better, Mapping) else [metric.better]:
        _require(better in ("higher", "lower", None), "better must be 'higher', 'lower' or None", better)
    if lacking := [need for need in as_list(metric.needs) if need not in keywords]:
        raise ConformanceError(f"it needs {' and '.join(lacking)}, which its example_inputs must give.")
    answers = {}
    for method in ("compute", "per_instance"):
        call = getattr(metric, method)
        answer = call(X, X_cf, **keywords_for(call, keywords))
        if answer is not None or method == "compute":
            values = answer if isinstance(answer, Mapping) else {name: answer}
            shapes = [(), (len(X),)] if method == "compute" else [(len(X),)]
            answers[method] = {str(key): _numbers(method, value, *shapes) for key, value in values.items()}
    return answers


def _for_distance(distance: cfcore.Distance) -> Iterator[Exercise]:
    these, those = _batches(4, seed=0), _batches(5, seed=1)
    for label, A in these.items():
        A[2][...] *= 30
        A[3][...] *= 0.01
        yield Exercise(label, _distances, {"A": A, "B": those[label]}, refusable=True)


def _distances(distance: cfcore.Distance, A: SeriesBatch, B: SeriesBatch) -> dict[str, Floats]:
    def one_by_one(these: SeriesBatch, those: SeriesBatch) -> Floats:
        matrix = np.array([[_numbers("between", distance.between(a, b), ()) for b in those] for a in these])
        for value in matrix[~(np.isfinite(matrix) & (matrix >= 0))].tolist():
            clip = " (clip rounding errors with max(0, ...))" * (-1e-9 < value < 0)
            _require(False, f"between must return a finite number that is not negative{clip}", value)
        return matrix

    answers = {"within": one_by_one(A, A), "across": one_by_one(A, B)}
    try:
        fast = distance.pairwise(A), distance.pairwise(A, B), distance.paired(A, B[:0:-1])
        limits = np.full((len(A), len(B)), np.median(answers["across"]))
        within = _numbers("pairwise_within", distance.pairwise_within(A, B, limits.copy()), limits.shape)
    except ValueError as error:  # This is not a refusal, since between accepted these series.
        raise ConformanceError(f"between works, but paired or pairwise raised {describe_error(error)}") from error
    return answers | {
        "pairwise_within": np.where((within == np.inf) & (answers["across"] > limits), answers["across"], within),
        "pairwise(A)": _numbers("pairwise", fast[0], (len(A), len(A))),
        "pairwise(A, B)": _numbers("pairwise", fast[1], (len(A), len(B))),
        "paired(A, B)": _numbers("paired", fast[2], (len(A),)),
    }


def _for_detector(detector: cfcore.OutlierDetector) -> Iterator[Exercise]:
    trains, others = _batches(40, seed=1), _batches(64, seed=0)
    for label, X in others.items():
        # From typical to wild in small steps, so that some lie near any threshold.
        for row, noise in enumerate(np.geomspace(0.01, 5, len(X))):
            X[row][...] += np.random.default_rng(row).normal(0, noise, X[row].shape)
        yield Exercise(label, _detect, {"X_train": trains[label], "X": X}, refusable=True)


def _detect(detector: cfcore.OutlierDetector, X_train: SeriesBatch, X: SeriesBatch) -> dict[str, Floats]:
    fitted = detector.fit(X_train)
    _require(hasattr(fitted, "is_inlier"), "fit must return an object with is_inlier", fitted)

    def verdicts(batch: SeriesBatch) -> Floats:
        numbers = _numbers("is_inlier", answer := fitted.is_inlier(batch), (len(batch),))
        _require(np.isin(numbers, (0, 1)).all(), "is_inlier must return True or False for each series", answer)
        return numbers

    together = verdicts(X)
    if together[:8].mean() < 0.5 < together[-8:].mean():
        raise ConformanceError("is_inlier is False for typical series, and True for wild ones.")
    alone = [verdicts(X[row : row + 1]) for row in range(0, len(X), 8)]
    return {"verdicts": together, "together": together[::8], "alone": np.concatenate(alone)}


def _for_explainer(explainer: cfcore.Explainer) -> Iterator[Exercise]:
    for (label, channels), targeted in itertools.product(_CHANNELS.items(), (False, True)):
        X = samples.series(2, channels, seed=0)
        target = (1 - samples.classifier.predict(X)).tolist() if targeted else None
        inputs = {"X": X, "X_train": samples.series(20, channels, seed=1), "target": target}
        yield Exercise(label + ", with a target" * targeted, _explain, inputs, refusable=True)


def _explain(explainer: cfcore.Explainer, X: Floats, X_train: Floats, target: list[int] | None) -> Floats:
    model = cfcore.Model(samples.classifier)
    X_cf = _numbers("explain", explainer.explain(X, model, X_train, target=target, seed=SEED), X.shape)
    if type(explainer).prepare is not cfcore.Explainer.prepare:
        find = explainer.prepare(cfcore.Task(model, X_train, model.predict(X_train), SEED, "channels_first"))
        query = cfcore.Query(X[0], 0, model.predict(X)[0], target[0] if target else None, np.isfinite(X[0]), SEED, k=2)
        X_cf = np.array(
            [*X_cf, *(_numbers("prepare's function", one, X[0].shape) for one in itertools.islice(find(query), 2))]
        )
    for one in X_cf:
        _require(np.isfinite(one).all() or np.isnan(one).all(), "a counterfactual must be finite, or all NaN", one)
    return X_cf


def _draw(generator: cfcore.Generator, n: int, seed: int) -> list[Any]:
    return list(generator.batches(n, generator.random_state(seed)))  # This validates what draw returns.


def _perturb(perturbation: cfcore.Perturbation, text: str) -> list[str]:
    answer: Iterable[object] | None = perturbation.perturb(text, np.random.default_rng(SEED))
    items = () if answer is None else answer if isinstance(answer, Iterator) else as_list(answer)
    variants = list(itertools.islice(items, MAX_VARIANTS + 1))
    if len(variants) > MAX_VARIANTS:
        raise ConformanceError(f"perturb must stop by itself, but gave more than {MAX_VARIANTS:,} variants.")
    for variant in variants:
        _require(isinstance(variant, str), "perturb must yield strings", variant)
    return list(map(str, variants))


def _score_answers(scorer: cfcore.Scorer, texts: list[str]) -> Floats:
    scorer, answers = scorer.loaded(cfcore.Context()), list(map(cfcore.Answer, texts))
    _require(scorer.better in ("higher", "lower", None), "better must be 'higher', 'lower' or None", scorer.better)
    if isinstance(scorer, cfcore.Similarity):
        others = answers[1:] + answers[:1]
        values = _numbers("compare", scorer.compare(answers, others), (len(texts),))
        again, demand = scorer.compare(others, answers), "compare must give the same in both directions"
    else:
        values = _numbers("score", scorer.score(answers), (len(texts),))
        again = np.ravel([scorer.score([each]) for each in answers])
        demand = "a score must depend on its own answer alone"
    _require(np.isfinite(values).all(), "every number must be finite, even for an empty answer", values)
    _require(np.allclose(np.asarray(again, dtype=np.float64), values, atol=1e-4), demand, again)
    return values


def run_on_samples(check: cfcore.Check, files: dict[str, bytes]) -> Result:
    """Run a check in a folder of `files`, which are then read back, and return its result as it is stored."""
    with tempfile.TemporaryDirectory() as name:
        samples.write(files, folder := Path(name))
        with (context := cfcore.Context(folder, SEED)).importing():
            plan = check.prepare(context)
            result = plan.run()
        files |= {name: (folder / name).read_bytes() if (folder / name).exists() else b"" for name in files}
        _require(isinstance(result, Result), "run must return a cfcore.Result", result)
        for score in result.scores if plan.scores is not None else ():
            _require(score.name in (plan.scores or ()), f"its Plan must list the score {score.name!r}", plan.scores)
        return Result.load(result.save(folder / "result.json"))


def _run(check: cfcore.Check, files: dict[str, bytes]) -> dict[str, Any]:
    result = run_on_samples(check, files)
    # A name that starts with an underscore marks what may vary, such as a time.
    scores = {each.label: dataclasses.asdict(each) for each in result.scores if not each.name.startswith("_")}
    _require(scores, "the result must have a score", result)
    return {"scores": scores, "cases": {name: cells for name, cells in result.cases.items() if name[:1] != "_"}}


def _render(report_format: cfcore.ReportFormat) -> None:
    text = """<b a="1">&amp;</b> | *x* \\y{%} =1+1, 'ü'"""
    scores = [cfcore.Score("rate", 0.5, 2, (0.1, 0.9)), cfcore.Score("rate", np.nan, 0, group={"group": text})]
    verdicts = [cfcore.Verdict("rate", {}, False, text)]
    result = Result(scores, {"text": [text, ""], "rate": [0.0, 1.0]}, [text], name=text, verdicts=verdicts)
    try:
        document = report_format.render([result])
    except cfcore.MissingDependencyError as error:  # Such as the figures', in an install without their extra.
        raise SkipTest(str(error)) from error
    _require(isinstance(document, str | bytes) and document, "render must return a document as str or bytes", document)


def _configure(command: cfcore.Command) -> None:
    parser = ArgumentParser(description=command.__doc__)
    parser.add_argument("--debug", action="store_true")  # cfcore adds it to every command.
    command.configure(parser)
    parser.format_help()


#: For each kind that has exercises, a function that makes them for a component.
EXERCISES: Mapping[str, Callable[[Any], Iterable[Exercise]]] = {
    "metrics": _for_metric,
    "distances": _for_distance,
    "outlier_detectors": _for_detector,
    "explainers": _for_explainer,
    "generators": lambda _: (Exercise(label, _draw, {"n": n, "seed": seed}) for label, (n, seed) in _DRAWS.items()),
    "perturbations": lambda _: (Exercise(f"the text {text!r}", _perturb, {"text": text}) for text in _TEXTS),
    "scorers": lambda _: [Exercise("ordinary and odd answers", _score_answers, {"texts": list(_TEXTS)})],
    "checks": lambda _: [Exercise("the sample files", _run, {"files": samples.files()})],
    "report_formats": lambda _: [Exercise("a result whose texts hold markup", _render, {})],
    "commands": lambda _: [Exercise("configuring a parser and formatting its help", _configure, {})],
}
