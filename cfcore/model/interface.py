"""How a model is called, and how plugins add kinds of model."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from cfcore.base import Component
from cfcore.errors import InputError
from cfcore.labels import Labels
from cfcore.stats import Floats

#: What a model's numbers are. `Model` describes each.
Output = Literal["probabilities", "logits", "margins", "score", "multi_label", "multi_label_logits", "choices"]


@dataclass(frozen=True)
class Declared:
    """What the user has told `Model` about a model's outputs. cfcore applies it, so most loaders can ignore it."""

    output: Output | None = None
    classes: Labels | None = None
    threshold: float | None = None
    target_class: Any = None


class Reading(Protocol):
    """How one kind of `Output` is read. `answers` are a model's own, with a row for each input."""

    def rows(self, answers: Any) -> Floats:
        """Validate them, and return a column for each class: of probabilities, margins or scores."""

    def labels(self, rows: Floats) -> Labels: ...

    def slope(self, answers: Any, columns: Any) -> tuple[Floats, Floats]:
        """Return the log-odds, margin or score in each row's column, and its derivative by each of the answers."""


@dataclass(frozen=True)
class ModelInterface:
    """How to call a model: what `ModelLoader.adapt` returns."""

    #: Takes a batch, and gives what `output` says.
    predict: Callable[[Any], Any]
    #: Gives probabilities, if `predict` gives labels.
    predict_proba: Callable[[Any], Any] | None = None
    #: The label of each column of numbers.
    classes: Labels | None = None
    #: The names of the columns that it was fitted on, in order.
    feature_names: tuple[str, ...] | None = None
    #: Sentences for the result, which calls may add, such as that texts were cut short.
    notes: set[str] = field(default_factory=set)
    #: A reference to the model and its revision, for the record. By default, the name of its class or function.
    origin: tuple[str, str | None] = ("", None)
    #: What `predict` gives. By default, what the user has declared; or else labels or probabilities.
    output: Output | None = None
    #: Gives margins, if `predict` gives labels and the model has no probabilities worth the name.
    decision_function: Callable[[Any], Any] | None = None
    #: Takes a batch, and returns what `predict` does and a function from weights on those numbers to the gradient of
    #: their weighted sum, shaped as the batch. This is a vector-Jacobian product, as in ``jax.vjp``.
    vjp: Callable[[Any], tuple[Any, Callable[[Any], Any]]] | None = None
    #: cfcore fills this in: how to read the numbers of `decision_function`, or else of `predict`.
    reading: Reading | None = None


class ModelLoader(Component):
    """Adds a kind of model. Write `load` for models that a config names, `adapt` for objects, or both.

    Its parameters need defaults. A config sets them in a table: ``model = { use = "hf:NAME", task = "..." }``.
    """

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

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        """Say how to call an object, or return None if it is not of this kind.

        A third party's loader is asked only about objects that cfcore cannot call, so installing it changes no result.
        """
        return None
