"""Precision, recall and F1, and intervals for their macro averages over the population's labels.

A sample's macro average is biased: it scores a label that is never predicted as 0, takes F1 from a text or two, and
knows nothing of the labels that it lacks. Resampling repeats those faults. So the interval here is built around an
estimate without them, and reaches further by what the labels with no evidence could add or take away.

The allowances were set by simulation: see ``tests/benchmarks/interval_coverage.py``.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cfcore import Floats
from cfcore.toolkit import Interval, MetricName
from cfcore_report.diff.cases import Indices
from cfcore_report.diff.influence import UNSEEN_EVENTS, Linearised, half_widths, margin, mean, total

_ROUNDING = 1e-9


@dataclass(frozen=True)
class MacroAverage:
    """A macro average and what its interval needs. A label has no evidence if it is absent or its denominator is 0."""

    #: The sample's macro average, as scikit-learn gives it.
    value: float
    #: The population's, if the labels with no evidence score as the rarest others do.
    estimate: Linearised
    #: The same if those of them that the sample names all score 0, and if they all score 1.
    extremes: tuple[Linearised, Linearised]
    #: The least and the most that it could be, whatever the labels with no evidence score.
    bounds: tuple[float, float]
    #: How far events too rare to be seen could lower it, and raise it.
    rare_events: tuple[float, float]
    #: The largest likely share of labels with no evidence, and the share of a single label.
    lacking: float
    label_share: float
    #: The labels with evidence, in order; their scores; and their denominators.
    labels: Indices
    scores: Floats
    sizes: Floats

    def change_interval(self, before: "MacroAverage") -> Interval:
        """Return the paired interval of this average less one of the same units."""
        return macro_difference_interval([(1, self), (-1, before)])

    def interval(self) -> Interval:
        """Return the 95% interval, widened to hold the sample's value. It needs at least two units."""
        centre, (least, most) = self.estimate.value, self.bounds
        unknown = max(centre - least, 0), max(most - centre, 0)
        low, high = _hull([(1, self)], lambda _, noise: np.hypot(noise, self.rare_events).tolist(), unknown)
        # A label that draws all predictions or all errors weighs less the more labels there are, which is a guess.
        slack = min(1, 3 * self.lacking) * self.label_share
        return max(min(low - slack, self.value), 0), min(max(high + slack, self.value), 1)


#: Macro averages that are added up, each with its sign.
MacroTerms = Sequence[tuple[int, MacroAverage]]


def macro_difference_interval(terms: MacroTerms) -> Interval:
    """Return the paired interval of a signed sum of macro averages, of which half are subtracted."""
    lacking = max(term.lacking for _, term in terms)
    rare_events = (1 + lacking) * max(term.estimate.rare_events for _, term in terms)
    # A label with no evidence may have changed twice as much as the rarest others have.
    unknown = lacking * min(1, 2 * _typical_change(terms))
    low, high = _hull(terms, lambda change, noise: half_widths(change, noise, rare_events), (unknown, unknown))
    value, limit = sum(sign * term.value for sign, term in terms), len(terms) / 2
    return max(min(low, value), -limit), min(max(high, value), limit)


def _hull(terms: MacroTerms, chance: Callable[[float, float], Sequence[float]], unknown: Interval) -> Interval:
    """Span the intervals of the estimate and of both extremes.

    `chance` gives the half-widths below and above a value that has a margin. For the estimate, those of `unknown` are
    added in quadrature.
    """
    sums = [([(sign, term.estimate) for sign, term in terms], unknown)]
    sums += [([(sign, term.extremes[end]) for sign, term in terms], (0, 0)) for end in (0, 1)]
    ends = []
    for each, further in sums:
        below, above = map(math.hypot, chance(centre := total(each), margin(each)), further)
        ends += [centre - below, centre + above]
    return min(ends), max(ends)


def _typical_change(terms: MacroTerms) -> float:
    """Return the rarest labels' mean absolute change; or the share of weight that went to other labels, if more."""
    labels, at = np.unique(np.concatenate([term.labels for _, term in terms]), return_inverse=True)
    if not (throughout := np.bincount(at) == len(terms)).any():
        return 1
    changes = np.bincount(at, np.concatenate([sign * term.scores for sign, term in terms]))
    shifts = np.bincount(at, np.concatenate([sign * term.sizes / term.sizes.sum() for sign, term in terms]))
    rarity = np.zeros(len(labels))
    np.maximum.at(rarity, at, 1 / np.concatenate([term.sizes for _, term in terms]).clip(1))
    return max(float(np.average(np.abs(changes), weights=rarity * throughout)), float(np.abs(shifts).sum()) / 2)


