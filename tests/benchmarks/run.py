"""Measure cfcore beside its peers in one run, check that their values agree, and print the ratios.

The peers get an environment of their own in ``.benchmarks/``. Linux only, as it pins processes to cores.
Exits with 1 if a target is missed.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from numpy.testing import assert_allclose
from processes import HERE, HOME, SERIES_PEERS, install, python_of, timed

PEERS = python_of("peers")
DATA = HOME / "data.npz"

# Controllability's trials are random, and tscf-eval does not seed them.
TOLERANCES = {"controllability": 0.02}


def prepare():
    install(PEERS, *SERIES_PEERS)
    subprocess.run([PEERS, "-W", "ignore", HERE / "workloads.py", "data", "aeon", DATA], check=True)
    versions = "import numba, numpy; print('numba', numba.__version__, 'and numpy', numpy.__version__)"
    for name, python in (("cfcore", sys.executable), ("The peers", PEERS)):
        print(f"{name}: {subprocess.check_output([python, '-c', versions], text=True)}", end="")


def measure(work, tool, cores=None):
    python = sys.executable if tool == "cfcore" else PEERS
    process, output = timed([python, HERE / "workloads.py", work, tool, DATA], cores)
    return json.loads(output.splitlines()[-1]) | {"process": process}


def require_equal(ours, theirs):
    assert ours["values"].keys() == theirs["values"].keys(), (ours["values"].keys(), theirs["values"].keys())
    for name, value in ours["values"].items():
        assert_allclose(value, theirs["values"][name], rtol=1e-9, atol=TOLERANCES.get(name, 0), err_msg=name)


def comparisons():
    """Yield the work, our seconds, the peer, its seconds, and how many times faster we should be."""
    for work, label in (("dtw-short", "DTW matrix, 200 series of 150"), ("dtw-long", "DTW matrix, 100 series of 427")):
        # Alternating rounds keep a busy spell on the host from falling on one side of the ratio.
        rounds = [[measure(work, "cfcore", cores) for cores in (1, 2)] for _ in range(5)]
        one, two = (min(runs, key=lambda run: run["seconds"]) for runs in zip(*rounds, strict=True))
        peers = {tool: measure(work, tool, 1) for tool in ("aeon", "dtaidistance", "tslearn")}
        for other in (two, *peers.values()):
            require_equal(one, other)
        best = min(peers, key=lambda tool: peers[tool]["seconds"])
        yield f"{label}, one core", one["seconds"], best, peers[best]["seconds"], 20
        yield f"{label}, two cores", two["seconds"], "cfcore, one core", one["seconds"], 1.8

    # The first of these leaves each tool's caches on disk filled for the second.
    for work, label, clock, target in (
        ("metrics", "Nine metrics, 100 GunPoint pairs", "seconds", 150),
        ("metrics-once", "The same as a whole process", "process", 15),
    ):
        ours, theirs = measure(work, "cfcore"), measure(work, "tscf_eval")
        if work == "metrics":  # The whole process does the same work, and must not pay for the comparison.
            require_equal(ours, theirs)
        yield label, ours[clock], "tscf-eval", theirs[clock], target

    theirs, full = measure("mp", "tscf_eval"), measure("mp-full", "cfcore")
    require_equal(full, theirs)  # The default is another method, so only "full" can agree.
    yield "`mp_ocsvm`, default", measure("mp", "cfcore")["seconds"], "tscf-eval", theirs["seconds"], 50
    yield '`mp_ocsvm`, `window="full"`', full["seconds"], "tscf-eval", theirs["seconds"], 50


def start_up(command):
    return statistics.median(timed(command)[0] for _ in range(30))


def main():
    prepare()
    met = []
    print("\n| Work | cfcore | Peer | Ratio | Target |\n|---|---|---|---|---|")

    def row(work, ours, peer, theirs, ratio, target, holds):
        met.append(holds)
        verdict = target if holds else f"{target}: MISSED"
        print(f"| {work} | {ours:.3g} s | {peer}, {theirs:.3g} s | {ratio} | {verdict} |", flush=True)

    for work, ours, peer, theirs, target in comparisons():
        ratio = theirs / ours
        row(work, ours, peer, theirs, f"{ratio:,.{2 if ratio < 10 else 0}f}x faster", f"{target}x", ratio >= target)
    ours, bare = start_up([Path(sys.executable).with_name("cfcore"), "--help"]), start_up([sys.executable, "-c", ""])
    row("`cfcore --help`", ours, "bare Python", bare, f"{ours / bare:.1f}x as long", "at most 5x", ours <= 5 * bare)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
