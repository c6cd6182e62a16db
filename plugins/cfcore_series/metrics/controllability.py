"""How easily a counterfactual is undone."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Count, Items, Number, Seed, located, progress
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.edits import EditMetric
from cfcore_series.numerics.parallel import batches

_FRACTIONS = (0.1, 0.2, 0.3, 0.4, 0.5)
#: Trials are made this many of the model's batches at a time, so that several workers have some.
_BATCHES_AT_ONCE = 8
_Fraction = Annotated[Number, Field(gt=0, le=1)]


@component
class Controllability(EditMetric):
    """How often undoing part of the change restores the original prediction (Verma et al. 2024).

    For each fraction q, a trial reverts max(1, round(q n)) of the counterfactual's n changed cells, chosen at random.
    The score is the share of trials that get the query's label. An invalid counterfactual scores 0.

    revert_fractions: the values of q. None takes the default ones.
    n_samples: the number of trials for each fraction.
    random_state: the seed. None takes the run's seed.
    """

    revert_fractions: Items[_Fraction] | None = _FRACTIONS
    n_samples: Count = 10
    random_state: Seed | None = None

    better = "higher"
    bounds = (0, 1)
    needs = ("model",)
    positional = ("model",)

    def name(self) -> str:
        return "controllability"

    def measure(self, pairs: Pairs) -> Floats:
        assert pairs.model
        probed = np.flatnonzero(pairs.flipped & pairs.edits().any(axis=(1, 2)))
        scores = np.zeros(len(pairs.cf))
        fractions = np.repeat(self.revert_fractions or _FRACTIONS, self.n_samples)
        size = _BATCHES_AT_ONCE * pairs.model.batch_size // len(fractions)
        with progress("trials", len(probed)) as advance, located("A partly reverted counterfactual"):
            for batch in (probed[part] for part in batches(len(probed), size)):
                rngs = pairs.rngs(batch, self.random_state)
                trials = np.concatenate([_trials(pairs, *each, fractions) for each in zip(batch, rngs, strict=True)])
                labels = pairs.model.predict(trials).reshape(len(batch), -1)
                scores[batch] = (labels == pairs.original_labels[batch, np.newaxis]).mean(axis=1)
                advance(len(batch))
        return scores


def _trials(pairs: Pairs, pair: int, rng: np.random.Generator, fractions: Floats) -> Floats:
    changed = pairs.edits()[pair]
    n = int(changed.sum())
    counts = np.maximum(1, np.round(fractions * n))
    reverted = np.zeros((len(fractions), *changed.shape), dtype=bool)
    reverted[:, changed] = rng.permuted(np.arange(n) < counts[:, np.newaxis], axis=1)
    return np.asarray(np.where(reverted, pairs.originals.values[pair], pairs.cf.values[pair]))
