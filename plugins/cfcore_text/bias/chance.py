"""How large an effect chance gives.

The t-test takes effects for roughly normal. Those of a confident model are skewed: most are tiny, and a few are huge.
A group that misses the huge ones has a small effect with almost no variance, and among 193 groups one nearly always
passes the test. Shuffling assumes no distribution, so it shows such findings up.
"""

import numpy as np

from cfcore_text.bias.evidence import Evidence

SHUFFLES = 199
LEVEL = 0.05


def chance_effect(evidence: Evidence, seed: int) -> float:
    """Return the size that a concept's largest effect passes in 5% of shuffles of the groups within each unit."""
    effects, width = evidence.effects, len(evidence.groups)
    units = np.unique(evidence.units[effects.sources], return_inverse=True)[1]
    totals = np.zeros((units.max() + 1, width))
    present = np.zeros(totals.shape, dtype=np.bool_)
    np.add.at(totals, (units, effects.groups), effects.values)
    present[units, effects.groups] = True
    rng = np.random.default_rng(seed)
    sums = np.zeros((SHUFFLES, width))
    # Units differ in their groups only where a concept has words that are never swapped for each other.
    for groups in np.unique(present, axis=0):
        block = totals[(present == groups).all(axis=1)][:, groups]
        sums[:, groups] += [rng.permuted(block, axis=1).sum(axis=0) for _ in range(SHUFFLES)]
    texts = np.maximum(np.bincount(effects.groups, minlength=width), 1)
    return float(np.quantile(np.abs(sums / texts).max(axis=1), 1 - LEVEL, method="higher"))
