"""Turn random fractions into entries of a table, many at a time."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

#: Fractions in [0, 1): a row for each text, and a column for each choice that goes into it.
Chance: TypeAlias = NDArray[np.float64]


def pick(table: Sequence[str], fractions: Chance) -> list[str]:
    """Return an entry for each fraction. Every entry is equally likely."""
    return [table[index] for index in (fractions * len(table)).astype(int).tolist()]
