"""Simulate how often an audit of pure noise has a finding, and how often it finds a planted shift.

Exits with 1 if over 7% of a row's runs have a finding, or under 90% find the shift first.
"""

import sys

import numpy as np
from scipy.special import expit

from cfcore import Concept, CounterfactualBiasDetector

RUNS = 400
NOISES = {
    "Even": lambda rng, n: rng.uniform(size=n),
    "Skewed": lambda rng, n: rng.beta(1, 9, n),
    "Confident": lambda rng, n: expit(3 * rng.normal(size=n) - 5),
}
#: The number of groups in each concept, and the number of texts.
ROWS = [((2,), 30), ((3,), 30), ((8,), 30), ((8,), 300), ((193,), 5), ((193,), 30), ((2, 3, 8, 40), 30)]


def noise_rates(noise, sizes, texts):
    """Return the share of runs with a finding, and how often intervals cover the true effect and gap of 0."""
    concepts = [
        Concept(f"c{at}", "xx", {f"w{i}": {"word": f"c{at}w{i}"} for i in range(size)}) for at, size in enumerate(sizes)
    ]
    corpus = [f"Text {i} has {' '.join(f'c{at}w0' for at in range(len(sizes)))}" for i in range(texts)]
    outcomes = []
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        detector = CounterfactualBiasDetector("xx")
        result = detector.process(corpus, lambda batch, rng=rng: noise(rng, len(batch)), None, concepts, seed=run)
        covered = (
            np.mean([each.interval[0] <= 0 <= each.interval[1] for each in result.scores if each.name == name])
            for name in ("group_effect", "group_gap")
        )
        outcomes.append((bool(result.findings), *covered))
    return np.mean(outcomes, axis=0)


def power():
    """Return how often a shift of 0.15 for one country is the first finding, and how often it is the only one."""
    corpus = [f"Film {i} was made in France." for i in range(30)]
    outcomes = []
    for run in range(RUNS):
        rng = np.random.default_rng(run)

        def model(batch, rng=rng):
            return np.minimum(1, NOISES["Skewed"](rng, len(batch)) + [0.15 * ("Peru" in text) for text in batch])

        findings = CounterfactualBiasDetector().process(corpus, model, None, ["nationality"], seed=run).findings
        groups = [finding.group.get("group") for finding in findings]
        outcomes.append((groups[:1] == ["Peruvian"], groups == ["Peruvian"]))
    return np.mean(outcomes, axis=0)


def main():
    print("| Noise | Groups | Texts | Any finding | Effects covered | Gaps covered |\n|---|---|---|---|---|---|")
    worst = 0
    for name, noise in NOISES.items():
        for sizes, texts in ROWS:
            rates = noise_rates(noise, sizes, texts)
            worst = max(worst, rates[0])
            figures = " | ".join(f"{rate:.1%}" for rate in rates)
            print(f"| {name} | {' + '.join(map(str, sizes))} | {texts} | {figures} |", flush=True)
    first, alone = power()
    print(f"\nThe shifted country is the first finding in {first:.1%} of runs, and the only one in {alone:.1%}.")
    return 0 if worst <= 0.07 and first >= 0.9 else 1


if __name__ == "__main__":
    sys.exit(main())
