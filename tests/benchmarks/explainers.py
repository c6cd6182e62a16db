"""Compare cfcore's explainers with tscf-eval's on the UCR and UEA sets that aeon ships, and print the tables.

It builds an environment for the peers in ``.benchmarks/`` and adds cfcore to it, since every method must ask the same
fitted model. Exits with 1 unless robust_segment meets its targets, averaged over the data sets and models, and each of
cfcore's other methods is as valid as its namesake with each model, and five times as fast wherever that takes over a
second a query. Times are CPU times, which a busy machine disturbs less.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from unittest import mock

from processes import HOME, SERIES_PEERS, install, python_of

NAMESAKES = {
    "native_guide": "NativeGuide",
    "comte": "COMTE",
    "tsevo": "TSEvo",
    "sets": "SETS",
    "glacier": "Glacier",
    "latent_cf": "LatentCF",
    "cels": "CELS",
}
PEERS = tuple(NAMESAKES.values())
METHODS = ("robust_segment", "minimal_segment", *NAMESAKES, *PEERS)
MODELS = ("extra trees", "MiniRocket", "network")
#: Where a namesake takes more seconds than this for a query, cfcore's method must be so many times as fast.
SLOW, SPEED_UP = 1, 5
SAVED = HOME / "explainers-figures"
#: The ending "_eq" picks aeon's copy with series of equal length, which the models need.
DATA_SETS = (
    "GunPoint",
    "ItalyPowerDemand",
    "BasicMotions",
    "ArrowHead",
    "OSULeaf",
    "JapaneseVowels_eq",
    "PickupGestureWiimoteZ_eq",
    "UnitTest",
)
METRICS = (
    "sparsity",
    "plausibility",
    {"use": "plausibility", "method": "mp_ocsvm"},
    "noise_validity",
    "transfer",
    "efficiency",
)
#: Each score's heading, and the range that robust_segment must reach. Validity and seconds are those of all queries,
#: and the others those of a method's own answers.
COLUMNS = {
    "validity": ("Validity", 1, 1),
    "sparsity_own": ("Changed", 0, 0.35),
    "plausibility_dtw_lof_own": ("Plausible", 0.95, 1),
    "plausibility_mp_ocsvm_own": ("By `mp_ocsvm`", 0, 1),
    "noise_validity_own": ("Under noise", 0.9, 1),
    "transfer_own": ("Retrained", 0.9, 1),
    "model_rows_own": ("Model rows", 0, 1500),
    "seconds": ("Seconds", 0, float("inf")),
}


def flat(X):
    return X.reshape(len(X), -1)


def fitted(kind, seed, X, y):
    from aeon.classification.convolution_based import MiniRocketClassifier
    from networks import trained_network
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    if kind == "network":
        return trained_network(X, y, seed)
    if kind == "MiniRocket":
        return MiniRocketClassifier(random_state=seed).fit(X, y)
    return make_pipeline(FunctionTransformer(flat), ExtraTreesClassifier(random_state=seed)).fit(X, y)


def data_set(name, kind, seed):
    """The other models are the same one, trained with the next two seeds."""
    from networks import shipped

    X_train, y, X = shipped(name)
    model, *others = (fitted(kind, seed + offset, X_train, y) for offset in range(3))
    return {"X": X, "X_train": X_train, "model": model, "other_models": others}


def print_table(title, rows):
    print(f"\n| {title} |", *(f"{heading} |" for heading, *_ in COLUMNS.values()))
    print("|---" * (1 + len(COLUMNS)) + "|")
    for label, values in rows.items():
        print(f"| {label} |", *(f"{value:,.0f} |" if value >= 10 else f"{value:.2f} |" for value in values), flush=True)


def run(method, data, options):
    """Return a method's value in each column, and the reasons for its failures."""
    import tscf_eval.counterfactuals as theirs

    from cfcore import Explanations, compare

    methods = {method: getattr(theirs, method) if method in PEERS else method}
    with tempfile.TemporaryDirectory() as store, mock.patch("time.perf_counter", time.process_time):
        result = compare({"data": data}, methods, METRICS, n_queries=options.queries, seed=options.seed, store=store)
        [made] = map(Explanations.load, Path(store).glob("*.npz"))
    scored = {score.name for score in result.scores}  # A method that solves nothing has no scores of quality.
    scores = {name: result.score(name, method=method).value for name in COLUMNS if name in scored}
    scores["seconds"] = made.seconds.mean()
    return [scores.get(name, math.nan) for name in COLUMNS], sorted(set(filter(None, made.failures)))


