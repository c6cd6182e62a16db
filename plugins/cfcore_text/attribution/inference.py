"""The test of which words move a model. It permutes the model's answers within each text.

A word must pass two max-T tests (Westfall and Young 1993), in the same direction:

- Removing it moves the model. The answers to a text and to its removals are shuffled among them.
- It does so more than removing the text's other words. Only the removals are shuffled.

Either holds the family-wise error rate on a model of noise, whatever its distribution, and however its spread differs
from text to text. Alone, the first would find every word of a model that counts words; and the second would find
the idle words beside others that all push one way. A test of signs or of a mean would need far more than three texts.
"""

import math
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore import Floats
from cfcore_text.bias.inference import LEVEL

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Indices = NDArray[np.intp]

#: The fewest texts in which a word is tested.
MIN_TEXTS = 3

_TIES = 1e-9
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

    @classmethod
    def of(cls, units: Indices, words: Indices, values: Floats) -> Self:
        """Average the values that agree in their unit and their word."""
        _, first, cells = np.unique(units * (words.max(initial=0) + 1) + words, return_index=True, return_inverse=True)
        return cls(units[first], words[first], np.bincount(cells, values) / np.bincount(cells))

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.units[keep], self.words[keep], self.values[keep])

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
            _max_t(*test, shuffles, level, rng) for test in _tests(effects, undecided)
        )
        p_values[words] = np.where(moves * exceeds > 0, np.maximum(p_moves, p_exceeds).clip(floor), 1)
        if not len(found := words[p_values[words] < level]):
            break
        undecided[found], floor = False, p_values[found].max()
        effects = effects.where(~np.isin(effects.words, found))
    return np.asarray(np.minimum(1, p_values * families))


def _tests(effects: Effects, tested: NDArray[np.bool_]) -> list[tuple[Floats, Indices, "csr_array"]]:
    """Lay out both tests: the values, the size of each block of them, and the contrasts that give the statistics.

    A word's statistic is its sum over the root of its count. It is not divided by the word's own spread, which three
    texts can't show.
    """
    from scipy.sparse import csr_array

    _, starts, blocks, sizes = np.unique(effects.units, return_index=True, return_inverse=True, return_counts=True)
    cells = np.flatnonzero(tested[effects.words])
    rows = (tested.cumsum() - 1)[effects.words[cells]]
    weights = np.bincount(rows)[rows] ** -0.5

    def sums(columns: Indices, values: Floats) -> csr_array:
        return csr_array((weights, (rows, columns)), shape=(tested.sum(), len(values)))

    # The text itself opens its block, with an effect of 0.
    with_texts, texts = np.insert(effects.values, starts, 0), starts + np.arange(len(starts))
    against_text = sums(cells + blocks[cells] + 1, with_texts) - sums(texts[blocks[cells]], with_texts)
    centred = effects.values - (np.bincount(blocks, effects.values) / sizes)[blocks]
    return [(with_texts, sizes + 1, against_text), (centred, sizes, sums(cells, centred))]


def _max_t(
    values: Floats, sizes: Indices, contrasts: "csr_array", shuffles: int, level: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the statistics, and how often the largest is as large when each block is moved round by a random step.

    Rotations form a group, so the test is as exact as with all permutations, and they take one draw for each block.
    It stops early once no p-value can be small (Besag and Clifford 1991).
    """
    observed = contrasts @ values
    reach = np.abs(observed) - _TIES * np.abs(values).max()
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    # With each block written twice in a row, a rotation is a slice.
    first = np.arange(len(values)) + (sizes.cumsum() - sizes)[blocks]
    twice = np.empty(2 * len(values))
    twice[first] = twice[first + sizes[blocks]] = values
    null, batch = np.empty(0), max(1, min(_BATCH, _CELLS_AT_ONCE // len(values)))
    while len(null) < shuffles and np.sum(null >= reach.max()) < max(_ENOUGH, level * len(null)):
        steps = (rng.random((len(sizes), min(batch, shuffles - len(null)))) * sizes[:, None]).astype(np.intp)
        null = np.append(null, np.abs(contrasts @ twice.take(steps.repeat(sizes, axis=0) + first[:, None])).max(axis=0))
    return observed, (1 + len(null) - np.searchsorted(np.sort(null), reach)) / (1 + len(null))
