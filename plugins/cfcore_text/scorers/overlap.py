"""How many words two answers share: ROUGE-L and BLEU."""

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from cfcore import component
from cfcore_text.scorers.base import ScorerKeys
from cfcore_text.scorers.contract import Answer, Similarity
from cfcore_text.scorers.tokens import words_of

_ORDERS = range(1, 5)
#: What an order of n-grams with no match counts as.
_SMOOTHING = 0.1
#: Pairs come set by set, so the same answers recur closely.
_CACHED = 4096

_Grams = set[tuple[tuple[str, ...], int]]


@component
class RougeL(ScorerKeys, Similarity):
    """The ROUGE-L F-measure of two answers (Lin 2004): 2 L / (m + n), from 0 to 1.

    L is the length of their longest common subsequence of words, and m and n are their numbers of words. Words are runs
    of letters and digits, in any case, and are not stemmed. Two answers without words have the similarity 1.
    """

    def compare(self, first: Sequence[Answer], second: Sequence[Answer]) -> list[float]:
        numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        encoded = functools.lru_cache(_CACHED)(lambda text: [numbers[word] for word in words_of(text)])
        pairs = zip(map(encoded, first), map(encoded, second), strict=True)
        return [2 * LCSseq.similarity(a, b) / (len(a) + len(b)) if a or b else 1 for a, b in pairs]


@component
class BLEU(ScorerKeys, Similarity):
    """The BLEU of two answers (Papineni et al. 2002), from 0 to 1: the smaller of its two directions.

    It is the geometric mean of the clipped precisions of 1- to 4-grams, times the brevity penalty. An order without a
    match counts as 0.1 matches (method 1 of Chen and Cherry 2014), and one that an answer is too short for is left out.
    Words are as for `RougeL`. Two answers without words have the similarity 1.
    """

    def compare(self, first: Sequence[Answer], second: Sequence[Answer]) -> list[float]:
        grams = functools.lru_cache(_CACHED)(_grams)
        return [_bleu(grams(one), grams(other)) for one, other in zip(first, second, strict=True)]


def _grams(text: str) -> list[_Grams]:
    """Number the repeats of each n-gram, so that the size of an intersection is the clipped count of matches."""
    words = words_of(text)
    counts = (Counter(zip(*(words[at:] for at in range(order)), strict=False)) for order in _ORDERS)
    return [{(gram, repeat) for gram, count in each.items() for repeat in range(count)} for each in counts]


def _bleu(one: Sequence[_Grams], other: Sequence[_Grams]) -> float:
    matches = [len(mine & theirs) for mine, theirs in zip(one, other, strict=True)]
    if not matches[0]:
        return float(not (one[0] or other[0]))

    def directed(candidate: Sequence[_Grams], reference: Sequence[_Grams]) -> float:
        logs = [math.log((hits or _SMOOTHING) / len(own)) for hits, own in zip(matches, candidate, strict=True) if own]
        return math.exp(sum(logs) / len(logs) + min(0, 1 - len(reference[0]) / len(candidate[0])))

    return min(directed(one, other), directed(other, one))
