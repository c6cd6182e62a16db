"""Read a 100 MB ``.ts`` file and long CSV files of two million rows, and compare time and peak memory with peers'.

``reading.py ts`` or ``reading.py long`` runs one part. aeon runs in the peers' environment of ``run.py``. Linux only.
Exits with 1 if a target is missed.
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
LONG_ROWS = 2_000_000
#: Each kind of long file: its header, and its row for a row's number and a value.
LONG = {
    "id, time, value": ("id,time,value", lambda n, x: f"{n // 1000},{n % 1000},{x:.3f}"),
    "Cases of ten steps": ("id,time,value", lambda n, x: f"{n // 10},{n % 10},{x:.3f}"),
    "With channel and label": (
        "id,channel,time,value,label",
        lambda n, x: f"{n // 1000},{'xy'[n // 500 % 2]},{n % 500},{x:.3f},{n // 1000 % 2}",
    ),
    "ISO times": (
        "id,time,value",
        lambda n, x: f"{n // 1000},2024-01-01T00:{n % 1000 // 60:02}:{n % 1000 % 60:02},{x:.3f}",
    ),
    "Quoted": ('"id","time","value"', lambda n, x: f'"{n // 1000}","{n % 1000}","{x:.3f}"'),
    "Semicolons, decimal commas": ("id;time;value", lambda n, x: f"{n // 1000};{n % 1000};{x:.4f}".replace(".", ",")),
}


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
    if tool == "pandas":
        from pandas import read_csv

        return lambda path: read_csv(path, **({"sep": ";", "decimal": ","} if "Semicolons" in path else {}))
    from cfcore import load_series

    return lambda path: load_series(path).X


def measure(tool, path):
    """Print the cost of one reading, without that of imports."""
    read = reader(tool)
    before, started = resident("VmRSS"), time.perf_counter()
    X = read(path)
    seconds, memory = time.perf_counter() - started, resident("VmHWM") - before
    values = X["value"].to_numpy() if tool == "pandas" else X
    digest = hashlib.sha256(values.tobytes()).hexdigest()
    print(json.dumps({"seconds": seconds, "memory": memory, "bytes": values.nbytes, "digest": digest}))


def fastest(pythons, path):
    """Return each tool's fastest run, cfcore's first."""
    runs = {tool: [] for tool in pythons}
    for tool in [*pythons] * ROUNDS:
        runs[tool].append(json.loads(timed([pythons[tool], __file__, tool, path], cores=1)[1]))
    ours, theirs = best = [min(each, key=lambda run: run["seconds"]) for each in runs.values()]
    assert ours["digest"] == theirs["digest"], "The two read different values."
    return best


def long_files():
    print("| Long CSV | Size | cfcore | pandas.read_csv |\n|---|---|---|---|")
    values, met = np.random.default_rng(0).uniform(0, 9, LONG_ROWS), True
    for name, (header, row) in LONG.items():
        with (path := HOME / f"{name}.csv").open("w") as file:
            file.write(f"{header}\n")
            file.writelines(f"{row(n, x)}\n" for n, x in enumerate(values))
        size, best = path.stat().st_size, fastest({"cfcore": sys.executable, "pandas": sys.executable}, path)
        path.unlink()
        cells = " | ".join(f"{run['seconds']:.1f} s, {run['memory'] / size:.1f}x" for run in best)
        print(f"| {name} | {size / 1e6:.0f} MB | {cells} |", flush=True)
        met &= best[0]["memory"] <= 6 * size
    return met


def ts_file():
    install(peers := python_of("peers"), *SERIES_PEERS)
    write(path := HOME / "reading.ts")
    print(f"{path.stat().st_size / 1e6:.0f} MB, shape {SHAPE}\n\n| Reader | Time | Peak memory |\n|---|---|---|")
    pythons = {"cfcore": sys.executable, "aeon": peers}
    ours, theirs = best = fastest(pythons, path)
    for tool, run in zip(pythons, best, strict=True):
        print(f"| {tool} | {run['seconds']:.2f} s | {run['memory'] / run['bytes']:.1f}x the array |")
    return ours["seconds"] < theirs["seconds"] and ours["memory"] <= 3 * ours["bytes"]


def main(*parts):
    HOME.mkdir(exist_ok=True)
    met = [run() for part, run in (("ts", ts_file), ("long", long_files)) if part in parts or not parts]
    return 0 if met and all(met) else 1


if __name__ == "__main__":
    sys.exit(measure(*sys.argv[1:]) if sys.argv[2:] else main(*sys.argv[1:]))
