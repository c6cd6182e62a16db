"""The adapter for explainers from other libraries."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from cfcore import Floats, InputError, PluginError, component
from cfcore.toolkit import import_object
from cfcore_series.contracts import Query, Task
from cfcore_series.explainers.search import PreparedExplainer
from cfcore_series.inputs.arrays import canonical, to_floats
from cfcore_series.numerics.time_axis import padded
from cfcore_series.series import Form, SeriesSet, natural


@component
class External(PreparedExplainer):
    """Run an explainer from another library, such as those of tscf-eval, whose interface this follows.

    It adapts any object whose explain(x) returns a series, None for a failure, or a tuple that starts with either. The
    query x comes in the user's own layout, and explain is called once for each counterfactual.

    source: a class or function that builds the object, the object itself, or "module:name" of either. A builder gets
        whichever of model, X_train, y_train, data (those two as a pair), seed and random_state it names. A ready object
        calls its own model, so its model rows cannot be counted or limited, and no seed reaches it.
    parameters: further keywords for the builder.
    target_keyword: the keyword of explain that takes a target class, if it has one.
    confidence: the least probability that the model must give the new class. The library is not told of it, and a
        counterfactual that falls short counts as a failure.
    """

    source: Any
    parameters: dict[str, Any] = dataclasses.field(default_factory=dict)
    target_keyword: str | None = None

    example_parameters = ({"source": "cfcore.testing.samples:Mirror"},)

    def __post_init__(self) -> None:
        if not (callable(self.origin) or hasattr(self.origin, "explain")):
            raise InputError(f"source has no method explain, and builds nothing: it is a {type(self.origin).__name__}.")
        if self.parameters and not self.metered:
            raise InputError("parameters go to a class or function, but source is a ready object.")

    @property
    def origin(self) -> Any:
        return import_object(self.source) if isinstance(self.source, str) else self.source

    @property
    def metered(self) -> bool:
        return isinstance(self.origin, type) or not hasattr(self.origin, "explain")

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        self.validate_confidence(task)  # The method is not told of it: an answer that falls short is a failure.
        train = SeriesSet.from_padded(task.X_train)
        form = Form(task.layout != "flat", task.layout == "time_first", listed=train.ragged)
        method = self._build(task, form) if self.metered else self.origin
        if not hasattr(method, "explain"):
            raise PluginError(f"source returned a {type(method).__name__}, which has no method explain.")
        return functools.partial(self._find, method, form)

    def _build(self, task: Task, form: Form) -> Any:
        X, y = form.arrays(task.X_train), natural(task.labels)
        has_probabilities = task.model.predictions(task.X_train).has_probabilities
        offered = {
            "model": (_ProbabilityEstimator if has_probabilities else _LabelEstimator)(task, form),
            "X_train": X,
            "y_train": y,
            "data": (X, y),
            "seed": task.seed,
            "random_state": task.seed,
        }
        asked = inspect.signature(self.origin).parameters
        if "model" not in asked:
            raise InputError("source must take the model to explain, as 'model'. Or give the object that it builds.")
        return self.origin(**{name: offered[name] for name in asked if name in offered} | copy.copy(self.parameters))

    def _find(self, method: Any, form: Form, query: Query) -> Iterator[Floats]:
        [x] = SeriesSet.from_padded(query.x[np.newaxis]).trimmed()
        shape = form.orient(x).shape
        target = {self.target_keyword: query.target} if self.target_keyword and query.target is not None else {}
        for _ in range(query.k):
            answer = method.explain(form.orient(x).copy(), **target)
            if (answer := answer[0] if isinstance(answer, tuple) and answer else answer) is None:
                continue
            values = to_floats(answer, "The counterfactual")
            if values is None or values.squeeze().shape != np.empty(shape).squeeze().shape:
                returned = "channels of unequal length" if values is None else values.shape
                raise PluginError(f"explain was given a series of shape {shape}, and returned {returned}.")
            found = query.x.copy()
            found[:, : x.shape[1]] = canonical(values.reshape(shape), form)
            yield found


class _LabelEstimator:
    """The model, whose rows are counted, as a scikit-learn estimator that takes series in the user's layout."""

    def __init__(self, task: Task, form: Form) -> None:
        self._model, self._form = task.model, form
        if task.model.classes is not None:
            self.classes_ = natural(task.model.classes)

    def _read(self, X: Any) -> Floats:
        series = [np.asarray(one, dtype=np.float64) for one in X]
        series = [one[np.newaxis] if one.ndim == 1 else one.T if self._form.time_first else one for one in series]
        steps = max(one.shape[1] for one in series)
        return np.array([padded(one, steps) for one in series])

    def predict(self, X: Any) -> Any:
        return natural(self._model.predict(self._read(X)))


class _ProbabilityEstimator(_LabelEstimator):
    def predict_proba(self, X: Any) -> Floats:
        return self._model.predict_proba(self._read(X))
