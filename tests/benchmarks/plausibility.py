"""Measure a detector's pass rates on series and corruptions that neither it nor its controls have seen.

    python tests/benchmarks/plausibility.py FOLDER [--method mp_ocsvm] [--resplits 20] [--made 300]

FOLDER holds NAME/NAME_TRAIN.ts and NAME/NAME_TEST.ts, as aeon's ``datasets/data`` does. The corruptions here are
written apart from cfcore's own, and include some that its controls lack.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

import cfcore

SETS = (
    *("GunPoint", "ItalyPowerDemand", "BasicMotions", "ArrowHead", "OSULeaf", "ACSF1"),
    *("JapaneseVowels", "PickupGestureWiimoteZ", "UnitTest"),
)
KINDS = ("noise", "shuffled", "flat", "shrunk")
MOST_TESTED = 150


def read(folder, name, part):
    file = cfcore.load_series(folder / name / f"{name}_{part}.ts")
    series = [np.atleast_2d(each) for each in file.X]
    return [each[:, ~np.isnan(each[0])] for each in series], np.asarray(file.y)


def corrupted(train, real, rng):
    """Return, for each kind, a list of series for each of its variants."""
    cells = np.hstack(train)
    mean, deviation = cells.mean(axis=1, keepdims=True), cells.std(axis=1, keepdims=True)
    centres = (lambda x: 0, lambda x: x.mean(axis=1, keepdims=True), lambda x: mean, lambda x: cells.mean())

    def towards(centre, factor):
        return lambda x: centre(x) + factor * (x - centre(x))

    ways = {
        "noise": [
            lambda x: rng.normal(cells.mean(), cells.std(), x.shape),
            lambda x: rng.normal(mean, deviation, x.shape),
            lambda x: rng.normal(size=x.shape),
        ],
        "shuffled": [lambda x: rng.permutation(x, axis=1), lambda x: rng.permuted(x, axis=1)],
        "flat": [towards(centre, 0) for centre in centres],
        "shrunk": [towards(centre, factor) for centre in centres for factor in (0.1, 0.2, 0.3)],
    }
    return {kind: [[way(x) for x in real] for way in variants] for kind, variants in ways.items()}


def cross_faded(train, train_labels, real, labels, rng):
    """Fade a third of each series over to the nearest training series of another class."""
    for x, label in zip(real, labels, strict=True):
        steps = x.shape[1]
        donors = [
            np.array([np.interp(np.linspace(0, 1, steps), np.linspace(0, 1, len(row)), row) for row in donor])
            for donor, other in zip(train, train_labels, strict=True)
            if other != label
        ]
        donor, width = min(donors, key=lambda donor: np.linalg.norm(donor - x)), max(2, steps // 3)
        ramp, weights = np.arange(1, width + 1) / (width // 4 + 1), np.zeros(steps)
        weights[rng.integers(steps - width + 1) :][:width] = np.minimum(np.minimum(ramp, ramp[::-1]), 1)
        yield x + weights * (donor - x)


def made(seed):
    """Two to five classes of 5 to 15 series that differ in spread, and by turns in amplitude, level or smoothness."""
    rng = np.random.default_rng(seed)
    classes, size = rng.integers(2, 6), rng.integers(5, 16)
    channels, time = rng.choice([1, 1, 3]), np.linspace(0, 1, rng.choice([30, 60, 100]))
    spread = rng.permutation(np.geomspace(0.05, rng.choice([0.3, 0.6, 1.5]), classes))
    amplitude = np.geomspace(0.3, 5, classes) if seed % 4 == 1 else np.ones(classes)
    level = rng.normal(0, 2, (classes, channels, 1)) * (seed % 4 == 2)
    cycles, phase = rng.uniform(1, 5, (classes, channels, 1)), rng.uniform(0, 6, (classes, channels, 1))

    def one(label):
        noise = rng.normal(size=(channels, len(time)))
        noise = noise.cumsum(axis=1) / 4 if seed % 4 == 3 else noise
        wave = np.sin(2 * np.pi * cycles[label] * time + phase[label] + rng.normal(0, 0.2))
        return level[label] + amplitude[label] * (wave + spread[label] * noise)

    labels = [np.arange(classes).repeat(count) for count in (size, 120 // classes)]
    return [([one(label) for label in each], each) for each in labels]


def trial(method, training, testing, rng):
    (train, train_labels), (real, labels) = training, testing
    rows = rng.permutation(len(real))[:MOST_TESTED]
    real, labels = [real[row] for row in rows], labels[rows]
    metric = cfcore.Plausibility(method)
    result = cfcore.Evaluator([metric]).evaluate(train[:1], train[:1], X_train=train)
    controls = {score.group["control"]: score.value for score in result.scores if "control" in score.group}
    fitted = metric.method.fit(train)
    rates = {"real": fitted.is_inlier(real).mean()}
    for kind, variants in corrupted(train, real, rng).items():
        rates[kind] = max(fitted.is_inlier(series).mean() for series in variants)
    rates["faded"] = fitted.is_inlier(list(cross_faded(train, train_labels, real, labels, rng))).mean()
    return result.score(metric.name()).defined, getattr(fitted, "n_neighbors", ""), controls, rates


def resplit(training, testing, rng):
    """Draw a new training set with the same class sizes."""
    series, labels = training[0] + testing[0], np.concatenate([training[1], testing[1]])
    sizes = Counter(training[1]).items()
    chosen = np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:size] for label, size in sizes])
    rest = np.setdiff1d(np.arange(len(series)), chosen)
    return [([series[row] for row in rows], labels[rows]) for rows in (chosen, rest)]


def print_tally(name, trials):
    defined = [rates for is_defined, _, _, rates in trials if is_defined]
    real, worst = np.array([[rates["real"], max(rates[kind] for kind in KINDS)] for rates in defined]).reshape(-1, 2).T
    met = ((real >= 0.75) & (worst <= 0.1)).sum()
    extremes = f"{real.min():.0%} | {worst.max():.0%}" if defined else "|"
    print(f"| {name} | {len(trials)} | {len(defined)} | {met} | {extremes} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="dtw_lof")
    parser.add_argument("--sets", nargs="*", default=SETS)
    parser.add_argument("--resplits", type=int, default=0)
    parser.add_argument("--made", type=int, default=0)
    options = parser.parse_args()
    data = {name: [read(options.folder, name, part) for part in ("TRAIN", "TEST")] for name in options.sets}
    print("| Data set | Defined | k | Controls: real | Controls: corrupted | Real |", end="")
    print(" Noise | Shuffled | Flat | Shrunk | Cross-faded |\n" + "|---" * 11 + "|")
    for name, parts in data.items():
        defined, k, controls, rates = trial(options.method, *parts, np.random.default_rng(0))
        shares = (controls["real"], max(controls[kind] for kind in KINDS), *rates.values())
        print(f"| {name} | {'yes' if defined else 'no'} | {k} |", *(f"{share:.0%} |" for share in shares), flush=True)
    print("\n| Data | Trials | Defined | Of those, met the bar | Least real | Most corrupted |\n" + "|---" * 6 + "|")
    for name, parts in data.items() if options.resplits else ():
        rngs = map(np.random.default_rng, range(options.resplits))
        print_tally(name, [trial(options.method, *resplit(*parts, rng), rng) for rng in rngs])
    if options.made:
        seeds = range(options.made)
        print_tally("Made", [trial(options.method, *made(seed), np.random.default_rng(seed)) for seed in seeds])


if __name__ == "__main__":
    main()
