import itertools
import math

import numpy as np
import pytest
from scipy import stats

from cfcore import compare
from cfcore_series.comparison.rank_tests import data_sets_needed, exact_friedman_p, rank_tests, sampled_friedman_p
from tests.series.comparison.methods import data_set, spiked


def wilcoxon_of(gaps):
    return rank_tests(np.column_stack([gaps, np.zeros(len(gaps))]).astype(float)).pairs[0]


@pytest.mark.parametrize("seed", range(40))
def test_wilcoxons_p_equals_an_enumeration_of_all_signs(seed):
    rng = np.random.default_rng(seed)
    gaps = rng.integers(-2, 2 + seed % 7, size=2 + seed % 15)
    ranked = stats.rankdata(np.abs(gaps[gaps != 0]))
    sums = np.array([ranked @ signs for signs in itertools.product((-1, 1), repeat=len(ranked))])
    observed = abs(ranked @ np.sign(gaps[gaps != 0]))
    pair = wilcoxon_of(gaps)
    assert (pair.statistic, pair.raw_p) == ((ranked.sum() - observed) / 2, np.mean(np.abs(sums) >= observed))


@pytest.mark.parametrize(("wins", "losses", "ties"), [(4, 0, 10), (75, 50, 3), (128, 0, 0), (540, 460, 100)])
def test_with_equal_differences_it_is_the_sign_test(wins, losses, ties):
    expected = 2 * sum(math.comb(wins + losses, count) for count in range(losses + 1)) / 2 ** (wins + losses)
    assert wilcoxon_of([1] * wins + [-1] * losses + [0] * ties).raw_p == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("n", [12, 128, 300])
def test_without_ties_it_is_scipys_exact_test(n):
    gaps = np.random.default_rng(n).normal(0.2, size=n)
    pair = wilcoxon_of(gaps)
    assert (pair.statistic, pair.raw_p) == pytest.approx(tuple(stats.wilcoxon(gaps, method="exact")), rel=1e-9)


def test_missing_values_are_the_largest_differences_and_tie():
    assert wilcoxon_of([np.inf, np.inf, -np.inf, 3e20, 1]) == wilcoxon_of([9, 9, -9, 3, 1])


def test_pairs_are_adjusted_by_holms_method():
    pairs = rank_tests(np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4) / 2).pairs
    ordered = sorted(pair.raw_p for pair in pairs)
    for pair in pairs:
        assert pair.p == pytest.approx(min(1, max(p * (6 - at) for at, p in enumerate(ordered) if p <= pair.raw_p)))


@pytest.mark.parametrize(("n", "methods", "levels"), [(2, 3, 2), (5, 3, 2), (6, 3, 4), (3, 4, 3), (2, 5, 4)])
def test_on_few_data_sets_with_ties_friedmans_p_equals_an_enumeration_of_all_orders(n, methods, levels):
    costs = np.random.default_rng(n).integers(levels, size=(n, methods)).astype(float)
    ranked = stats.rankdata(costs, axis=1)
    spreads = np.array(list(itertools.product(*map(itertools.permutations, ranked)))).sum(axis=1).var(axis=1)
    expected = stats.friedmanchisquare(*costs.T).statistic, np.mean(spreads >= ranked.sum(axis=0).var() - 1e-9)
    assert rank_tests(costs).friedman == (*map(pytest.approx, expected), "exact")


def test_ties_do_not_make_friedmans_sample_large():
    # One of three methods leads on all three data sets that tell them apart. The chi-squared p-value is 0.0498.
    costs = np.array([[0.0, 1, 1]] * 3 + [[1, 1, 1]] * 40)
    assert rank_tests(costs).friedman.p == pytest.approx(3 / 3**3)


@pytest.mark.parametrize(("n", "methods", "decimals"), [(4, 3, 9), (10, 3, 9), (30, 5, 1), (128, 8, 0)])
def test_without_ties_or_on_many_data_sets_friedmans_test_is_scipys(n, methods, decimals):
    costs = (np.random.default_rng(n).normal(size=(n, methods)) + np.arange(methods) / 4).round(decimals)
    tests = rank_tests(costs)
    assert tests.friedman[:2] == pytest.approx(tuple(stats.friedmanchisquare(*costs.T)), rel=1e-12)
    assert tests.mean_ranks == pytest.approx(stats.rankdata(costs, axis=1).mean(axis=0))


def test_where_orders_are_too_many_they_are_sampled_whatever_the_order_of_the_input():
    costs = np.random.default_rng(0).normal(size=(4, 10)).round(1)
    assert rank_tests(costs).friedman.distribution == "Monte Carlo"
    assert rank_tests(costs).friedman.p == rank_tests(costs[::-1, ::-1]).friedman.p
    doubled = (2 * stats.rankdata(costs[:, :4].round(), axis=1)).astype(int)
    assert sampled_friedman_p(doubled, 0) == pytest.approx(exact_friedman_p(doubled), abs=0.006)


@pytest.mark.parametrize("ties", [0, 20])
@pytest.mark.parametrize("methods", [2, 3, 5, 8])
def test_the_stated_number_of_data_sets_is_the_least_at_which_a_pair_can_pass(methods, ties):
    def passes(n):
        costs = np.outer(np.arange(1.0, n + 1), np.arange(methods))  # As clear as a difference can be.
        return any(pair.significant for pair in rank_tests(np.r_[costs, np.zeros((ties, methods))]).pairs)

    assert [passes(data_sets_needed(methods) + step) for step in (-1, 0)] == [False, True]


def test_cliques_join_what_the_tests_cannot_tell_apart():
    noise = np.resize([0.1, -0.1], 20) * np.linspace(1, 2, 20)
    tests = rank_tests(np.column_stack([np.full(20, 5), noise, -noise, np.full(20, np.inf)]))
    assert tests.cliques() == [[1, 2]]
    assert {(pair.first, pair.second): pair.winner for pair in tests.pairs if pair.significant} == {
        (0, 1): 1, (0, 2): 2, (0, 3): 0, (1, 3): 1, (2, 3): 2,
    }  # fmt: skip


def test_equal_differences_tie_despite_rounding():
    tenths = np.array([[3, 2, 7, 9, 4, 8, 6, 5], [2, 3, 6, 7, 3, 7, 5, 4]])
    exact = stats.wilcoxon(*tenths, method=stats.PermutationMethod())
    assert rank_tests(tenths.T / 10).pairs[0].p == exact.pvalue == 0.0625


def test_methods_that_always_tie_do_not_differ():
    tests = rank_tests(np.ones((9, 3)))
    assert (tests.friedman[:2], {pair.p for pair in tests.pairs}, tests.cliques()) == ((0, 1), {1}, [[0, 1, 2]])


def test_the_summary_says_when_ties_leave_no_pair_a_chance():
    X = data_set(n=2)["X"]
    datasets = {
        str(at): data_set(n=2, counterfactuals={"x": spiked(X, 1), "y": spiked(X, 1 + (at < 4))}) for at in range(14)
    }
    result = compare(datasets, metrics="sparsity")
    assert result.score("wilcoxon", metric="sparsity", method="x", versus="y").p_value == 0.125
    assert not result.findings
    assert result.summary[-1].endswith("to differ significantly on sparsity (at most 4, of 6 needed).")
