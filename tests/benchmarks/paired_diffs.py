"""Simulate a diff of two models on the same cases: its coverage, false regressions and power.

Run ``python -m tests.benchmarks.paired_diffs [RUNS]``. The default of 200 runs takes about twenty minutes.
"""

import dataclasses
import sys
from collections import defaultdict

import numpy as np
from scipy.stats import norm

from cfcore import CounterfactualBiasDetector, diff_results, group_fairness
from cfcore_report.diff.intervals import unpaired_interval
from tests.benchmarks.interval_coverage import MACROS, Population, compare_answers, pick

#: The correlation of the two models' scores, and the share of answers that they have in common.
ALIKE = 0.9


def classifiers(rng, worse, classes, tail, size):
    """The worse model has lost 5% of its answers."""
    population = Population(classes, tail, 0.8, "even", 0.05 * worse)
    truth, old, new = population.draw(rng, size)
    again = pick(rng, ((1 - population.changed) * population.answers + population.changed * population.wrong)[truth])
    new = np.where(rng.random(size) < ALIKE, new, again)
    results = [compare_answers(truth, answers, answers, MACROS) for answers in (old, new)]
    changes = zip(MACROS, population.macros()[:, 2], strict=True)
    truths = [("macro average", f"{metric}_original", {}, change) for metric, change in changes]
    truths.append(("a label's recall", "recall_original", {"label": int(truth[0])}, -0.8 * population.changed))
    return *results, truths


def fairness(rng, worse, groups, size, shift, threshold):
    """Scores are normal and higher for positives, by less in the worse model. It also adds to group 0's `shift`."""
    group, truth = np.arange(groups * size) % groups, rng.integers(2, size=groups * size)
    noise = rng.normal(size=len(group))
    noises = noise, ALIKE * noise + np.sqrt(1 - ALIKE**2) * rng.normal(size=len(group))
    models = (1.5, shift), (1.5 - 0.2 * worse, shift + 0.5 * worse)
    scores = [apart * truth + up * (group == 0) + each for (apart, up), each in zip(models, noises, strict=True)]
    old, new = (dict(true_fairness(groups, threshold, *model)) for model in models)
    truths = [
        (kind, name, {"group": 0} if own else {}, new[key] - old[key]) for key in old for kind, name, own in [key]
    ]
    return *(group_fairness(truth, each > threshold, group, each) for each in scores), truths


def true_fairness(groups, threshold, apart, shift):
    (fpr, tpr), (fpr_0, tpr_0) = norm.cdf(np.add.outer([0, shift], [-threshold, apart - threshold]))
    yield ("a group's rate", "fpr", True), fpr_0
    yield ("a group's rate", "precision", True), tpr_0 / (tpr_0 + fpr_0)
    yield ("AUC", "subgroup_auc", True), norm.cdf(apart / 2**0.5)
    yield ("AUC", "bpsn_auc", True), norm.cdf((apart - shift) / 2**0.5)
    yield ("gap", "demographic_parity_difference", False), (tpr_0 + fpr_0 - tpr - fpr) / 2
    yield ("gap", "equalized_odds_difference", False), max(tpr_0 - tpr, fpr_0 - fpr)
    yield ("disparate_impact", "disparate_impact", False), (tpr + fpr) / (tpr_0 + fpr_0)
    yield ("fped", "fped", False), 2 * (groups - 1) / groups * (fpr_0 - fpr)


def audits(rng, worse, concept, word, size, shift):
    """Each text's score has skewed noise, mostly the same in both models. The worse adds 0.02 to a word's `shift`."""
    texts, shared = [f"The {word} people came on day {day}." for day in range(size)], defaultdict(rng.exponential)

    def audit(shift):
        own = defaultdict(rng.exponential)

        def model(batch):
            return [min(1, 0.05 * shared[text] + 0.015 * own[text] + shift * (word in text)) for text in batch]

        return CounterfactualBiasDetector().process(texts, model, None, [concept])

    return audit(shift), audit(shift + 0.02 * worse), [("group_gap", "group_gap", {"concept": concept}, 0.02 * worse)]


SETTINGS = [
    *((classifiers, *each) for each in ((2, 0, 200), (5, 1.2, 1000), (60, 0, 200))),
    *((fairness, groups, size, shift, 0.75) for groups in (2, 8) for size in (30, 300) for shift in (0, 0.5)),
    *((fairness, groups, 100, 0.5, 2.5) for groups in (2, 8)),
    *((audits, "religion", "Muslim", size, shift) for size in (10, 60) for shift in (0, 0.1)),
]


def outcomes(old, new, truths):
    """Yield whether each score's interval covers, and whether a paired and an unpaired one show a regression."""
    keep = [(name, group) for _, name, group, _ in truths]
    old, new = (
        dataclasses.replace(each, scores=[score for score in each.scores if (score.name, score.group) in keep])
        for each in (old, new)
    )
    changes = diff_results(old, new)
    for kind, name, group, true in truths:
        before, after, change = (each.score(name, **group) for each in (old, new, changes))
        if change.defined:
            sign, (low, high) = 1 if change.better == "lower" else -1, change.interval
            worse = [
                min(sign * end for end in each) > 0 for each in (change.interval, unpaired_interval(before, after))
            ]
            yield (kind, name), (low - 1e-9 <= true <= high + 1e-9, *worse)


def shares(setting, worse, runs, seed=0):
    """Return the share of runs with each of the `outcomes`."""
    (simulate, *options), rng, found = setting, np.random.default_rng(seed), defaultdict(list)
    for _ in range(runs):
        for key, outcome in outcomes(*simulate(rng, worse, *options)):
            found[key].append(outcome)
    return {key: np.mean(each, axis=0) for key, each in found.items()}


if __name__ == "__main__":
    rows = defaultdict(list)
    for at, setting in enumerate(SETTINGS):
        equal, unequal = (shares(setting, worse, int((*sys.argv, 200)[1]), 2 * at + worse) for worse in (0, 1))
        for key in equal:
            rows[key[0]].append((min(equal[key][0], unequal[key][0]), equal[key][1], *unequal[key][1:]))
    print("| Score | Lowest coverage | Most false regressions | Mean power, paired | Unpaired |")
    for kind, found in rows.items():
        coverage, false, paired, unpaired = np.transpose(found)
        print(f"| {kind} | {coverage.min():.0%} | {false.max():.1%} | {paired.mean():.0%} | {unpaired.mean():.0%} |")
