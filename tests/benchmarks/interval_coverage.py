"""Simulate how often the intervals of the robustness and fairness checks hold the true value.

Takes about ten minutes. The argument ``macro`` or ``others`` runs one of the two tables.
"""

import itertools
import sys
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from cfcore import Generator, compare_metric, group_fairness, invariance, mean_score, to_upper
from cfcore_report.diff.macro_averages import LabelCounts, macro_difference_interval

RUNS = 400
MACROS = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Population:
    """Texts of some classes, with a model's answers before and after a perturbation."""

    classes: int
    #: The k-th class is as common as 1 / k ** tail.
    tail: float
    accuracy: float
    #: "even"; "piled" on the first class; or "rare": even, and more frequent in rarer classes.
    errors: str
    #: The share of answers that the perturbation replaces, as errors are spread.
    changed: float

    @property
    def shares(self):
        shares = np.arange(1.0, self.classes + 1) ** -self.tail
        return shares / shares.sum()

    @property
    def wrong(self):
        """For each true class, the chance of each wrong answer."""
        same = np.eye(self.classes)
        if self.errors == "piled":
            return same[[1, *[0] * (self.classes - 1)]]
        return (1 - same) / (self.classes - 1)

    @property
    def answers(self):
        right = self.accuracy * np.linspace(1, 0.4 if self.errors == "rare" else 1, self.classes)[:, None]
        return right * np.eye(self.classes) + (1 - right) * self.wrong

    def macros(self):
        """Return the true values, as (metric, side)."""
        sides = []
        for answers in (self.answers, (1 - self.changed) * self.answers + self.changed * self.wrong):
            joint = self.shares[:, None] * answers
            predicted, true = joint.sum(axis=0), joint.sum(axis=1)
            sides.append([(joint.diagonal() / total).mean() for total in (predicted, true, (predicted + true) / 2)])
        return np.column_stack([*sides, np.subtract(sides[1], sides[0])])

    def draw(self, rng, size):
        """Return true labels, and the answers before and after."""
        truth = rng.choice(self.classes, size, p=self.shares)
        before = pick(rng, self.answers[truth])
        return truth, before, np.where(rng.random(size) < self.changed, pick(rng, self.wrong[truth]), before)


def pick(rng, chances):
    return (rng.random((len(chances), 1)) < chances.cumsum(axis=1)).argmax(axis=1)


def compare_answers(truth, before, after, metric=("accuracy", *MACROS)):
    """Run `compare_metric` on a model that gives these answers."""
    answers = {f"{side}{row}": label for side, each in (("t", before), ("T", after)) for row, label in enumerate(each)}
    data = [f"t{row}" for row in range(len(truth))], truth
    return compare_metric(data, lambda texts: [answers[text] for text in texts], to_upper, metric, shrink=0)


def macro_intervals(truth, before, after):
    """Return what `compare_answers` would, as (metric, side, end), without the time that its other scores take."""
    units, weights = np.arange(len(truth)), np.ones(len(truth))
    counts = [LabelCounts(truth, answers, units, weights) for answers in (before, after)]
    pairs = ([each.macro(metric) for each in counts] for metric in MACROS)
    return [(old.interval(), new.interval(), macro_difference_interval([(1, new), (-1, old)])) for old, new in pairs]


def macro_coverage(population, size, runs, seed=0):
    """Return the coverage and the mean width, each as (metric, side)."""
    rng, true = np.random.default_rng(seed), population.macros()
    low, high = np.moveaxis([macro_intervals(*population.draw(rng, size)) for _ in range(runs)], -1, 0)
    return ((low - 1e-9 <= true) & (true <= high + 1e-9)).mean(axis=0), (high - low).mean(axis=0)


MODELS = [
    (0.3, "even", 0.05),
    (0.6, "piled", 0.4),
    (0.8, "even", 0.2),
    (0.8, "rare", 0),
    (0.95, "piled", 0.02),
    (0.99, "even", 0.02),
]


def macro_table():
    print("| Classes | Texts | Lowest coverage | Width, balanced | Of the change | Width, long tail | Of the change |")
    for classes, size in itertools.product((2, 5, 20, 60), (30, 200, 2000)):
        found = [
            [macro_coverage(Population(classes, tail, *model), size, RUNS, at) for at, model in enumerate(MODELS)]
            for tail in (0, 1.2)
        ]
        coverage, widths = np.moveaxis(found, 2, 0)
        typical = [f"{np.median(each[..., sides]):.2f}" for each in widths for sides in (slice(2), 2)]
        print(f"| {classes} | {size:,} | {coverage.min():.0%} | {' | '.join(typical)} |", flush=True)


