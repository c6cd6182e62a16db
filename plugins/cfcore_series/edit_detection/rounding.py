"""Tell cells that were only rounded in storage from cells that were edited.

A copy is a cell that lies on a grid, within half a grid step of the other array's value. A sample of each channel shows
whether there are far more copies than chance gives. An edit that small looks the same, but edits also occur just beyond
half a step, and copies do not. So the cells just beyond give an estimate of how many edits hide among the copies, and
the copies count as unchanged only if that estimate is near zero.

Queries often lie on a grid by nature, as counts and sensor readings do, and then every small edit looks like a copy. So
it takes more evidence to conclude that X was rounded than that X_cf was.
"""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from cfcore import Floats
from cfcore_series.edit_detection.grids import Grid, candidate_grids, coarsest_grid, locate
from cfcore_series.series import FLOAT32_EPS, Indices, Mask, beyond_tolerance

#: The most cells that weigh a hypothesis, that test the spread of its errors, and that propose it.
_SAMPLE, _SPREAD_SAMPLE, _FIRST_SAMPLE = 20_000, 2000, 256
#: How many grids go on from the first sample to the full one.
_SHORTLIST = 6
#: Up to this many distinct values show no grid: clipping, constants and sign steps give as many.
_FEW = 4
#: So many distinct values that round alike are no coincidence; nor are fewer that share so many digits in all.
_ENOUGH_VALUES, _ENOUGH_DIGITS = 16, 15
#: The distinct values that it takes to discount a rounding of X.
_ENOUGH_FOR_X = 200
_NEARLY_ALL = 0.9
#: The most edits that may hide among the copies, as a share of all cells and of the visible edits.
_HIDDEN_OF_CELLS, _HIDDEN_OF_EDITS = 0.005, 0.05
#: A step above this share of a channel's deviation is too coarse to see edits through: in X_cf, and in X.
_COARSE, _COARSE_FOR_X = 0.25, 0.05
#: Kuiper's statistic, which even errors pass with probability 2e-3 and 1e-5.
_DOUBTFUL, _UNEVEN = 2.2, 2.8
_MODES = ("rounded", "truncated", "rounded down")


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


def find_rounding(x: Floats, counterfactual: Floats, atol: float | None = None, rtol: float | None = None) -> Rounding:
    """Tell rounded copies from edits in two ``(n, C, T)`` arrays that match row for row. NaN cells are neither.

    Pass all of a method's counterfactuals at once, since a few may be too little evidence.
    ``np.where(copies, x, counterfactual)`` then gives ones of which any subset can be scored.
    An `atol` settles what an edit is, so with one no rounding is sought.
    """
    differs, edits = beyond_tolerance(x, counterfactual, atol, rtol)
    found = _find_hypotheses(x, counterfactual, differs) if atol is None else []
    if not found:
        return Rounding(np.zeros(x.shape, dtype=bool), edits, [])
    distances, steps, reaches = (np.full(x.shape, np.nan) for _ in range(3))
    for channel, hypothesis in found:
        own = np.s_[:, channel]
        fit = hypothesis.fit(x[own], counterfactual[own])
        closer = ~(distances[own] <= 1) & ~(distances[own] < fit.distances)
        for merged, values in ((distances, fit.distances), (steps, fit.steps), (reaches, fit.reaches)):
            np.copyto(merged[own], values, where=closer & ~np.isnan(values))
    copies = distances <= 1
    edits = edits & ~copies
    of_x = {channel: hypothesis for channel, hypothesis in found if hypothesis.of_x}

    obstacle = None
    if of_x and not _x_was_surely_rounded(x, counterfactual, copies, edits & ~(distances <= 3), of_x):
        obstacle = "X may as well lie on that grid by nature, with small edits in X_cf"
    elif _too_coarse(x, counterfactual, copies, steps, list(of_x)):
        obstacle = "that is coarse against the variation of the series"
    elif _edits_may_hide(distances, edits, int(np.count_nonzero(~np.isnan(counterfactual)))):
        obstacle = "many differences are about as small as the rounding step"

    cause = "; ".join(dict.fromkeys(str(hypothesis) for _, hypothesis in found))
    reach = _round_up(float(reaches[copies].max()))
    if obstacle:
        doubt = (
            f"{cause}, and {obstacle}, so rounding cannot be told from an edit. Pass both in full precision, or pass "
            f"atol={reach:g} to ignore all differences up to that size, or atol=0 to count them as edits."
        )
        return Rounding(copies, edits, [], doubt)
    gaps = _lone_copies(copies, edits, distances)
    note = (
        f"{cause}: {(copies & ~gaps).sum():,} cells that differ only by that rounding count as unchanged. "
        f"An edit of under {reach:g} may be among them."
    )
    return Rounding(copies & ~gaps, edits | gaps, [note])


