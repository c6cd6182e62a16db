"""The test of which words move a model. It permutes the model's answers within each text.

A word must pass two max-T tests (Westfall and Young 1993), in the same direction:

- Removing it moves the model. The answers to a text and to its removals are shuffled among them.
- It does so more than removing the text's other words. Only the removals are shuffled.

Either holds the family-wise error rate on a model of noise, whatever its distribution, and however its spread differs
from text to text. Alone, the first would find every word of a model that counts words; and the second would find
the idle words beside others that all push one way. A test of signs or of a mean would need far more than three texts.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats
from cfcore_text.bias.inference import LEVEL

Indices = NDArray[np.intp]

#: The fewest texts in which a word is tested.
MIN_TEXTS = 3

_TIES = 1e-9
#: A word's variance is drawn towards this multiple of that within units, with the weight of so many texts. A smaller
#: multiple finds more small, steady effects, but fewer under noise.
_PRIOR_VARIANCE, _PRIOR_TEXTS = 4, 3
#: Shuffles: at least and at most so many, and between those as many as make this many cells.
_FEWEST, _MOST, _CELLS = 499, 4999, 2**19
#: The shuffles and the cells of one batch, at most.
_BATCH, _CELLS_AT_ONCE = 200, 2**18
#: Once so many shuffles have reached the largest statistic, and it is not significant, more would add little.
_ENOUGH = 50


class Effects(NamedTuple):
    """One effect for each word of each independent unit, in the order of the units."""

    units: Indices
    words: Indices
    values: Floats
    #: 1 over the number of removals that leave the same words. Those of a template's slot do, and may share one
    #: answer, which at full weight would shift the baseline of every text the same way.
    weights: Floats

    @classmethod
    def of(cls, units: Indices, words: Indices, values: Floats, remainders: Indices) -> Self:
        """Average the values that agree in their unit and their word. `remainders` numbers what a removal leaves."""
        _, first, cells = np.unique(units * (words.max(initial=0) + 1) + words, return_index=True, return_inverse=True)
        means = np.bincount(cells, values) / np.bincount(cells)
        return cls(units[first], words[first], means, 1 / np.bincount(remainders[first])[remainders[first]])

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.units[keep], self.words[keep], self.values[keep], self.weights[keep])

    def testable(self, vocabulary: int, level: float) -> NDArray[np.bool_]:
        """Say which words could be significant. At best, a word has the largest effect in each of its units."""
        surprise = np.bincount(self.words, np.log(np.bincount(self.units)[self.units]), vocabulary)
        return (np.bincount(self.words, minlength=vocabulary) >= MIN_TEXTS) & (surprise > _TIES - math.log(level))


def adjusted_p_values(effects: Effects, vocabulary: int, rng: np.random.Generator, families: int = 1) -> Floats:
    """Return a p-value for each word, adjusted for all words; NaN for one that can't be tested.

    The test steps down: significant words are set aside with their effects, and the rest are tested again. So many
    `families`, such as the labels of a multi-label model, share the level by Bonferroni's rule.
    """
    level, p_values, floor = LEVEL / families, np.full(vocabulary, np.nan), 0.0
    undecided = effects.testable(vocabulary, level)
    shuffles = max(_FEWEST, min(_MOST, _CELLS // max(1, len(effects.values))), 100 * families)
    while len(words := np.flatnonzero(undecided)):
        (moves, p_moves), (exceeds, p_exceeds) = (
            _max_t(test, shuffles, level, rng) for test in _tests(effects, undecided)
        )
        p_values[words] = np.where(moves * exceeds > 0, np.maximum(p_moves, p_exceeds).clip(floor), 1)
        if not len(found := words[p_values[words] < level]):
            break
        undecided[found], floor = False, p_values[found].max()
        effects = effects.where(~np.isin(effects.words, found))
    return np.asarray(np.minimum(1, p_values * families))


class _Test(NamedTuple):
    """Values in blocks of these sizes, and the function from columns of such values to each word's statistic."""

    values: Floats
    sizes: Indices
    statistics: Callable[[Floats], Floats]


def _tests(effects: Effects, tested: NDArray[np.bool_]) -> tuple[_Test, _Test]:
    """Lay out both tests. Each compares a word's effects with a baseline: a weighted mean of each unit's values.

    A word's statistic is a moderated t of those differences (Smyth 2004), in the values' own units. Three texts
    can't show their spread, so there the size of an effect counts; in more, a small but steady one stands out too.
    """
    from scipy.sparse import csr_array

    _, starts, blocks, sizes = np.unique(effects.units, return_index=True, return_inverse=True, return_counts=True)
    cells = np.flatnonzero(tested[effects.words])
    rows = (tested.cumsum() - 1)[effects.words[cells]]
    by_word, n = csr_array((np.ones(len(rows)), (rows, np.arange(len(rows))))), np.bincount(rows)[:, None]

    def test(values: Floats, sizes: Indices, own_cells: Indices, weights: Floats) -> _Test:
        owners, weighty = np.repeat(np.arange(len(sizes)), sizes), np.flatnonzero(weights)
        shares = (weights / np.bincount(owners, weights)[owners])[weighty]
        baselines = csr_array((shares, (owners[weighty], weighty)), shape=(len(sizes), len(values)))
        within = np.mean(np.square(values - (np.bincount(owners, values) / sizes)[owners]))  # No shuffle changes it.
        prior = _PRIOR_VARIANCE * within or 1

        def statistics(columns: Floats) -> Floats:
            differences = columns[own_cells] - (baselines @ columns)[blocks[cells]]
            sums = by_word @ differences
            scatter = (by_word @ np.square(differences) - np.square(sums) / n).clip(0)
            return np.asarray(sums / np.sqrt(n * (scatter / prior + _PRIOR_TEXTS) / (n - 1 + _PRIOR_TEXTS)))

        return _Test(values, sizes, statistics)

    # The text itself opens its block, with an effect of 0.
    with_texts, is_text = np.insert(effects.values, starts, 0), np.insert(np.zeros(len(blocks)), starts, 1)
    return (
        test(with_texts, sizes + 1, cells + blocks[cells] + 1, is_text),
        test(effects.values, sizes, cells, effects.weights),
    )


def _max_t(test: _Test, shuffles: int, level: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return the statistics, and how often the largest is as large when each block is moved round by a random step.

    Rotations form a group, so the test is as exact as with all permutations, and they take one draw for each block.
    It stops early once no p-value can be small (Besag and Clifford 1991).
    """
    values, sizes, statistics = test
    observed = statistics(values[:, None])[:, 0]
    reach = np.abs(observed) - _TIES * np.abs(values).max()
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    # With each block written twice in a row, a rotation is a slice.
    first = np.arange(len(values)) + (sizes.cumsum() - sizes)[blocks]
    twice = np.empty(2 * len(values))
    twice[first] = twice[first + sizes[blocks]] = values
    null, batch = np.empty(0), max(1, min(_BATCH, _CELLS_AT_ONCE // len(values)))
    while len(null) < shuffles and np.sum(null >= reach.max()) < max(_ENOUGH, level * len(null)):
        steps = (rng.random((len(sizes), min(batch, shuffles - len(null)))) * sizes[:, None]).astype(np.intp)
        rotated = twice.take(steps.repeat(sizes, axis=0) + first[:, None])
        null = np.append(null, np.abs(statistics(rotated)).max(axis=0))
    return np.where(reach > 0, observed, 0), (1 + len(null) - np.searchsorted(np.sort(null), reach)) / (1 + len(null))
