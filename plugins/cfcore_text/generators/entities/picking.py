"""Draw entries from a list, given uniform random numbers."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

#: Uniform random numbers in [0, 1): a row for each text, and a column for each choice that goes into it.
Uniforms: TypeAlias = NDArray[np.float64]


def pick(table: Sequence[str], uniforms: Uniforms) -> list[str]:
    """Return the entry that each uniform number selects. Every entry is equally likely."""
    return [table[index] for index in (uniforms * len(table)).astype(int).tolist()]
