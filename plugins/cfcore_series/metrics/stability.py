"""How far counterfactuals move when their query is perturbed."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from cfcore import Floats, Use, component, named
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.measurements import Estimate, Measurement, estimate, known_mean, pooled_mean, pooled_p95
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.pairwise.cache import paired_distances
from cfcore_series.series import Mask, SeriesSet


@component
class PerturbationStability(SeriesMetric):
    """How far counterfactuals move when their query is slightly perturbed, as tscf-eval defines it.

    For each query x_i with the counterfactual c_i, the input perturbed_inputs holds perturbed copies x_ij, and cf_sets
    holds their counterfactuals c_ij. stability_lipschitz_local aggregates d(c_i, c_ij) / d(x_i, x_ij).
    stability_variance aggregates spread(c_ij) / spread(x_ij) over the queries, where a set's spread is the mean
    distance to its pointwise mean. A failed c_ij is left out with its x_ij. Lower is better.

    aggregate: whether both scores are the "mean" or the 95th percentile, "p95".
    distance: the distance d.
    """

    aggregate: Literal["mean", "p95"] = "mean"
    distance: Use[Distance] = named("dtw")

    better = MappingProxyType({"stability_lipschitz_local": "lower", "stability_variance": "lower"})
    bounds = (0, np.inf)
    needs = ("perturbed_inputs", "cf_sets")
    positional = needs

    def name(self) -> str:
        return "stability"

    def measure(self, pairs: Pairs) -> dict[str, Measurement]:
        inputs, outputs = pairs.inputs.perturbed_inputs, pairs.inputs.cf_sets
        assert inputs is not None
        assert outputs is not None
        answered = ~np.isnan(outputs[:, :, 0, 0])
        if failed := (~np.isnan(inputs[:, :, 0, 0]) & ~answered).sum():
            pairs.note(f"stability: {failed} failed attempts in cf_sets were left out.")

        perturbations = self._distances(pairs.X.values, inputs, answered)
        if still := (perturbations == 0).sum():
            pairs.note(f"stability: {still} perturbed inputs at distance 0 from their query were skipped.")
        moves = [
            self._distances(pairs.inputs.attempts[:, slot], outputs, answered & found[:, np.newaxis])
            for slot, found in enumerate(pairs.found.T)
        ]
        ratios = _divide(np.stack(moves, axis=1), perturbations[:, np.newaxis])

        spreads = _divide(self._spread(outputs, answered), self._spread(inputs, answered))
        if flat := np.isnan(spreads).sum():
            pairs.note(f"stability_variance: {flat} queries whose perturbed inputs have no spread were skipped.")

        statistic = pooled_mean if self.aggregate == "mean" else pooled_p95

        def lipschitz(chosen: Mask) -> Estimate:
            return estimate(known_mean(np.where(chosen[:, :, np.newaxis], ratios, np.nan), 1), statistic)

        def variance(chosen: Mask) -> Estimate:
            scored = (chosen & pairs.found).any(axis=1)
            return estimate(np.where(scored, spreads, np.nan)[:, np.newaxis], statistic)

        return {"stability_lipschitz_local": lipschitz, "stability_variance": variance}

    def _distances(self, centres: Floats, sets: Floats, wanted: Mask) -> Floats:
        """Return the ``(M, J)`` distances from each query's centre to its set, where `wanted`."""
        rows, members = np.nonzero(wanted)[0], SeriesSet.from_padded(sets[wanted])
        origins, distances = SeriesSet.from_padded(centres), np.full(wanted.shape, np.nan)
        distances[wanted] = paired_distances(self.distance, origins, rows, members, np.arange(len(rows)))
        return distances

    def _spread(self, sets: Floats, answered: Mask) -> Floats:
        # Averaging offsets from one member makes the mean of equal series exactly that series.
        anchors = sets[np.arange(len(sets)), answered.argmax(axis=1)]
        offsets = np.where(answered[:, :, np.newaxis, np.newaxis], sets - anchors[:, np.newaxis], np.nan)
        return known_mean(self._distances(anchors + known_mean(offsets, 1), sets, answered), 1)


def _divide(outputs: Floats, inputs: Floats) -> Floats:
    return outputs / np.where(inputs > 0, inputs, np.nan)
