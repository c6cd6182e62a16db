"""Tell cells that were only rounded in storage from cells that were edited.

Where one array lies on a coarser grid than the other, a rounded copy is within half a step of its original. An edit
that small looks the same, but edits go on just beyond half a step and copies do not. So the cells just beyond give an
estimate of how many edits hide among the copies, and the copies are discounted only if that is next to none.
"""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from cfcore.contracts import Floats
from cfcore.errors import InputError
from cfcore_series.precision import Precision, precision_of
from cfcore_series.series import FLOAT32_EPS, Mask, beyond_tolerance

#: So many distinct values that round alike are no coincidence; nor are fewer that share so many digits in all.
_ENOUGH_VALUES, _ENOUGH_DIGITS = 16, 7
#: The most edits that may hide among the copies, as a share of all cells and of the visible edits.
_HIDDEN_OF_CELLS, _HIDDEN_OF_EDITS = 0.005, 0.05
#: A step above this share of a channel's deviation is too coarse to see edits through.
_COARSE = 0.25
#: In standard errors: differences up to the first are spread like rounding errors, and beyond the second like edits.
_EVEN, _UNEVEN = 3, 4.5
#: The most values that a test of their distribution looks at.
_SAMPLE = 20_000


@dataclasses.dataclass(frozen=True)
class Rounding:
    """What `find_rounding` found."""

    #: The cells that differ only by rounding.
    copies: Mask
    #: The cells that were edited.
    edits: Mask
    #: What a result should say of the copies.
    notes: list[str]
    #: Why they cannot be told from edits, and what settles it; None if they can.
    doubt: str | None = None

    def require_certain(self) -> None:
        if self.doubt:
            raise InputError(self.doubt)


def find_rounding(x: Floats, counterfactual: Floats, rtol: float | None = None) -> Rounding:
    """Tell rounded copies from edits in two ``(n, C, T)`` arrays that match row for row. NaN cells are neither.

    Pass all of a method's counterfactuals at once, since a few may be too little evidence.
    ``np.where(copies, x, counterfactual)`` then gives ones of which any subset can be scored.
    """
    differs, edits = beyond_tolerance(x, counterfactual, None, rtol)
    copies = np.zeros(x.shape, dtype=bool)
    findings = list(_findings(x, counterfactual, differs))
    if not findings:
        return Rounding(copies, edits, [])
    for channels, finding in findings:
        copies[:, channels] = finding.copies
        edits[:, channels] = edits[:, channels] & ~finding.copies | finding.gaps
    cause = "; ".join(dict.fromkeys(finding.cause for _, finding in findings))
    atol = _round_up(max(finding.reach for _, finding in findings))
    if obstacle := next((finding.obstacle for _, finding in findings if finding.obstacle), None):
        doubt = (
            f"{cause}, and {obstacle}, so rounding cannot be told from an edit. Pass both in full precision, or pass "
            f"atol={atol:g} to ignore all differences up to that size, or a smaller tolerance to count them as edits."
        )
        return Rounding(copies, edits, [], doubt)
    note = (
        f"{cause}: {copies.sum():,} cells that differ only by that rounding count as unchanged. "
        f"An edit of under {atol:g} may be among them."
    )
    return Rounding(copies, edits, [note])


@dataclasses.dataclass(frozen=True)
class _Finding:
    copies: Mask
    #: Edits that look like copies.
    gaps: Mask
    cause: str
    #: The largest difference that the rounding explains.
    reach: float
    obstacle: str | None


def _findings(x: Floats, c: Floats, differs: Mask) -> Iterator[tuple[list[int], _Finding]]:
    """Try each channel, as each may have its own precision.

    One that is short or constant cannot show its own, so the rest are then tried together on the whole arrays' grids.
    """
    edited, rest = np.flatnonzero(differs.any(axis=(0, 2))).tolist(), []
    for channel in edited:
        own = slice(channel, channel + 1)
        if finding := _examine(x[:, own], c[:, own], differs[:, own], _precisions(x[:, own], c[:, own])):
            yield [channel], finding
        else:
            rest.append(channel)
    proven = len(rest) < len(edited)
    if rest and x.shape[1] > 1 and (proven or x[:, 0].size < _SAMPLE):
        finding = _examine(x[:, rest], c[:, rest], differs[:, rest], _precisions(x, c), proven)
        yield from [(rest, finding)] if finding else []


_Precisions = tuple[Precision | None, Precision | None]


def _precisions(x: Floats, c: Floats) -> _Precisions:
    known = ~np.isnan(c)
    return precision_of(x[known]), precision_of(c[known])


