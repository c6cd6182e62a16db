"""Call any model in batches, and read its answers."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cfcore.columns import LazyColumn
from cfcore.errors import InconsistentModelError, InputError, ModelError, ModelUnavailableError, StaleCheckpoints
from cfcore.execution import Call, current_reuse, gather
from cfcore.labels import Labels, as_labels, require_class
from cfcore.model.checkpoints import verify_stored
from cfcore.model.interface import Declared, ModelInterface, Output
from cfcore.model.outputs import Kind, as_rows, kind_of, read_labels, read_probabilities
from cfcore.model.probe import Probe, Rows, probe_for
from cfcore.parameters import Count, validated
from cfcore.registry import backend
from cfcore.stats import Floats
from cfcore.wording import describe_error, suggest

Inputs = NDArray[Any] | Sequence[Any]
Method = Literal["predict", "predict_proba", "decision_function"]

STOCHASTIC_NOTE = (
    "A model is declared random, so it was not probed. Each of its answers is one draw, "
    "and its noise counts among the changes and flips."
)


def _copy(batch: Any) -> Any:
    return batch.copy() if isinstance(batch, np.ndarray) or hasattr(batch, "columns") else list(batch)


def _by_position(inputs: Inputs) -> Any:
    return getattr(inputs, "iloc", inputs)


class Model:
    """A user's model, of any library, behind one interface.

    It calls the model in batches, validates what comes back, and tells labels from probabilities. Within a check it
    also *probes* the model: up to 32 of the first rows are sent again, in another order and in other batches, and
    must get the same answers.

    model: an estimator; a torch module or a Keras model; a transformers pipeline; a function that gives labels, one
        probability or a row of them; or what another `ModelLoader` adapts.
    output: what its numbers are, if not "probabilities": "logits"; "margins", as of a decision function; a "score",
        which is one real number an input; or "multi_label" probabilities or "multi_label_logits", one for each label.
        "choices" are probabilities, or all NaN where a language model's answer fits no class.
    classes: the label of each column.
    threshold: the least score that gets the second of two classes, without which a score has no labels. For a
        multi-label model, the least probability that gives a label. Its default is anything above 0.5.
    target_class: makes a multi-label model a binary one of this label: the class is 1 if it is given, and else 0.
    batch_size: the most rows in one call.
    present: turns a batch into a copy in the form that the model takes.
    stochastic: declares a model that is random on purpose. It is not probed, and results say so.
    """

    def __init__(
        self,
        model: Any,
        *,
        output: Output | None = None,
        classes: Iterable[Any] | None = None,
        threshold: float | None = None,
        target_class: Any = None,
        batch_size: int = 1024,
        present: Callable[[Any], Any] = _copy,
        stochastic: bool = False,
    ) -> None:
        self.batch_size: int = validated(Count, batch_size, "batch_size")
        self.stochastic: bool = validated(bool, stochastic, "stochastic")
        self._presenters: list[Callable[[Any], Any]] = [present]
        self._meters: list[Callable[[int], None]] = []
        self._probe: Probe = probe_for(model)
        inner = model if isinstance(model, Model) else None
        given = {"output": output, "classes": classes, "threshold": threshold, "target_class": target_class}
        given = {name: value for name, value in given.items() if value is not None}
        self._source: Any = inner._source if inner else model
        #: What was declared of its outputs, here or in a `Model` inside it.
        self.declared: Declared = dataclasses.replace(inner.declared if inner else Declared(), **given)
        self._interface: ModelInterface = (
            inner._interface if inner and not given else backend("model_interface")(self._source, self.declared)
        )
        #: The reference and revision that a result records.
        self.origin: tuple[str, str | None] = self._interface.origin
        if inner:
            self.batch_size = min(self.batch_size, inner.batch_size)
            self.stochastic |= inner.stochastic
            self._presenters += inner._presenters
            self._meters += inner._meters
            self._probe = inner._probe if inner._probe.closed else self._probe
        # What predict gives. One batch may not show it, so it is remembered from any that does.
        self._gives: Kind | None = None

    @property
    def scale(self) -> Output:
        """What `scores` gives: "probabilities", if it has any; or "margins", a "score" or "multi_label" ones."""
        return "margins" if self._interface.decision_function else self._interface.output or "probabilities"

    @property
    def has_gradients(self) -> bool:
        """Whether `gradients` works, as it does for a torch module or a Keras model."""
        return bool(self._interface.vjp and self._interface.reading)

    @property
    def rows_per_input(self) -> int:
        """How many model rows an input's label and scores take: 2 if separate methods give them."""
        return 1 + bool(self._interface.predict_proba or self._interface.decision_function)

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
        return sorted(self._interface.notes) + [STOCHASTIC_NOTE] * self.stochastic

    def end_probe(self) -> None:
        """Stop probing this model and any `Model` around it, before calls that are counted, timed or meant to fail."""
        self._probe.closed = True

    def predictions(self, inputs: Inputs) -> "Predictions":
        """Ask the model about `inputs`. A separate ``predict_proba`` is called only if it is needed."""
        return Predictions(self, inputs, self._ask(inputs))

    def predict(self, inputs: Inputs) -> Labels:
        """Return a label for each input."""
        return self.predictions(inputs).labels

    def predict_proba(self, inputs: Inputs) -> Floats:
        """Return a row for each input, with the probability of each class."""
        separate = self._interface.predict_proba is not None  # Then what predict gives plays no part.
        return Predictions(self, inputs, self._ask(inputs[:0] if separate else inputs)).probabilities

    def scores(self, inputs: Inputs) -> Floats:
        """Return a row for each input, with a number on the model's `scale` for each class."""
        separate = self._interface.predict_proba or self._interface.decision_function
        return Predictions(self, inputs, self._ask(inputs[:0] if separate else inputs)).scores

    def gradients(self, inputs: Floats, labels: Iterable[Any], *, log_odds: bool = False) -> tuple[Floats, Floats]:
        """Return each input's entry of `scores` for its label, and the gradients of those, shaped as `inputs`.

        Each input counts as one model row. With `log_odds`, a probability p is replaced by log(p / (1 - p)), whose
        gradient doesn't vanish where the model is sure.
        """
        if not ((vjp := self._interface.vjp) and (reading := self._interface.reading)):
            raise ModelError("The model gives no gradients. Keras models do, and torch modules without a predict.")
        inputs, known = np.asarray(inputs, dtype=np.float64), [] if self.classes is None else self.classes.tolist()
        columns = np.array([known.index(require_class(each, known, "labels")) if known else each for each in labels])
        if columns.shape != inputs.shape[:1]:
            raise InputError(f"There are {len(inputs)} inputs but {len(columns)} labels. Give one for each.")
        values, gradients = np.empty(len(inputs)), np.empty(inputs.shape)
        for rows in (slice(start, start + self.batch_size) for start in range(0, len(inputs), self.batch_size)):
            with _blaming_the_model():
                answers, pull_back = vjp(self._counted(inputs[rows]))
            values[rows], weights = reading.slope(as_rows(answers, len(columns[rows]), None), columns[rows])
            with _blaming_the_model():
                presented = pull_back(weights.reshape(np.shape(answers)))
            gradients[rows] = backend("rearranged_gradients")(presented, inputs[rows], self._presented)
        if log_odds or self.scale in ("margins", "score"):
            return values, gradients
        p, q = np.exp(-np.logaddexp(0, [-values, values]))
        return p, (gradients.T * (p * q)).T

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
        if not len(inputs):
            return np.empty(0, dtype=object)
        stored = self._stored(method, inputs)
        answers = self._read(method, self._answers(method, inputs, stored, kept=not self.stochastic))
        if not (self.stochastic or self._probe.closed):
            ask = functools.partial(self._ask_again, inputs, method)
            separate = method == "predict" and self._interface.predict_proba is not None
            other = functools.partial(self._ask_again, inputs, "predict_proba") if separate else None
            try:
                self._probe.verify(_by_position(inputs), answers, ask, self.batch_size, other)
            except InconsistentModelError:
                if stored:  # It may only have changed since. A run from the start will tell.
                    raise StaleCheckpoints from None
                raise
        return answers

    def _stored(self, method: Method, inputs: Inputs) -> dict[int, list[NDArray[Any]]]:
        """Return the verified answers that a resumed run has, by the first row of their batch."""
        if self.stochastic or not (reuse := current_reuse()):
            return {}
        starts = range(0, len(inputs), self.batch_size)
        stored = reuse.unverified(self._batch(method, inputs, start) for start in starts)
        found = {starts[position]: each for position, each in stored.items()}
        verify_stored(
            {start: (self._read(method, answer[0]), run) for start, (answer, run) in found.items()},
            lambda start: np.arange(start, min(start + self.batch_size, len(inputs))),
            functools.partial(self._ask_again, inputs, method),
            reuse,
        )
        return {start: answer for start, (answer, _) in found.items()}

    def _ask_again(self, inputs: Inputs, method: Method, rows: Rows) -> NDArray[Any]:
        some = _by_position(inputs)[rows] if hasattr(inputs, "shape") else LazyColumn(inputs.__getitem__, rows)
        return self._read(method, self._answers(method, some, {}, kept=False))

    def _read(self, method: Method, answers: NDArray[Any]) -> NDArray[Any]:
        reading = self._interface.reading
        numbers = "decision_function" if self._interface.decision_function else "predict"
        return reading.rows(answers) if reading and method == numbers else answers

    def _answers(
        self, method: Method, inputs: Inputs, known: Mapping[int, list[NDArray[Any]]], *, kept: bool
    ) -> NDArray[Any]:
        starts = [start for start in range(0, len(inputs), self.batch_size) if start not in known]
        calls = (self._batch(method, inputs, start, kept) for start in starts)
        rows = len(inputs) - sum(len(answer[0]) for answer in known.values())
        answers = {**known, **dict(zip(starts, gather(calls, "asking the model", rows), strict=True))}
        self._interface.notes.update(*(notes.tolist() for _, notes in answers.values()))
        parts = [answers[start][0] for start in sorted(answers)]
        if len({part.shape[1:] for part in parts}) > 1:
            raise ModelError("The number of columns that the model returns changed between batches.")
        return np.concatenate(parts)

    def _batch(self, method: Method, inputs: Inputs, start: int, kept: bool = True) -> Call[list[NDArray[Any]]]:
        batch = inputs[start : start + self.batch_size]
        with _blaming_the_model():
            return Call(_answer, self._interface, (method, self._counted(batch), len(batch)), kept=kept)

    def _counted(self, batch: Inputs) -> Any:
        for meter in self._meters:
            meter(len(batch))
        return self._presented(batch)

    def _presented(self, batch: Inputs) -> Any:
        return functools.reduce(lambda rows, present: present(rows), self._presenters, batch)


