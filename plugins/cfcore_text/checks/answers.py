"""Ask a text model for labels or for the probability of one class, and match true labels to its classes."""

import functools
import hashlib
import reprlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats, InputError, LazyColumn, Model, ModelError
from cfcore.toolkit import (
    Labels,
    Predictions,
    as_labels,
    label_meaning,
    match_class,
    require_class,
    require_comparable,
    some_of,
    suggest,
)


class Changes(NamedTuple):
    """For each swap: the probability before and after, their difference, and whether the label flipped."""

    p_original: Floats
    p_counterfactual: Floats
    score: Floats
    flipped: NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """For each text, the probability of the class `target`, and the predicted label."""

    target: Any
    probabilities: Floats
    decisions: NDArray[Any]
    notes: list[str]
    #: False if the model gives labels only.
    graded: bool = True
    #: The model's classes, if it shows them.
    classes: Labels | None = None
    #: True if a decision is no label, but whether the probability reaches a threshold.
    thresholded: bool = False

    @functools.cached_property
    def label_numbers(self) -> NDArray[np.intp]:
        """The decisions, numbered from 0."""
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(each, len(numbers)) for each in self.decisions.tolist()], dtype=np.intp)

    def compare(self, before: NDArray[np.intp], after: NDArray[np.intp]) -> Changes:
        """Return what happens from the text in each row of `before` to the one in `after`."""
        old, new = self.probabilities[before], self.probabilities[after]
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
                    "Logits need a softmax or sigmoid, and labels should be integers."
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


def require_answers(model: Model, texts: Sequence[str]) -> None:
    """Raise a `ModelError` unless each text gets a label and, if the model has them, probabilities."""
    model = Model(model, batch_size=model.batch_size)  # A new adapter, which has learnt nothing from a faulty answer.
    model.end_probe()
    with _quoting_texts(texts):
        predictions = model.predictions(texts)
        predictions.labels  # noqa: B018 (reading them validates them)
        _refuse_logits(predictions, model)
        if predictions.has_probabilities:
            predictions.probabilities  # noqa: B018


@dataclass(frozen=True)
class ProbabilityQuery:
    """Asks a model for the probability of the class `target`. `option` is the user's name for that parameter.

    With a `threshold`, a text's decision is whether that probability reaches it. Otherwise it is the model's label.
    """

    model: Model
    target: Any
    threshold: float | None = None
    option: str = "target_class"
    #: Labels that are known to exist, even if a model without classes never gives them.
    expected: Collection[Any] = ()

    def __post_init__(self) -> None:
        if self.model.classes is not None:  # Then a wrong target is refused before any work.
            self._column(self.model.classes)

    def ask(self, texts: Sequence[str]) -> Answers:
        parts = [self._checked(batch) for batch in _first_batch_and_rest(texts, self.model)]
        if not parts:
            return Answers(self.target, np.empty(0), np.empty(0), [])
        first = parts[0]
        if not first.has_probabilities:
            return self._from_labels(np.concatenate([part.labels for part in parts]))
        if len(first.classes) != len(parts[-1].classes):
            raise ModelError("The number of columns that the model returns changed between batches.")
        column = self._column(first.classes)
        p = np.concatenate([part.probabilities[:, column] for part in parts])
        decisions = np.concatenate([part.labels for part in parts]) if self.threshold is None else p >= self.threshold
        notes = ["The model returned only 0 and 1, so the scores rest on labels."] if first.undecided else []
        notes += self.model.notes
        return Answers(first.classes[column], p, decisions, notes, True, first.classes, self.threshold is not None)

    def _column(self, classes: Labels) -> int:
        known: list[Any] = classes.tolist()
        if self.target is not None:
            return known.index(require_class(self.target, known, self.option))
        if len(known) != 2:
            raise InputError(
                f"The model has {len(known)} classes, so {self.option} must pick one of {reprlib.repr(known)}."
            )
        return 1

    def _checked(self, texts: Sequence[str]) -> Predictions:
        with _quoting_texts(texts):
            predictions = self.model.predictions(texts)
            if predictions.has_probabilities:
                predictions.probabilities  # noqa: B018 (reading them validates them)
                self._column(predictions.classes)
            else:
                _refuse_logits(predictions, self.model, self.expected)
                if self.threshold is not None:
                    raise InputError("threshold needs probabilities, but the model gives labels only.")
        return predictions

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
            error.args = (f"{error} Those are the labels that it gave; to declare all, give it a classes_ attribute.",)
            raise
        note = f"The model gives labels only, so P is 1 where it predicts {target!r} and 0 elsewhere."
        p = np.array([label == target for label in labels], dtype=np.float64)
        return Answers(target, p, labels, [note, *self.model.notes], graded=False, classes=self.model.classes)


_REMEDY = "Convert either side. If the model does have these labels, list them all in its classes_ attribute."


def match_true_labels(truth: Sequence[Any], decisions: PredictedLabels) -> tuple[Labels, list[str]]:
    """Match true labels to the model's classes. Refuse a label that seems to be a class under another name.

    Also return notes on what may be a difference of names, but cannot be told from a model's errors.
    """
    declared = decisions.classes is not None
    known = list(dict.fromkeys(decisions.labels if decisions.classes is None else decisions.classes))
    counts = Counter(truth)
    matched = {label: match_class(label, known) for label in counts}
    unmatched = [label for label, found in matched.items() if found is None]
    strays = [] if declared else [label for label in known if label not in matched.values()]
    if declared and unmatched:
        label = unmatched[0]
        raise InputError(
            f"The model has no class {label!r}, the label of {counts[label]:,} rows. {suggest(label, known)}"
        )
    loosely = {_loose(label): label for label in counts}
    for stray in strays:
        if _loose(stray) in loosely:
            raise InputError(f"{stray!r} is predicted, but the true label is spelt {loosely[_loose(stray)]!r}.")
    for label in unmatched:
        if twin := next((each for each in known if _loose(each) == _loose(label)), None):
            raise InputError(f"{twin!r} is predicted, but never the true label {label!r}. Spell them alike.")
    if len(unmatched) == len(counts):
        require_comparable("The data", as_labels(counts), "the model", decisions.labels)
    notes = []
    if unmatched and strays and len(counts) > 1:
        never = f"Never predicted: {quoted(unmatched, 5)}. Predicted, but never true: {quoted(strays, 5)}."
        # Among many labels, a few are missing on either side by chance.
        if len(counts) == 2 or len(unmatched) == len(counts):
            raise InputError(f"The true labels and the predicted ones have different names. {never} {_REMEDY}")
        notes.append(f"If these are two names for one label, the scores are wrong. {never}")
    return as_labels(label if matched[label] is None else matched[label] for label in truth), notes


def require_known_labels(truth: Sequence[Any], model: Model) -> None:
    """If the model declares its classes, refuse other labels before any work."""
    if model.classes is not None:
        match_true_labels(truth, PredictedLabels(model.classes, model.classes))


def _loose(label: object) -> str:
    """Return a key for near misses, such as "Spam " for "spam". It serves only to refuse them, never to match."""
    return str(label_meaning(label)).strip().casefold()


def quoted(labels: Iterable[Any], most: int) -> str:
    """List the first few labels for a message."""
    return some_of(list(map(repr, labels)), most)