class _Cells:
    """Flat cells of both arrays: which has the coarser grid at each, and how far rounding can have moved it."""

    def __init__(self, x: Floats, c: Floats, precisions: _Precisions) -> None:
        of_x, of_c = (np.zeros(len(x)) if p is None else p.step(v) for p, v in zip(precisions, (x, c), strict=True))
        alike = np.abs(of_x - of_c) <= 1e-9 * of_x
        self.x_is_coarser: Mask = (of_x > of_c) & ~alike
        self.coarse, self.fine = np.where(self.x_is_coarser, x, c), np.where(self.x_is_coarser, c, x)
        self.step = np.maximum(of_x, of_c)
        # On one grid, any difference is an edit. On two, each array may have been rounded, and through float32.
        slack = np.minimum(FLOAT32_EPS * np.abs(x), 0.05 * self.step)
        self.reach = np.where(alike, np.nan, (of_x + of_c) / 2 + slack)

    def residuals(self, mode: str) -> Floats:
        """Return each fine value's distance from the middle of those that give the coarse one."""
        shift = {"rounded": 0, "truncated": np.sign(self.fine), "rounded down": 1}[mode]
        return np.asarray(np.abs(self.fine - self.coarse - shift * self.step / 2))


def _examine(x: Floats, c: Floats, differs: Mask, precisions: _Precisions, proven: bool = False) -> _Finding | None:
    """Look for rounded copies. If other channels have `proven` the rounding, these need no evidence of their own."""
    names = [precision and precision.name for precision in precisions]
    if names[0] == names[1]:
        return None
    cells = _Cells(x[differs], c[differs], precisions)
    if not (np.abs(cells.fine - cells.coarse) <= cells.reach + cells.step / 2).any():
        return None
    # Differences within the tolerance change no score, but they are evidence.
    unequal = np.abs(x - c) > 1e-14 * np.abs(x)
    cells = _Cells(x[unequal], c[unequal], precisions)
    # In these units, a copy lies within 1.
    by_mode = {mode: cells.residuals(mode) / cells.reach for mode in ("rounded", "truncated", "rounded down")}
    mode = max(by_mode, key=lambda mode: np.count_nonzero(by_mode[mode] <= 1) * (1.2 if mode == "rounded" else 1))
    distances = by_mode[mode]
    copied = distances <= 1
    count, hidden = np.count_nonzero(copied), _between(distances, 1, 3) / 2
    by_chance = max(hidden, _hidden_by_chance(distances))
    if count <= 1.25 * by_chance + 4 * math.sqrt(by_chance) or not differs[unequal][copied].any():
        return None
    # Queries often lie on a grid by nature, as counts and sensor readings do, so that takes more evidence.
    in_x = cells.x_is_coarser[copied].mean() > 0.5
    if not (proven or _beyond_coincidence(cells, copied, in_x)):
        return None
    unevenness = _unevenness(x, c, precisions, mode) if in_x and not proven else 0
    if unevenness > _UNEVEN:
        return None
    size = np.count_nonzero(~np.isnan(c))
    too_many = hidden > max(0 if in_x else 1, min(_HIDDEN_OF_CELLS * size, _HIDDEN_OF_EDITS * (len(copied) - count)))
    # Edits that thin out fast beyond the copies are far denser among them than `hidden` says.
    mixed = too_many or (hidden > 5 and hidden > 1.5 * _between(distances, 3, 5))
    if mixed and in_x and hidden > 1 and not _has_edge(distances):
        return None
    copies = np.zeros(x.shape, dtype=bool)
    copies[unequal] = copied
    obstacle = "many differences are about as small as the rounding step" if mixed or unevenness > _EVEN else None
    if _too_coarse(c if in_x else x, copies, cells.step[copied]):
        obstacle = "that is coarse against the variation of the series"
    cause = f"X seems {mode} to {names[0]}" if in_x else f"X_cf seems {mode} to {names[1]}"
    reach = (cells.reach + (0 if mode == "rounded" else cells.step / 2))[copied].max()
    gaps = _gaps(copies, differs & ~copies, distances)
    return _Finding(copies & ~gaps, gaps, cause, float(reach), obstacle)


def _between(values: Floats, low: float, high: float) -> int:
    return int(np.count_nonzero((values > low) & (values <= high)))


def _hidden_by_chance(distances: Floats) -> float:
    """Estimate the edits among the copies from wide ranges, since the cells just beyond may be too few to count."""
    return max(_between(distances, 1, 1 + width) / width for width in (20, 200, 2000))


def _thinned(values: Floats) -> Floats:
    return values if len(values) <= _SAMPLE else values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]


