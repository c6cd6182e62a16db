import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cfcore_series.comparison.weighting import Weighting
from cfcore_series.numerics.pareto import fronts


@given(arrays(float, (7, 3), elements=st.integers(0, 3).map(float)))
def test_a_front_is_one_past_the_last_that_dominates_it(costs):
    def front(point):
        return max((1 + front(other) for other in costs if (other <= point).all() and (other < point).any()), default=0)

    assert fronts(costs).tolist() == list(map(front, costs))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 999))
def test_a_scan_keeps_the_winner_between_the_crossings_of_a_weight(seed):
    rng = np.random.default_rng(seed)
    merits, weights, counted = rng.random((3, 2, 4)), rng.dirichlet([1] * 3), np.ones((3, 2), dtype=bool)
    counted[seed % 3, 0] = seed % 2

    def winner(share):
        own = np.r_[share, (1 - share) * weights[1:] / weights[1:].sum()]
        return sum(np.average(merits[:, at], axis=0, weights=own * counted[:, at]) for at in (0, 1)).argmax()

    (low, below), (high, above) = (Weighting(merits, counted, weights).crossing(0, end) for end in (0, 1))
    assert {winner(share) for share in np.linspace(low + 1e-6, high - 1e-6, 50)} == {winner(weights[0])}
    assert (below, above) == (winner(low - 1e-6) if low else None, winner(high + 1e-6) if high < 1 else None)
    assert winner(weights[0]) not in (below, above)


def test_the_share_of_weightings_is_their_area():
    # With w on the first metric, the first method wins if w > 3 (1 - w): a quarter of all w.
    weighting = Weighting(np.array([[[1.0, 0]], [[0, 3]]]), np.ones((2, 1), dtype=bool), np.array([0.5, 0.5]))
    assert weighting.first_shares(0) == pytest.approx([0.25, 0.75], abs=0.015)