@dataclasses.dataclass(frozen=True)
class _Fit:
    """How each cell fits a hypothesis."""

    steps: Floats
    #: The largest difference that the rounding explains. NaN where both arrays have one grid.
    reaches: Floats
    #: The signed rounding errors, in units in which a copy lies within 1. NaN where the arrays are equal.
    errors: Floats
    on_grid: Mask
    #: Midway between two of the grid's values, where chance puts as many cells as on it.
    midway: Mask

    @property
    def distances(self) -> Floats:
        return np.where(self.on_grid, np.abs(self.errors), np.nan)

    @property
    def copied(self) -> Mask:
        return self.on_grid & (np.abs(self.errors) <= 1)


@dataclasses.dataclass(frozen=True)
class _Hypothesis:
    """The hypothesis that one array, the coarse one, holds the other's values rounded to a grid."""

    of_x: bool
    grid: Grid
    mode: str
    #: The grid of the other array, which may have been rounded too.
    fine_grid: Grid | None = None

    def __str__(self) -> str:
        return f"{'X' if self.of_x else 'X_cf'} seems {self.mode} to {self.grid.name}"

    def sides(self, x: Floats, c: Floats) -> tuple[Floats, Floats]:
        """Return the coarse and the fine array."""
        return (x, c) if self.of_x else (c, x)

    def fit(self, x: Floats, c: Floats) -> _Fit:
        coarse, fine = self.sides(x, c)
        steps, offsets, noise = (each[0] for each in locate([self.grid], coarse))
        fine_steps = self.fine_grid.step(fine) if self.fine_grid else 0
        # The values may also have passed through float32.
        radii = (steps + fine_steps) / 2 + noise + np.minimum(FLOAT32_EPS * np.abs(fine), steps / 20)
        # Where both arrays have one grid, any difference is an edit.
        radii[np.abs(steps - fine_steps) <= 1e-9 * steps] = np.nan
        shifts = _shifts(self.mode, fine, steps)
        errors = np.where(
            _whole_step(fine - coarse, np.maximum(steps, fine_steps)), 2, (fine - coarse - shifts) / radii
        )
        errors[np.isnan(radii) | (np.abs(fine - coarse) <= 1e-14 * np.abs(fine))] = np.nan
        return _Fit(steps, radii + np.abs(shifts), errors, offsets <= noise, steps / 2 - offsets <= noise)


def _shifts(mode: str, fine: Floats, steps: Floats) -> Floats:
    """Return how far above its grid value lies the middle of the values that give it."""
    direction = np.sign(fine) if mode == "truncated" else float(mode == "rounded down")
    return np.asarray(direction * steps / 2)


def _whole_step(differences: Floats, steps: Floats) -> Mask:
    """Say which differences are one whole step. Those are edits, though truncation can come arbitrarily close."""
    return np.asarray(np.abs(np.abs(differences) - steps) <= 1e-6 * steps)


@dataclasses.dataclass(frozen=True)
class _Cells:
    """Cells of both arrays, whether they differ beyond the tolerance, and the series of each."""

    x: Floats
    c: Floats
    differs: Mask
    rows: Indices

    @classmethod
    def of(cls, x: Floats, c: Floats, differs: Mask) -> "_Cells":
        """Take each channel of each series as a row."""
        x, c, differs = x.reshape(-1, x.shape[-1]), c.reshape(-1, x.shape[-1]), differs.reshape(-1, x.shape[-1])
        return cls(x, c, differs, np.broadcast_to(np.arange(len(x))[:, np.newaxis], x.shape))

    def sample(self, mask: Mask) -> "_Cells":
        cells = np.flatnonzero(mask)
        where = np.unravel_index(cells[_sample(len(cells), _SAMPLE)], mask.shape)
        return _Cells(self.x[where], self.c[where], self.differs[where], self.rows[where])


