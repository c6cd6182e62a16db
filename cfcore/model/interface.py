"""How each kind of model is called."""

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from cfcore.errors import ModelError
from cfcore.model.labels import Labels, as_labels
from cfcore.model.pipelines import PipelineClassifier, is_pipeline


@dataclass(frozen=True)
class Interface:
    """A model's methods. `predict` may give labels or probabilities; `classes` names the columns."""

    predict: Callable[[Any], Any]
    predict_proba: Callable[[Any], Any] | None = None
    classes: Labels | None = None
    #: The names of the columns that it was fitted on, in order, if it knows them.
    feature_names: tuple[str, ...] | None = None
    #: What calling it has shown, that a result should say.
    notes: set[str] = field(default_factory=set)


def origin_of(model: Any) -> tuple[str, str | None]:
    """Return a reference to a model that was passed as an object, and its Hub revision if it knows that."""
    if is_pipeline(model) and (name := getattr(model.model.config, "name_or_path", None)):
        commit = getattr(model.model.config, "_commit_hash", None)
        return f"hf:{name}", commit and f"revision:{commit}"
    named = model if hasattr(model, "__qualname__") else type(model)
    return f"{getattr(named, '__module__', None)}:{named.__qualname__}", None


def interface_of(model: Any) -> Interface:
    if isinstance(model, type):
        raise ModelError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    if is_pipeline(model):  # It has a `predict` too, of top labels only.
        pipeline = PipelineClassifier(model)
        classes = as_labels(pipeline.names) if pipeline.names[1:] else None
        return Interface(pipeline.predict, classes=classes, notes=pipeline.notes)
    estimator = _estimator_of(model)
    if _is_regressor(estimator):
        raise ModelError(
            f"The model is a regressor ({type(estimator).__name__}), whose numbers are neither labels nor "
            "probabilities. To test a decision made from them, wrap it with your threshold: "
            "lambda X: regressor.predict(X) >= threshold."
        )
    classes, features = (getattr(estimator, name, None) for name in ("classes_", "feature_names_in_"))
    classes = None if classes is None else as_labels(classes)
    features = None if features is None else tuple(map(str, features))
    if hasattr(model, "predict_instances"):
        instances = _InstanceLib(model)
        return Interface(instances.predict, instances.predict_proba, instances.classes, features)
    predict, predict_proba = getattr(model, "predict", None), getattr(model, "predict_proba", None)
    if callable(predict):
        return Interface(predict, predict_proba, classes, features)
    if callable(function := predict_proba or model):
        return Interface(function, None, classes, features)
    raise ModelError(
        f"The model must be a function or have predict or predict_proba, but it is a {type(model).__name__}."
    )


def _estimator_of(model: Any) -> Any:
    """Return the estimator behind an instancelib classifier, or behind a bound method such as clf.predict_proba."""
    if hasattr(model, "predict_instances"):
        return getattr(model, "innermodel", model)
    is_method = getattr(model, "__name__", None) in ("predict", "predict_proba")
    return getattr(model, "__self__", model) if is_method else model


def _is_regressor(estimator: Any) -> bool:
    """Say whether an estimator calls itself a regressor, in scikit-learn's present or former way or in sktime's."""
    if isinstance(estimator, functools.partial):
        return _is_regressor(_estimator_of(estimator.func))
    # A search or a Pipeline passes on only the tags of what it holds, and sktime's estimators have none.
    inner = getattr(estimator, "best_estimator_", getattr(estimator, "_final_estimator", None))
    if inner is not None and type(estimator).__module__.startswith(("sklearn.", "imblearn.")):
        return _is_regressor(inner)
    kinds = [getattr(estimator, "_estimator_type", None)]
    # Either may be absent, and tags raise for an estimator that only partly follows scikit-learn.
    with contextlib.suppress(Exception):
        kinds.append(estimator.__sklearn_tags__().estimator_type)
    with contextlib.suppress(Exception):
        kinds.append(estimator.get_class_tag("object_type"))
    return "regressor" in kinds and "classifier" not in kinds


class _InstanceLib:
    """instancelib answers with (identifier, frozenset) pairs, in an order of its own."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.classes = as_labels(classifier.encoder.labels)
        on_vectors = getattr(sys.modules.get("instancelib"), "SkLearnVectorClassifier", ())
        self._vectorizes = hasattr(classifier, "vectorizer")
        self._needs_vectors = isinstance(classifier, on_vectors) and not self._vectorizes

    def predict(self, inputs: Sequence[Any]) -> Labels:
        answers = self._ask(self.classifier.predict_instances, inputs)
        if any(len(answer) != 1 for answer in answers):
            raise ModelError("The model must give each input exactly one label.")
        return as_labels(label for answer in answers for label in answer)

    def predict_proba(self, inputs: Sequence[Any]) -> list[list[float]]:
        rows = map(dict, self._ask(self.classifier.predict_proba_instances, inputs))
        return [[row[label] for label in self.classes] for row in rows]

    def _ask(self, method: Callable[[Any], Any], inputs: Any) -> list[Any]:
        rows = inputs.to_numpy() if hasattr(inputs, "columns") else inputs  # A DataFrame would yield its column names.
        instances = [SimpleNamespace(identifier=i, data=row, vector=self._vector(row)) for i, row in enumerate(rows)]
        answers = dict(method(instances))
        return [answers[i] for i in range(len(rows))]

    def _vector(self, data: Any) -> Any:
        """A series or a row of features is its own vector, unless the classifier makes vectors itself."""
        if not self._needs_vectors:
            return None if self._vectorizes or isinstance(data, str) else data
        if isinstance(data, str):
            raise ModelError(
                "The model reads vectors, and has no vectorizer to make one of a text. Give it the one that it was "
                "trained with: AutoVectorizerClassifier.from_skvector(model, vectorizer), from "
                "instancelib.machinelearning.autovectorizer."
            )
        if np.squeeze(data).ndim > 1:  # instancelib would stack the channels, and take each for an instance.
            raise ModelError(
                f"The model reads vectors, but a series has the shape {np.shape(data)}. Flatten it as in training, "
                "for example: lambda X: cfcore.Model(model).predict(X.reshape(len(X), -1))."
            )
        return np.ravel(data)
