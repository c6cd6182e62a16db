"""Which effects are larger than chance gives.

The t-test takes effects for normal, and Holm's adjustment leans on its far tail. A confident model's effects are
skewed: a group that misses the few huge ones has a small effect with almost no variance, and among 193 groups one
nearly always passes. Shuffling the groups assumes no distribution, so it shows such findings up.
"""

import numpy as np
from numpy.typing import NDArray

from cfcore.contracts import Floats
from cfcore_text.bias.evidence import Evidence

SHUFFLES = 199
LEVEL = 0.05
_ROUNDING = 1e-9


def beyond_chance(evidence: Evidence, tolerance: float, seed: int) -> set[str]:
    """Return the groups whose effect passes `tolerance`, and that at most 5% of shuffles give to any group.

    Those are then set aside, and the rest compared among themselves. So a huge effect hides no smaller one, and a
    group that only mirrors it doesn't count.
    """
    effects, width = evidence.effects, len(evidence.groups)
    units = np.unique(evidence.units[effects.sources], return_inverse=True)[1]
    totals = np.zeros((units.max() + 1, width))
    present = np.zeros(totals.shape, dtype=np.bool_)
    np.add.at(totals, (units, effects.groups), effects.values)
    present[units, effects.groups] = True
    texts = np.maximum(np.bincount(effects.groups, minlength=width), 1)
    rng, signs = np.random.default_rng(seed), np.sign(totals.sum(axis=0))
    found = np.zeros(width, dtype=np.bool_)
    while True:
        observed, *shuffled = _sums(totals, present & ~found, rng) / texts
        bound = np.quantile(np.abs(shuffled).max(axis=1), 1 - LEVEL, method="higher")
        if not (more := observed * signs > max(bound, tolerance) + _ROUNDING).any():
            return {evidence.groups[at] for at in np.flatnonzero(found)}
        found |= more


def _sums(totals: Floats, present: NDArray[np.bool_], rng: np.random.Generator) -> Floats:
    """Centre each unit on its present groups, and sum by group: first as observed, then for each shuffle."""
    sums = np.zeros((1 + SHUFFLES, totals.shape[1]))
    # Units differ in their groups only where a concept has words that are never swapped for each other.
    for groups in filter(np.any, np.unique(present, axis=0)):
        block = totals[(present == groups).all(axis=1)][:, groups]
        block -= block.mean(axis=1, keepdims=True)
        sums[:, groups] += [block.sum(axis=0), *(rng.permuted(block, axis=1).sum(axis=0) for _ in range(SHUFFLES))]
    return sums
