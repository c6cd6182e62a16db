"""Run sets, glacier, latent_cf and cels on bare convolutional networks, beside the nearest unlike neighbour.

Each data set gets three networks. Exits with 1 if a method with its defaults has a validity below 0.9 on any of them.
The variants without a last resort show how often one is needed. It needs torch and aeon.
"""

import argparse
import sys
import time
from unittest import mock

import numpy as np
from explainers import DATA_SETS
from networks import shipped, trained_network

from cfcore import Model, explain

LEAST_VALIDITY = 0.9
#: The kind of network, the factor of its logits, and whether each query gets a random target.
NETWORKS = (("batch_norm", 1, False), ("max", 30, True), ("average", 0.02, True))
METHODS = {
    "`sets`": "sets",
    'with `fallback="unscaled"`': {"use": "sets", "fallback": "unscaled"},
    'with `fallback="none"`': {"use": "sets", "fallback": "none"},
    "`glacier`": "glacier",
    "with `restarts=0`": {"use": "glacier", "restarts": 0},
    "`latent_cf`": "latent_cf",
    "with `restarts=0` ": {"use": "latent_cf", "restarts": 0},
    "`cels`": "cels",
}
HEADINGS = ("Validity", "Distance", "Changed", "Whole donors", "Model rows", "CPU ms")


def problem(name, kind, sharpness, targeted, options):
    """Return queries, a network, training series, any targets, and the distance to each nearest unlike neighbour."""
    rng, (X_train, y, X) = np.random.default_rng(options.seed), shipped(name)
    X, network = rng.permutation(X)[: options.queries], trained_network(X_train, y, options.seed, kind)
    network.sharpness = sharpness
    known, labels = (Model(network).predict(each).astype(int) for each in (X_train, X))
    target = np.array([rng.choice(np.setdiff1d(known, label)) for label in labels]) if targeted else None
    unlike = known == target[:, np.newaxis] if targeted else known != labels[:, np.newaxis]
    nearest = [min(np.linalg.norm(one - x) for one in X_train[own]) for x, own in zip(X, unlike, strict=True)]
    return X, network, X_train, target, np.array(nearest)


def measure(method, X, network, X_train, target, nearest):
    """Return a row of figures for each query. Those of quality are NaN for a failure."""
    with mock.patch("time.perf_counter", time.process_time):
        made = explain(X, network, X_train, method, target)
    changes = (made.X_cf - X).reshape(len(X), -1)
    whole = [any(np.allclose(one, donor) for donor in X_train) for one in made.X_cf]
    quality = np.where(
        made.found, [np.linalg.norm(changes, axis=1) / nearest, (changes != 0).mean(axis=1), whole], np.nan
    )
    return np.column_stack([made.found, *quality, made.model_rows, 1000 * made.seconds])


def print_table(title, figures):
    print(f"\n| {title} |", *(f"{heading} |" for heading in HEADINGS))
    print("|---" * (1 + len(HEADINGS)) + "|")
    for label, rows in figures.items():
        means = np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan)
        print(f"| {label} |", *(f"{mean:.2f} |" for mean in means[:4]), *(f"{mean:,.0f} |" for mean in means[4:]))
    sys.stdout.flush()


def main(options):
    runs, misses = [], []
    for name in options.sets:
        for settings in NETWORKS:
            arguments, title = problem(name, *settings, options), f"{name}, {settings[0]}"
            runs.append(run := {label: measure(method, *arguments) for label, method in METHODS.items()})
            print_table(title, run)
            defaults = (label for label, method in METHODS.items() if isinstance(method, str))
            misses += [f"{label} on {title}" for label in defaults if run[label][:, 0].mean() < LEAST_VALIDITY]
    print_table("Mean", {label: np.concatenate([run[label] for run in runs]) for label in METHODS})
    print(f"\nValidity below {LEAST_VALIDITY}: {'; '.join(misses) or 'none'}.")
    return bool(misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the networks, the queries and the targets")
    parser.add_argument("--queries", type=int, default=10, help="for each network")
    parser.add_argument("--sets", nargs="+", default=DATA_SETS)
    sys.exit(main(parser.parse_args()))
