"""Read a file's labels, and spell them as a model does."""

import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.model import Labels, as_labels
from cfcore.tables.cells import cell_id, composed, label_meaning, missing_marks

_DECIMAL = re.compile(r"[-+]?(0|[1-9][0-9]*)([.,][0-9]+)?([eE][-+]?[0-9]+)?")


def read_labels(cells: Sequence[str], declared: Collection[str] = ()) -> NDArray[Any]:
    """Return integers if all labels are whole, floats if all are numbers, and else text.

    A missing one is None. "NA" and the like are missing, unless the file has `declared` them as classes.
    """
    stripped = [composed(cell.strip()) for cell in cells]
    missing = {"", "?", *missing_marks(set(stripped) - {"?"}).difference(declared)}
    texts = [None if text in missing else text for text in stripped]
    distinct = set(filter(None, texts))
    meanings: dict[str, Any] = {text: cell_id(text) for text in distinct}
    if not all(isinstance(label, int) for label in meanings.values()):
        numbers = {text: float(text.replace(",", ".")) for text in distinct if _DECIMAL.fullmatch(text)}
        # The classes "1.1" and "1.10" are two, and "1e999" is no number.
        exact = len(set(filter(math.isfinite, numbers.values()))) == len(distinct)
        meanings = numbers if exact else {text: text for text in distinct}
    labels = [None if text is None else meanings[text] for text in texts]
    return as_labels(labels) if None in texts else np.array(labels)


def spelt_alike(inputs: Mapping[str, Any], classes: Labels | None) -> dict[str, Any]:
    """Return each input with 1, "1" and 1.0 spelt as in the model's classes, or else as in the first that has them."""
    spellings: dict[object, list[Any]] = {}
    for label in () if classes is None else classes:
        spellings.setdefault(label_meaning(label), []).append(label)

    def respelt(label: Any) -> Any:
        if isinstance(label, list):
            return [respelt(each) for each in label]
        if not isinstance(label, Hashable):
            return label
        known = spellings.setdefault(label_meaning(label), [label])
        return known[0] if len(known) == 1 and known[0] != label else label

    plain = {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in inputs.items()}
    return {key: new for key, old in plain.items() if (new := respelt(old)) != old}
