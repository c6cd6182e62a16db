"""Call any model in batches, and read its answers."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats
from cfcore.errors import InputError, ModelError, suggest, summarise
from cfcore.model.interfaces import Interface, interface_of, origin_of
from cfcore.model.labels import Labels, as_labels
from cfcore.model.outputs import Output, as_rows, kind_of, read_labels, read_probabilities
from cfcore.parameters import Count, validated
from cfcore.work import Call, in_order, in_place
from cfcore.work.spreading import current_keys

Inputs = NDArray[Any] | Sequence[Any]
Method = Literal["predict", "predict_proba"]


def _copy(batch: Inputs) -> Inputs:
    return batch.copy() if isinstance(batch, np.ndarray) else list(batch)


class Model:
    """A user's model behind one interface.

    `model` is a scikit-learn, aeon or tslearn estimator; a Keras-style object whose ``predict`` gives
    probabilities; a function that gives labels, one probability or a row of them; a transformers
    pipeline; or an instancelib classifier. `present` turns a batch into a copy in the form that it takes.
    """

    def __init__(self, model: Any, *, batch_size: int = 1024, present: Callable[[Any], Any] = _copy) -> None:
        self.batch_size: int = validated(Count, batch_size, "batch_size")
        self._presenters: list[Callable[[Any], Any]] = [present]
        self._interface: Interface = model._interface if isinstance(model, Model) else interface_of(model)
        #: The reference and revision that a result records.
        self.origin: tuple[str, str | None] = model.origin if isinstance(model, Model) else origin_of(model)
        if isinstance(model, Model):
            self.batch_size = min(self.batch_size, model.batch_size)
            self._presenters += model._presenters
        elif keys := current_keys():
            keys.note_loaded(model, self._interface)
        # What predict gives. One batch may not show it, so it is remembered from any that does.
        self._gives: Output | None = None

    @property
    def classes(self) -> Labels | None:
        """The classes that the model declares, if it does."""
        return self._interface.classes

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The names of the columns that the model was fitted on, if it declares them."""
        return self._interface.feature_names

    @property
    def notes(self) -> list[str]:
        """What the calls so far have shown that a result should say, such as that texts were cut short."""
        return sorted(self._interface.notes)

    def fingerprint(self, inputs: Inputs) -> str | None:
        """Hash the model's code and state; None if it cannot be pickled, or if each call changes it.

        A config's run knows it as it was loaded. Otherwise it is first asked about two of `inputs`.
        """
        from cfcore.work.fingerprint import content_of

        if (keys := current_keys()) and (content := keys.as_loaded(self._interface)):
            return content
        seen = set()
        with in_place():  # A checkpoint must not answer for it: its first call may load its weights.
            for one in (inputs[:1], inputs[-1:]):
                self.predict(one)
                seen.add(content_of(self._interface))
        return seen.pop() if len(seen) == 1 else None

    def predictions(self, inputs: Inputs) -> "Predictions":
        """Ask the model about `inputs`. A separate ``predict_proba`` is called only if it is needed."""
        return Predictions(self, inputs, self._ask(inputs))

    def predict(self, inputs: Inputs) -> Labels:
        return self.predictions(inputs).labels

    def predict_proba(self, inputs: Inputs) -> Floats:
        separate = self._interface.predict_proba is not None  # Then what predict gives plays no part.
        return Predictions(self, inputs, self._ask(inputs[:0] if separate else inputs)).probabilities

    def _ask(self, inputs: Inputs) -> NDArray[Any]:
        """Call ``predict``, and remember what kind of output it gives."""
        output = self._call("predict", inputs)
        shown = kind_of(output, self.classes) if len(output) else None
        if shown and self._gives and shown != self._gives:
            raise ModelError(f"The model returned {self._gives} at first, and then what look like {shown}.")
        self._gives = self._gives or shown
        return output

    def _call(self, method: Method, inputs: Inputs) -> NDArray[Any]:
        if isinstance(inputs, str):
            raise InputError("A model takes a list of inputs, but got a single string.")
        starts = range(0, len(inputs), self.batch_size)
        batches = (inputs[start : start + self.batch_size] for start in starts)
        calls = (
            Call(_answer, self._interface, (method, self._presented(each), len(each)), kept=True) for each in batches
        )
        answers = in_order(calls, "asking the model", len(inputs))
        self._interface.notes.update(*(notes.tolist() for _, notes in answers))
        parts = [rows for rows, _ in answers]
        if len({part.shape[1:] for part in parts}) > 1:
            raise ModelError("The number of columns that the model returns changed between batches.")
        return np.concatenate(parts) if parts else np.empty(0, dtype=object)

    def _presented(self, batch: Any) -> Any:
        with _blaming_the_model():
            return functools.reduce(lambda inputs, present: present(inputs), self._presenters, batch)


