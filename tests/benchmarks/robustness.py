"""Measure generators and typos beside text_sensitivity and nlpaug in one run: ``robustness.py CSV``.

The file has 5,000 or more sentences in its column ``text``. Exits with 1 if a target is missed.
"""

import json
import subprocess
import sys

from run import HERE, HOME, timed

PEER = HOME / "text_sensitivity" / "bin" / "python"
# These ask for sentence-transformers and an ONNX runtime, which the work here never imports.
WITHOUT_DEPENDENCIES = ["text_sensitivity==0.3.6", "text_explainability==0.7.2", "genbase==0.3.6", "instancelib-onnx"]
NEEDED = "six nlpaug faker yaspin instancelib plotly imodels matplotlib python-i18n srsly requests ipython lazy-load"


def prepare():
    if not PEER.exists():
        subprocess.run([sys.executable, "-m", "venv", PEER.parents[1]], check=True)
    install = [PEER, "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
    subprocess.run([*install, *NEEDED.split()], check=True)
    subprocess.run([*install, "--no-deps", *WITHOUT_DEPENDENCIES], check=True)


def measure(work, tool, *arguments):
    """Return the least of each figure in three new processes."""
    command = [sys.executable if tool == "cfcore" else PEER, HERE / "robustness_workloads.py", work, tool, *arguments]
    runs = [json.loads(output.splitlines()[-1]) for _, output in map(timed, [command] * 3)]
    return {figure: min(run[figure] for run in runs) for figure in runs[0]}


def main(data):
    prepare()
    met = []
    print("\n| Work | cfcore | Peer | Ratio | In a second call | Target |\n|---|---|---|---|---|---|")
    for label, work, peer, arguments, target in (
        ("100,000 strings of 5 to 20 characters", "strings", "text_sensitivity", [], 50),
        ("20,000 English names", "names", "text_sensitivity", [], 3),
        ("Typos in 5,000 texts", "typos", "nlpaug", [data], 1),
    ):
        ours, theirs = measure(work, "cfcore", *arguments), measure(work, peer, *arguments)
        assert ours["count"] == theirs["count"]
        first, second = (theirs[call] / ours[call] for call in ("first", "second"))
        times = f"{ours['first']:.3g} s | {peer}, {theirs['first']:.3g} s"
        print(f"| {label} | {times} | {first:.3g}x | {second:.3g}x | {target}x |", flush=True)
        met.append(first >= target)
    small, large = (measure("pattern", "cfcore", slots) for slots in ("3", "6"))
    for run in (small, large):
        print(
            f"A loop over a pattern of {run['count']:,} texts: {run['first']:.3g} s, {run['megabytes']:.1f} MB at peak"
        )
    return 0 if all(met) and large["megabytes"] < small["megabytes"] + 2 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
