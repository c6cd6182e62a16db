"""Whether counterfactuals keep their class under noise."""

import itertools
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Floats, ModelError, component
from cfcore.toolkit import Count, InconsistentModelError, Number, Seed, describe_error, progress
from cfcore_series.evaluation.measurements import Measurement, share_of, undefined
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric
from cfcore_series.numerics.parallel import batches
from cfcore_series.series import Indices

#: Noisy copies are made this many cells at a time, which bounds their memory.
_CELLS_AT_ONCE = 2**22
#: Sets the noise apart from other random streams of the same seed.
_STREAM = 1


@component
class NoiseValidity(SeriesMetric):
    """The share of counterfactuals that keep their class under small Gaussian noise. The metric is cfcore's own.

    Independent noise is added to each cell of several copies of a counterfactual, which scores the share of copies that
    keep its label. One that is invalid, or has the class of its query, scores 0.

    noise: the noise's standard deviation, as a share of that of each channel in X_train, or else in X.
    n_samples: the number of noisy copies of each counterfactual.
    random_state: the seed. None takes the run's seed.
    """

    noise: Annotated[Number, Field(gt=0, allow_inf_nan=False)] = 0.03
    n_samples: Count = 20
    random_state: Seed | None = None

    better = "higher"
    bounds = (0, 1)
    needs = ("model",)
    positional = ("model", "X_train")

    def name(self) -> str:
        return "noise_validity"

    def measure(self, pairs: Pairs) -> Measurement:
        assert pairs.model
        source, values = ("X_train", pairs.X_train.values) if pairs.X_train else ("X", pairs.X.values)
        # Less one of its values, a constant channel has a deviation of exactly 0.
        deviations = np.nanstd(values - values[:1, :, :1], axis=(0, 2))
        if not deviations.any():
            return undefined(f"{source} is constant, so it gives the noise no scale")
        if not pairs.X_train:
            pairs.note(f"{self.name()}: no X_train was given, so the noise is scaled to each channel's deviation in X.")
        if constant := np.flatnonzero(deviations == 0).tolist():
            pairs.note(f"{self.name()}: the channels {constant} are constant in {source}, and got no noise.")
        probed = np.flatnonzero(pairs.flipped)
        owners = probed.repeat(self.n_samples)
        copies = self._copies(pairs, probed, self.noise * deviations)
        kept = np.zeros(len(pairs.cf))
        with progress("noisy copies", len(owners)) as advance:
            for part in batches(len(owners), _CELLS_AT_ONCE // pairs.X.values[0].size):
                batch = owners[part]
                try:
                    labels = pairs.model.predict(np.array(list(itertools.islice(copies, len(batch)))))
                except InconsistentModelError:
                    raise
                except ModelError as error:  # It may take only such values as its data have, such as counts.
                    return undefined(
                        f"the model refuses series with noise ({describe_error(error.__cause__ or error)})"
                    )
                np.add.at(kept, batch, labels == pairs.cf_labels[batch])
                advance(len(batch))
        return share_of(pairs.grid(kept / self.n_samples))

    def _copies(self, pairs: Pairs, probed: Indices, scales: Floats) -> Iterator[Floats]:
        for pair, rng in zip(probed, pairs.rngs(probed, self.random_state, _STREAM), strict=True):
            length = pairs.cf.lengths[pair]
            for _ in range(self.n_samples):
                copy = pairs.cf.values[pair].copy()
                copy[:, :length] += scales[:, np.newaxis] * rng.standard_normal((len(copy), length))
                yield copy
