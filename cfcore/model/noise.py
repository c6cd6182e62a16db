"""Tell float noise from a real difference between two answers of a model to the same rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.stats import Floats

#: Probabilities this close are the same.
FLOAT_NOISE = 1e-5

# Bounds on the root mean square change in log-odds, in full and in half precision. Other batches take other paths
# through the kernels, and a layer in bfloat16 may hide behind an output in float32: DistilBERT's moves by 0.02.
_SAME_BATCH = 0.002, 0.04
_OTHER_BATCH = 0.04, 0.15


def changes(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Return each row's largest change of a number; infinity where a label has changed."""
    if (numbers := _numbers(first, second)) is None:
        pairs = zip(first.tolist(), second.tolist(), strict=True)
        return np.array([0 if one is other or (one == other) is True else np.inf for one, other in pairs])
    return np.asarray(_differences(*numbers).max(axis=1))


def within_noise(first: NDArray[Any], second: NDArray[Any], *, same_batch: bool = False) -> bool:
    """Say whether rounding explains the changes. They count in log-odds, so that they show near 0 and 1 too."""
    if (numbers := _numbers(first, second)) is None:
        return not changes(first, second).any()
    both = np.nan_to_num(np.vstack(numbers))
    excess = np.maximum(_differences(*numbers) - FLOAT_NOISE - _rounding_step(both), 0)
    p = np.mean(np.split(np.clip(both, -1, 2), 2), axis=0)
    slope = np.where((p > 0) & (p < 1), np.maximum(p * (1 - p), FLOAT_NOISE), 0.25)
    log_odds = (np.minimum(excess, 1) / slope).max(axis=1)
    bounds = _SAME_BATCH if same_batch else _OTHER_BATCH
    return bool(np.sqrt(np.mean(log_odds**2)) <= bounds[_is_half_precision(both)])


def as_numbers(answers: NDArray[Any]) -> Floats | None:
    """Return probabilities as ``(rows, columns)`` floats, and None for labels."""
    boxed = answers.dtype.hasobject and all(isinstance(item, float | np.floating) for item in answers.flat)
    if boxed or answers.dtype.kind in ("f" if answers.ndim == 1 else "biuf"):
        return answers.astype(np.float64).reshape(len(answers), -1)
    return None


def _numbers(first: NDArray[Any], second: NDArray[Any]) -> tuple[Floats, Floats] | None:
    """Margins and scores have no unit, so they are scaled to vary as much as probabilities can."""
    one, other = as_numbers(first), as_numbers(second)
    if one is None or other is None or one.shape != other.shape:
        return None
    if np.isfinite(both := np.vstack([one, other])).all() and both.min() < 0:
        unit = max(np.ptp(both, axis=0).max(), 0.1 * np.abs(both).max())
        return (one - both.max()) / unit, (other - both.max()) / unit
    return one, other


def _differences(one: Floats, other: Floats) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        difference = np.nan_to_num(np.abs(one - other), nan=np.inf, posinf=np.inf)
    return np.where((one == other) | (np.isnan(one) & np.isnan(other)), 0, difference)


def _rounding_step(values: Floats) -> float:
    """Return the step of the coarsest grid that a column lies on: noise may tip a value over to the next point."""
    columns = np.clip(values, -1, 2).T
    for decimals in (2, 3, 4):
        if np.isclose(columns, columns.round(decimals), rtol=0, atol=1e-7).all():
            return float(10.0**-decimals)
    return max((2.0**-bits for bits in (8, 11) if _fit(columns, bits).all(axis=1).any()), default=0)


def _fit(values: Floats, bits: int) -> NDArray[np.bool_]:
    """Say which values need at most so many significant bits: bfloat16 has 8, and float16 11."""
    return np.asarray(np.ldexp(np.frexp(values)[0], bits) % 1 == 0)


def _is_half_precision(values: Floats) -> bool:
    """Say whether the probabilities, or the logits behind them, have 16 bits."""
    if _fit(values, 11).all(axis=0).any():
        return True
    top = np.sort(np.hstack([values, 1 - values]) if values.shape[1] == 1 else values, axis=1)[:, -2:]
    top = top[(top > 0.001).all(axis=1) & (top < 1).all(axis=1)]
    log_odds = np.log(top[:, 1] / top[:, 0])
    steps = np.ldexp(log_odds, np.where(log_odds < 2, 14, 10))  # Small logits lie on a finer grid.
    return bool(2 * np.sum(np.abs(steps - steps.round()) < 0.05) > len(top))