def _find_hypotheses(x: Floats, c: Floats, differs: Mask) -> list[tuple[int, _Hypothesis]]:
    """Return each channel's roundings. A short or constant channel is tested on those that the others show."""
    edited = np.flatnonzero(differs.any(axis=(0, 2))).tolist()
    channels = {i: _Cells.of(x[:, i], c[:, i], differs[:, i]) for i in edited}
    found = [(i, each) for i, cells in channels.items() for each in _supported_hypotheses(cells)]
    known = list({str(each): each for _, each in found}.values())
    if not known and x.shape[1] > 1 and x[:, 0].size < _SAMPLE and edited:
        known = list(_supported_hypotheses(_Cells.of(x, c, differs)))
    for i in sorted(channels.keys() - dict(found).keys()) if known else ():
        cells = channels[i].sample(~np.isnan(c[:, i]))
        fits = {each: each.fit(cells.x, cells.c) for each in known}
        hypothesis, fit = max(fits.items(), key=lambda item: item[1].copied.sum())
        fitting = fit.on_grid.mean() > _NEARLY_ALL and cells.differs[fit.copied].any() and _exceeds_chance(fit)
        if fitting and not (hypothesis.of_x and _kuiper_statistic(hypothesis, cells.x, cells.c) > _UNEVEN):
            found.append((i, hypothesis))
    return found


def _supported_hypotheses(whole: _Cells) -> Iterator[_Hypothesis]:
    """Yield the roundings that ``(n, T)`` cells show. Their rows may have been stored in several ways."""
    unequal = (whole.x < whole.c) | (whole.x > whole.c)
    cells, seen = whole.sample(unequal), set()
    while cells.differs.any():
        new = (each for each in _proposals(cells) if (each.of_x, each.grid.name) not in seen)
        if not (hypothesis := next((each for each in new if _is_supported(each, cells, whole)), None)):
            return
        seen.add((hypothesis.of_x, hypothesis.grid.name))
        copied = hypothesis.fit(cells.x, cells.c).copied
        if cells.differs[copied].any():  # Differences within the tolerance are evidence, but change no score.
            yield hypothesis
        cells = cells.sample(~copied)


def _proposals(cells: _Cells) -> list[_Hypothesis]:
    """Return the rounding of X_cf and that of X which explain the most differences, the better one first."""
    x, c, differing = cells.x, cells.c, np.flatnonzero(cells.differs)
    smallest = differing[np.argsort(np.abs(x - c)[differing])[:_FIRST_SAMPLE]]
    first = np.union1d(smallest, differing[_sample(len(differing), _FIRST_SAMPLE)])
    scored = []
    for of_x, coarse, fine in ((False, c, x), (True, x, c)):
        grids = candidate_grids(coarse[first])
        scores = _scores(grids, coarse[first], fine[first]).max(axis=1)
        if grids := [grids[i] for i in sorted(np.argsort(-scores, kind="stable")[:_SHORTLIST]) if scores[i]]:
            scores = _scores(grids, coarse, fine)
            best, mode = np.unravel_index(scores.argmax(), scores.shape)
            hypothesis = _Hypothesis(of_x, grids[best], _MODES[mode])
            fine_grid = coarsest_grid(fine[hypothesis.fit(x, c).distances <= 4])
            scored.append((scores.max(), dataclasses.replace(hypothesis, fine_grid=fine_grid)))
    return [hypothesis for _, hypothesis in sorted(scored, key=lambda item: -item[0])]


def _scores(grids: list[Grid], coarse: Floats, fine: Floats) -> Floats:
    """Count the copies for each grid and mode. A repeated value counts less, since a constant lies on many grids."""
    steps, offsets, noise = locate(grids, coarse)
    if not (offsets <= noise).any():
        return np.zeros((len(grids), len(_MODES)))
    weights = np.where((offsets <= noise) & ~_whole_step(fine - coarse, steps), _repeats(coarse) ** -0.5, 0)
    counts = [(weights * (np.abs(fine - coarse - _shifts(m, fine, steps)) <= steps / 2 + noise)).sum(1) for m in _MODES]
    # A near tie goes to plain rounding, and to the grid that holds more of the values.
    return np.asarray(np.transpose(counts) * [1.2, 1, 1] * (1 + (offsets <= noise).mean(axis=1, keepdims=True)))


