"""Measure the bias audit beside biaslyze in one run, and how its time grows: ``bias.py CSV``.

The file has the columns ``text`` and ``label``. biaslyze needs Python 3.10 and a spaCy model, so micromamba builds
its environment in ``.benchmarks/``. Exits with 1 if a target is missed.
"""

import json
import subprocess
import sys

from processes import HERE, install, python_of, timed

PEER = python_of("biaslyze")


def prepare():
    if not PEER.exists():
        packages = ["python=3.10", "pip", "numpy<2", "spacy-model-en_core_web_sm"]
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", PEER.parents[1], "-c", "conda-forge", *packages], check=True
        )
    install(PEER, ["biaslyze==0.1.0", "numpy<2"])


def measure(work, tool, data):
    """Return the fastest of three new processes."""
    command = [sys.executable if tool == "cfcore" else PEER, HERE / "bias_workloads.py", work, tool, data]
    runs = [json.loads(output.splitlines()[-1]) | {"process": took} for took, output in map(timed, [command] * 3)]
    return min(runs, key=lambda run: run["seconds"])


def main(data):
    prepare()
    ours, theirs = measure("audit", "cfcore", data), measure("audit", "biaslyze", data)
    for run in (ours, theirs):
        run["outside"] = run["seconds"] - run["model"]
    print("\n| | cfcore | biaslyze | Ratio |\n|---|---|---|---|")
    for label, key, form in (
        ("Import and audit", "seconds", "{:.3g} s"),
        ("Of that, outside the model", "outside", "{:.3g} s"),
        ("Model rows", "rows", "{:,}"),
        ("The whole process, with fitting the model", "process", "{:.3g} s"),
    ):
        print(f"| {label} | {form.format(ours[key])} | {form.format(theirs[key])} | {theirs[key] / ours[key]:.2g}x |")
    growth = []
    for work, label in (("texts", "Ten times the texts"), ("length", "One text ten times as long")):
        small, large = (measure(f"{work}-{size}", "cfcore", data)["seconds"] for size in (1, 10))
        growth.append(large / small)
        print(f"{label}: {small:.3g} s to {large:.3g} s, {growth[-1]:.1f}x", flush=True)
    return 0 if theirs["seconds"] >= 30 * ours["seconds"] and max(growth) <= 12 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
