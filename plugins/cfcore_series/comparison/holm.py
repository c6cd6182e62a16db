import numpy as np
from numpy.typing import ArrayLike

from cfcore import Floats


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection among them stays within the level (Holm 1979)."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)
