"""Measure the files of results, and the time and memory to save and load them: ``result_size.py FOLDER``.

FOLDER holds ``identity_bench.csv``, ``hatecheck.csv`` and ``geneval_dev.csv``. The peer is the standard library's
``json``, on the same scores and cases as plain lists. Exits with 1 if a case changes, or a file is over 15 MB.
"""

import csv
import dataclasses
import json
import sys
import tempfile
import time
import tracemalloc
import zlib
from pathlib import Path

import numpy as np

import cfcore

MB = 1e6


def model(texts):
    """Each text gets a probability of its own, with 16 or 17 digits. That is the worst case for a file."""
    p = np.array([zlib.crc32(repr(text).encode()) / 2**32 for text in texts]) ** 1.1
    return np.column_stack([1 - p, p])


def read(path, column="text"):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[column] for row in csv.DictReader(file) if row.get("lang", "en") == "en"][:2000]


def results(folder):
    audit, texts = cfcore.CounterfactualBiasDetector().process, read(folder / "identity_bench.csv")
    long = ["\n\n".join(texts[start : start + 20]) for start in range(0, 2000, 20)]
    yield "Audit of identity_bench, 2,000 texts", audit(texts, model)
    yield "The same, joined into 100 long texts", audit(long, model)
    yield "The same, as 1,000 sentence pairs", audit(list(zip(texts[::2], texts[1::2], strict=True)), model)
    yield "Audit of HateCheck, 2,000 texts", audit(read(folder / "hatecheck.csv"), model)
    yield "Audit of MT-GenEval, in English", audit(read(folder / "geneval_dev.csv", "male"), model)
    yield "Typos in identity_bench, 2,000 texts", cfcore.invariance(texts, model, cfcore.add_typos(n=5), shrink=0)


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def memory(work):
    """Return the megabytes at the peak, and those that its answer retains."""
    tracemalloc.start()
    answer = work()
    retained, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del answer
    return peak / MB, retained / MB


def measure(save, load, path):
    return seconds(save), path.stat().st_size / MB, seconds(load), *memory(load)


def row(label, result, path):
    def save_plain():
        cases = {name: list(cells) for name, cells in result.cases.items()}
        path.write_text(json.dumps([list(map(dataclasses.asdict, result.scores)), cases]))

    peer = measure(save_plain, lambda: json.loads(path.read_bytes()), path)
    ours = measure(lambda: result.save(path), lambda: cfcore.Result.load(path), path)
    loaded = cfcore.Result.load(path).cases
    same = all(
        repr(old) == repr(new)
        for name in result.cases
        for old, new in zip(result.cases[name], loaded[name], strict=True)
    )
    figures = " | ".join(f"{mine:.3g} ({theirs:.3g})" for mine, theirs in zip(ours, peer, strict=True))
    print(f"| {label} | {len(loaded['text']):,} | {figures} |{'' if same else ' CHANGED'}", flush=True)
    return same and ours[1] <= 15


if __name__ == "__main__":
    print("Plain JSON is in brackets.\n")
    print("| Result | Cases | Save, CPU s | File MB | Load, CPU s | Peak MB | Retained MB |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        met = [row(*each, Path(scratch, "result.json")) for each in results(Path(sys.argv[1]))]
    sys.exit(0 if all(met) else 1)
