"""Carry a gradient back from the form in which a model takes its inputs to the caller's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cfcore import Floats, ModelError
from cfcore.toolkit import as_array


def rearranged(gradients: Any, inputs: Floats, present: Callable[[Floats], Any]) -> Floats:
    """Return gradients with respect to ``present(inputs)`` in the shape of `inputs`.

    Presenting the number of each cell shows where it goes, whether axes are swapped, steps sorted or padding cut.
    """
    numbers = np.where(np.isnan(inputs), np.nan, np.arange(inputs.size).reshape(inputs.shape))
    cells, values, slopes = map(_flat, (present(numbers), present(inputs), gradients))
    origins = cells[known := ~np.isnan(cells)].astype(np.intp)
    if len(slopes) != len(cells) or not np.allclose(inputs.take(origins, mode="clip"), values[known], 1e-6, 0):
        raise ModelError("Gradients need a `present` that only rearranges values. Put other steps in the model.")
    return np.bincount(origins, slopes[known], inputs.size).astype(np.float64).reshape(inputs.shape)


def _flat(batch: Any) -> Floats:
    """Flatten an array, a list of them, or a panel with a series in each cell."""
    if isinstance(batch, list) or (batch := as_array(batch)).dtype.hasobject:
        return np.concatenate([_flat(part) for part in (batch if isinstance(batch, list) else batch.flat)])
    return np.asarray(batch, dtype=np.float64).ravel()
