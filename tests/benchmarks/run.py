"""Measure cfcore beside its peers in one run, check that their values agree, and print the ratios.

The peers get an environment of their own in ``.benchmarks/``. Linux only, as it pins processes to cores.
Exits with 1 if a target is missed.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
from pathlib import Path

from dtw_limit import cells_a_second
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


def dtw_comparisons():
    """Yield the work, our seconds, the peer, its seconds, and how many times faster we should be."""
    limit = cells_a_second()
    # The smallest matrix takes about a millisecond, which is too little to share between threads.
    for work, size, target, core_counts in (
        ("dtw-tiny", "200 series of 24", 20, (1,)),
        ("dtw-short", "200 series of 150", 32, (1, 2)),
        ("dtw-long", "100 series of 427", 32, (1, 2)),
    ):
        # Alternating rounds keep a busy spell on the host from falling on one side of the ratio.
        rounds = [[measure(work, "cfcore", cores) for cores in core_counts] for _ in range(5)]
        one, *shared = (min(runs, key=lambda run: run["seconds"]) for runs in zip(*rounds, strict=True))
        peers = {tool: measure(work, tool, 1) for tool in ("aeon", "dtaidistance", "tslearn")}
        for other in (*shared, *peers.values()):
            require_equal(one, other)
        best = min(peers, key=lambda tool: peers[tool]["seconds"])
        rate = one["cells"] / one["seconds"]
        share = f"{rate / 1e9:.1f} billion cells a second, {rate / limit:.0%} of the limit of {limit / 1e9:.1f}"
        yield f"DTW matrix, {size}, one core ({share})", one["seconds"], best, peers[best]["seconds"], target
        for two in shared:
            yield f"DTW matrix, {size}, two cores", two["seconds"], "cfcore, one core", one["seconds"], 1.8


def metric_comparisons():
    """Yield the same for whole metrics."""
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtw", action="store_true", help="time only the DTW matrices")
    only_dtw = parser.parse_args().dtw
    prepare()
    met = []
    print("\n| Work | cfcore | Peer | Ratio | Target |\n|---|---|---|---|---|")

    def row(work, ours, peer, theirs, ratio, target, holds):
        met.append(holds)
        verdict = target if holds else f"{target}: MISSED"
        print(f"| {work} | {ours:.3g} s | {peer}, {theirs:.3g} s | {ratio} | {verdict} |", flush=True)

    for work, ours, peer, theirs, target in itertools.chain(
        dtw_comparisons(), () if only_dtw else metric_comparisons()
    ):
        ratio = theirs / ours
        row(work, ours, peer, theirs, f"{ratio:,.{2 if ratio < 10 else 0}f}x faster", f"{target}x", ratio >= target)
    if not only_dtw:
        ours, bare = (
            start_up([Path(sys.executable).with_name("cfcore"), "--help"]),
            start_up([sys.executable, "-c", ""]),
        )
        row("`cfcore --help`", ours, "bare Python", bare, f"{ours / bare:.1f}x as long", "at most 5x", ours <= 5 * bare)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
