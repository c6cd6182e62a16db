"""Measure generators and typos beside text_sensitivity and nlpaug in one run: ``robustness.py CSV``.

The file has 5,000 or more sentences in its column ``text``. Exits with 1 if a target is missed.
"""

import json
import sys

from processes import HERE, install, python_of, timed

PEER = python_of("text_sensitivity")
# These ask for sentence-transformers and an ONNX runtime, which the work here never imports.
WITHOUT_DEPENDENCIES = ["text_sensitivity==0.3.6", "text_explainability==0.7.2", "genbase==0.3.6", "instancelib-onnx"]
NEEDED = "six nlpaug faker yaspin instancelib plotly imodels matplotlib python-i18n srsly requests ipython lazy-load"


def measure(work, tool, *arguments):
    """Return the least of each figure in three new processes."""
    command = [sys.executable if tool == "cfcore" else PEER, HERE / "robustness_workloads.py", work, tool, *arguments]
    runs = [json.loads(output.splitlines()[-1]) for _, output in map(timed, [command] * 3)]
    return {figure: min(run[figure] for run in runs) for figure in runs[0]}


def main(data):
    install(PEER, NEEDED.split(), ["--no-deps", *WITHOUT_DEPENDENCIES])
    met = []
    print("\n| Work | cfcore | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for label, work, peer, arguments, target in (
        ("100,000 strings of 5 to 20 characters", "strings", "text_sensitivity", [], 50),
        ("20,000 English names", "names", "text_sensitivity", [], 3),
        ("Typos in 5,000 texts", "typos", "nlpaug", [data], 3),
    ):
        ours, theirs = measure(work, "cfcore", *arguments), measure(work, peer, *arguments)
        assert ours["count"] == theirs["count"]
        ratio = theirs["seconds"] / ours["seconds"]
        times = f"{ours['seconds']:.3g} s | {peer}, {theirs['seconds']:.3g} s"
        print(f"| {label} | {times} | {ratio:.3g}x | {target}x |", flush=True)
        met.append(ratio >= target)
    small, large = (measure("pattern", "cfcore", slots) for slots in ("3", "6"))
    for run in (small, large):
        print(f"A pattern of {run['count']:,} texts: {run['seconds']:.3g} s, {run['megabytes']:.1f} MB at peak")
    return 0 if all(met) and large["megabytes"] < small["megabytes"] + 2 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
