"""Measure large runs, each at the usual size and at ten times it, in processes of their own: ``large.py CSV``.

CSV holds texts, which are numbered to make as many distinct ones as an audit needs. Exits with 1 if a target is missed.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np


def walks(seed, n, steps):
    """Z-normalised, as most data sets are. Raw ones lie further apart, and would flatter the pruning."""
    values = np.random.default_rng(seed).normal(size=(n, steps)).cumsum(axis=1)
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


def neighbours(n, steps, queries, metrics):
    import cfcore

    def evaluate(size, count):
        X = walks(0, count, steps)
        cfcore.Evaluator(metrics).evaluate(X, X + walks(1, count, steps) / 4, X_train=walks(2, size, steps))

    cfcore.DTW().pairwise_within(walks(0, 2, steps), walks(0, 2, steps), np.ones((2, 2)))
    evaluate(30, 9)
    return lambda: evaluate(n, queries)


def matrix(n, steps):
    import cfcore

    X, distance = walks(2, n, steps), cfcore.DTW()
    distance.pairwise(X[:9])
    return lambda: distance.pairwise(X)


def text_check(n, path, name):
    """As in a run from the command line, the result is saved and drawn."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    import cfcore

    pool = cfcore.load_texts(path).texts
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(pool[:2000], np.arange(len(pool[:2000])) % 2)
    rows = np.random.default_rng(0).integers(len(pool), size=n)
    texts = [f"{pool[row]} ({number})" for number, row in enumerate(rows)]

    def run():
        if name == "bias":
            result = cfcore.CounterfactualBiasDetector().process(texts, model, None, ["gender", "religion"])
        else:
            result = cfcore.invariance(texts, model, cfcore.add_typos(n=3))
        with tempfile.TemporaryDirectory() as folder:
            result.save(f"{folder}/result.json")
            result.dashboard(f"{folder}/report.html", open=False)

    return run


def slow_model(X):
    """Each row keeps a CPU busy for about half a millisecond."""
    for _ in X:
        sum(range(30_000))
    return X[:, -5:].sum(axis=1) > 0


def comparison(queries, workers):
    import cfcore
    from cfcore_workers.executors import local_processes

    def run():
        datasets = {
            str(at): {"X": walks(at, queries, 40), "X_train": walks(9, 40, 40), "model": slow_model} for at in range(4)
        }
        with local_processes(workers) as executor:
            cfcore.compare(datasets, ["native_guide", "minimal_segment"], ["sparsity"], seeds=[0, 1], executor=executor)

    return run


def measured(work, *arguments):
    command = [sys.executable, __file__, "--measure", work.__name__, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command))


def main(path):
    met = []
    print("| Work | Size | Seconds | Peak MB | Ratio | Target |\n|---|---|---|---|---|---|")

    def rows(label, runs, ratio, target, holds):
        met.append(holds)
        *earlier, last = (f"| {size} | {seconds:.3g} | {peak:.0f} |" for size, (seconds, peak) in runs.items())
        lines = [f"{line} | |" for line in earlier] + [f"{last} {ratio} | {target}{'' if holds else ': MISSED'} |"]
        print(f"| {label} " + "\n| ".join(lines), flush=True)

    runs = {f"{n:,}": measured(neighbours, n, 24, n // 4, ["plausibility", "robustness"]) for n in (2_000, 20_000)}
    growth = runs["20,000"][1] - runs["2,000"][1]
    rows("`dtw_lof` and Robustness, length 24", runs, f"{growth:+.0f} MB", "under +200 MB", growth < 200)

    runs = {f"{n:,}": measured(neighbours, n, 150, n // 10, ["plausibility"]) for n in (500, 5_000)}
    kernel = 1500 * 1499 / 2 / measured(matrix, 1500, 150)[0]
    gain = (5000 * 4999 / 2 + 500 * 5000) / runs["5,000"][0] / kernel
    rows("`dtw_lof`, length 150", runs, f"{gain:.2f}x the matrix's pairs a second", "1x; aim 2x", gain >= 1)

    runs = {f"{n:,}": measured(text_check, n, path, "bias") for n in (10_000, 100_000)}
    growth, peak = runs["100,000"][0] / runs["10,000"][0], runs["100,000"][1]
    rows("Bias audit", runs, f"{growth:.1f}x the time", "12x; under 1 GB", growth <= 12 and peak < 1000)

    runs = {f"{n:,}": measured(text_check, n, path, "invariance") for n in (10_000, 100_000)}
    rows("Invariance, three typo variants", runs, f"{runs['100,000'][0] / runs['10,000'][0]:.1f}x the time", "", True)

    for queries in (3, 30):
        runs = {
            f"{queries} queries, {workers} worker{'s' * (workers > 1)}": measured(comparison, queries, workers)
            for workers in (1, 2)
        }
        gain = np.divide(*(seconds for seconds, _ in runs.values()))
        rows("A comparison with a slow model", runs, f"{gain:.2f}x", "1.7x", gain >= 1.7)
    return 0 if all(met) else 1


if __name__ == "__main__":
    if sys.argv[1] != "--measure":
        sys.exit(main(sys.argv[1]))
    work = globals()[sys.argv[2]](*json.loads(sys.argv[3]))
    started = time.perf_counter()
    work()
    print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024])