class LabelCounts:
    """Counts the correct, predicted and true cases by label and unit, for 95% intervals of precision, recall and F1.

    The interval of a macro average is cfcore's own. It is Student's t around a jackknife bias-corrected estimate, and
    is widened for the labels that the sample lacks, whose number comes from the Chao1 estimator.

    truth, predictions: each case's true and predicted label, as integer codes from 0 up.
    units: the number of each case's independent unit, such as its source text. They run from 0 without a gap.
    weights: the weight of each case.
    """

    def __init__(self, truth: Indices, predictions: Indices, units: Indices, weights: Floats) -> None:
        self._size = int(units.max()) + 1
        cells, at = np.unique(
            np.concatenate([truth, predictions]) * self._size + np.tile(units, 2), return_inverse=True
        )
        self._units = cells % self._size
        self._labels, self._label_at = np.unique(cells // self._size, return_inverse=True)
        # A typical unit weighs 1, so that a sum of weights counts units, however often the data repeats them.
        unit_weights = np.bincount(units, weights)
        weights = weights * unit_weights.sum() / np.square(unit_weights).sum()
        true_at, predicted_at = np.split(at, 2)
        self._right = np.bincount(true_at, weights * (truth == predictions), len(cells)).astype(np.float64)
        true, predicted = (
            np.bincount(each, weights, len(cells)).astype(np.float64) for each in (true_at, predicted_at)
        )
        self._totals = {"accuracy": true, "recall": true, "precision": predicted, "f1": (true + predicted) / 2}

    def ratio(self, metric: MetricName, label: int | None) -> Linearised:
        """Return one label's score, or that of all cells pooled."""
        totals = self._totals[metric]
        places = [0, len(self._labels)] if label is None else self._labels.searchsorted([label, label + 1])
        cells = np.arange(*self._label_at.searchsorted(places))
        cells = cells[totals[cells] > 0]
        return mean(self._units[cells], self._right[cells] / totals[cells], totals[cells], share=True)

    def macro(self, metric: MetricName, classes: int | None = None) -> MacroAverage:
        """Return a macro average, with its ``value``, ``interval()`` and ``change_interval(before)``.

        `classes` is the number of labels in the population, if that is known.
        """
        kept = self._totals[metric] > 0
        right, totals, units = self._right[kept], self._totals[metric][kept], self._units[kept]
        labels, label_at = np.unique(self._label_at[kept], return_inverse=True)
        label_totals = np.bincount(label_at, totals).astype(np.float64)
        scores = np.bincount(label_at, right) / label_totals

        # A label with under two units has no variance of its own, and a biased F1. All such form one stratum.
        involved = 2 * totals - right if metric == "f1" else totals
        scarce = (np.bincount(label_at) < 2) | (np.bincount(label_at, involved) < 2 - _ROUNDING)
        stratum_of = np.unique(np.where(scarce, -1, labels), return_inverse=True)[1]
        strata = _Strata(stratum_of[label_at], units, right, totals)
        members = np.bincount(stratum_of)

        # The rarest labels stand in for those with no evidence.
        stand_ins = members / np.maximum(strata.totals / members, 1) ** 2
        stand_ins /= stand_ins.sum()
        likely, most = self._label_count(classes)
        named, unseen = len(self._labels) - len(labels), likely - len(self._labels)
        weights = (members + (named + unseen) * stand_ins) / likely
        without_named = (members + unseen * stand_ins) / likely
        lacking, least = 1 - len(labels) / most, float(members @ strata.scores) / most

        def rare_events(shares: Floats, room: Floats) -> float:
            """Put the events where they would matter most. `room` is how far each stratum's score can move."""
            events = members * (shares / strata.totals) ** 2 * (room + _ROUNDING)
            events *= UNSEEN_EVENTS / events.sum()
            return float(shares @ np.minimum(events / (strata.totals + events), room))

        def weighted(shares: Floats, plus: float = 0) -> Linearised:
            value, influence = float(shares @ strata.scores) + plus, shares[strata.at] * strata.influence
            return Linearised(value, strata.units, influence, self._size - 1, rare_events(shares, np.ones(len(shares))))

        return MacroAverage(
            value=float(scores.sum()) / len(self._labels),
            estimate=weighted(weights),
            extremes=(weighted(without_named), weighted(without_named, named / likely)),
            bounds=(least, least + lacking),
            rare_events=(rare_events(weights, strata.scores), rare_events(weights, 1 - strata.scores)),
            lacking=lacking,
            label_share=1 / likely,
            labels=self._labels[labels],
            scores=scores,
            sizes=label_totals,
        )

    def _label_count(self, classes: int | None) -> tuple[float, float]:
        """Return how many labels the population likely has (the bias-corrected Chao1 estimate), and a high guess."""
        seen = len(self._labels)
        if classes is not None:
            return max(classes, seen), max(classes, seen)
        sizes = np.bincount(self._label_at)
        once, twice = int((sizes == 1).sum()), int((sizes == 2).sum())
        likely = max(2, seen + once * (once - 1) / (2 * twice + 2))
        # Any label with a handful of units hints at a few that are rarer still.
        most = seen + once * (once + 3) / (2 * twice + 2) + min(3, 2 * float(np.exp(-sizes / 2).sum()))
        return likely, max(likely, most)


class _Strata:
    """The ratio of right to total weight in each stratum, less its jackknife bias; and each unit's influence on it."""

    def __init__(self, strata: Indices, units: Indices, right: Floats, totals: Floats) -> None:
        width = units.max() + 1
        cells, at = np.unique(strata * width + units, return_inverse=True)
        self.at, self.units = np.divmod(cells, width)
        right, totals = (np.bincount(at, each).astype(np.float64) for each in (right, totals))
        self.totals, sizes = np.bincount(self.at, totals), np.bincount(self.at)
        plain = np.bincount(self.at, right) / self.totals
        residuals = right - plain[self.at] * totals
        others = np.where(sizes[self.at] > 1, self.totals[self.at] - totals, np.inf)
        self.scores: Floats = np.clip(plain + (1 - 1 / sizes) * np.bincount(self.at, residuals / others), 0, 1)
        # Between the plain influence and the jackknife's, which makes the variance of a share unbiased.
        self.influence: Floats = residuals / np.sqrt(self.totals[self.at] * others)