def comparison(rng, labels, size, right, broken, mended):
    """Equally common labels, so that the true value of each score is the accuracy."""
    truth = rng.integers(labels, size=size)
    before = rng.random(size) < right
    after = np.where(before, rng.random(size) >= broken, rng.random(size) < mended)
    wrong = (truth + rng.integers(1, labels, size)) % labels
    result = compare_answers(truth, np.where(before, truth, wrong), np.where(after, truth, wrong))
    change = (1 - right) * mended - right * broken
    for metric in ("accuracy", *MACROS):
        kind, group = ("accuracy", {}) if metric == "accuracy" else ("a label's score", {"label": 0})
        yield kind, result.score(f"{metric}_original", **group), right
        yield kind, result.score(f"{metric}_delta", **group), change


class Uniform(Generator):
    def draw(self, n, rng):
        return list(map(str, rng.random(n))), {}


def patterns(rng, n):
    def model(texts):
        return [(float(text.split()[0]) + float(text.split()[1])) / 2 for text in texts]

    options = {"x": Uniform(), "n": n, "seed": int(rng.integers(2**32))}
    yield "mean_score", mean_score("{x} {x} {a|b|c}", model, **options).score("mean_score"), 0.5
    rare = mean_score("{x}", lambda texts: [0.2 if float(text) < 0.1 else 0.8 for text in texts], **options)
    yield "mean_score", rare.score("mean_score"), 0.74
    yield "flip_rate", invariance("{x} {x} {a|b|c}", model, expectation=1, **options).score("flip_rate"), 0.5


def fairness(rng, groups, size, shift):
    """Scores are normal, higher by 1.5 for positives, and by `shift` in group 0."""
    group, truth = np.arange(groups * size) % groups, rng.integers(2, size=groups * size)
    score = rng.normal(1.5 * truth + shift * (group == 0))
    result = group_fairness(truth, score > 0.75, group, score)
    (fpr, tpr), (fpr_0, tpr_0) = norm.cdf(np.add.outer([0, shift], [-0.75, 0.75]))
    yield "a group's rate", result.score("tpr", group=0), tpr_0
    yield "AUCs", result.score("subgroup_auc", group=0), norm.cdf(1.5 / 2**0.5)
    yield "AUCs", result.score("bnsp_auc", group=0), norm.cdf((1.5 + shift) / 2**0.5)
    yield "gaps", result.score("demographic_parity_difference"), (tpr_0 + fpr_0 - tpr - fpr) / 2
    yield "gaps", result.score("disparate_impact"), (tpr + fpr) / (tpr_0 + fpr_0)
    yield "gaps", result.score("equalized_odds_difference"), max(tpr_0 - tpr, fpr_0 - fpr)
    yield "fped and fned", result.score("fped"), 2 * (groups - 1) / groups * (fpr_0 - fpr)
    if not shift:
        yield "equal groups give no finding", not result.findings, None


SETTINGS = [
    *(
        (comparison, 3, size, *rates)
        for size in (30, 300)
        for rates in ((0.8, 0.2, 0.1), (0.95, 0.02, 0), (0.7, 0.1, 0.2))
    ),
    *((patterns, n) for n in (3, 20)),
    *((fairness, groups, size, shift) for groups in (2, 8) for size in (30, 300) for shift in (0, 0.5)),
]


def other_table():
    coverage = defaultdict(list)
    for at, (simulate, *setting) in enumerate(SETTINGS):
        rng, held = np.random.default_rng(at), defaultdict(list)
        for _ in range(RUNS):
            for step, (kind, score, true) in enumerate(simulate(rng, *setting)):
                if true is None:
                    held[kind, step].append(score)
                elif score.defined:
                    held[kind, step].append(score.interval[0] <= true <= score.interval[1])
        for (kind, _), hits in held.items():
            coverage[kind].append(np.mean(hits))
    for kind, shares in coverage.items():
        print(f"| {kind} | {min(shares):.0%} to {max(shares):.0%} | {np.median(shares):.0%} |")


if __name__ == "__main__":
    for name, table in {"macro": macro_table, "others": other_table}.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            table()
