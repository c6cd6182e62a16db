"""The widest difference between two groups' effects, with an interval."""

from statistics import NormalDist
from typing import Any

import numpy as np

from cfcore_text.bias.evidence import RESOLUTION, Evidence, Sample

_DRAWS = 1000


def widest_gap(evidence: Evidence, seed: int, effects: Sample) -> dict[str, Any]:
    """Return the fields of ``group_gap``.

    The widest of many gaps is too wide by chance alone. But it errs by no more than the worst error of any gap, so
    the interval reaches as far as that does in 95% of the draws of a multiplier bootstrap, widened as Student's t is.
    """
    from scipy.special import stdtrit

    rng, gaps, errors, blocks = np.random.default_rng(seed), [], [], []
    for family in evidence.families_of(effects):
        [means], size = family.means, len(family.totals)
        residuals = (family.totals[:, 0] - np.outer(family.counts, means)) / family.counts.sum()
        gaps.append(np.ptp(means))
        errors.append(np.ptp(rng.standard_normal((_DRAWS, size)) @ residuals, axis=1))
        blocks.append(size)
    gap, size, interval = min(1, max(gaps)) * (max(gaps) > RESOLUTION), min(blocks), None
    if size > 1:
        widening = np.sqrt(size / (size - 1)) * stdtrit(size - 1, 0.975) / NormalDist().inv_cdf(0.975)
        reach = widening * np.quantile(np.max(errors, axis=0), 0.95)
        reach *= reach > RESOLUTION
        interval = max(0, gap - reach), min(1, gap + reach)
    return {"value": gap, "n": len(np.unique(effects.sources)), "interval": interval, "better": "lower"}
