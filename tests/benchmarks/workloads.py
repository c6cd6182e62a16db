"""One piece of work with one tool: ``workloads.py WORK TOOL DATA``. Prints its seconds and values as JSON.

This runs in cfcore's environment and in the peers', so it imports each tool only when asked for it.
"""

import importlib
import json
import os
import sys
import time

import numpy as np

METRICS = (
    *("Proximity", "Sparsity", "Plausibility", "Controllability", "Confidence"),
    *("Composition", "Contiguity", "Robustness"),
)


def fastest(work, repeats, clock=time.perf_counter):
    """Return the least time of several runs, and the last one's values."""
    times = []
    for _ in range(repeats):
        started = clock()
        values = work()
        times.append(clock() - started)
    return {"seconds": min(times), "values": values}


def write_data(path):
    """Save 200 series of ItalyPowerDemand, all 200 of GunPoint and 100 of OSULeaf, from aeon's copies."""
    from aeon.datasets import load_gunpoint, load_italy_power_demand, load_osuleaf

    X, y = load_gunpoint()
    tiny, long = load_italy_power_demand()[0][:200, 0], load_osuleaf()[0][:100, 0]
    np.savez(path, tiny=tiny, short=X[:, 0], y=y.astype(int), long=long)


def dtw_matrix(tool, X, repeats=1):
    if tool == "cfcore":
        from cfcore import DTW

        pairwise, finish = DTW().pairwise, np.asarray
    elif tool == "aeon":
        from aeon.distances import dtw_pairwise_distance as pairwise

        finish = np.sqrt  # aeon omits the root.
    elif tool == "tslearn":
        from tslearn.metrics import cdist_dtw as pairwise

        finish = np.asarray
    else:
        from dtaidistance import dtw

        def pairwise(X):
            return dtw.distance_matrix(X, use_c=True, parallel=False, use_pruning=False)

        finish = np.asarray
    pairwise(X[:3])
    # On one core, CPU time leaves out the turns of other processes.
    clock = time.process_time if len(os.sched_getaffinity(0)) == 1 else time.perf_counter
    measured = fastest(lambda: pairwise(X), repeats * (20 if tool == "cfcore" else 3), clock)
    cells = len(X) * (len(X) - 1) // 2 * X.shape[1] ** 2
    return measured | {"values": {"matrix": finish(measured["values"]).tolist()}, "cells": cells}


def explanations(data):
    """Return 100 queries, each with a window of a training series copied in, and 100 training series."""
    X_train, X = data["short"][:100], data["short"][100:]
    X_cf = X.copy()
    X_cf[:, 40:100] = X_train[:, 40:100]
    return X, X_cf, X_train


def nine_metrics(tool, data):
    from sklearn.linear_model import LogisticRegression

    library = importlib.import_module(tool)
    X, X_cf, X_train = explanations(data)
    model = LogisticRegression(max_iter=1000).fit(X_train, data["y"][:100])

    def evaluate(rows=slice(None)):
        # New metrics each time, so that no fitted detector is reused. The tools' default modes differ.
        metrics = [library.Validity("hard"), *(getattr(library, name)() for name in METRICS)]
        result = library.Evaluator(metrics).evaluate(X[rows], X_cf[rows], model=model, X_train=X_train[rows])
        return {name: value for name, value in result.items() if name != "_evaluator_time_s"}

    return evaluate


def with_the_peers_settings(measured, tool, data):
    """Two of cfcore's defaults differ by design. They are what is timed, but tscf-eval's settings are compared."""
    if tool == "cfcore":
        from cfcore import Contiguity, Plausibility

        X, X_cf, X_train = explanations(data)
        measured["values"]["contiguity"] = Contiguity("length").compute(X, X_cf)
        measured["values"]["plausibility_dtw_lof"] = Plausibility(n_neighbors=20).compute(X, X_cf, X_train)
    return measured


def mp_ocsvm(tool, data, **options):
    library = importlib.import_module(tool)
    X, X_cf, X_train = explanations(data)

    def evaluate(rows=slice(None)):
        metric = library.Plausibility("mp_ocsvm", **options)
        return {"inliers": metric.compute(X[rows], X_cf[rows], X_train=X_train[rows])}

    return evaluate


def warm(evaluate, tool):
    evaluate(slice(8))  # Imports and compilation.
    return fastest(evaluate, 10 if tool == "cfcore" else 2)


WORK = {
    "dtw-tiny": lambda tool, data: dtw_matrix(tool, data["tiny"], repeats=10),
    "dtw-short": lambda tool, data: dtw_matrix(tool, data["short"]),
    "dtw-long": lambda tool, data: dtw_matrix(tool, data["long"]),
    "metrics": lambda tool, data: with_the_peers_settings(warm(nine_metrics(tool, data), tool), tool, data),
    "metrics-once": lambda tool, data: fastest(nine_metrics(tool, data), 1),
    "mp": lambda tool, data: warm(mp_ocsvm(tool, data), tool),
    "mp-full": lambda tool, data: warm(mp_ocsvm(tool, data, window="full"), tool),
}

if __name__ == "__main__":
    work, tool, path = sys.argv[1:]
    if work == "data":
        write_data(path)
    else:
        print(json.dumps(WORK[work](tool, dict(np.load(path)))))
