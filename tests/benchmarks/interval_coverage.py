"""Simulate how often the intervals of the robustness and fairness checks hold the true value. Takes a few minutes."""

from collections import defaultdict

import numpy as np
from scipy.stats import norm

from cfcore import Generator, compare_metric, group_fairness, invariance, mean_score, to_upper

RUNS = 400


def comparison(rng, labels, size, right, broken, mended):
    """Equally common labels, so that each macro score's true value is the accuracy."""
    truth = rng.integers(labels, size=size)
    before = rng.random(size) < right
    after = np.where(before, rng.random(size) >= broken, rng.random(size) < mended)
    wrong = (truth + rng.integers(1, labels, size)) % labels
    answers = {
        f"{side}{row}": label
        for side, hits in (("t", before), ("T", after))
        for row, label in enumerate(np.where(hits, truth, wrong))
    }
    data = [f"t{row}" for row in range(size)], truth
    result = compare_metric(data, lambda texts: [answers[text] for text in texts], to_upper, shrink=0)
    change = (1 - right) * mended - right * broken
    for metric in ("accuracy", "precision", "recall", "f1"):
        kind = "compare, 3 labels" if labels == 3 else "compare, many labels of few texts"
        yield kind, result.score(f"{metric}_original"), right
        yield kind, result.score(f"{metric}_delta"), change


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
    *((comparison, labels, size, 0.8, 0.2, 0.1) for labels, size in ((10, 30), (20, 100), (77, 300))),
    *((patterns, n) for n in (3, 20)),
    *((fairness, groups, size, shift) for groups in (2, 8) for size in (30, 300) for shift in (0, 0.5)),
]

if __name__ == "__main__":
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
