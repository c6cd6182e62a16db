"""The tables and charts of a comparison's report."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cfcore import Estimate, Intervals, Ranks, Score, Table
from cfcore.toolkit import View
from cfcore_series.comparison.analysis import Analysis, Column
from cfcore_series.comparison.rank_tests import LEVEL, round_significant
from cfcore_series.comparison.summary import undefined_scores
from cfcore_series.evaluation.views import better_caption, with_arrow

_CHARTED_BLOCKS = 12
_NOT_RANKED = "The queries differ between methods, and skipping hard ones can look good, so nothing here is ranked."


def describe(analysis: Analysis) -> Iterator[View]:
    yield _standings(analysis)
    if differ := _own_queries_differ(analysis):
        yield _own_standings(analysis)
    yield _overview(analysis)
    yield _by_block(analysis)
    if differ:
        yield _own_by_block(analysis)
    if undefined := list(map(list, undefined_scores(analysis))):
        yield Table("Undefined scores", ["score", "on", "for", "because"], undefined)
    yield from _controls(analysis)
    yield from _sensitivity(analysis)
    if len(analysis.methods) > 1:
        yield _fronts(analysis)
    if len(analysis.methods) > 1 and len(analysis.datasets) > 1:
        yield from _diagrams(analysis)
        yield _mean_ranks(analysis)
        yield _tests(analysis)
    for name, column in analysis.columns.items() if len(analysis.blocks) <= _CHARTED_BLOCKS else ():
        estimates = [
            Estimate.of(analysis.block_score(each, method, name), each.block, method)
            for each in analysis.blocks
            for method in analysis.methods
        ]
        yield Intervals(name, estimates, better_caption(column.better), include=[0])


def _own_queries_differ(analysis: Analysis) -> bool:
    return any((solved & ~each.common).any() for each in analysis.blocks for solved in each.solved.values())


def _format_number(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def _rows(analysis: Analysis, scores: Sequence[Sequence[Score]]) -> tuple[list[list[str]], list[tuple[int, int]]]:
    """Format a score for each method and metric, and find the best of each metric. A tie of all has none."""
    values = round_significant(np.array([[each.value for each in row] for row in scores]))
    best = []
    for at, (column, own) in enumerate(zip(analysis.columns.values(), values.T, strict=True)):
        if column.better and not np.isnan(own).all():
            winners = own == (np.nanmax(own) if column.better == "higher" else np.nanmin(own))
            rivals = ~np.isnan(own) | ~column.unmeasured.any()  # Nothing beats a cost that is unknown.
            best += [(int(row), at) for row in np.flatnonzero(winners & ~winners[rivals].all())]
    return [list(map(_format_number, row)) for row in values], best


def _headers(columns: Mapping[str, Column]) -> list[str]:
    return [with_arrow(name, column.better) for name, column in columns.items()]


def _standings(analysis: Analysis) -> Table:
    weighted = analysis.weighting.scores
    order = np.argsort(-weighted, kind="stable")
    cells, best = _rows(
        analysis, [[analysis.overall_score(analysis.methods[at], name) for name in analysis.columns] for at in order]
    )
    rows = [
        ["weighted score ↑", *(_format_number(weighted[at]) for at in order)],
        ["share of weightings won ↑", *(f"{analysis.first_shares[at]:.0%}" for at in order)],
        ["Pareto front", *("no" if analysis.dominated_by[None][at] else "yes" for at in order)],
    ]
    bold = [(len(rows) + score, method + 1) for method, score in best]
    rows += map(list, zip(_headers(analysis.columns), *cells, strict=True))
    caption = (
        "Means over the data sets, with the best in bold. Validity counts all queries, and the rest only the "
        f"{sum(each.common.sum() for each in analysis.blocks)} that every method solved. "
        f"{'' if _own_queries_differ(analysis) else 'No method solved any other. '}"
        f"The weighted score and the Pareto front rest on {', '.join(dict.fromkeys(['validity', *analysis.weights]))}."
    )
    return Table("Standings", ["score", *(analysis.methods[at] for at in order)], rows, bold, caption, headline=True)


def _overview(analysis: Analysis) -> Intervals:
    """Chart the weighted score, and those of its parts that share its scale. It is a comparison's main figure."""
    methods, (block, *others) = analysis.methods, analysis.blocks
    estimates = [
        Estimate("weighted score ↑", value, series=method)
        for method, value in zip(methods, analysis.weighting.scores.tolist(), strict=True)
    ]
    for name in (name for name in dict.fromkeys(["validity", *analysis.weights]) if name in analysis.columns):
        scores = [
            analysis.overall_score(method, name) if others else analysis.block_score(block, method, name)
            for method in methods
        ]
        if all(0 <= score.value <= 1 for score in scores if score.defined):
            label = with_arrow(name, analysis.columns[name].better)
            estimates += (Estimate.of(score, label, score.group["method"]) for score in scores)
    caption = (
        f"{'Means over the data sets' if others else 'With 95% intervals'}. An arrow points the better way. "
        "Validity and the weighted score count all queries, and the rest only those that every method solved."
    )
    return Intervals("Scores from 0 to 1", estimates, caption=caption, include=[0, 1])


def _own_standings(analysis: Analysis) -> Table:
    methods = [analysis.methods[at] for at in np.argsort(-analysis.weighting.scores, kind="stable")]
    given = sum(len(each.common) for each in analysis.blocks)
    rows = [[f"n, of {given}", *(str(sum(each.solved[one].sum() for each in analysis.blocks)) for one in methods)]]
    for name, header in zip(analysis.own_columns, _headers(analysis.own_columns), strict=True):
        rows.append([header, *(_format_number(analysis.overall_score(one, name, own=True).value) for one in methods)])
    caption = f"Means over the data sets, on the n queries that each method solved. {_NOT_RANKED}"
    return Table("On each method's own queries", ["on its own queries", *methods], rows, [], caption, headline=True)


