"""Rank methods by a weighted score, and see how far the winner depends on the weights."""

import dataclasses

import numpy as np

from cfcore import Floats
from cfcore_series.series import Mask

DRAWS = 10_000
_TIE = 1e-12
_STEPS, _HALVINGS = 1000, 30
#: A weight of exactly 0 or 1 could leave a data set with none.
_NEARLY_ZERO = 1e-9


@dataclasses.dataclass(frozen=True)
class Weighting:
    """The weighted mean of each method's merits, averaged over the data sets."""

    #: ``(metrics, data sets, methods)``.
    merits: Floats
    #: ``(metrics, data sets)``. On each data set, the metrics that count, at least one, share all the weight.
    counted: Mask
    #: They sum to 1.
    weights: Floats

    def _totals(self, weights: Floats) -> Floats:
        """Return ``(weightings, methods)``: the mean over the data sets of each one's weighted mean."""
        scales = 1 / (weights @ self.counted) / self.counted.shape[1]
        merits = self.merits * self.counted[:, :, np.newaxis]
        return np.asarray(sum(weights[:, [at]] * (scales @ own) for at, own in enumerate(merits)))

    @property
    def scores(self) -> Floats:
        return np.asarray(self._totals(self.weights[np.newaxis])[0].round(12))

    def first_shares(self, seed: int) -> Floats:
        """Return the share of all weightings, drawn evenly, under which each method wins. A tie is split."""
        totals = self._totals(np.random.default_rng(seed).dirichlet(np.ones(len(self.weights)), DRAWS))
        wins = totals >= totals.max(axis=1, keepdims=True) - _TIE
        return np.asarray((wins / wins.sum(axis=1, keepdims=True)).mean(axis=0))

    def crossing(self, metric: int, end: float) -> tuple[float, int | None]:
        """Move one weight towards `end`, 0 or 1, and return where a rival takes the lead, and which; None if none does.

        The other weights keep their ratios. A scan finds the first crossing, and bisection narrows it down.
        """
        chosen, winner = np.arange(len(self.weights)) == metric, self.scores.argmax()
        others = np.where(chosen, 0, self.weights) / self.weights[~chosen].sum()

        def leads(shares: Floats) -> Floats:
            totals = self._totals(np.outer(shares, chosen) + np.outer(1 - shares, others))
            return np.asarray(totals - totals[:, [winner]])

        scan = np.linspace(self.weights[metric], abs(end - _NEARLY_ZERO), _STEPS)
        lost = np.flatnonzero(leads(scan).max(axis=1) > _TIE)
        if not len(lost):
            return end, None
        kept, beyond = scan[max(lost[0] - 1, 0)], scan[lost[0]]
        for _ in range(_HALVINGS):
            middle = (kept + beyond) / 2
            kept, beyond = (kept, middle) if leads(np.array([middle])).max() > _TIE else (middle, beyond)
        return float(kept), int(leads(np.array([beyond])).argmax())
