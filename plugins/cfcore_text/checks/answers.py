"""Ask a text model for labels, or for the probability, margin or score of one class."""

import functools
import hashlib
import reprlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import NO_CHOICE, Floats, InputError, LazyColumn, Model, ModelError
from cfcore.toolkit import Labels, Predictions, as_labels, match_class, require_class
from cfcore_text.checks.scales import Scale


class Changes(NamedTuple):
    """For each swap: the value before and after, their difference, and whether the label flipped."""

    p_original: Floats
    p_counterfactual: Floats
    score: Floats
    flipped: NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """For each text, the probability, margin or score of the class `target`, and the predicted label."""

    target: Any
    scale: Scale
    values: Floats
    decisions: NDArray[Any]
    notes: list[str]
    #: False if the model gives labels only.
    graded: bool = True
    #: The model's classes, if it shows them.
    classes: Labels | None = None
    #: True if a decision is no label, but whether the value reaches a threshold.
    thresholded: bool = False
    #: False for a score without a threshold, whose decisions are all None.
    decides: bool = True

    @functools.cached_property
    def unfit(self) -> NDArray[np.bool_]:
        """Which texts have no value, as a language model's answer fits none of its choices."""
        return np.asarray(np.isnan(self.values))

    @functools.cached_property
    def label_numbers(self) -> NDArray[np.intp]:
        """The decisions, numbered from 0."""
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(each, len(numbers)) for each in self.decisions.tolist()], dtype=np.intp)

    def compare(self, before: NDArray[np.intp], after: NDArray[np.intp]) -> Changes:
        """Return what happens from the text in each row of `before` to the one in `after`."""
        old, new = self.values[before], self.values[after]
        return Changes(old, new, new - old, self.decisions[before] != self.decisions[after])


@contextmanager
def _quoting_texts(texts: Sequence[str]) -> Iterator[None]:
    """Make a `ModelError` quote the text that it is about, as its row in a batch would mean nothing to a user."""
    try:
        yield
    except ModelError as error:
        if error.row is not None:
            error.args = (str(error).replace(f"row {error.row}", f"the text {reprlib.repr(texts[error.row])}", 1),)
        raise


def _refuse_logits(predictions: Predictions, model: Model, expected: Collection[Any] = ()) -> None:
    """Refuse float "labels" from a model without classes, unless they are `expected`, or -1, 0 or 1."""
    if model.classes is None:
        for label in dict.fromkeys(predictions.labels):
            if isinstance(label, float) and match_class(label, [-1, 0, 1, *expected]) is None:
                raise ModelError(
                    f"The model returned {label}, which is no probability. "
                    "Logits need a softmax or sigmoid, and labels should be integers. "
                    'Or say what the numbers are: Model(model, output="logits"), or output="score".'
                )


def _first_batch_and_rest(texts: Sequence[str], model: Model) -> Iterator[Sequence[str]]:
    """Split off the first batch, so that a faulty model stops a long run at its start."""
    return filter(None, (texts[: model.batch_size], texts[model.batch_size :]))


class Distinct(NamedTuple):
    """The distinct ones of some texts, in the order that they first occur, and where each text stands among them."""

    texts: Sequence[str]
    rows: NDArray[np.intp]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """Find the distinct texts by their 128-bit digests, so that they needn't all be in memory."""
        digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() for text in texts)
        _, first, kinds = np.unique(np.fromiter(digests, "S16", len(texts)), return_index=True, return_inverse=True)
        in_order = np.sort(first)
        return cls(LazyColumn(texts.__getitem__, in_order), np.searchsorted(in_order, first)[kinds])


class PredictedLabels(NamedTuple):
    """A label for each text, and the model's classes if it shows them."""

    labels: Labels
    classes: Labels | None


def predict_labels(model: Model, texts: Sequence[str], expected: Collection[Any] = ()) -> PredictedLabels:
    """Return the model's labels. Each distinct text is sent once."""
    distinct, labels, classes = Distinct.of(texts), [as_labels(())], model.classes
    for batch in _first_batch_and_rest(distinct.texts, model):
        with _quoting_texts(batch):
            predictions = model.predictions(batch)
            _refuse_logits(predictions, model, expected)
            labels.append(predictions.labels)
        classes = predictions.classes if predictions.numbered else classes
    return PredictedLabels(np.concatenate(labels)[distinct.rows], classes)


