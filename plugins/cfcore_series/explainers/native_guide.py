"""The Native Guide explainer, which moves the query towards its nearest unlike neighbour."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from cfcore import Floats, InputError, Use, component, named
from cfcore.toolkit import Count, Number, import_object
from cfcore_series.contracts import Distance
from cfcore_series.explainers.barycentre import barycentre
from cfcore_series.explainers.coarse_to_fine import EXACT_LENGTH, CoarseToFine, round_size
from cfcore_series.explainers.search import Search, SearchingExplainer
from cfcore_series.inputs.arrays import to_floats
from cfcore_series.numerics.parallel import batches
from cfcore_series.numerics.time_axis import window_sums
from cfcore_series.series import Indices

_BLENDS_AT_ONCE = 4
#: How many widths of the window with the most weight a round tries, in a series of 1,000 steps.
_WIDTHS_AT_ONCE = 24


@component
class NativeGuide(SearchingExplainer):
    """Move the query towards its nearest unlike neighbour until the prediction changes (Delaney et al. 2021).

    That neighbour, the guide, is the nearest training series that the model puts in another class, or in the target
    class. Either a window of the guide is copied in, or the two series are averaged. Each further counterfactual takes
    the next nearest guide.

    distance: the distance by which the guide is found.
    form: "window" copies in a window of the guide. "barycentre" takes the DTW barycentre of the query and the guide,
        with ever more weight on the guide.
    saliency: weights by step, or by channel and step, or a function from a (C, T) query to those. As in the paper, the
        window with the most weight is then grown. Without weights, every window is tried, shortest first, and of the
        shortest valid ones, the one that changes the query least is taken.
    step: how much the guide's weight in the barycentre grows at a time.
    exact_length: a longer series is searched coarse to fine, and its barycentre has approximate alignments. The time is
        then about linear in its length, but the window may not be the shortest, or the guide's weight the least.
    """

    distance: Use[Distance] = named("euclidean")
    _: dataclasses.KW_ONLY
    form: Literal["window", "barycentre", "barycenter"] = "window"
    saliency: Any = None
    step: Annotated[Number, Field(gt=0, le=1)] = 0.05
    exact_length: Count = EXACT_LENGTH

    reads_probabilities = False
    example_parameters = ({}, {"form": "barycentre", "step": 0.25})

    def __post_init__(self) -> None:
        if self.saliency is not None and self.form != "window":
            raise InputError("saliency picks a window, so it has no use with the barycentre.")

    def counterfactuals(self, search: Search) -> Iterator[Floats]:
        weights = None if self.saliency is None else self._weights(search)
        found = 0
        for _, guide in zip(search.split_budget(), search.valid_donors(self.distance), strict=False):
            found += 1
            yield self._towards(search, guide, weights)
        if not found and (nearest := next(search.donors(self.distance), None)) is not None:
            # With the query's immutable cells, no whole donor is valid. A part of the nearest may be.
            search.release_budget()
            last = self._towards(search, nearest, weights)[np.newaxis]
            yield from last[search.is_valid(last)]

    def _towards(self, search: Search, guide: Floats, weights: Floats | None) -> Floats:
        exact = search.steps <= self.exact_length
        if self.form != "window":
            return self._blend(search, guide, exact)
        if weights is not None:
            return _grow_window(search, guide, weights, exact)[0]
        if exact:
            return _shortest_window(search, guide)
        best = CoarseToFine(search, guide[np.newaxis]).run()
        return guide if best is None else search.copy_windows(guide, best.start, best.width)[0]

    def _weights(self, search: Search) -> Floats:
        source = import_object(self.saliency) if isinstance(self.saliency, str) else self.saliency
        weights = to_floats(source(search.x.copy()) if callable(source) else source, "saliency")
        channels, steps = search.x.shape
        if weights is None or weights.shape[:-1] not in ((), (1,), (channels,)) or not weights.ndim:
            weights = np.empty(0)
        if weights.shape[-1] not in (steps, search.query.x.shape[1]) or not np.isfinite(weights[..., :steps]).all():
            raise InputError(
                f"saliency must be finite numbers of shape ({steps},) or ({channels}, {steps}). "
                "For weights that differ by query, give a function of the query."
            )
        return np.asarray((weights[..., :steps] * search.mutable).sum(axis=0))

    def _blend(self, search: Search, guide: Floats, exact: bool) -> Floats:
        def blend(share: float) -> Floats:
            centre = barycentre(np.array([search.x, guide]), np.array([1 - share, share]), exact=exact)
            return np.where(search.mutable, centre, search.x)

        def first_valid(shares: Floats, fallback: Floats) -> tuple[int, Floats]:
            """Return how many of `shares` come before the first valid one, and its blend."""
            for part in batches(len(shares), _BLENDS_AT_ONCE):
                if not search.rows_left:
                    break
                blends = np.array(list(map(blend, shares[part])))
                if (valid := search.is_valid(blends)).any():
                    return part.start + int(valid.argmax()), blends[valid][0]
            return len(shares), fallback

        shares: Floats = self.step * np.arange(1, math.ceil(round(1 / self.step, 9)), dtype=np.float64)
        if exact:
            return first_valid(shares, guide)[1]
        stride = max(1, math.isqrt(len(shares)))
        passed, found = first_valid(shares[stride - 1 :: stride], guide)
        return first_valid(shares[passed * stride :][: stride - 1], found)[1]


def _grow_window(search: Search, guide: Floats, weights: Floats, exact: bool) -> tuple[Floats, int]:
    """Of the windows with the most weight at each width, copy in the narrowest valid one. Return its width too."""
    best = guide, search.steps

    def narrow(widths: Indices) -> None:
        nonlocal best
        for part in search.batched(widths):
            starts = np.array([window_sums(weights, width).argmax() for width in part])
            for row in np.flatnonzero(search.is_valid(copies := search.copy_windows(guide, starts, part))):
                best = min(best, (copies[row], int(part[row])), key=lambda each: each[1])

    # Halving first gives a small budget a fair answer.
    narrow(search.steps >> np.arange(1, search.steps.bit_length(), 1 if exact else 2))
    if exact:
        narrow(np.arange(best[1] - 1, 0, -1))
        return best
    # A narrower window may be valid where a wider is not, so the first round spans every width below the best.
    count, failing = min(round_size(best[1], search.steps, 0.5, _WIDTHS_AT_ONCE), search.rows_left / 2), 0
    while search.rows_left and best[1] - failing > 1:
        widths = np.unique(np.linspace(failing, best[1], max(2, int(count)) + 2).astype(np.intp))
        narrow(widths[-2:0:-1])
        failing, count = int(widths[widths < best[1]][-1]), count / 4
    return best


def _shortest_window(search: Search, guide: Floats) -> Floats:
    """Try all windows, shortest first. That of most difference bounds the search, and is kept if the budget ends."""
    fallback, widest = _grow_window(search, guide, np.square(guide - search.x).sum(axis=0), exact=True)
    for width in range(1, widest + 1):
        parts = (
            search.copy_windows(guide, starts, width) for starts in search.batched(np.arange(search.steps - width + 1))
        )
        if valid := [copy for copies in parts for copy in copies[search.is_valid(copies)]]:
            return np.asarray(valid[search.squared_change(np.array(valid)).argmin()])
        if not search.rows_left:
            break
    return fallback
