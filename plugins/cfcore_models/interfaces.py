"""Find how to call an object, and apply what the user has declared about it."""

import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import Annotated, Any, get_args

import pydantic

from cfcore import Declared, InputError, ModelError, ModelInterface
from cfcore.toolkit import Entry, Labels, Number, Output, as_labels, installed_plugins, suggest, validated
from cfcore_models.estimators import estimator_interface
from cfcore_models.outputs import with_outputs_read

_Finite = Annotated[Number, pydantic.Field(allow_inf_nan=False)]


def interface_of(model: Any, declared: Declared) -> ModelInterface:
    """Ask the built-in loaders, then follow scikit-learn's conventions, and only then ask third parties' loaders."""
    if isinstance(model, type):
        raise ModelError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    registry, declared = installed_plugins(), _validated(declared)
    interface = (
        _adapted(model, declared, registry.built_ins("model_loaders"))
        or estimator_interface(model, declared)
        or _adapted(model, declared, registry.entries("model_loaders"))
    )
    if interface is None:
        raise ModelError(
            f"The model must be a function or have predict or predict_proba, but it is a {type(model).__name__}."
        )
    named = model if hasattr(model, "__qualname__") else type(model)
    name = f"{getattr(named, '__module__', None)}:{named.__qualname__}"
    name, revision = interface.origin if interface.origin[0] else (name, None)
    chosen = [
        f"{key}={value!r}" for key in ("target_class", "threshold") if (value := getattr(declared, key)) is not None
    ]
    origin = name, ", ".join(filter(None, [revision, *chosen])) or None
    interface = dataclasses.replace(interface, output=interface.output or declared.output, origin=origin)
    interface = dataclasses.replace(interface, classes=_classes(interface, declared))
    return with_outputs_read(_with_columns_by_name(interface), declared)


def _adapted(model: Any, declared: Declared, loaders: list[Entry]) -> ModelInterface | None:
    return next(filter(None, (entry.load()().adapt(model, declared) for entry in loaders if entry.loads)), None)


def _validated(declared: Declared) -> Declared:
    if declared.output not in (None, *get_args(Output)):
        raise InputError(f"output: there is no {declared.output!r}. {suggest(declared.output, get_args(Output))}")
    classes: Any = declared.classes
    if classes is not None:
        if isinstance(classes, str | bytes | Mapping | Set) or not isinstance(classes, Iterable):
            raise InputError(f"classes must list the label of each column in order, but is a {type(classes).__name__}.")
        classes = as_labels(classes)
        if not all(isinstance(each, Hashable) for each in classes) or not 0 < len(set(classes)) == len(classes):
            raise InputError(f"classes must be distinct labels, but is {classes.tolist()}.")
    threshold = validated(_Finite | None, declared.threshold, "threshold")
    return dataclasses.replace(declared, classes=classes, threshold=threshold)


def _classes(interface: ModelInterface, declared: Declared) -> Labels | None:
    """The user may rename the columns of a model, such as LABEL_0, but may not move a name to another column."""
    own = None if interface.classes is None else as_labels(interface.classes)
    if own is None or declared.classes is None:
        return declared.classes if own is None else own
    theirs, given = own.tolist(), declared.classes.tolist()
    moved = len(theirs) != len(given) or any(name in theirs and theirs[at] != name for at, name in enumerate(given))
    if moved or (theirs != given and interface.output is None):
        raise InputError(f"classes is {given}, but the model's own are {theirs}. Leave it out.")
    return declared.classes


def _with_columns_by_name(interface: ModelInterface) -> ModelInterface:
    names = [] if interface.classes is None else interface.classes.tolist()
    if not (names and all(isinstance(name, str) for name in names)):
        return interface
    methods = {key: getattr(interface, key) for key in ("predict", "predict_proba", "decision_function")}
    ordered: dict[str, Any] = {key: each and functools.partial(_in_order, each, names) for key, each in methods.items()}
    return dataclasses.replace(interface, **ordered)


def _in_order(method: Callable[[Any], Any], classes: list[str], batch: Any) -> Any:
    """A data frame whose columns are named after the classes is read by those names."""
    output = method(batch)
    columns = list(getattr(output, "column_names", getattr(output, "columns", ())))
    if len(columns) != len(classes) or columns == classes:
        return output
    if set(columns) == set(classes):
        return output.select(classes) if hasattr(output, "select") else output[classes]
    if any(column in classes and column != name for column, name in zip(columns, classes, strict=True)):
        raise ModelError(f"The model returned the columns {columns}, but its classes are {classes}.")
    return output
