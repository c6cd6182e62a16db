"""Read a 100 MB ``.ts`` file with cfcore and with aeon, and compare their time and peak memory.

aeon runs in the peers' environment of ``run.py``. Linux only. Exits with 1 if a target is missed.
"""

import hashlib
import json
import re
import sys
import time
from pathlib import Path

import numpy as np
from processes import HOME, SERIES_PEERS, install, python_of, timed

SHAPE = (7_000, 3, 500)
ROUNDS = 3


def write(path):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(
            "@problemName noise\n@timeStamps false\n@missing false\n@univariate false\n"
            f"@dimensions {SHAPE[1]}\n@equalLength true\n@seriesLength {SHAPE[2]}\n@classLabel true a b\n@data\n"
        )
        for case in range(SHAPE[0]):
            channels = (",".join(f"{value:.6f}" for value in channel) for channel in rng.normal(size=SHAPE[1:]))
            file.write(f"{':'.join(channels)}:{'ab'[case % 2]}\n")


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[1]) * 1024


def reader(tool):
    if tool == "aeon":
        from aeon.datasets import load_from_ts_file

        return lambda path: load_from_ts_file(path)[0]
    from cfcore import load_series

    return lambda path: load_series(path).X


def measure(tool, path):
    """Print the cost of one reading, without that of imports."""
    read = reader(tool)
    before, started = resident("VmRSS"), time.perf_counter()
    X = read(path)
    seconds, memory = time.perf_counter() - started, (resident("VmHWM") - before) / X.nbytes
    print(json.dumps({"seconds": seconds, "memory": memory, "digest": hashlib.sha256(X.tobytes()).hexdigest()}))


def main():
    install(peers := python_of("peers"), *SERIES_PEERS)
    write(path := HOME / "reading.ts")
    print(f"{path.stat().st_size / 1e6:.0f} MB, shape {SHAPE}\n\n| Reader | Time | Peak memory |\n|---|---|---|")
    pythons = {"cfcore": sys.executable, "aeon": peers}
    runs = {tool: [] for tool in pythons}
    for tool in [*pythons] * ROUNDS:
        runs[tool].append(json.loads(timed([pythons[tool], __file__, tool, path], cores=1)[1]))
    ours, theirs = best = [min(each, key=lambda run: run["seconds"]) for each in runs.values()]
    for tool, run in zip(pythons, best, strict=True):
        print(f"| {tool} | {run['seconds']:.2f} s | {run['memory']:.1f}x the array |")
    assert ours["digest"] == theirs["digest"], "The two read different values."
    return 0 if ours["seconds"] < theirs["seconds"] and ours["memory"] <= 3 else 1


if __name__ == "__main__":
    sys.exit(measure(*sys.argv[1:]) if sys.argv[1:] else main())