@contextlib.contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        blame = ModelError(f"The model raised {summarise(error)}")
        # A wrapper may have the method though the estimator inside it doesn't.
        absent = isinstance(error, AttributeError) and "predict_proba" in str(error)
        blame.lacks_probabilities = absent or isinstance(error, NotImplementedError)
        raise blame from error


def _answer(interface: Interface, method: Method, batch: Any, count: int) -> list[NDArray[Any]]:
    """Return the rows for one batch, and the notes so far."""
    with _blaming_the_model():
        output = getattr(interface, method)(batch)
    # A model may write its next answer into the same buffer.
    return [as_rows(output, count, interface.classes).copy(), np.array(sorted(interface.notes), dtype=str)]


class Predictions:
    """A model's labels and probabilities for some inputs. Probabilities are never rescaled."""

    def __init__(self, model: Model, inputs: Inputs, output: NDArray[Any]) -> None:
        self._model, self._inputs, self._output = model, inputs, output
        self._predict_proba = model._interface.predict_proba

    @property
    def undecided(self) -> bool:
        """Whether all that the model has returned is 0.0 or 1.0, which could be labels or probabilities."""
        return self._model._gives is None and self._predict_proba is None

    @property
    def numbered(self) -> bool:
        """Whether the model's only classes are the numbers of its probability columns."""
        return self._model.classes is None and self._model._gives == "probabilities"

    @functools.cached_property
    def labels(self) -> Labels:
        """From ``predict`` where that gives labels: near a boundary, the likeliest class may be another."""
        classes = self._model.classes
        if not len(self._output):
            return as_labels(())
        if self.undecided and classes is not None and classes.tolist() != [0, 1]:
            raise ModelError(
                f"The model returned only {self._output[0]}, which could be a label or the probability of "
                f"the second of its classes {classes.tolist()}. Return integer labels, or a column for each class."
            )
        if self._model._gives == "probabilities":
            return np.asarray(self.classes[self.probabilities.argmax(axis=1)])
        return read_labels(self._output, classes)

    @functools.cached_property
    def _probability_rows(self) -> NDArray[Any] | None:
        if self._predict_proba is None:
            return None if self._model._gives == "labels" else self._output
        try:
            return self._model._call("predict_proba", self._inputs)
        except ModelError as error:
            if error.lacks_probabilities:
                return None
            raise

    @property
    def has_probabilities(self) -> bool:
        return self._probability_rows is not None

    @functools.cached_property
    def probabilities(self) -> Floats:
        """A row for each input and a column for each of `classes`."""
        rows, classes = self._probability_rows, self._model.classes
        if rows is None:
            raise ModelError("The model gives labels only. It needs predict_proba, or to return probabilities.")
        return read_probabilities(rows, classes) if len(rows) else np.empty((0, 2 if classes is None else len(classes)))

    @property
    def classes(self) -> Labels:
        """The label of each column: the model's ``classes_``, or else 0, 1, 2 and so on."""
        declared = self._model.classes
        return as_labels(range(self.probabilities.shape[1])) if declared is None else declared

    def columns(self, labels: Labels) -> NDArray[np.intp]:
        """Return the column of `probabilities` that belongs to each label."""
        if self._model.classes is None:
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