def _is_supported(hypothesis: _Hypothesis, cells: _Cells, whole: _Cells) -> bool:
    """Test a hypothesis on a sample of the unequal cells, and on the series in which it finds copies."""
    fit = hypothesis.fit(cells.x, cells.c)
    coarse, fine = (side[fit.copied] for side in hypothesis.sides(cells.x, cells.c))
    distinct, rows = len(np.unique(fine)), cells.rows[fit.copied]
    if distinct <= _FEW or not _exceeds_chance(fit):
        return False
    if np.allclose(np.abs(coarse - fine), abs(coarse[0] - fine[0]), rtol=1e-3, atol=0):  # Steps of one size are edits.
        return False
    digits = distinct * math.log10(1 + np.ptp(coarse) / fit.steps[fit.copied].max())
    if distinct < _ENOUGH_VALUES and (hypothesis.of_x or digits < _ENOUGH_DIGITS):
        return False
    # Rounding leaves few small differences off the grid, and a few levels are a grid only if they fill their series.
    series = whole.sample(np.isin(whole.rows[:, :1], rows) & ~np.isnan(whole.c))
    overall = hypothesis.fit(series.x, series.c)
    if fit.on_grid[(np.abs(fit.errors) <= 1) & np.isin(cells.rows, rows)].mean() <= 0.5:
        return False
    if len(np.unique(coarse)) <= _FEW and overall.on_grid.mean() < _NEARLY_ALL:
        return False
    # Arrays with few levels agree in many cells even if they are unrelated.
    x, c = cells.x[fit.on_grid], cells.c[fit.on_grid]
    chance = hypothesis.fit(np.random.default_rng(0).permutation(x), c).copied.sum()
    wiped_out = overall.copied.mean() > _NEARLY_ALL and np.ptp(hypothesis.sides(series.x, series.c)[0]) > 0
    if not (wiped_out or len(rows) > 1.1 * chance + 2 * math.sqrt(chance)):
        return False
    if not hypothesis.of_x:
        return True
    # Had X been rounded, few cells would be equal but for zeros and clipped values, and copies would end at an edge.
    inner = (series.x != 0) & (series.x > series.x.min()) & (series.x < series.x.max())
    equal = (series.x == series.c) & inner & ~np.isnan(overall.reaches)
    inside, outside = _count_between(fit.distances, 0.75, 1), _count_between(fit.distances, 1, 1.25)
    edgeless = outside - 2 * math.sqrt(outside) > inside / 2
    return not (edgeless or equal.sum() > 2 * overall.copied.sum() or _kuiper_statistic(hypothesis, x, c) > _UNEVEN)


def _exceeds_chance(fit: _Fit) -> bool:
    """Say whether there are far more copies than cells just beyond them, or than cells midway on the grid."""
    midway = int(np.count_nonzero(fit.midway & (np.abs(fit.errors) <= 1)))
    chance = max(_hidden_edits(fit.distances, (2, 20, 200, 2000)), midway)
    return bool(fit.copied.sum() > 1.25 * chance + 4 * math.sqrt(chance))


def _kuiper_statistic(hypothesis: _Hypothesis, x: Floats, c: Floats) -> float:
    """Return Kuiper's statistic for the signed errors of X's copies: rounding errors fill the step evenly."""
    fit = hypothesis.fit(x, c)
    cells = np.flatnonzero(fit.copied)
    cells = cells[np.unique(c[cells], return_index=True)[1]]
    if len(cells) < _ENOUGH_VALUES:
        return 0
    phases = (c - x) / fit.steps % 1
    if len(np.unique((phases[cells] * 200).round())) <= _FEW:
        return math.inf
    # The errors on a plateau are uneven by nature, so no value of X gets more than the average weight.
    repeats = _repeats(x[cells])
    cells = cells[np.random.default_rng(0).random(len(cells)) * repeats * np.mean(1 / repeats) <= 1]
    cells = cells[_sample(len(cells), _SPREAD_SAMPLE)]
    excess = np.sort(phases[cells]) - np.arange(len(cells)) / len(cells)
    # Values that have a grid of their own cannot fill the step quite evenly.
    grain = np.mean(hypothesis.fine_grid.step(c[cells]) / fit.steps[cells]) if hypothesis.fine_grid else 0
    statistic = float((np.ptp(excess) + 1 / len(cells) - 2 * grain) * math.sqrt(len(cells)))
    # A coarse step leaves uneven errors too, but they reach both of its ends and stop there.
    ends = min(_count_between(sign * fit.errors[fit.copied], 0.92, 1) for sign in (-1, 1))
    return min(statistic, _UNEVEN) if ends > _FEW + _count_between(fit.distances, 1, 1.25) else statistic


