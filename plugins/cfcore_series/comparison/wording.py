"""What a comparison says in words."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cfcore.errors import counted, some_of
from cfcore.result import Finding
from cfcore_series.comparison.analysis import Analysis
from cfcore_series.comparison.rank_tests import data_sets_needed
from cfcore_series.explanations import CRASHED


def summary(analysis: Analysis, seeds: int) -> Iterator[str]:
    methods, marks = analysis.methods, analysis.marks
    aside = ", apart from those set aside" * any(each.idle for each in marks)
    common, given = sum(int(each.common.sum()) for each in marks), sum(len(each.common) for each in marks)
    yield (
        f"{counted(len(methods), 'method')} on {counted(len(analysis.datasets), 'data set')}, with "
        f"{counted(seeds, 'seed')}. Quality rests on the {common} of {given} queries that every method solved{aside}."
    )
    if len(methods) < 2:
        return
    weighted, validity = analysis.weighting.scores, analysis.columns["validity"].values.mean(axis=0)
    if weighted.max() > 0:
        first = np.flatnonzero(weighted == weighted.max())
        names, share = " and ".join(methods[at] for at in first), analysis.first_shares[first].sum()
        sentence = f"{names} {'is' if len(first) == 1 else 'tie for'} first by the weighted score."
        sentence += f" That holds for {share:.0%} of all weightings." * (len(analysis.weights) > 1 and len(first) == 1)
        if (least := validity[first].min()) < validity.max() - 1e-9:
            sentence += (
                f" But its validity is {least:.3g}, and that of {methods[validity.argmax()]} {validity.max():.3g}."
            )
        yield sentence
    needed = data_sets_needed(len(methods))
    if short := [name for name, tests in analysis.tests.items() if tests.n < needed]:
        where = f" on {some_of(short, 5)}" * (len(analysis.datasets) >= needed)
        yield f"There are too few data sets for any pair to differ significantly{where}: these methods need {needed}."
    elif not any(pair.significant for tests in analysis.tests.values() for pair in tests.pairs):
        yield "No difference between two methods is significant."


def findings(analysis: Analysis, crashes: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """Crashes come first, as they can explain the rest."""
    for method, causes in crashes.items():
        if causes:
            examples = [f"{count} x {cause.removeprefix(CRASHED)}" for cause, count in Counter(causes).most_common(3)]
            message = f"{method} crashed {counted(len(causes), 'time')}. Those queries count as unsolved:"
            yield Finding("crashes", {"method": method}, f"{method} crashed", message, examples)
    for each in analysis.marks:
        if 2 * (common := int(each.common.sum())) < len(each.common):
            rivals = [method for method in analysis.methods if method not in each.idle] or analysis.methods
            weakest = min(rivals, key=lambda method: each.scores[method]["validity"].value)
            message = (
                f"On {each.block}, only {common} of {len(each.common)} queries were solved by every method, so its "
                f"quality scores rest on little. {weakest} solved the fewest of those not set aside."
            )
            yield Finding("common_queries", each.block.group, f"few queries on {each.block}", message)
    for name, tests in analysis.tests.items():
        for pair in (pair for pair in tests.pairs if pair.significant):
            first, second = analysis.methods[pair.first], analysis.methods[pair.second]
            title = (
                f"{first} beats {second} on {name}"
                if pair.winner == pair.first
                else f"{second} beats {first} on {name}"
            )
            message = f"{title} (Holm-adjusted p = {pair.p:.2g}, over {tests.n} data sets)."
            yield Finding("wilcoxon", {"metric": name, "method": first, "versus": second}, title, message)


def notes(analysis: Analysis) -> Iterator[str]:
    for each in analysis.marks:
        yield from (f"{each.block}: {note}" for note in each.notes)
        for method in each.idle:
            yield f"{each.block}: {method} solved no query with all seeds. It is set aside, and ranks last on quality."
    for name, column in analysis.columns.items():
        if column.better is None:
            yield f"{name} has no better direction, so it is not ranked."
            continue
        if lacking := list(itertools.compress(analysis.datasets, ~column.rankable)):
            yield f"{name} lacks values on {some_of(lacking, 5)}. The tests leave that out, and in the ranking all tie."
        undefined = (np.isnan(column.values) & ~column.idle)[column.rankable].any(axis=0)
        for method in itertools.compress(analysis.methods, np.ravel(undefined)):
            yield f"{method} ranks last on {name} where that is undefined for it."
