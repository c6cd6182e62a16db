"""Compare cfcore's explainers with tscf-eval's on the UCR and UEA sets that aeon ships, and print the tables.

It builds an environment for the peers in ``.benchmarks/`` and adds cfcore to it, since every method must ask the same
fitted model. Exits with 1 unless robust_segment meets its targets, averaged over the data sets and models.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from processes import HOME, SERIES_PEERS, install, python_of

OURS = ("robust_segment", "minimal_segment", "native_guide", "comte", "tsevo")
PEERS = ("NativeGuide", "COMTE", "TSEvo")
MODELS = ("extra trees", "MiniRocket")
#: The ending "_eq" picks aeon's copy with series of equal length, which both models need.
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
#: Each score's heading, and the range that robust_segment must reach. Quality is that of a method's own answers.
COLUMNS = {
    "validity": ("Validity", 1, 1),
    "sparsity_own": ("Changed", 0, 0.35),
    "plausibility_dtw_lof_own": ("Plausible", 0.95, 1),
    "plausibility_mp_ocsvm_own": ("By `mp_ocsvm`", 0, 1),
    "noise_validity_own": ("Under noise", 0.9, 1),
    "transfer_own": ("Retrained", 0.9, 1),
    "model_rows_own": ("Model rows", 0, 1500),
    "efficiency_time_s_own": ("Seconds", 0, float("inf")),
}


def flat(X):
    return X.reshape(len(X), -1)


def fitted(kind, seed, X, y):
    from aeon.classification.convolution_based import MiniRocketClassifier
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    if kind == "MiniRocket":
        return MiniRocketClassifier(random_state=seed).fit(X, y)
    return make_pipeline(FunctionTransformer(flat), ExtraTreesClassifier(random_state=seed)).fit(X, y)


def data_set(name, kind, seed):
    """The other models are the same one, trained with the next two seeds."""
    from aeon import datasets

    folder = Path(datasets.__file__).parent / "data" / name.removesuffix("_eq")
    (X_train, y), (X, _) = (datasets.load_from_ts_file(f"{folder}/{name}_{part}.ts") for part in ("TRAIN", "TEST"))
    if X.shape[1] == 1:
        X_train, X = flat(X_train), flat(X)
    model, *others = (fitted(kind, seed + offset, X_train, y) for offset in range(3))
    return {"X": X, "X_train": X_train, "model": model, "other_models": others}


def print_table(title, rows):
    print(f"\n| {title} |", *(f"{heading} |" for heading, *_ in COLUMNS.values()))
    print("|---" * (1 + len(COLUMNS)) + "|")
    for label, values in rows.items():
        print(f"| {label} |", *(f"{value:,.0f} |" if value >= 10 else f"{value:.2f} |" for value in values), flush=True)


def measure(options):
    import numpy as np
    import tscf_eval.counterfactuals as theirs

    from cfcore import compare

    methods = {name: getattr(theirs, name) if name in PEERS else name for name in options.methods}
    values = np.empty((len(options.models), len(options.sets), len(methods), len(COLUMNS)))
    for kind, by_set in zip(options.models, values, strict=True):
        for name, by_method in zip(options.sets, by_set, strict=True):
            data = {name: data_set(name, kind, options.seed)}
            result = compare(data, methods, METRICS, n_queries=options.queries, seed=options.seed)
            by_method[:] = [[result.score(score, method=method).value for score in COLUMNS] for method in methods]
            print_table(f"{name}, {kind}", dict(zip(methods, by_method, strict=True)))
            print(*(finding.message for finding in result.findings), sep="\n")
        print_table(f"Mean, {kind}", dict(zip(methods, np.nanmean(by_set, axis=0), strict=True)))
    means = dict(zip(methods, np.nanmean(values, axis=(0, 1)), strict=True))
    print_table("Mean", means)
    targets = zip(COLUMNS.values(), means["robust_segment"], strict=True)
    misses = [heading for (heading, least, most), value in targets if not least <= value <= most]
    print(f"\nTargets that robust_segment misses: {', '.join(misses) or 'none'}.")
    return bool(misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the models, the queries and the explainers")
    parser.add_argument("--queries", type=int, default=10, help="for each data set")
    parser.add_argument("--sets", nargs="+", default=DATA_SETS)
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    parser.add_argument("--rivals", nargs="*", default=(*OURS[1:], *PEERS), choices=(*OURS[1:], *PEERS))
    options = parser.parse_args()
    options.methods = OURS[0], *options.rivals
    if Path(sys.executable).parent == (python := python_of("explainers")).parent:
        sys.exit(measure(options))
    install(python, ["--editable", HOME.parent, *SERIES_PEERS[0]], SERIES_PEERS[1])
    sys.exit(subprocess.run([python, "-W", "ignore", __file__, *sys.argv[1:]]).returncode)
