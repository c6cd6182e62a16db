"""One bias audit with one tool: ``bias_workloads.py WORK TOOL CSV``. Prints its figures as JSON.

This runs in cfcore's environment and in biaslyze's, so it imports each tool only when asked for it.
"""

import csv
import importlib
import json
import sys
import time
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

MODULES = {"cfcore": "cfcore", "biaslyze": "biaslyze.bias_detectors"}
WORK = {
    "audit": lambda texts: texts[:1000],
    # The same texts again, each made distinct, so that ten times the texts is ten times the work.
    "texts-1": lambda texts: [f"{text} 0" for text in texts[:1000]],
    "texts-10": lambda texts: [f"{text} {copy}" for copy in range(10) for text in texts[:1000]],
    "length-1": lambda texts: ["\n\n".join(texts[:300])],
    "length-10": lambda texts: ["\n\n".join(texts[:300] * 10)],
}


def audit(tool, texts, classifier):
    figures = {"rows": 0, "model": 0}

    def predict(batch):
        started = time.perf_counter()
        probabilities = classifier.predict_proba(batch)
        figures["model"] += time.perf_counter() - started
        figures["rows"] += len(batch)
        return probabilities

    started = time.perf_counter()
    detector = importlib.import_module(MODULES[tool]).CounterfactualBiasDetector()
    detector.process(texts, predict, concepts_to_consider=["gender", "religion", "ethnicity"])
    return figures | {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    work, tool, path = sys.argv[1:]
    with Path(path).open(encoding="utf-8", newline="") as file:
        texts, labels = zip(*((row["text"], int(row["label"])) for row in csv.DictReader(file)), strict=True)
    classifier = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1000)).fit(texts, labels)
    if work != "audit":  # Imports would hide how the rest grows.
        audit(tool, list(texts[:20]), classifier)
    print(json.dumps(audit(tool, WORK[work](list(texts)), classifier)))
