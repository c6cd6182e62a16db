from types import MappingProxyType
from typing import Literal

import numpy as np

from cfcore.components import Use, named
from cfcore.contracts import Distance, Floats
from cfcore.parameters import component
from cfcore_series.distance_memo import paired_distances
from cfcore_series.measurements import Estimate, Measurement, estimate, known_mean, pooled_mean, pooled_p95
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.pairs import Pairs
from cfcore_series.series import Mask, SeriesSet


@component
class PerturbationStability(SeriesMetric):
    """How far counterfactuals move when their query is nudged.

    From perturbed_inputs x_ij and their cf_sets c_ij, stability_lipschitz_local pools
    d(c_i, c_ij) / d(x_i, x_ij). stability_variance is spread(c_ij) / spread(x_ij) per query, where spread
    is the mean distance to the set's pointwise mean. A failed c_ij is left out with its x_ij.

    aggregate: "mean" or "p95", for both scores.
    distance: any distance.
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
        inputs, outputs = pairs.perturbed_inputs, pairs.cf_sets
        assert inputs is not None
        assert outputs is not None
        answered = ~np.isnan(outputs[:, :, 0, 0])
        if failed := (~np.isnan(inputs[:, :, 0, 0]) & ~answered).sum():
            pairs.note(f"stability: {failed} failed attempts in cf_sets were left out.")

        nudges = self._distances(pairs.X.values, inputs, answered)
        if still := (nudges == 0).sum():
            pairs.note(f"stability: {still} perturbed inputs at distance 0 from their query were skipped.")
        moves = [
            self._distances(pairs.attempts[:, slot], outputs, answered & found[:, np.newaxis])
            for slot, found in enumerate(pairs.found.T)
        ]
        ratios = _divide(np.stack(moves, axis=1), nudges[:, np.newaxis])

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
        distances = np.full(wanted.shape, np.nan)
        distances[wanted] = paired_distances(
            self.distance, SeriesSet.from_padded(centres), rows, members, np.arange(len(rows))
        )
        return distances

    def _spread(self, sets: Floats, answered: Mask) -> Floats:
        # Averaging offsets from one member makes the mean of equal series exactly that series.
        anchors = sets[np.arange(len(sets)), answered.argmax(axis=1)]
        offsets = np.where(answered[:, :, np.newaxis, np.newaxis], sets - anchors[:, np.newaxis], np.nan)
        return known_mean(self._distances(anchors + known_mean(offsets, 1), sets, answered), 1)


def _divide(outputs: Floats, inputs: Floats) -> Floats:
    return outputs / np.where(inputs > 0, inputs, np.nan)
