"""Measure how group_fairness grows with its groups, and its speed beside fairlearn's MetricFrame: ``fairness.py``.

Times are CPU seconds, the least of three runs. Exits with 1 if a target is missed.
"""

import contextlib
import gc
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from fairlearn import metrics as fairlearn

from cfcore import ExpectationError, group_fairness

MAX_GROWTH = 12
RATES = {
    "selection_rate": fairlearn.selection_rate,
    "tpr": fairlearn.true_positive_rate,
    "fpr": fairlearn.false_positive_rate,
}


def data(groups, rows):
    """Two attributes, whose intersections differ in size."""
    rng = np.random.default_rng(0)
    codes = np.concatenate([np.arange(groups), (groups * rng.random(rows - groups) ** 2).astype(int)])
    y = rng.integers(2, size=rows)
    scores = 0.3 * y + 0.7 * rng.random(rows)
    return y, (scores > 0.5).astype(int), {"job": codes % 100, "town": codes // 100}, scores


def timed(function, *arguments, **keywords):
    gc.collect()
    started = time.process_time()
    value = function(*arguments, **keywords)
    return time.process_time() - started, value


def expect(result):
    with contextlib.suppress(ExpectationError):
        result.expect(tpr={"min": 0.5})


def user_path(inputs, folder):
    seconds, result = timed(group_fairness, *inputs)
    return {
        "call": seconds,
        "expect": timed(expect, result)[0],
        "save": timed(result.save, folder / "result.json")[0],
        "report": timed(result.report, io.StringIO())[0],
        "page": timed(result.dashboard, folder / "report.html", open=False)[0],
    }


def measure(groups, rows, folder):
    """The call without scores is timed too, but is no part of the total."""
    inputs = data(groups, rows)
    runs = [{"call, no AUCs": timed(group_fairness, *inputs[:3])[0], **user_path(inputs, folder)} for _ in range(3)]
    least = {step: min(run[step] for run in runs) for step in runs[0]}
    return least | {"all": sum(least.values()) - least["call, no AUCs"]}


def beside_fairlearn(groups, rows):
    y, predicted, attributes, _ = data(groups, rows)
    ours, result = timed(group_fairness, y, predicted, attributes)
    theirs, frame = timed(
        fairlearn.MetricFrame, metrics=RATES, y_true=y, y_pred=predicted, sensitive_features=attributes
    )
    assert np.isclose(result["demographic_parity_difference"], frame.difference()["selection_rate"])
    print(f"\n{groups:,} groups, {rows:,} rows: {ours:.3g} s for every rate and gap, with intervals.")
    print(f"MetricFrame, for three rates without intervals: {theirs:.3g} s, or {theirs / ours:.3g} times as long.")
    return ours < theirs


def main():
    with tempfile.TemporaryDirectory() as name:
        user_path(data(100, 1000), Path(name))  # Imports.
        large = measure(10_000, 100_000, Path(name))
        smaller = [measure(1000, rows, Path(name)) for rows in (10_000, 100_000)]
    print("| Step | 10,000 groups, 100,000 rows | Against a tenth of both | Against a tenth of the groups |")
    print("|---|---|---|---|")
    for step, seconds in large.items():
        print(f"| {step} | {seconds:.3g} s |", *(f"{seconds / small[step]:.3g}x |" for small in smaller))
    linear = all(
        large[step] <= MAX_GROWTH * small[step] for step in ("call, no AUCs", "call", "all") for small in smaller
    )
    return 0 if beside_fairlearn(1000, 10_000) and linear else 1


if __name__ == "__main__":
    sys.exit(main())
