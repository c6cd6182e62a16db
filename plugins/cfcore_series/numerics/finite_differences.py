"""Estimate a gradient from one batch of function values."""

from collections.abc import Callable

import numpy as np

from cfcore import Floats


def block_differences(
    function: Callable[[Floats], Floats], point: Floats, direction: Floats, blocks: int, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return a function's mean near a point, and an estimate of its gradient from central differences.

    The coordinates in which `direction` isn't 0 are cut into `blocks` consecutive blocks, from a random offset.
    `function` is given one batch: the point plus and minus each block of `direction`. The blocks are orthogonal, so the
    estimate is the gradient's projection on them, and with a block for each coordinate it is the whole gradient.
    """
    moving = np.flatnonzero(direction)
    parts = np.array_split(np.roll(moving, rng.integers(len(moving))), min(blocks, len(moving)))
    steps = np.zeros((len(parts), point.size))
    for step, part in zip(steps, parts, strict=True):
        step[part] = direction.flat[part]
    values = function(point + np.concatenate([steps, -steps]).reshape(-1, *point.shape))
    ahead, behind = np.split(values, 2)
    slopes = (ahead - behind) / (2 * np.square(steps).sum(axis=1))
    return float(values.mean()), (slopes @ steps).reshape(point.shape)
