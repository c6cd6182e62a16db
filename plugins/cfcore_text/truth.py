"""Spell true labels as the model does."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cfcore.errors import InputError, some_of, suggest
from cfcore.model import Labels, as_labels, require_comparable
from cfcore_text.answers import Decisions, matching_class


def as_the_model_spells(truth: Sequence[Any], decisions: Decisions) -> Labels:
    """Return the labels as the model's classes. Refuse those that would count as errors only for their spelling."""
    declared = decisions.classes is not None
    known = list(dict.fromkeys(decisions.labels if decisions.classes is None else decisions.classes))
    counts = Counter(truth)
    matched = {label: matching_class(label, known) for label in counts}
    unmatched = [label for label, found in matched.items() if found is None]
    loosely = {_loose(label) for label in known}
    for label in unmatched:
        if declared or _loose(label) in loosely:
            raise InputError(
                f"The label {label!r} (of {counts[label]:,} rows) is not one that is predicted. {suggest(label, known)}"
            )
    if len(unmatched) == len(counts):
        require_comparable("The data", as_labels(counts), "the model", decisions.labels)
        if len(counts) > 1:
            raise InputError(
                f"The true labels ({some_of(unmatched, 5)}) and the predicted ones ({some_of(known, 5)}) "
                "have none in common. Convert one of them."
            )
    return as_labels(label if matched[label] is None else matched[label] for label in truth)


def _loose(label: object) -> str:
    return str(label).strip().casefold()
