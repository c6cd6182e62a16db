"""The effect of each word on one of a model's classes."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfcore import Score, wilson_interval
from cfcore.toolkit import Interval, counted
from cfcore_text.attribution.inference import MIN_TEXTS, Effects, Indices, adjusted_p_values
from cfcore_text.attribution.occlusion import Occlusions
from cfcore_text.bias.inference import LEVEL, TOLERANCE
from cfcore_text.bias.multi_label import KEY
from cfcore_text.checks.answers import Answers
from cfcore_text.checks.estimates import mean_and_interval, unit_totals

EFFECT = "keyword_effect"


class Evidence:
    """What removing each word does to one class.

    `answers` are the model's to `occlusions.texts()`, and `rows` says where each text stands among them. A multi-label
    model's `labels` share the significance level; for any other model it is None.
    """

    def __init__(
        self,
        occlusions: Occlusions,
        answers: Answers,
        rows: Indices,
        labels: int | None,
        tolerance: float | None,
        rng: np.random.Generator,
    ) -> None:
        self.occlusions, self.scale, self.target = occlusions, answers.scale, answers.target
        self.group: dict[str, Any] = {KEY: answers.target} if labels else {}
        self.tolerance = TOLERANCE * self.scale.unit if tolerance is None else tolerance
        originals, removals = np.split(rows, [len(occlusions.used)])
        #: For each removal: the value with the word and without it, and their difference.
        self.before = answers.values[originals[np.searchsorted(occlusions.used, occlusions.sources)]]
        self.after = answers.values[removals]
        self.effects = self.before - self.after
        #: The removals that have an effect. A language model's answer may fit none of its choices.
        self.answered = np.flatnonzero(~np.isnan(self.effects))
        self.only_labels = self.scale.bounded and bool(np.isin(answers.values[~answers.unfit], (0, 1)).all())
        words, effects, size = occlusions.words[self.answered], self.effects[self.answered], len(occlusions.vocabulary)
        #: For each word of the vocabulary: its number of texts, its mean effect, and its adjusted p-value or NaN.
        self.counts = np.bincount(words, minlength=size)
        self.means = np.bincount(words, effects, size) / self.counts.clip(1)
        by_unit = Effects.of(occlusions.units[self.answered], words, effects, occlusions.remainders[self.answered])
        self.p_values = adjusted_p_values(by_unit, size, rng, labels or 1)
        self.unseen = _unseen_deviation(by_unit)
        self.tested = ~np.isnan(self.p_values)
        self.large = np.abs(self.means) > self.tolerance + self.scale.rounding
        self.found = self.large & (self.p_values < LEVEL)
        by_word = self.answered[np.argsort(words, kind="stable")]
        self.removals_of: list[Indices] = np.split(by_word, self.counts.cumsum()[:-1])


@dataclass(frozen=True)
class Keyword:
    """One word's effect on one class."""

    evidence: Evidence
    #: Its place in the vocabulary.
    number: int

    @property
    def word(self) -> str:
        return self.evidence.occlusions.vocabulary[self.number]

    @property
    def name(self) -> str:
        """The word, after its label if the model has several."""
        return f"{self.evidence.target}: {self.word}" if self.evidence.group else self.word

    @property
    def found(self) -> bool:
        return bool(self.evidence.found[self.number])

    @property
    def removals(self) -> Indices:
        return self.evidence.removals_of[self.number]

    @property
    def clearest(self) -> int:
        """The removal with the largest effect in the direction of the mean."""
        return int(self.removals[np.argmax(self.evidence.effects[self.removals] * math.copysign(1, self.score.value))])

    @functools.cached_property
    def score(self) -> Score:
        evidence, group = self.evidence, {"keyword": self.word, **self.evidence.group}
        effects, scale = evidence.effects[self.removals], evidence.scale
        if not len(effects):
            return Score(EFFECT, math.nan, 0, group=group, reason="no answer fits a choice", scale=scale.kind)
        units = np.unique(evidence.occlusions.units[self.removals], return_inverse=True)[1]
        totals, counts = unit_totals(units, effects)
        mean, interval = mean_and_interval(totals, counts, resolution=scale.resolution)
        if evidence.only_labels:
            interval = _flips_interval(float(np.mean(effects > 0)), float(np.mean(effects < 0)), len(totals))
        elif interval:
            reach = math.hypot(interval[1] - mean, _unseen_reach(evidence.unseen, len(totals)))
            interval = max(mean - reach, -scale.limit), min(mean + reach, scale.limit)
        score = functools.partial(Score, EFFECT, mean, len(effects), interval, group=group, scale=scale.kind)
        if evidence.tested[self.number]:
            return score(p_value=evidence.p_values[self.number])
        why = f"{counted(len(totals), 'text')}, too few" if len(totals) < MIN_TEXTS else "texts too few and too short"
        return score(reason=f"it is in {why} for a test", sufficient=False)


def _unseen_deviation(effects: Effects) -> float:
    """Return how far a rare text's effect may lie from its word's mean, judged by the tails of all words' effects.

    A confident model moves in few of a word's texts, so a small sample tends to show too little spread. The square is
    the residuals' variance times their excess kurtosis, which is 0 if they are normal or if each effect is constant.
    """
    n, sums = np.bincount(effects.words)[effects.words], np.bincount(effects.words, effects.values)[effects.words]
    squares = np.square(effects.values - sums / n)[n > 1] * n[n > 1] / (n[n > 1] - 1)
    return math.sqrt(max(0, np.average(squares, weights=squares) - 3 * squares.mean())) if squares.any() else 0


def _unseen_reach(deviation: float, n: int) -> float:
    """Return what half a text with this deviation adds, in quadrature, to Student's margin for `n` units."""
    from scipy.special import stdtrit

    return float(stdtrit(n - 1, 0.975) * deviation / math.sqrt(2 * n * (n - 1)))


def _flips_interval(up: float, down: float, n: int) -> Interval:
    """Return Newcombe's (1998) interval of one share of flips less another. Student's has no width if all texts agree.

    A text flips at most one way, so the two shares have a negative correlation.
    """
    (up_low, up_high), (down_low, down_high) = wilson_interval(up * n, n), wilson_interval(down * n, n)
    opposition = math.sqrt(up * down / ((1 - up) * (1 - down))) if up and down else 0

    def reach(one: float, other: float) -> float:
        return math.sqrt(one**2 + other**2 + 2 * opposition * one * other)

    return up - down - reach(up - up_low, down_high - down), up - down + reach(up_high - up, down - down_low)
