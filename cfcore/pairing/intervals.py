"""The interval of the change in a score between two results."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cfcore.formulas import Auc, Difference, Effect, Gap, LabelMetric
from cfcore.pairing.cases import NEW, OLD, SIDES, MatchedCases, Unpairable, numbered
from cfcore.pairing.gaps import GapChange, Means, deviation_change, range_change, ratio_change
from cfcore.pairing.group_means import column_means, effects, means_by
from cfcore.pairing.influence import Linearised, auc, difference_interval
from cfcore.pairing.labels import LabelCounts, MacroAverage, macro_difference_interval
from cfcore.result import Result, Score
from cfcore.stats import Interval

Group = Mapping[str, Any]


def unpaired_interval(old: Score, new: Score) -> Interval | None:
    """Combine two intervals as if their scores were independent (Newcombe's square-and-add)."""
    if not (old.interval and new.interval and all(map(math.isfinite, (*old.interval, *new.interval)))):
        return None
    change = new.value - old.value
    below = math.hypot(new.value - new.interval[0], old.interval[1] - old.value)
    return change - below, change + math.hypot(new.interval[1] - new.value, old.value - old.interval[0])


class Pairing:
    """Works scores out from the cases of two results, by the guide that says more: the new one's, if in doubt."""

    def __init__(self, old: Result, new: Result) -> None:
        self._guide = max(new.guide, old.guide, key=lambda guide: (bool(guide.key), bool(guide.formulas)))
        self._cases = MatchedCases(old, new, self._guide)
        # Many scores share these: one for each label, or for each level.
        self._counts: dict[str, list[LabelCounts]] = {}
        self._effects: dict[str, dict[int, Means]] = {}

    def interval(self, old: Score, new: Score) -> Interval | None:
        """Return a paired interval, if the scores have the same cases and the guide reproduces both values."""
        formula = self._guide.formulas.get(new.name)
        try:
            if isinstance(formula, Gap):
                values, interval = self._gap(formula, new.group)
                return interval if _equal(values, old, new) else None
            parts = [(1, formula.of), (-1, formula.less)] if isinstance(formula, Difference) else [(1, new.name)]
            # A mean weighs either each row alike, or each unit. Its own value tells which.
            for per_unit in (False, True):
                pairs = [(sign, self._pair(name, new.group, per_unit)) for sign, name in parts]
                if _equal([sum(sign * pair[side].value for sign, pair in pairs) for side in SIDES], old, new):
                    return _change([each for sign, pair in pairs for each in ((sign, pair[NEW]), (-sign, pair[OLD]))])
        except Unpairable:
            pass
        return None

    def _pair(self, name: str, group: Group, per_unit: bool) -> Sequence[Linearised | MacroAverage]:
        """Return a score in the old result and in the new one."""
        match formula := self._guide.formulas.get(name):
            case None:
                column = self._guide.means.get(name, name)
                return column_means(self._cases.select(group, column), column, per_unit=per_unit)
            case LabelMetric():
                return self._label_metric(formula, group)
            case Auc():
                return self._auc(formula, group)
            case Effect() if "group" in group:
                level = int(self._cases.encode([group["group"]])[0])
                if means := self._levels(formula, _without(group, "group")).get(level):
                    return means
        raise Unpairable

    def _label_metric(self, formula: LabelMetric, group: Group) -> Sequence[Linearised | MacroAverage]:
        rest = _without(group, "label")
        if (key := repr((formula.truth, formula.prediction, formula.per, rest))) not in self._counts:
            cases, self._counts[key] = self._cases.select(rest), []
            counts = []
            for side in SIDES:
                sharing = numbered(cases.codes(side, formula.per)) if formula.per else np.arange(len(cases.units))
                labels = cases.codes(side, formula.truth), cases.codes(side, formula.prediction)
                counts.append(LabelCounts(*labels, cases.units, 1 / np.bincount(sharing)[sharing]))
            self._counts[key] = counts
        if not (counts := self._counts[key]):
            raise Unpairable
        if "label" not in group and formula.metric != "accuracy":
            return [each.macro(formula.metric, formula.classes) for each in counts]
        label = int(self._cases.encode([group["label"]])[0]) if "label" in group else None
        return [each.ratio(formula.metric, label) for each in counts]

    def _auc(self, formula: Auc, group: Group) -> list[Linearised]:
        cases = self._cases.select({} if "others" in (formula.positives, formula.negatives) else group)
        inside = np.isin(cases.rows[NEW], self._cases.select(group).rows[NEW])
        among, label = {"group": inside, "others": ~inside}, self._cases.encode([formula.positive])
        aucs = []
        for side in SIDES:
            positive = cases.codes(side, formula.truth) == label
            rows = positive & among[formula.positives], ~positive & among[formula.negatives]
            aucs.append(auc(cases.units, cases.numbers(side, formula.score), *rows))
        return aucs

    def _levels(self, formula: Effect, group: Group) -> dict[int, Means]:
        if (key := repr((formula, group))) not in self._effects:
            self._effects[key] = {}  # A failure is not worth repeating for each level.
            self._effects[key] = effects(self._cases.select(group), formula)
        return self._effects[key]

    def _gap(self, gap: Gap, group: Group) -> GapChange:
        by, rest = [group["attribute"]] if "attribute" in group else gap.by, _without(group, "attribute")
        cases, columns = self._cases.select(rest), [self._guide.means.get(name, name) for name in gap.of]
        families = [
            list(self._levels(formula, rest).values())
            if isinstance(formula := self._guide.formulas.get(name), Effect)
            else means_by(cases, column, by)
            for name, column in zip(gap.of, columns, strict=True)
        ]
        match gap.form, families:
            case "range", _:
                return range_change(families)
            case "ratio", [groups]:
                return ratio_change(groups)
            case "deviation", [groups]:
                return deviation_change(groups, column_means(cases, columns[0]))
        raise Unpairable


def _change(terms: Sequence[tuple[int, Linearised | MacroAverage]]) -> Interval:
    if len(macro := [(sign, term) for sign, term in terms if isinstance(term, MacroAverage)]) == len(terms):
        return macro_difference_interval(macro)
    if macro:
        raise Unpairable
    return difference_interval([(sign, term) for sign, term in terms if isinstance(term, Linearised)])


def _equal(values: Sequence[float], old: Score, new: Score) -> bool:
    return bool(np.allclose(values, (old.value, new.value), rtol=1e-9, atol=1e-11))


def _without(group: Group, key: str) -> Group:
    return {name: value for name, value in group.items() if name != key}
