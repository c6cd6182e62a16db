"""How a model is called, and how plugins add kinds of model."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cfcore.base import Component
from cfcore.errors import InputError, ModelError
from cfcore.labels import Labels, as_labels
from cfcore.registry import Entry, installed_plugins


@dataclass(frozen=True)
class ModelInterface:
    """How to call a model: what `ModelLoader.adapt` returns."""

    #: Takes a batch, and gives labels or probabilities.
    predict: Callable[[Any], Any]
    #: Gives probabilities, if `predict` gives labels.
    predict_proba: Callable[[Any], Any] | None = None
    #: The label of each column of probabilities.
    classes: Labels | None = None
    #: The names of the columns that it was fitted on, in order.
    feature_names: tuple[str, ...] | None = None
    #: Sentences for the result, which calls may add, such as that texts were cut short.
    notes: set[str] = field(default_factory=set)
    #: A reference to the model and its revision, for the record. By default, the name of its class or function.
    origin: tuple[str, str | None] = ("", None)


class ModelLoader(Component):
    """Adds a kind of model. Write `load` for models that a config names, `adapt` for objects, or both."""

    def load(self, source: str, folder: Path) -> Any:
        """Return anything that `Model` takes.

        source: what follows the loader's name and the colon; for a loader named by a suffix, the path of the file.
        folder: the config's folder, which paths are relative to.
        """
        raise InputError(f"{type(self).__name__} loads no model by reference. Name the model as 'module:name'.")

    def revision(self, source: str, folder: Path) -> str | None:
        """Identify the model that was just loaded: by default, the SHA-256 of its file or of its folder's files."""
        path, digest = folder / Path(source).expanduser(), hashlib.sha256()
        if not (source and os.path.exists(path)):  # noqa: PTH110 (pathlib raises if the text is too long for a path)
            return None
        for each in sorted(filter(Path.is_file, path.glob("[!.]*"))) if path.is_dir() else [path]:
            with each.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return f"sha256:{digest.hexdigest()}"

    def adapt(self, model: Any) -> ModelInterface | None:
        """Say how to call an object, or return None if it is not of this kind.

        A third party's loader is asked only about objects that cfcore cannot call, so installing it changes no result.
        """
        return None


def interface_of(model: Any) -> ModelInterface:
    if isinstance(model, type):
        raise ModelError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    registry = installed_plugins()
    interface = (
        _adapted(model, registry.built_ins("model_loaders"))
        or _estimator_interface(model)
        or _adapted(model, registry.entries("model_loaders"))
    )
    if interface is None:
        raise ModelError(
            f"The model must be a function or have predict or predict_proba, but it is a {type(model).__name__}."
        )
    named = model if hasattr(model, "__qualname__") else type(model)
    origin = f"{getattr(named, '__module__', None)}:{named.__qualname__}", None
    classes = None if interface.classes is None else as_labels(interface.classes)
    return replace(interface, classes=classes, origin=interface.origin if interface.origin[0] else origin)


def _adapted(model: Any, loaders: list[Entry]) -> ModelInterface | None:
    return next(filter(None, (entry.load()().adapt(model) for entry in loaders if entry.loads)), None)


def _estimator_interface(model: Any) -> ModelInterface | None:
    """Follow scikit-learn's conventions, or call a function."""
    estimator = _estimator_of(model)
    if _is_regressor(estimator):
        raise ModelError(
            f"The model is a regressor ({type(estimator).__name__}), whose numbers are neither labels nor "
            "probabilities. To test a decision made from them, wrap it with your threshold: "
            "lambda X: regressor.predict(X) >= threshold."
        )
    classes, features = (getattr(estimator, name, None) for name in ("classes_", "feature_names_in_"))
    features = None if features is None else tuple(map(str, features))
    predict, predict_proba = getattr(model, "predict", None), getattr(model, "predict_proba", None)
    if callable(predict):
        return ModelInterface(predict, predict_proba, classes, features)
    function = predict_proba or model
    return ModelInterface(function, None, classes, features) if callable(function) else None


def _estimator_of(model: Any) -> Any:
    """Return the estimator behind a bound method such as clf.predict_proba."""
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