def figures(method, name, kind, data, options):
    """Return a method's value in each column, after printing why it failed. Those of tscf-eval are saved."""
    path = SAVED / f"{method}-{name}-{kind}-{options.queries}-{options.seed}-aeon{version('aeon')}.json"
    values, failures = json.loads(path.read_text()) if options.reuse and path.exists() else run(method, data, options)
    if method in PEERS:
        SAVED.mkdir(exist_ok=True)
        path.write_text(json.dumps([values, failures]))
    for failure in failures:
        print(f"{method} failed on {name} with {kind}: {failure}", flush=True)
    return values


def namesake_misses(values, options):
    """Print each method beside its namesake, and return the targets that it misses."""
    misses = []
    print("\n| Method | Model | Validity | tscf-eval's | Seconds | tscf-eval's | Ratio | Least ratio where slow |")
    print("|---" * 8 + "|")
    for pair in filter(set(options.methods).issuperset, NAMESAKES.items()):
        for kind, by_set in zip(options.models, values, strict=True):
            ours, theirs = (by_set[:, options.methods.index(method)] for method in pair)
            validity, seconds = ([each[:, column].mean() for each in (ours, theirs)] for column in (0, -1))
            least = min((theirs[:, -1] / ours[:, -1])[theirs[:, -1] > SLOW], default=None)
            cells = (
                *(f"`{pair[0]}`", kind, *(f"{each:.2f}" for each in validity), *(f"{each:.3f}" for each in seconds)),
                *(f"{seconds[1] / seconds[0]:,.1f}", "" if least is None else f"{least:,.1f}"),
            )
            print("|", " | ".join(cells), "|")
            misses += [f"validity of {pair[0]} with {kind}"] * (not validity[0] >= validity[1])
            misses += [f"speed of {pair[0]} with {kind}"] * (least is not None and not least >= SPEED_UP)
    return misses


def measure(options):
    import numpy as np

    methods = options.methods
    values = np.empty((len(options.models), len(options.sets), len(methods), len(COLUMNS)))
    for kind, by_set in zip(options.models, values, strict=True):
        for name, by_method in zip(options.sets, by_set, strict=True):
            data = data_set(name, kind, options.seed)
            by_method[:] = [figures(method, name, kind, data, options) for method in methods]
            print_table(f"{name}, {kind}", dict(zip(methods, by_method, strict=True)))
        print_table(f"Mean, {kind}", dict(zip(methods, np.nanmean(by_set, axis=0), strict=True)))
    means = dict(zip(methods, np.nanmean(values, axis=(0, 1)), strict=True))
    print_table("Mean", means)
    misses = namesake_misses(values, options)
    if "robust_segment" in methods:
        targets = zip(COLUMNS.values(), means["robust_segment"], strict=True)
        misses += [f"{title} of robust_segment" for (title, least, most), mean in targets if not least <= mean <= most]
    print(f"\nTargets missed: {', '.join(misses) or 'none'}.")
    return bool(misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the models, the queries and the explainers")
    parser.add_argument("--queries", type=int, default=10, help="for each data set")
    parser.add_argument("--sets", nargs="+", default=DATA_SETS)
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument("--reuse", action="store_true", help="take tscf-eval's figures from earlier runs")
    parser.add_argument("--aeon", help="another version than that of peers.txt. tscf-eval's SETS runs with 1.3.0.")
    options = parser.parse_args()
    if Path(sys.executable).parent == (python := python_of("explainers")).parent:
        sys.exit(measure(options))
    install(python, ["--editable", HOME.parent, "torch", *SERIES_PEERS[0]], SERIES_PEERS[1])
    if options.aeon:
        install(python, ["--no-deps", f"aeon=={options.aeon}"])
    sys.exit(subprocess.run([python, "-W", "ignore", __file__, *sys.argv[1:]]).returncode)
