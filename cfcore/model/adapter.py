"""Call any model in batches, and read its answers."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats
from cfcore.errors import ModelError, suggest, summarise
from cfcore.model.interfaces import Interface, interface_of
from cfcore.model.labels import Labels, as_labels
from cfcore.model.outputs import as_rows, holds_labels, read_labels, read_probabilities
from cfcore.parameters import Count, validated
from cfcore.progress import progress

Inputs = NDArray[Any] | Sequence[Any]


def _copy(batch: Inputs) -> Inputs:
    return batch.copy() if isinstance(batch, np.ndarray) else list(batch)


class Model:
    """A user's model behind one interface.

    `model` is a scikit-learn, aeon or tslearn estimator; a Keras-style object whose ``predict`` gives
    probabilities; a function that gives labels, one probability or a row of them; a transformers
    pipeline; or an instancelib classifier. `present` turns a batch into a copy in the form that it takes.
    """

    def __init__(self, model: Any, *, batch_size: int = 1024, present: Callable[[Any], Any] = _copy) -> None:
        self.interface: Interface = model.interface if isinstance(model, Model) else interface_of(model)
        self.batch_size: int = validated(Count, batch_size, "batch_size")
        self._present = present

    @property
    def classes(self) -> Labels | None:
        """The classes that the model declares, if it does."""
        return self.interface.classes

    def predictions(self, inputs: Inputs) -> "Predictions":
        """Return the model's answers for `inputs`. It is asked on first use, and once."""
        return Predictions(self.interface.classes, self.interface.gives_labels, *self._calls(inputs))

    def predict(self, inputs: Inputs) -> Labels:
        return self.predictions(inputs).labels

    def predict_proba(self, inputs: Inputs) -> Floats:
        return self.predictions(inputs).probabilities

    def _calls(self, inputs: Inputs) -> tuple["_Call", "_Call | None"]:
        predict, predict_proba = self.interface.predict, self.interface.predict_proba
        return (
            functools.partial(self._call, predict, inputs),
            functools.partial(self._call, predict_proba, inputs) if predict_proba else None,
        )

    def _call(self, method: Callable[[Any], Any], inputs: Inputs) -> NDArray[Any]:
        parts = []
        with progress("asking the model", len(inputs)) as advance:
            for start in range(0, len(inputs), self.batch_size):
                batch = inputs[start : start + self.batch_size]
                try:
                    output = method(self._present(batch))
                except Exception as error:
                    raise ModelError(f"The model raised {summarise(error)}") from error
                # A model may write its next answer into the same buffer.
                parts.append(as_rows(output, len(batch), self.classes).copy())
                advance(len(batch))
        if len({part.shape[1:] for part in parts}) > 1:
            raise ModelError("The number of columns that the model returns changed between batches.")
        return np.concatenate(parts) if parts else np.empty(0, dtype=object)


_Call = Callable[[], NDArray[Any]]


class Predictions:
    """A model's labels and probabilities for some inputs. Probabilities are never rescaled."""

    def __init__(self, classes: Labels | None, gives_labels: bool, predict: _Call, proba: _Call | None) -> None:
        self._classes = classes
        self._gives_labels = gives_labels
        self._predict = predict
        self._predict_proba = proba

    @functools.cached_property
    def _output(self) -> NDArray[Any]:
        return self._predict()

    @functools.cached_property
    def _output_is_labels(self) -> bool:
        return (self._gives_labels and self._output.ndim == 1) or holds_labels(self._output, self._classes)

    @functools.cached_property
    def labels(self) -> Labels:
        """From ``predict`` where that gives labels: near a boundary, the likeliest class may be another."""
        if self._output_is_labels or not len(self._output):
            return read_labels(self._output)
        return np.asarray(self.classes[self.probabilities.argmax(axis=1)])

    @property
    def has_probabilities(self) -> bool:
        return self._predict_proba is not None or not self._output_is_labels

    @functools.cached_property
    def probabilities(self) -> Floats:
        """A row for each input and a column for each of `classes`."""
        if not self.has_probabilities:
            raise ModelError("The model gives labels only. It needs predict_proba, or to return probabilities.")
        rows = self._predict_proba() if self._predict_proba else self._output
        if not len(rows):
            return np.empty((0, 2 if self._classes is None else len(self._classes)))
        return read_probabilities(rows, self._classes)

    @property
    def classes(self) -> Labels:
        """The label of each column: the model's ``classes_``, or else 0, 1, 2 and so on."""
        return as_labels(range(self.probabilities.shape[1])) if self._classes is None else self._classes

    def columns(self, labels: Labels) -> NDArray[np.intp]:
        """Return the column of `probabilities` that belongs to each label."""
        if self._classes is None and self._gives_labels:
            agreeing = self.labels == self.classes[self.probabilities.argmax(axis=1)]
            if agreeing.mean() <= 0.5 or not set(self.labels) <= set(self.classes):
                raise ModelError(
                    "The model's labels are not the numbers of its probability columns. "
                    "Give it a classes_ attribute that lists the label of each column."
                )
        position = {label: column for column, label in enumerate(self.classes)}
        for label in labels:
            if label not in position:
                raise ModelError(f"The model has no class {label!r}. {suggest(label, self.classes)}")
        return np.array([position[label] for label in labels], dtype=np.intp)
