"""Match the true labels of texts to a model's classes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from cfcore import InputError, Model
from cfcore.toolkit import Labels, as_labels, label_meaning, match_class, require_comparable, some_of, suggest
from cfcore_text.checks.answers import PredictedLabels

_REMEDY = "Convert either side. If the model does have these labels, list them all in Model(model, classes=...)."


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
