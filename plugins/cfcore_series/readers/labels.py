"""Read a file's labels, and spell them as a model does."""

import functools
import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.toolkit import Labels, as_labels, cell_id, composed, match_class, missing_marks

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
    """Return the inputs that change when 1, "1" and 1.0 are spelt as the classes, or else as they first occur."""
    known = [] if classes is None else classes.tolist()

    @functools.lru_cache(maxsize=None, typed=True)
    def spelling(label: Hashable) -> Any:
        if (found := match_class(label, known)) is None:
            known.append(label)
        return label if found is None or found == label else found

    def respelt(label: Any) -> Any:
        if isinstance(label, list):
            return [respelt(each) for each in label]
        return spelling(label) if isinstance(label, Hashable) else label

    lists = {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in inputs.items()}
    return {key: new for key, old in lists.items() if (new := respelt(old)) != old}
