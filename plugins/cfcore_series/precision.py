"""Find the precision that values were stored at: a number of decimals or of significant digits, or a float type."""

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np

from cfcore.contracts import Floats
from cfcore_series.series import fits_float32

#: float64 holds any number of this many digits, with room to tell it from its neighbours.
_MOST_DIGITS = 13
#: What parsing a number and changing its unit can add, relative to its size.
_FLOAT64_ERROR = 2.0**-50
#: A precision is first tried on this many values, which refutes most.
_SAMPLE = 512


@dataclasses.dataclass(frozen=True)
class Precision:
    """A grid of values."""

    #: It follows "rounded to".
    name: str
    #: Gives the grid's spacing at each value.
    step: Callable[[Floats], Floats]

    def offsets(self, values: Floats) -> Floats:
        """Return each value's distance from the grid."""
        step = self.step(values)
        return np.asarray(np.abs(values - step * np.rint(values / step)))


def precision_of(values: Floats) -> Precision | None:
    """Return the coarsest grid that all of the flat `values` lie on; None if there is none, or if all are alike."""
    if not values.size or values.min() == values.max():
        return None
    sample = values[:: 1 + len(values) // _SAMPLE]
    sample = np.append(sample, [values.min(), values.max()])
    is_single = all(fits_float32(part).all() for part in (sample, values))

    def spacing(precision: Precision | None) -> float:
        return float(precision.step(sample).mean()) if precision else 0.0

    def holds(precision: Precision, error: Callable[[Floats], Floats | float]) -> bool:
        return all((precision.offsets(part) <= error(part)).all() for part in (sample, values))

    def parsing_error(part: Floats) -> Floats:
        # Text that was read as float32 is off its decimal grid by up to half a unit in the last place.
        return np.asarray(_FLOAT64_ERROR * np.abs(part) + (_FLOAT32.step(part) / 2 if is_single else 0))

    def coarsest(family: list[Precision]) -> Precision | None:
        if (family[-1].offsets(sample) > parsing_error(sample)).any():
            return None
        finest = spacing(_FLOAT32) if is_single else 0
        candidates = itertools.takewhile(lambda each: spacing(each) > finest, family)
        return next((each for each in candidates if holds(each, parsing_error)), None)

    top = int(_exponent(np.abs(sample).max()))
    fixed = [_decimals(digits - top) for digits in range(_MOST_DIGITS)]
    floating = [_significant(digits + 1) for digits in range(_MOST_DIGITS)]
    written = _coarser(coarsest(fixed), coarsest(floating), sample)
    for binary in _BINARY:
        if is_single and spacing(binary) > spacing(written) and (binary is _FLOAT32 or holds(binary, lambda part: 0)):
            return binary
        # A short float type that was then written as text is off its own grid by the text's rounding.
        if (
            written
            and spacing(binary) > 2 * spacing(written)
            and holds(binary, lambda part: 0.501 * written.step(part))
        ):
            return _combined(binary, written)
    return written


def _coarser(first: Precision | None, second: Precision | None, sample: Floats) -> Precision | None:
    """Values on both grids may have been rounded to either, so each gets the larger step."""
    if not (first and second):
        return first or second
    ratios = second.step(sample) / first.step(sample)
    name = second.name if np.count_nonzero(ratios > 2) > np.count_nonzero(ratios < 0.5) else first.name
    return Precision(name, lambda values: np.maximum(first.step(values), second.step(values)))


def _combined(first: Precision, second: Precision) -> Precision:
    return Precision(f"{first.name} and then {second.name}", lambda values: first.step(values) + second.step(values))


def _exponent(values: Floats) -> Floats:
    """Return the power of ten of each value's first digit. Zero gets one below any that matters."""
    return np.asarray(np.floor(np.log10(np.maximum(np.abs(values), 1e-250)) + 1e-14))


def _decimals(count: int) -> Precision:
    name = f"{count} decimal{'s' * (count > 1)}" if count > 0 else f"multiples of {10**-count}"
    return Precision(name if count else "whole numbers", lambda values: np.full(values.shape, 10.0**-count))


def _significant(count: int) -> Precision:
    name = f"{count} significant digit{'s' * (count > 1)}"
    return Precision(name, lambda values: 10.0 ** (_exponent(values) + 1 - count))


def _binary(name: str, bits: int, smallest: float) -> Precision:
    return Precision(name, lambda values: np.ldexp(1.0, np.frexp(np.maximum(np.abs(values), smallest))[1] - bits))


_FLOAT32 = _binary("float32", 24, 2.0**-126)
#: The coarsest first.
_BINARY = (_binary("bfloat16", 8, 2.0**-126), _binary("float16", 11, 2.0**-14), _FLOAT32)
