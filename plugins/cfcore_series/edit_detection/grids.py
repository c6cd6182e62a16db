"""The grids that values may have been rounded to: decimals, significant digits, fixed steps and short float types."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from cfcore import Floats
from cfcore_series.series import fits_float32

#: float64 holds any number of this many digits, with room to tell it from its neighbours.
_MOST_DIGITS = 13
#: What parsing a number and changing its unit can add, relative to its size.
_FLOAT64_ERROR = 2.0**-50


@dataclasses.dataclass(frozen=True)
class Grid:
    """The values that one precision can store."""

    #: Its name in messages, after the words "rounded to".
    name: str
    #: Gives the spacing at each value.
    step: Callable[[Floats], Floats]
    #: The precision of the text that its values were written as afterwards.
    text: "Grid | None" = None


def locate(grids: list[Grid], values: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the step, the distance from the grid, and the most that storage explains: each ``(grids, values)``."""
    steps = np.array([grid.step(values) for grid in grids])
    offsets = np.abs(values - steps * np.rint(values / steps))
    # Text that was read as float32 is off its grid by up to half a unit in the last place.
    last_place = _FLOAT32.step(values) * fits_float32(values)
    errors = _FLOAT64_ERROR * np.abs(values) + np.where((steps > last_place) & (offsets > 0), last_place / 2, 0)
    for row, grid in enumerate(grids):
        if grid.text:
            errors[row] += grid.text.step(values) / 2
    return steps, offsets, errors


def candidate_grids(values: Floats) -> list[Grid]:
    """Return the grids that some of the flat `values` may lie on. Of two that fit alike, the first is the likelier."""
    grids = _grids_below(int(_exponent(np.abs(values).max())))
    if text := coarsest_grid(values):
        short = [grid for grid in _FLOATS if np.median(grid.step(values) / text.step(values)) > 4]
        return grids + [Grid(f"{grid.name} and then {text.name}", grid.step, text) for grid in short]
    return grids


def coarsest_grid(values: Floats) -> Grid | None:
    """Return the coarsest grid that all of the flat `values` lie on; None if there is none, or if all are alike."""
    if not values.size or values.min() == values.max():
        return None
    grids = _grids_below(int(_exponent(np.abs(values).max())))
    for part in (values[:: 1 + len(values) // 16], values):  # A few values refute most.
        steps, offsets, errors = locate(grids, part)
        holds = np.flatnonzero((offsets <= errors).all(axis=1))
        grids = [grids[i] for i in holds]
        if not grids:
            return None
    return grids[int(steps[holds].mean(axis=1).argmax())]


@functools.cache
def _grids_below(top: int) -> list[Grid]:
    """Return the grids for values whose first digit is at most at ``10**top``."""
    powers = range(top - _MOST_DIGITS + 1, top + 1)
    names = {2.0**-bits: f"multiples of 1/{2**bits}" for bits in range(2, 25) if powers[0] < -0.3 * bits < top + 1}
    names |= {size * 10.0**power: f"multiples of {size * 10.0**power:g}" for power in powers for size in (1, 2, 5)}
    names |= {10.0**power: f"{-power} decimal{'s' * (power < -1)}" for power in powers if power < 0}
    names |= {1.0: "whole numbers"}
    fixed = [Grid(names[step], functools.partial(np.full_like, fill_value=step)) for step in sorted(names)[::-1]]
    return [*fixed, *(_significant(count + 1) for count in range(_MOST_DIGITS)), *_FLOATS]


def _exponent(values: Floats) -> Floats:
    """Return the power of ten of each value's first digit. Zero gets one below any that matters."""
    return np.asarray(np.floor(np.log10(np.maximum(np.abs(values), 1e-250)) + 1e-14))


def _significant(count: int) -> Grid:
    name = f"{count} significant digit{'s' * (count > 1)}"
    return Grid(name, lambda values: 10.0 ** (_exponent(values) + 1 - count))


def _float_type(name: str, bits: int, smallest: float) -> Grid:
    return Grid(name, lambda values: np.ldexp(1.0, np.frexp(np.maximum(np.abs(values), smallest))[1] - bits))


_FLOAT32 = _float_type("float32", 24, 2.0**-126)
_FLOATS = (_float_type("bfloat16", 8, 2.0**-126), _float_type("float16", 11, 2.0**-14), _FLOAT32)
