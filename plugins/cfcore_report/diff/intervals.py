"""The interval of the change in a score between two results."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import Result, Score
from cfcore.toolkit import Auc, Difference, Effect, Formula, Gap, Interval, LabelMetric, Mean
from cfcore_report.diff.cases import NEW, OLD, SIDES, MatchedCases, Unpairable, numbered, shares_of_one
from cfcore_report.diff.gaps import GapChange, deviation_change, range_change, ratio_change
from cfcore_report.diff.influence import Family, Linearised, Means, auc, column_means, difference_interval, effects
from cfcore_report.diff.macro_averages import LabelCounts, MacroAverage, macro_difference_interval

Group = Mapping[str, Any]


def unpaired_interval(old: Score, new: Score) -> Interval | None:
    """Combine two intervals as if their scores were independent (Newcombe 1998)."""
    if not (old.interval and new.interval and all(map(math.isfinite, (*old.interval, *new.interval)))):
        return None
    change = new.value - old.value
    below = math.hypot(new.value - new.interval[0], old.interval[1] - old.value)
    return change - below, change + math.hypot(new.interval[1] - new.value, old.value - old.interval[0])


class Pairing:
    """Recomputes scores from the cases of two results, with the fuller guide of the two, or else the new one's."""

    def __init__(self, old: Result, new: Result) -> None:
        self._guide = max(new.guide, old.guide, key=lambda guide: (bool(guide.key), bool(guide.formulas)))
        self._cases = MatchedCases(old, new, self._guide)
        # Many scores share these: one for each label, or for each level. An empty list stands for a failure.
        self._counts: dict[str, list[LabelCounts]] = {}
        self._effects: dict[str, list[Family]] = {}
        self._last_effect: Effect | None = None

    def interval(self, old: Score, new: Score) -> Interval | None:
        """Return a paired interval, if the scores have the same cases and the guide reproduces both values."""
        formula = self._formula(new.name)
        try:
            if isinstance(formula, Gap):
                values, interval = self._gap(formula, new.group)
                return _within_own_intervals(interval, old, new) if _equal(values, old, new) else None
            parts = [(1, formula.of), (-1, formula.less)] if isinstance(formula, Difference) else [(1, new.name)]
            # A mean with no formula weighs either each row alike, or each unit. Its own value tells which.
            for per_unit in (False, True) if any(name not in self._guide.formulas for _, name in parts) else (False,):
                pairs = [(sign, self._pair(name, new.group, per_unit)) for sign, name in parts]
                if _equal([sum(sign * pair[side].value for sign, pair in pairs) for side in SIDES], old, new):
                    return _change([each for sign, pair in pairs for each in ((sign, pair[NEW]), (-sign, pair[OLD]))])
        except Unpairable:
            pass
        return None

    def _formula(self, name: str) -> Formula:
        return self._guide.formulas.get(name) or Mean(self._guide.means.get(name, name))

    def _pair(self, name: str, group: Group, per_unit: bool) -> Sequence[Linearised | MacroAverage]:
        """Return a score in the old result and in the new one."""
        match formula := self._formula(name):
            case Mean():
                return column_means(self._cases.select(group, formula.column), formula, per_unit=per_unit)[0]
            case LabelMetric():
                return self._label_metric(formula, group)
            case Auc():
                return self._auc(formula, group)
            case Effect() if "group" in group:
                level = self._cases.code(group["group"])
                for family in self._families(formula, _without(group, "group")):
                    if level in family:
                        return family[level]
        raise Unpairable

    def _label_metric(self, formula: LabelMetric, group: Group) -> Sequence[Linearised | MacroAverage]:
        rest = _without(group, "label")
        if (key := repr((formula.truth, formula.prediction, formula.per, rest))) not in self._counts:
            self._counts[key] = []
            cases = self._cases.select(rest)
            cases = cases.where(cases.codes(NEW, formula.truth) != self._cases.code(None))
            if not len(units := cases.units):
                raise Unpairable
            weights = shares_of_one(numbered(*cases.agreed(formula.per))) if formula.per else np.ones(len(units))
            labels = [(cases.codes(side, formula.truth), cases.codes(side, formula.prediction)) for side in SIDES]
            self._counts[key] = [LabelCounts(truth, predictions, units, weights) for truth, predictions in labels]
        if not (counts := self._counts[key]):
            raise Unpairable
        if "label" in group:
            return [each.ratio(formula.metric, self._cases.code(group["label"])) for each in counts]
        if formula.metric == "accuracy":
            return [each.ratio(formula.metric, None) for each in counts]
        return [each.macro(formula.metric, formula.classes) for each in counts]

    def _auc(self, formula: Auc, group: Group) -> list[Linearised]:
        cases = self._cases.select({} if "others" in (formula.positives, formula.negatives) else group)
        inside = np.isin(cases.rows[NEW], self._cases.select(group).rows[NEW])
        among, label = {"group": inside, "others": ~inside}, self._cases.code(formula.positive)
        aucs = []
        for side in SIDES:
            positive = cases.codes(side, formula.truth) == label
            rows = positive & among[formula.positives], ~positive & among[formula.negatives]
            aucs.append(auc(cases.units, cases.numbers(side, formula.score), *rows))
        return aucs

    def _families(self, formula: Effect, group: Group) -> list[Family]:
        """Return the effects. They take as much memory as the cases, so only those of the last formula are cached."""
        if formula != self._last_effect:
            self._last_effect, self._effects = formula, {}
        if (key := repr(group)) not in self._effects:
            self._effects[key] = []
            self._effects[key] = effects(self._cases.select(group), formula)
        return self._effects[key]

    def _gap(self, gap: Gap, group: Group) -> GapChange:
        by, rest = [group["attribute"]] if "attribute" in group else gap.by, _without(group, "attribute")
        cases, formulas = self._cases.select(rest), list(map(self._formula, gap.of))
        families: list[list[Means]] = []
        for formula in formulas:
            if isinstance(formula, Effect):
                families += (list(family.values()) for family in self._families(formula, rest))
            elif isinstance(formula, Mean):
                families.append(column_means(cases, formula, by))
            else:
                raise Unpairable
        match gap.form, families, formulas:
            case "range", _, _:
                return range_change(families)
            case "ratio", [groups], _:
                return ratio_change(groups)
            case "deviation", [groups], [Mean() as formula]:
                return deviation_change(groups, column_means(cases, formula)[0])
        raise Unpairable


def _change(terms: Sequence[tuple[int, Linearised | MacroAverage]]) -> Interval:
    if len(macro := [(sign, term) for sign, term in terms if isinstance(term, MacroAverage)]) == len(terms):
        return macro_difference_interval(macro)
    if macro:
        raise Unpairable
    return difference_interval([(sign, term) for sign, term in terms if isinstance(term, Linearised)])


def _within_own_intervals(interval: Interval, old: Score, new: Score) -> Interval:
    """Narrow the interval of a gap's change to what the two gaps' own intervals allow. It matters for few units."""
    if not (old.interval and new.interval):
        return interval
    change, low, high = new.value - old.value, new.interval[0] - old.interval[1], new.interval[1] - old.interval[0]
    return min(max(interval[0], low), change), max(min(interval[1], high), change)


def _equal(values: Sequence[float], old: Score, new: Score) -> bool:
    return bool(np.allclose(values, (old.value, new.value), rtol=1e-9, atol=1e-11))


def _without(group: Group, key: str) -> Group:
    return {name: value for name, value in group.items() if name != key}
