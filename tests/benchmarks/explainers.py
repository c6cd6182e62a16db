"""Compare cfcore's explainers with tscf-eval's, on the same queries and models, and print a table for each model.

It builds an environment for the peers in ``.benchmarks/`` and adds cfcore to it, since every method must ask the same
fitted ROCKET. Exits with 1 unless minimal_segment is the sparsest of itself and the peers, at no lower validity.
"""

import subprocess
import sys
import tempfile

OURS = ("minimal_segment", "native_guide", "comte", "tsevo")
PEERS = ("NativeGuide", "COMTE", "TSEvo")
KERNELS, ROCKET_QUERIES = 1000, 10


def is_ahead(result, dataset, peer):
    """A peer that crashed was not measured, so nothing is ahead of it."""
    ours, theirs = (
        {
            name: result.score(name, dataset=dataset, model="model", method=method).value
            for name in ("validity", "sparsity")
        }
        for method in (OURS[0], peer)
    )
    n = result.score("common_queries", dataset=dataset, model="model").value
    print(f"{dataset}, {n:.0f} queries in common: sparsity {ours['sparsity']:.3f}, and {peer} {theirs['sparsity']:.3f}")
    measured = not result.score("crashes", method=peer).value
    return measured and ours["validity"] >= theirs["validity"] and ours["sparsity"] < theirs["sparsity"]


def measure():
    import numba
    import numpy
    import tscf_eval.counterfactuals as theirs
    from aeon.classification.convolution_based import RocketClassifier

    from cfcore import compare
    from tests.samples import DATA_SETS, load

    print(f"numba {numba.__version__} and numpy {numpy.__version__}")
    methods = {name: name for name in OURS} | {f"tscf-eval {name}": getattr(theirs, name) for name in PEERS}
    ahead = []
    for kind, n_queries in (("linear", None), ("ROCKET", ROCKET_QUERIES)):
        datasets = {}
        for name in DATA_SETS:
            data = load(name)
            if kind == "ROCKET":
                data["model"] = RocketClassifier(KERNELS, random_state=0).fit(data["X_train"], data["y_train"])
            datasets[name] = {key: data[key] for key in ("X", "X_train", "model")}
        store = tempfile.TemporaryDirectory()
        result = compare(datasets, methods, n_queries=n_queries, store=store.name)
        [table] = [part for part in result.to_markdown().split("### ") if part.startswith("By data set")]
        print(
            f"\n### {kind}: {table}", *(each.message for each in result.findings), *result.notes, sep="\n", flush=True
        )
        for peer in list(methods)[len(OURS) :]:  # Two methods have more queries in common. The runs are reused.
            pair = {name: methods[name] for name in (OURS[0], peer)}
            duel = compare(datasets, pair, ["sparsity"], n_queries=n_queries, store=store.name)
            ahead += [is_ahead(duel, name, peer) for name in DATA_SETS]
            print(duel.notes[-1])
    print(f"\nminimal_segment is sparser at no lower validity in {sum(ahead)} of {len(ahead)} pairings.")
    return 0 if all(ahead) else 1


if __name__ == "__main__":
    if sys.argv[1:] == ["--measure"]:
        sys.exit(measure())
    from processes import HOME, SERIES_PEERS, install, python_of

    install(python := python_of("explainers"), ["--editable", HOME.parent, *SERIES_PEERS[0]], SERIES_PEERS[1])
    command = [python, "-W", "ignore", "-m", "tests.benchmarks.explainers", "--measure"]
    sys.exit(subprocess.run(command, cwd=HOME.parent).returncode)
