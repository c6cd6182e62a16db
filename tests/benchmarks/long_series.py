"""Print each explainer's model rows, CPU time and peak memory at a length and at ten times that length.

Exits with 1 if time or memory grows more than 20-fold, if a query is not solved, or if native_guide needs more than
10,000 rows for a query of 1,000 steps. Name methods as arguments to run only those.

"Rows x length" is how the time would grow with a model so slow that nothing else counted. It has the same limit.
"""

import itertools
import sys
import time
import tracemalloc
from typing import NamedTuple

import numpy as np

from cfcore import explain

PAIRS = ((100, 1000), (500, 5000), (1000, 10_000))
CHANNELS, BUDGETS = (1, 3), (None, 2000)
QUERIES, TRAINING = 2, 20
MOST_GROWTH, MOST_ROWS = 20, 10_000
METHODS = {
    "native_guide": {"use": "native_guide"},
    "saliency": {"use": "native_guide", "saliency": np.abs},
    "barycentre": {"use": "native_guide", "form": "barycentre"},
    "minimal_segment": {"use": "minimal_segment"},
    "comte": {"use": "comte"},
    "tsevo": {"use": "tsevo"},
    "robust_segment": {"use": "robust_segment"},
    "sets": {"use": "sets"},
    "glacier": {"use": "glacier"},
    "latent_cf": {"use": "latent_cf"},
    "cels": {"use": "cels"},
}


def spike(steps):
    """One step decides, at any length."""
    return 6.0 * (np.arange(steps) == steps // 3), lambda X: X[:, 0].max(axis=1) > 4


def bump(steps):
    """About a twentieth of the series decides."""
    shape = np.exp(-(((np.linspace(0, 1, steps) - 0.6) / 0.04) ** 2))
    return 3 * shape, lambda X: X[:, 0] @ shape > 1.5 * shape @ shape


def mean(steps):
    """It takes about half of the series to move its mean."""
    return np.ones(steps), lambda X: X[:, 0].mean(axis=1) > 0.5


def workload(kind, steps, channels):
    """Return noisy waves as queries, a model, and training series of which half have the other class's signal."""
    rng, (signal, model) = np.random.default_rng(0), kind(steps)
    phases = rng.uniform(0, 2 * np.pi, (QUERIES + TRAINING, channels, 1))
    X = 0.5 * np.sin(np.linspace(0, 6 * np.pi, steps) + phases) + rng.normal(0, 0.2, (len(phases), channels, steps))
    X[-TRAINING // 2 :, 0] += signal
    return X[:QUERIES], model, X[QUERIES:]


class Cost(NamedTuple):
    rows: float
    most_rows: float
    seconds: float
    megabytes: float
    solved: bool


def measure(method, kind, steps, channels, budget):
    """The first run warms up, the second is traced, and the time is the least of two more."""
    arguments, seconds = (*workload(kind, steps, channels), method), []
    made = explain(*arguments, budget=budget)
    tracemalloc.start()
    explain(*arguments, budget=budget)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for _ in range(2):
        started = time.process_time()
        explain(*arguments, budget=budget)
        seconds.append(time.process_time() - started)
    return Cost(made.model_rows.mean(), made.model_rows.max(), min(seconds) / QUERIES, peak / 1e6, made.found.all())


def main(names):
    print("| Method | Model | Channels | Budget | Lengths | Rows | ms | MB | Rows x length | Time | Memory | |")
    print("|---" * 12 + "|")
    misses = 0
    for name, kind, channels, budget in itertools.product(names, (spike, bump, mean), CHANNELS, BUDGETS):
        costs = {steps: measure(METHODS[name], kind, steps, channels, budget) for steps in np.unique(PAIRS).tolist()}
        for short, long in PAIRS:
            a, b = costs[short], costs[long]
            growth = b.rows * long / (a.rows * short), b.seconds / a.seconds, b.megabytes / a.megabytes
            too_many = name in ("native_guide", "saliency", "barycentre") and costs[1000].most_rows > MOST_ROWS
            missed = max(growth) > MOST_GROWTH or too_many or not (a.solved and b.solved)
            misses += missed
            cells = (
                *(name, kind.__name__, channels, budget or "", f"{short:,} to {long:,}"),
                f"{a.rows:,.0f} to {b.rows:,.0f}",
                f"{a.seconds * 1000:,.1f} to {b.seconds * 1000:,.1f}",
                f"{a.megabytes:,.1f} to {b.megabytes:,.1f}",
                *(f"{ratio:.1f}" for ratio in growth),
                "MISS" if missed else "",
            )
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"\n{misses} misses.")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(METHODS)))
