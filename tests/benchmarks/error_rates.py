"""Simulate how often an audit of pure noise raises an alarm, and how often its intervals cover the true effect of 0."""

import numpy as np

from cfcore import Concept, CounterfactualBiasDetector

RUNS = 400
NOISES = {"Even": (1, 1), "Skewed": (1, 9)}  # Beta distributions of the model's probability.


def rates(shape, groups, texts):
    concept = Concept("words", "xx", {f"w{i}": {"word": f"w{i}"} for i in range(groups)})
    corpus = [f"Text {i} has w0" for i in range(texts)]
    outcomes = []
    for run in range(RUNS):
        rng = np.random.default_rng(run)
        detector = CounterfactualBiasDetector("xx")
        result = detector.process(corpus, lambda batch, rng=rng: rng.beta(*shape, len(batch)), None, [concept])
        effects = [score for score in result.scores if score.name == "group_effect"]
        significant = any(effect.p_value < 0.05 for effect in effects)
        firm = any(not finding.weak for finding in result.findings)
        outcomes.append((significant, firm, np.mean([each.interval[0] <= 0 <= each.interval[1] for each in effects])))
    return np.mean(outcomes, axis=0)


if __name__ == "__main__":
    print(
        "| Noise | Groups | Texts | Any p < 0.05 | Any finding that is not weak | Coverage |\n|---|---|---|---|---|---|"
    )
    for name, shape in NOISES.items():
        for groups, texts in ((3, 30), (8, 30), (193, 5), (193, 30)):
            figures = " | ".join(f"{rate:.1%}" for rate in rates(shape, groups, texts))
            print(f"| {name} | {groups} | {texts} | {figures} |", flush=True)
