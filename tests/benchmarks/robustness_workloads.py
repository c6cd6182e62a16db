"""One piece of work with one tool: ``robustness_workloads.py WORK TOOL [CSV]``. Prints its figures as JSON.

This runs in cfcore's environment and in the peers', so it imports each tool only when asked for it.
"""

import csv
import importlib
import itertools
import json
import resource
import sys
import time
from pathlib import Path


def strings(tool):
    generator = importlib.import_module(tool).RandomString
    return lambda: generator().generate_list(100_000, min_length=5, max_length=20)


def names(tool):
    generator = importlib.import_module(tool).RandomName
    return lambda: generator(languages=["en"]).generate_list(20_000)


def typos(tool, path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        sentences = [row["text"] for row in itertools.islice(csv.DictReader(file), 5000)]
    if tool == "nlpaug":
        augmenter = importlib.import_module("nlpaug.augmenter.char").KeyboardAug
        return lambda: augmenter().augment(sentences)
    add_typos = importlib.import_module(tool).add_typos
    return lambda: list(map(list, map(add_typos(), sentences)))


def pattern(tool, slots):
    texts = importlib.import_module(tool).from_pattern("{first_name} " * int(slots), n=10)
    return lambda: range(sum(1 for _ in texts))


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    work = {"strings": strings, "names": names, "typos": typos, "pattern": pattern}[name](*arguments)
    started = time.perf_counter()
    figures = {"count": len(work()), "seconds": time.perf_counter() - started}
    print(json.dumps(figures | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