def _x_was_surely_rounded(x: Floats, c: Floats, copies: Mask, visible: Mask, found: dict[int, _Hypothesis]) -> bool:
    """Say whether the errors are many, even and not smooth in time, and most series have `visible` edits besides."""
    own, channels = copies[:, list(found)], list(found)
    if len(np.unique(c[:, channels][own])) < _ENOUGH_FOR_X:
        return False
    if visible[own.any(axis=(1, 2))].any(axis=(1, 2)).mean() < 0.5:
        return False
    for channel, hypothesis in found.items():
        ours, theirs, copied = x[:, channel], c[:, channel], copies[:, channel]
        errors, moving = hypothesis.fit(ours, theirs).errors, np.diff(ours) != 0
        # Independent errors jump by 2/3 on average.
        jumps = np.abs(np.diff(errors))[copied[:, 1:] & copied[:, :-1] & moving]
        smooth = len(jumps) >= _ENOUGH_VALUES and jumps.mean() < 1 / 3
        if smooth or _kuiper_statistic(hypothesis, ours[copied], theirs[copied]) > _DOUBTFUL:
            return False
    return True


def _edits_may_hide(distances: Floats, edits: Mask, size: int) -> bool:
    hidden = _hidden_edits(distances, (2,))
    allowed = max(1, min(_HIDDEN_OF_CELLS * size, _HIDDEN_OF_EDITS * int(edits.sum())))
    # Edits that thin out fast beyond the copies are far denser among them than `hidden` says.
    return hidden > allowed or hidden > max(5, 1.5 * _count_between(distances, 3, 5))


def _too_coarse(x: Floats, c: Floats, copies: Mask, steps: Floats, of_x: list[int]) -> bool:
    """Say whether, in some channel, over one in twenty copies has a step that flattens its series."""
    for channel in np.flatnonzero(copies.any(axis=(0, 2))):
        own = np.s_[copies[:, channel].any(axis=1), channel]
        fine, share = (c[own], _COARSE_FOR_X) if channel in of_x else (x[own], _COARSE)
        ranges = np.nanmax(fine, axis=1, keepdims=True) - np.nanmin(fine, axis=1, keepdims=True)
        deviation = np.sqrt(np.nanvar(fine, axis=1).mean()) if ranges.any() else np.nanstd(fine)
        flattened = (steps[own] > share * deviation) | (steps[own] > ranges) & (ranges > 0)
        if np.nanmax(fine) > np.nanmin(fine) and flattened[copies[own]].mean() > 0.05:
            return True
    return False


def _lone_copies(copies: Mask, edits: Mask, distances: Floats) -> Mask:
    """Return the lone copies inside runs of edits, if there are no more of them than edits that hide by chance.

    An edit that passes through zero has such a cell now and then, and it would split the run in two.
    """
    gaps = np.zeros_like(copies)
    gaps[..., 1:-1] = copies[..., 1:-1] & edits[..., :-2] & edits[..., 2:]
    expected = _hidden_edits(distances, (20, 200, 2000))
    return np.asarray(gaps & (gaps.sum() <= expected + 2 * math.sqrt(expected) + (expected > 0.01)))


def _hidden_edits(distances: Floats, widths: tuple[int, ...]) -> float:
    """Estimate the edits among the copies from their density just beyond. Wide ranges serve where they are few."""
    return max(_count_between(distances, 1, 1 + width) / width for width in widths)


def _count_between(values: Floats, low: float, high: float) -> int:
    return int(np.count_nonzero((values > low) & (values <= high)))


def _repeats(values: Floats) -> Indices:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]


def _sample(count: int, most: int) -> Indices:
    return np.arange(count) if count <= most else np.random.default_rng(0).choice(count, most, replace=False)


def _round_up(value: float) -> float:
    """Return the next number of two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return (math.floor(value / unit) + 1) * unit
