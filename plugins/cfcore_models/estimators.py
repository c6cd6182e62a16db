"""Call an estimator by scikit-learn's conventions, or a plain function."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from cfcore import Declared, ModelError, ModelInterface
from cfcore.toolkit import Output, as_labels

_METHODS = ("predict", "predict_proba", "decision_function")
_LABELS_ONLY = (
    "The multi-label model has no predict_proba, so P is 1 where it gives a label and 0 elsewhere. "
    'To read its decision function as logits, declare output="multi_label_logits".'
)


def estimator_interface(model: Any, declared: Declared) -> ModelInterface | None:
    """Return None for an object that has none of the usual methods, and is no function."""
    estimator = _estimator_of(model)
    classes, features = (getattr(estimator, name, None) for name in ("classes_", "feature_names_in_"))
    features = None if features is None else tuple(map(str, features))
    predict, predict_proba, margins = (_method(model, name) for name in _METHODS)
    if not (predict or predict_proba or margins or callable(model)):
        return None
    if declared.output in ("multi_label", "multi_label_logits") or (not declared.output and _is_multi_label(estimator)):
        return _multi_label(model, declared.output or "multi_label", classes, features)
    if declared.output:
        margins = _margins(model) or margins
        function = (predict_proba if declared.output == "probabilities" else margins) or predict or model
        gives_labels = function == _method(estimator, "predict") and _is_classifier(estimator)
        if gives_labels or not callable(function) or (function == margins and _is_one_against_one(estimator)):
            needed = "predict_proba" if declared.output == "probabilities" else "decision_function"
            raise ModelError(f"For output={declared.output!r}, a classifier needs a {needed} with a column a class.")
        return ModelInterface(function, None, classes, features)
    if _is_regressor(estimator):
        raise ModelError(
            f"The model is a regressor ({type(estimator).__name__}), whose numbers are neither labels nor "
            'probabilities. Pass Model(regressor, output="score"). To test the decision '
            "regressor.predict(X) >= threshold, give it that threshold too."
        )
    if predict:
        margins = _margins(model) if classes is not None else None
        return ModelInterface(predict, predict_proba, classes, features, decision_function=margins)
    function = predict_proba or margins or model
    gives_margins = function == _method(estimator, "decision_function")
    if gives_margins and _is_one_against_one(estimator):
        raise ModelError("The model's margins are those of pairs of classes. Set decision_function_shape='ovr'.")
    return ModelInterface(function, None, classes, features, output="margins" if gives_margins else None)


def _method(model: Any, name: str) -> Callable[[Any], Any] | None:
    return method if callable(method := getattr(model, name, None)) else None


def _estimator_of(model: Any) -> Any:
    """Return the estimator behind a bound method such as clf.predict_proba."""
    return getattr(model, "__self__", model) if getattr(model, "__name__", None) in _METHODS else model


def _margins(classifier: Any) -> Callable[[Any], Any] | None:
    """Return the decision function of a classifier that has no probabilities of its own."""
    # aeon's ROCKET classifiers keep a ridge in a pipeline, and pass off its labels as probabilities of 0 and 1.
    if type(classifier).__module__.startswith("aeon.") and hasattr(classifier, "pipeline_"):
        inner = classifier.pipeline_
        same_classes = np.array_equal(getattr(inner, "classes_", ()), classifier.classes_)
        return _margins(inner) if same_classes else None
    if classifier is not (final := _innermost(classifier)) and type(final).__module__.startswith("aeon."):
        if hasattr(classifier, "best_estimator_"):
            return _margins(classifier.best_estimator_)
        margins = _margins(classifier[-1])
        return margins and (functools.partial(_after, classifier[:-1], margins) if len(classifier) > 1 else margins)
    if _method(classifier, "predict_proba") or _is_one_against_one(classifier):
        return None
    return _method(classifier, "decision_function")


def _after(steps: Any, margins: Callable[[Any], Any], batch: Any) -> Any:
    return margins(steps.transform(batch))


def _is_one_against_one(classifier: Any) -> bool:
    """Such an SVC has a column for each pair of classes, which of three classes are as many as one for each."""
    final = _innermost(classifier)
    return getattr(final, "decision_function_shape", None) == "ovo" and len(getattr(final, "classes_", ())) > 2


def _innermost(estimator: Any) -> Any:
    """Return the estimator inside a search or a Pipeline."""
    inner = getattr(estimator, "best_estimator_", getattr(estimator, "_final_estimator", None))
    wraps = inner is not None and type(estimator).__module__.startswith(("sklearn.", "imblearn."))
    return _innermost(inner) if wraps else estimator


def _is_classifier(estimator: Any) -> bool:
    return hasattr(estimator, "classes_") and hasattr(estimator, "get_params")


def _is_regressor(estimator: Any) -> bool:
    """Say whether an estimator calls itself a regressor, in scikit-learn's present or former way or in sktime's."""
    if isinstance(estimator, functools.partial):
        return _is_regressor(_estimator_of(estimator.func))
    # A search or a Pipeline passes on only the tags of what it holds, and sktime's estimators have none.
    estimator = _innermost(estimator)
    kinds = [getattr(estimator, "_estimator_type", None)]
    # Either may be absent, and tags raise for an estimator that only partly follows scikit-learn.
    with contextlib.suppress(Exception):
        kinds.append(estimator.__sklearn_tags__().estimator_type)
    with contextlib.suppress(Exception):
        kinds.append(estimator.get_class_tag("object_type"))
    return "regressor" in kinds and "classifier" not in kinds


def _is_multi_label(estimator: Any) -> bool:
    final = _innermost(estimator)
    targets = getattr(getattr(final, "_label_binarizer", None), "y_type_", "")  # Of a ridge or a perceptron.
    declares = getattr(final, "multilabel_", None) is True or targets == "multilabel-indicator"
    return declares or _has_classes_by_label(getattr(final, "classes_", None))


def _has_classes_by_label(classes: Any) -> bool:
    """A forest or a MultiOutputClassifier has classes for each label, and may give an array for each."""
    return isinstance(classes, list) and all(isinstance(each, np.ndarray) for each in classes)


def _multi_label(model: Any, output: Output, classes: Any, features: tuple[str, ...] | None) -> ModelInterface:
    graded = _method(model, "predict_proba" if output == "multi_label" else "decision_function")
    function = graded or _method(model, "predict") or model
    if _has_classes_by_label(classes):
        if any(not set(as_labels(each)) <= {0, 1} for each in classes):
            raise ModelError("A multi-label model must have the classes 0 and 1 for each label.")
        function, classes = functools.partial(_by_label, function, classes), None
    notes = (
        {_LABELS_ONLY} if not graded and _is_classifier(_estimator_of(model)) and _method(model, "predict") else set()
    )
    return ModelInterface(function, None, classes, features, notes=notes, output=output)


def _by_label(function: Callable[[Any], Any], classes: list[Any], batch: Any) -> Any:
    if not isinstance(output := function(batch), list):
        return output
    return np.column_stack([each[:, own == 1].sum(axis=1) for each, own in zip(output, classes, strict=True)])