def predict_with_scores(
    model: Model, texts: Sequence[str], expected: Collection[Any] = ()
) -> tuple[PredictedLabels, Floats | None]:
    """Return the model's labels, and its number for each class if it gives any. Every text is sent."""
    with _quoting_texts(texts):
        predictions = model.predictions(texts)
        _refuse_logits(predictions, model, expected)
        predicted = PredictedLabels(predictions.labels, predictions.classes if predictions.numbered else model.classes)
        return predicted, predictions.scores if _is_graded(predictions, model) else None


def require_answers(model: Model, texts: Sequence[str]) -> None:
    """Raise a `ModelError` unless each text gets a label and numbers, as far as the model has those."""
    model = Model(model, batch_size=model.batch_size)  # A new adapter, which has learnt nothing from a faulty answer.
    model.end_probe()
    with _quoting_texts(texts):
        predictions = model.predictions(texts)
        if _has_labels(model):
            predictions.labels  # noqa: B018 (reading them validates them)
            _refuse_logits(predictions, model)
        if _is_graded(predictions, model):
            predictions.scores  # noqa: B018
        if model.scale == "choices" and no_choice(predictions.labels).any():
            raise ModelError("The answer fits none of the model's choices.")


def no_choice(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Say which labels stand for an answer that fits none of a language model's choices."""
    return np.fromiter((label == NO_CHOICE for label in labels.tolist()), np.bool_, len(labels))


def _has_labels(model: Model) -> bool:
    return model.scale != "score" or model.declared.threshold is not None


def _is_graded(predictions: Predictions, model: Model) -> bool:
    return model.scale != "probabilities" or predictions.has_probabilities


def as_classifier(model: Model, target_class: Any, *, exclusive: bool = True) -> Model:
    """Return a model that gives labels, or say what it lacks. If `exclusive`, a text must get a single class."""
    _require_same_label(model, target_class, "target_class")
    if target_class is not None:
        model = Model(model, target_class=target_class, batch_size=model.batch_size)
    if not _has_labels(model):
        raise InputError(
            "This check compares labels, and a score has none without a threshold. "
            'Pass Model(model, output="score", threshold=...), or put threshold beside output in a config.'
        )
    if exclusive and model.scale == "multi_label":
        raise _label_needed("target_class", model.classes)
    return model


def _require_same_label(model: Model, label: Any, option: str) -> None:
    picked = model.declared.target_class
    if picked is not None and label is not None and match_class(label, [picked]) is None:
        raise InputError(f"{option} is {label!r}, but the model's own target_class is {picked!r}. Give only one.")


def _label_needed(option: str, classes: Labels | None) -> InputError:
    choices = "its columns, from 0" if classes is None else reprlib.repr(classes.tolist())
    return InputError(f"The model is multi-label, so {option} must pick one of {choices}.")


@dataclass(frozen=True)
class ScoreQuery:
    """Asks a model for the probability, margin or score of the class `target`, which the user knows as `option`.

    With a `threshold`, a text's decision is whether that value reaches it. Otherwise it is the model's label or, for a
    multi-label model, 1 if `target` is among its labels.
    """

    model: Model
    target: Any
    threshold: float | None = None
    option: str = "target_class"
    #: Labels that are known to exist, even if a model without classes never gives them.
    expected: Collection[Any] = ()
    #: Whether a multi-label model may do without a `target`, for `ask_each`.
    every_label: bool = False
    #: True if `target` is 0 or 1, where the model is one label of a multi-label model. Otherwise it is that label.
    binary_target: bool = False

    def __post_init__(self) -> None:
        """Refuse a wrong target or threshold before any work."""
        if self.model.scale == "multi_label" and self.target is None and not self.every_label:
            raise _label_needed(self.option, self.model.classes)
        if not self.binary_target:
            _require_same_label(self.model, self.target, self.option)
        columns = [] if self.model.classes is None else self._columns(self.model.classes)
        if self.threshold is not None:
            if (own := self.model.declared.threshold) not in (None, self.threshold):
                raise InputError(f"threshold is {self.threshold:g}, but the model's own is {own:g}. Give only one.")
            if self.model.scale not in ("margins", "score") and not 0 < self.threshold < 1:
                raise InputError(f"threshold is {self.threshold:g}, but a probability's must be between 0 and 1.")
            if self.model.scale == "score" and columns == [0]:
                raise InputError(f"threshold applies to the score itself, so leave out {self.option}.")

    @property
    def of_several_labels(self) -> bool:
        return self.model.scale == "multi_label" and self.target is None

    @property
    def _picked_label(self) -> Any:
        """The label that the model was narrowed to. Its probability is that of the class 1."""
        return None if self.binary_target else self.model.declared.target_class

    def ask(self, texts: Sequence[str]) -> Answers:
        return self.ask_each(texts)[0]

    def ask_each(self, texts: Sequence[str]) -> list[Answers]:
        """Return the answers for `target`, or for each label of a multi-label model that has none."""
        parts = [self._checked(batch) for batch in _first_batch_and_rest(texts, self.model)]
        if not parts:
            return [Answers(self.target, Scale.of(self.model.scale, self.target, none := np.empty(0)), none, none, [])]
        if not _is_graded(parts[0], self.model):
            return [self._from_labels(np.concatenate([part.labels for part in parts]))]
        if len(parts[0].classes) != len(parts[-1].classes):
            raise ModelError("The number of columns that the model returns changed between batches.")
        return [self._from_scores(parts, column) for column in self._columns(parts[0].classes)]

    def _columns(self, classes: Labels) -> list[int]:
        return list(range(len(classes))) if self.of_several_labels else [self._column(classes)]

    def _column(self, classes: Labels) -> int:
        known: list[Any] = classes.tolist()
        if self.target is not None and self._picked_label is None:
            return known.index(require_class(self.target, known, self.option))
        if len(known) != 2:
            raise InputError(
                f"The model has {len(known)} classes, so {self.option} must pick one of {reprlib.repr(known)}."
            )
        return 1

    def _checked(self, texts: Sequence[str]) -> Predictions:
        with _quoting_texts(texts):
            predictions = self.model.predictions(texts)
            if _is_graded(predictions, self.model):
                predictions.scores  # noqa: B018 (reading them validates them)
                self._columns(predictions.classes)
            else:
                _refuse_logits(predictions, self.model, self.expected)
                if self.threshold is not None:
                    raise InputError("threshold needs probabilities, but the model gives labels only.")
        return predictions

    def _from_scores(self, parts: Sequence[Predictions], column: int) -> Answers:
        classes, values = parts[0].classes, np.concatenate([part.scores[:, column] for part in parts])
        target = classes[column] if self._picked_label is None else self._picked_label
        thresholded = self.threshold is not None
        scale, decides = Scale.of(self.model.scale, target, values, negated=not column), _has_labels(self.model)
        if self.threshold is not None:
            decisions: NDArray[Any] = values >= self.threshold
            if np.isnan(values).any():
                decisions = np.where(np.isnan(values), NO_CHOICE, decisions.astype(object))
        else:
            decisions = np.concatenate([part.labels for part in parts]) if decides else np.full(len(values), None)
        if self.model.scale == "multi_label" or (thresholded and self._picked_label is not None):
            # Each label is a model of its own, whose classes are 0 and 1.
            given = decisions if thresholded else (target in labels for labels in decisions)
            decisions, classes, thresholded = as_labels(np.fromiter(given, np.intp)), as_labels([0, 1]), False
        notes = ["The model returned only 0 and 1, so the scores rest on labels."] if parts[0].undecided else []
        notes += [*scale.notes(), *self.model.notes]
        return Answers(target, scale, values, decisions, notes, True, classes, thresholded, decides or thresholded)

    def _from_labels(self, labels: Labels) -> Answers:
        """Take a label for a probability of 1. Undeclared classes are those that were predicted, in order."""
        seen = set(labels)
        seen |= {label for label in self.expected if match_class(label, seen) is None}
        numbers = all(isinstance(label, Real) for label in seen)
        undeclared = (0, 1) if seen <= {0, 1} else sorted(seen, key=float if numbers else str)
        classes = as_labels(undeclared) if self.model.classes is None else self.model.classes
        only_one = len(classes) == 1 and self.target is None
        try:
            target = classes[0 if only_one else self._column(classes)]
        except InputError as error:
            error.args = (f"{error} Those are the labels that it gave; to declare all, use Model(model, classes=...).",)
            raise
        note = f"The model gives labels only, so P is 1 where it predicts {target!r} and 0 elsewhere."
        p = np.array([label == target for label in labels], dtype=np.float64)
        scale, notes = Scale(f"P({target})"), [note, *self.model.notes]
        return Answers(target, scale, p, labels, notes, graded=False, classes=self.model.classes)