def _beyond_coincidence(cells: _Cells, copied: Mask, in_x: bool) -> bool:
    """Say whether enough values agree, and more than would if the two arrays were unrelated."""
    distinct = len(np.unique(_thinned(cells.fine[copied])))
    if distinct < _ENOUGH_VALUES:
        levels = np.ptp(cells.fine[copied]) / cells.step[copied].max()
        return not in_x and distinct * math.log10(max(levels, 1)) >= _ENOUGH_DIGITS and levels >= 100
    ours, others = np.random.default_rng(0).integers(len(copied), size=(2, _SAMPLE))
    chance = np.mean(np.abs(cells.fine[others] - cells.coarse[ours]) <= cells.reach[ours])
    wiped_out = (np.abs(cells.fine) < cells.step).all() and not cells.coarse[copied].any()
    return bool(wiped_out or copied.mean() > 1.1 * chance + 4 * math.sqrt(chance * (1 - chance) / len(copied)))


def _unevenness(x: Floats, c: Floats, precisions: _Precisions, mode: str) -> float:
    """Return how far the small differences are from filling the step evenly, as rounding errors do and edits do not.

    The unit is the standard error, and infinity means that they are surely no rounding errors.
    """
    known = ~np.isnan(c)
    x, c = _thinned(x[known]), _thinned(c[known])
    cells = _Cells(x, c, precisions)
    residuals = cells.residuals(mode)
    within = cells.x_is_coarser & (residuals <= cells.reach)
    # Had X been rounded, few cells would be equal, but for zeros and for values that were clipped.
    equal = (x == c) & within
    if np.count_nonzero(equal & (x != 0) & (x > x.min()) & (x < x.max())) > np.count_nonzero(within & ~equal):
        return math.inf
    _, firsts = np.unique(c[within & ~equal], return_index=True)
    if (n := len(firsts)) < _ENOUGH_VALUES:
        return math.inf
    errors = (2 * residuals / cells.step)[within & ~equal][firsts]
    # Values that were themselves rounded are not quite even, however many there are.
    excess = abs(float((errors > 0.5).mean()) - 0.5)
    return math.inf if errors.max() < 0.88 - 7 / n else 0 if excess <= 0.15 else 2 * math.sqrt(n) * excess


def _has_edge(distances: Floats) -> bool:
    """Say whether the density drops at 1, sharply or from a plateau, by more than its trend and chance explain."""
    near, inside, outside = (_between(distances, low, low + 0.5) for low in (0, 0.5, 1))
    if inside > 0.75 * near and outside + 2 * math.sqrt(outside) < 0.35 * inside:
        return True
    before, inside, outside = (_between(distances, low, low + 0.2) + 1 for low in (0.6, 0.8, 1))
    return math.log(inside**2 / (before * outside)) > 0.15 + 3 * math.sqrt(1 / before + 4 / inside + 1 / outside)


def _too_coarse(fine: Floats, copies: Mask, steps: Floats) -> bool:
    """Say whether, in some channel, over one in twenty copies has a step that flattens its series."""
    rows = copies.any(axis=(1, 2))
    fine, copies = fine[rows], copies[rows]
    ranges = np.nanmax(fine, axis=2) - np.nanmin(fine, axis=2)
    within = np.sqrt(np.nanvar(fine, axis=2).mean(axis=0))
    deviations = np.where(ranges.any(axis=0), within, np.nanstd(fine, axis=(0, 2)))
    limits = np.where(ranges > 0, np.minimum(ranges, _COARSE * deviations), _COARSE * deviations)
    limits[:, ~np.ptp(fine[:, :, 0], axis=0).astype(bool) & ~ranges.any(axis=0)] = np.inf
    flattened = copies.copy()
    flattened[copies] = steps > np.broadcast_to(limits[..., np.newaxis], copies.shape)[copies]
    return bool((flattened.sum(axis=(0, 2)) > 0.05 * copies.sum(axis=(0, 2))).any())


def _gaps(copies: Mask, edits: Mask, distances: Floats) -> Mask:
    """Return the lone copies inside runs of edits, if there are no more of them than edits that hide by chance.

    An edit that passes through zero has such a cell now and then, and it would split the run in two.
    """
    gaps = np.zeros_like(copies)
    gaps[..., 1:-1] = copies[..., 1:-1] & edits[..., :-2] & edits[..., 2:]
    expected = _hidden_by_chance(distances)
    return np.asarray(gaps & (gaps.sum() <= expected + 2 * math.sqrt(expected) + (expected > 0.01)))


def _round_up(value: float) -> float:
    """Return the next number of two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return (math.floor(value / unit) + 1) * unit
