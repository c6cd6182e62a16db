"""The shortcuts for many groups give what comparing every pair does."""

import itertools
import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import group_fairness

COUNTS = st.integers(1, 4).flatmap(lambda k: st.tuples(st.integers(0, k**3), st.just(k**3)))


def newcombe(first, second, comparisons, scale=float):
    level = 1 - 0.05 / comparisons
    (a, a_low, a_high), (b, b_low, b_high) = (
        map(scale, (hits / n, *wilson(hits / n, n, level))) for hits, n in (first, second)
    )
    lower, upper = a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)
    return a_low - b_high if math.isnan(lower) else lower, a_high - b_low if math.isnan(upper) else upper


def wilson(share, n, level=0.95):
    z = NormalDist().inv_cdf((1 + level) / 2)
    reach = z * math.sqrt(share * (1 - share) / n + (z / n / 2) ** 2)
    low, high = ((share + z * z / n / 2 + each) / (1 + z * z / n) for each in (-reach, reach))
    return low if share else 0, high


def log(value):
    return math.log(value) if value else -math.inf


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(COUNTS, min_size=2, max_size=25).filter(lambda counts: any(hits for hits, _ in counts)))
def test_a_gaps_interval_is_the_widest_of_all_pairs(counts):
    predicted = [int(row < hits) for hits, n in counts for row in range(n)]
    result = group_fairness([0] * len(predicted), predicted, [at for at, (_, n) in enumerate(counts) for _ in range(n)])

    def widest(scale):
        pairs = itertools.permutations(counts, 2)
        return np.max([(0, 0), *(newcombe(*pair, math.comb(len(counts), 2), scale) for pair in pairs)], axis=0)

    assert result.score("demographic_parity_difference").interval == pytest.approx(widest(float))
    assert result.score("disparate_impact").interval == pytest.approx(np.exp(-widest(log))[::-1])

    total, expected = np.sum(counts, axis=0), np.zeros(2)
    for own in counts:
        lower, upper = newcombe(own, total - own, len(counts))
        expected += np.array([max(0, lower, -upper), max(upper, -lower)]) * (1 - own[1] / total[1])
    assert result.score("fped").interval == pytest.approx(expected)


@pytest.mark.parametrize(("signal", "noise", "digits"), [(0.3, 1, 1), (0.3, 1, 9), (2, 1, 2), (0, 0, 0)])
def test_aucs_have_delongs_variance_from_all_pairs_of_rows(signal, noise, digits):
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=300), rng.geometric(0.2, 300)
    scores = (signal * y + noise * rng.random(300)).round(digits)
    for score in group_fairness(y, y, groups, scores).scores:
        if not score.name.endswith("auc"):
            continue
        own = groups == score.group.get("group", groups)
        ups = scores[(y == 1) & (~own if score.name == "bpsn_auc" else own)]
        downs = scores[(y == 0) & (~own if score.name == "bnsp_auc" else own)]
        wins = (1 + np.sign(ups[:, None] - downs)) / 2
        assert score.defined == bool(wins.size)
        if wins.size:
            (m, n), auc = wins.shape, wins.mean()
            variance = wins.mean(1).var(ddof=1) / m + wins.mean(0).var(ddof=1) / n if min(m, n) > 1 else 0
            size = np.clip(auc * (1 - auc) / variance, min(m, n), 3 * m * n / (m + n)) if variance else min(m, n)
            assert (score.value, score.n, *score.interval) == pytest.approx((auc, m + n, *wilson(auc, size)))