def _own_by_block(analysis: Analysis) -> Table:
    rows = []
    for each in analysis.blocks:
        for method, solved in each.solved.items():
            values = (analysis.block_score(each, method, name, own=True).value for name in analysis.own_columns)
            rows.append([str(each.block), f"{solved.sum()} of {len(solved)}", method, *map(_format_number, values)])
    headers = ["data set", "n", "method", *_headers(analysis.own_columns)]
    caption = f"n is how many queries the method solved, of those that it was given. {_NOT_RANKED}"
    return Table("By data set, on each method's own queries", headers, rows, caption=caption)


def _controls(analysis: Analysis) -> Iterator[Table]:
    rates: dict[tuple[str, str], dict[str, str]] = {}
    for each in analysis.blocks:
        for rate in each.control_rates():
            place = f"{each.block}, {rate.group['method']}" if "method" in rate.group else str(each.block)
            rates.setdefault((rate.group["metric"], place), {})[rate.group["control"]] = _format_number(rate.value)
    if kinds := list(dict.fromkeys(kind for own in rates.values() for kind in own)):
        rows = [[*key, *(own.get(kind, "-") for kind in kinds)] for key, own in rates.items()]
        caption = "The share of each kind of series that passes. Real ones should, and corrupted ones should not."
        yield Table("Pass rates on controls", ["score", "data set", *kinds], rows, caption=caption)


def _by_block(analysis: Analysis) -> Table:
    rows: list[list[str]] = []
    bold: list[tuple[int, int]] = []
    for each in analysis.blocks:
        scores = [
            [analysis.block_score(each, method, name) for name in analysis.columns] for method in analysis.methods
        ]
        cells, best = _rows(analysis, scores)
        bold += [(len(rows) + row, column + 3) for row, column in best]
        n = f"{each.common.sum()} of {len(each.common)}"
        rows += [[str(each.block), n, method, *own] for method, own in zip(analysis.methods, cells, strict=True)]
    caption = "n is how many queries every method solved, of those that each was given. Seeds are averaged."
    return Table("By data set", ["data set", "n", "method", *_headers(analysis.columns)], rows, bold, caption)


def _sensitivity(analysis: Analysis) -> Iterator[View]:
    weighting = analysis.weighting
    if len(analysis.weights) < 2 or len(analysis.methods) < 2:
        return
    shares = [Estimate(*pair) for pair in zip(analysis.methods, analysis.first_shares.tolist(), strict=True)]
    yield Intervals("Who wins under other weights", shares, "share of all weightings", include=[0, 1])
    rows = []
    for at, name in enumerate(analysis.weights):
        (low, below), (high, above) = weighting.crossing(at, 0), weighting.crossing(at, 1)
        names = ["" if rival is None else analysis.methods[rival] for rival in (below, above)]
        rows.append([name, f"{weighting.weights[at]:.2f}", f"{low:.2f} to {high:.2f}", *names])
    winner = analysis.methods[weighting.scores.argmax()]
    headers = ["score", "weight", f"{winner} is first from", "below that", "above that"]
    caption = "One weight moves, and the others keep their ratios."
    yield Table("Sensitivity to each weight", headers, rows, caption=caption)


def _fronts(analysis: Analysis) -> Table:
    rows = [
        [name, *(f"behind {', '.join(rivals)}" if rivals else "on it" for rivals in analysis.dominated_by[name])]
        for name in analysis.datasets
    ]
    caption = "A method is behind another that is nowhere worse and somewhere better. The standings use mean ranks."
    return Table("Pareto front by data set", ["data set", *analysis.methods], rows, caption=caption)


def _mean_ranks(analysis: Analysis) -> Table:
    rows = []
    for name, tests in analysis.tests.items():
        ranks = {method: f"{rank:.2f}" for method, rank in zip(tests.methods, tests.mean_ranks, strict=True)}
        rows.append([name, str(tests.n), *(ranks.get(method, "-") for method in analysis.methods)])
    return Table("Mean ranks", ["score", "data sets", *analysis.methods], rows, caption="1 is best.")


def _tests(analysis: Analysis) -> Table:
    rows = []
    for name, tests in analysis.tests.items():
        friedman = [f"{tests.friedman.p:.2g}", tests.friedman.distribution] if tests.friedman else ["", ""]
        for pair in tests.pairs:
            outcome = [str(tests.n - pair.untied), f"{pair.raw_p:.2g}", f"{pair.p:.2g}", pair.winner * pair.significant]
            rows.append([name, str(tests.n), *friedman, pair.first, pair.second, *outcome])
    headers = ["score", "data sets", "Friedman p", "from", "method", "versus", "ties", "Wilcoxon p", "Holm p", "better"]
    caption = (
        f"A method is named as better only if Friedman's p and the Holm-adjusted p are below {LEVEL}. "
        "Wilcoxon's p is exact, and leaves out the data sets on which the two tie."
    )
    return Table("Rank tests", headers, rows, caption=caption)


def _diagrams(analysis: Analysis) -> Iterator[Ranks]:
    for name, tests in analysis.tests.items():
        caption = f"Mean ranks over {tests.n} data sets. A bar joins methods that the tests cannot tell apart."
        if tests.most_untied < tests.needed:
            caption += f" They never can unless some pair differs on at least {tests.needed}."
        mean_ranks = dict(zip(tests.methods, tests.mean_ranks.tolist(), strict=True))
        yield Ranks(f"Critical differences: {name}", mean_ranks, tests.cliques(), caption)
