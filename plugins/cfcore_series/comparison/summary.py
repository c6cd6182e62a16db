"""The summary, findings and notes of a comparison."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cfcore import Finding
from cfcore.toolkit import counted, some_of
from cfcore_series.comparison.analysis import NONE_IN_COMMON, Analysis
from cfcore_series.comparison.scoring import MODEL_ROWS, BlockScores
from cfcore_series.explanation.explanations import CRASHED


def summary(analysis: Analysis, seeds: int) -> Iterator[str]:
    methods, blocks = analysis.methods, analysis.blocks
    aside = ", apart from those set aside" * any(each.idle for each in blocks)
    common, given = sum(int(each.common.sum()) for each in blocks), sum(len(each.common) for each in blocks)
    seeded = f", with {counted(seeds, 'seed')}" * (seeds > 0)
    yield (
        f"{counted(len(methods), 'method')} on {counted(len(analysis.datasets), 'data set')}{seeded}. "
        f"Quality rests on the {common} of {given} queries that every method solved{aside}."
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
    yield from _significance(analysis)


def _significance(analysis: Analysis) -> Iterator[str]:
    """Say where no pair could have passed, so that nobody reads it as evidence that the methods are alike."""
    tests = analysis.tests
    short = [name for name, own in tests.items() if own.n < own.needed]
    tied = [name for name, own in tests.items() if name not in short and 0 < own.most_untied < own.needed]
    if len(short) < len(tests) and not any(pair.significant for own in tests.values() for pair in own.pairs):
        yield "No difference between two methods is significant."
    if short:
        where = f" on {some_of(short, 5)}" * (len(short) < len(tests))
        needed = max(tests[name].needed for name in short)
        yield f"There are too few data sets for any pair to differ significantly{where}: these methods need {needed}."
    if tied:
        counts = [f"{name} (at most {tests[name].most_untied}, of {tests[name].needed} needed)" for name in tied]
        yield f"Ties leave too few data sets for any pair to differ significantly on {some_of(counts, 5)}."


def findings(analysis: Analysis, crashes: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """Crashes come first, as they can explain the rest."""
    for method, causes in crashes.items():
        if causes:
            examples = [f"{count} x {cause.removeprefix(CRASHED)}" for cause, count in Counter(causes).most_common(3)]
            message = f"{method} crashed {counted(len(causes), 'time')}. Those queries count as unsolved:"
            yield Finding("crashes", {"method": method}, f"{method} crashed", message, examples)
    for each in analysis.blocks:
        if 2 * (common := int(each.common.sum())) < len(each.common):
            rivals = [method for method in analysis.methods if method not in each.idle] or analysis.methods
            weakest = min(rivals, key=lambda method: each.solved[method].sum())
            message = (
                f"On {each.block}, only {common} of {len(each.common)} queries were solved by every method, so its "
                f"quality scores rest on little. {weakest} solved the fewest of those not set aside."
            )
            yield Finding("common_queries", each.block.group, f"few queries on {each.block}", message)
    for name, tests in analysis.tests.items():
        for pair in (pair for pair in tests.pairs if pair.significant):
            loser = pair.second if pair.winner == pair.first else pair.first
            title = f"{pair.winner} beats {loser} on {name}"
            ties = f", of which {tests.n - pair.untied} tied" * (pair.untied < tests.n)
            message = f"{title} (Holm-adjusted p = {pair.p:.2g}, over {tests.n} data sets{ties})."
            yield Finding("wilcoxon", {"metric": name, "method": pair.first, "versus": pair.second}, title, message)


def notes(analysis: Analysis) -> Iterator[str]:
    yield from (f"{each.block}: {note}" for each in analysis.blocks for note in each.block.notes)
    for each in analysis.blocks:
        yield from _evaluator_notes(each)
        for method in each.idle:
            yield f"{each.block}: {method} solved no query with all seeds. It is set aside, and ranks last on quality."
    yield from _on_precomputed(analysis.blocks)
    for name, places, methods, reason in undefined_scores(analysis):
        yield f"{name} is undefined for {methods} on {places}: {reason}."
    for name, column in analysis.columns.items():
        if column.better is None:
            yield f"{name} has no better direction, so it is not ranked."
            continue
        empty = np.ravel(np.isnan(column.values).all(axis=1) & ~column.unmeasured.all(axis=1))
        if lacking := list(itertools.compress(analysis.datasets, empty)):
            yield f"{name} lacks values on {some_of(lacking, 5)}. Ranks, tests and weights leave it out there."
        if absent := list(itertools.compress(analysis.methods, np.ravel(column.unmeasured.any(axis=0)))):
            weighed = " Where it is unknown, it has no weight for any method." * (name in analysis.weights)
            if name in analysis.tests or weighed:
                yield f"The ranks and tests of {name} leave out {some_of(absent, 5)}.{weighed}"
        undefined = (np.isnan(column.values) & ~column.idle)[column.rankable].any(axis=0)
        for method in itertools.compress(analysis.methods, np.ravel(undefined)):
            yield f"{method} ranks last on {name} where that is undefined for it."


def _evaluator_notes(outcome: BlockScores) -> Iterator[str]:
    """Give each note once, and say whom it is about unless that is every method."""
    scored = [method for method in outcome.ranked if method not in outcome.idle]
    about: dict[str, list[str]] = {}
    for method, entry in outcome.ranked.items():
        for note in dict.fromkeys(entry.notes + outcome.own[method].notes):
            about.setdefault(note, []).append(method if note in entry.notes else f"{method} on its own queries")
    for note, methods in about.items():
        whom = "" if len(methods) >= len(scored) else f" ({some_of(methods, 5)})"
        yield f"{outcome.block}{whom}: {note}"


def _on_precomputed(blocks: Sequence[BlockScores]) -> Iterator[str]:
    for method in blocks[0].block.answers:
        if any(not np.isnan(each.block.answers[method].seconds).all() for each in blocks):
            yield f"The costs of {method} came with its answers, and were not measured in this run."
        if any(each.block.problem.budget and MODEL_ROWS in each.unmeasured[method] for each in blocks):
            yield f"{method} is not held to the budget, as its model rows are unknown."


def undefined_scores(analysis: Analysis) -> Iterator[tuple[str, str, str, str]]:
    """Yield a score's name, where and for whom it is undefined, and why; unless there was no query to score."""
    places: dict[tuple[str, str, str], list[str]] = {}
    for name, each in itertools.product(analysis.columns, analysis.blocks):
        scored = [method for method in analysis.methods if method not in each.idle]
        by_reason: dict[str, list[str]] = {}
        for method in scored:
            score = analysis.block_score(each, method, name)
            if score.reason == NONE_IN_COMMON:
                score = analysis.block_score(each, method, name, own=True)
            if not score.defined:
                by_reason.setdefault(score.reason or "the metric gave no value", []).append(method)
        for reason, methods in by_reason.items():
            whom = "every method" if len(methods) == len(scored) > 1 else ", ".join(methods)
            places.setdefault((name, whom, reason), []).append(str(each.block))
    for (name, whom, reason), blocks in places.items():
        yield name, "every data set" if len(blocks) == len(analysis.blocks) > 1 else some_of(blocks, 5), whom, reason
