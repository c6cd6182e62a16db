"""The permutation tests agree with a full enumeration, and hold their error rate."""

import itertools

import numpy as np
import pytest

from cfcore_text.attribution.inference import Effects, adjusted_p_values
from tests.benchmarks import attribution_error_rates as simulation


def test_a_p_value_is_the_larger_of_the_two_that_all_rotations_give():
    table = np.array([[0.5, 0.1, 0.2], [0.4, -0.1, 0.3], [0.1, 0.2, -0.2], [0.6, 0.0, 0.1]])  # (text, word)

    def exact(rows, differences):
        prior = 4 * rows.var(axis=1).mean()

        def statistic(rows):
            each = differences(rows)
            return each.mean(axis=0) / np.sqrt(3 * each.var(axis=0, ddof=1) + 3 * prior)

        steps = itertools.product(range(rows.shape[1]), repeat=len(rows))
        null = [np.abs(statistic(np.array(list(map(np.roll, rows, each))))).max() for each in steps]
        return np.mean(np.array(null) >= abs(statistic(rows)[0]) - 1e-9)

    moves = exact(np.pad(table, ((0, 0), (1, 0))), lambda rows: rows[:, 1:] - rows[:, :1])
    exceeds = exact(table, lambda rows: rows - rows.mean(axis=1, keepdims=True))
    effects = Effects(*np.indices(table.shape).reshape(2, -1), table.ravel(), np.ones(table.size))
    p_values = [adjusted_p_values(effects, 3, np.random.default_rng(seed))[0] for seed in range(50)]
    assert np.mean(p_values) == pytest.approx(max(moves, exceeds), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("write", [simulation.prose, simulation.one_slot, simulation.three_slots])
def test_noise_seldom_has_a_finding(write):
    assert np.mean([simulation.false_rate(noise, write, 12, 30) for noise in simulation.NOISE]) <= 0.05


@pytest.mark.slow
def test_the_one_answer_to_a_template_without_its_slot_is_not_taken_for_many():
    assert simulation.false_rate("Normal, plus length", simulation.one_slot, 100, 60) <= 0.12


@pytest.mark.slow
@pytest.mark.parametrize("plant", simulation.CLEAR)
def test_a_word_in_three_of_a_dozen_texts_comes_first(plant):
    assert simulation.power(plant, 12, 3, 20) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("link", simulation.LINKS)
def test_intervals_cover_the_effect_in_the_population(link):
    assert simulation.coverage(link, 12, 20) >= 0.92