@contextlib.contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except ModelUnavailableError:
        raise
    except Exception as error:
        blame = ModelError("The model raised " * (not isinstance(error, ModelError)) + describe_error(error))
        absent = isinstance(error, AttributeError) and "predict_proba" in str(error)  # Of a wrapper's estimator.
        blame.lacks_probabilities = absent or isinstance(error, NotImplementedError)
        raise blame from error


def _answer(interface: ModelInterface, method: Method, batch: Any, count: int) -> list[NDArray[Any]]:
    """Return the rows for one batch, and the notes so far."""
    with _blaming_the_model():
        output = getattr(interface, method)(batch)
    # A model may write its next answer into the same buffer.
    return [as_rows(output, count, interface.classes).copy(), np.array(sorted(interface.notes), dtype=str)]


class Predictions:
    """A model's labels, probabilities and other scores for some inputs. Probabilities are never rescaled."""

    def __init__(self, model: Model, inputs: Inputs, output: NDArray[Any]) -> None:
        self._model, self._inputs, self._output = model, inputs, output
        self._predict_proba = model._interface.predict_proba
        self._reading = None if model._interface.decision_function else model._interface.reading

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
        if self._reading:
            return self._reading.labels(self._output)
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
            graded = self._model._gives != "labels" and self._model.scale in ("probabilities", "choices")
            return self._output if graded else None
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
            given = "labels only" if self._model.scale == "probabilities" else f"{self._model.scale!r} outputs"
            raise ModelError(f"The model gives {given}. It needs predict_proba, or to return probabilities.")
        if not len(rows):
            return np.empty((0, 2 if classes is None else len(classes)))
        return rows if self._reading else read_probabilities(rows, classes)

    @functools.cached_property
    def scores(self) -> Floats:
        """Like `probabilities`, on the model's `scale`. A single margin or score s has the columns -s and s."""
        if self._model.scale == "probabilities":
            return self.probabilities
        separate, classes = self._model._interface.decision_function, self._model.classes
        rows = self._model._call("decision_function", self._inputs) if separate else self._output
        return rows if len(rows) else np.empty((0, 2 if classes is None else len(classes)))

    @property
    def classes(self) -> Labels:
        """The label of each column: the model's ``classes_``, or else 0, 1, 2 and so on."""
        declared = self._model.classes
        return as_labels(range(self.scores.shape[1])) if declared is None else declared

    def columns(self, labels: Labels) -> NDArray[np.intp]:
        """Return the column of `probabilities` or `scores` that belongs to each label."""
        if self._model.classes is None and not self._reading:
            agreeing = self.labels == self.classes[self.probabilities.argmax(axis=1)]
            if agreeing.mean() <= 0.5 or not set(self.labels) <= set(self.classes):
                raise ModelError(
                    "The model's labels are not the numbers of its probability columns. "
                    "List the label of each column in its classes_ attribute, or with Model(model, classes=...)."
                )
        position = {label: column for column, label in enumerate(self.classes)}
        for label in labels:
            if label not in position:
                raise ModelError(f"The model has no class {label!r}. {suggest(label, self.classes)}")
        return np.array([position[label] for label in labels], dtype=np.intp)
