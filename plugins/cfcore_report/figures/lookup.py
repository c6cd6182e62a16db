"""Find the views of a result that a figure shows."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cfcore import Estimate, InputError, Intervals, Lines, Result, Score
from cfcore.toolkit import View, closest, some_of, suggest
from cfcore_report.selection import score_chart
from cfcore_report.tables.pivot import with_arrow

_CHARTS = ("intervals", "distributions", "lines", "ranks")


def select_views(result: Result, wanted: str | int | None) -> list[View]:
    """Return the views to stack in one figure. Each `Lines` among them has at most one of its figures."""
    if wanted is None:
        charts = [view for view in result.views if view.kind in _CHARTS] or result.views
        return [_single_figures(charts[0])[0]] if charts else list(_score_charts(result))
    if isinstance(wanted, int):
        return _of_query(result, wanted)
    views, families = _by_name(result.views), _families(result.scores)
    names = [*views, *families]
    name = wanted if wanted in names else next((each for each in names if each.casefold() == wanted.casefold()), wanted)
    if name in views:
        return [views[name]]
    if name in families:
        return [score_chart(name, families[name])]
    if re.fullmatch(r"[0-9]{1,18}", wanted):
        return _of_query(result, int(wanted))
    # Hundreds of queries would crowd the other names out of the list.
    meant = closest(wanted, names)
    choices = [each for each in names if each == meant or each not in views or _query(views[each]) is None]
    queries = " A number picks a query." * (len(choices) < len(names))
    raise InputError(f"There is no view or score named {wanted!r}. {suggest(wanted, choices)}{queries}")


def _single_figures(view: View) -> list[View]:
    """Split a `Lines` into a view for each of its figures."""
    if not isinstance(view, Lines) or not view.figures:
        return [view]
    alone = len(view.figures) == 1 and view.query is not None
    return [
        dataclasses.replace(
            view,
            title=view.title if alone or name in view.title else f"{view.title}: {name}",
            figures={name: panels},
            query=_number_in(name) if view.query is None else view.query,
        )
        for name, panels in view.figures.items()
    ]


def _number_in(name: str) -> int | None:
    """Results stored before views had a `query` give its number only in a figure's name."""
    return int(named[1]) if (named := re.match(r"Query ([0-9]+)(:|$)", name)) else None


def _by_name(views: Sequence[View]) -> dict[str, View]:
    """Name each view by its title, with a number if that repeats, and each figure of a `Lines` by its own name."""
    named: dict[str, View] = {}
    seen: Counter[str] = Counter()
    parts = list(map(_single_figures, views))
    for view, own in zip(views, parts, strict=True):
        seen[view.title] += 1
        named[view.title + f" ({seen[view.title]})" * (seen[view.title] > 1)] = own[0]
    for part in (part for own in parts if len(own) > 1 for part in own if isinstance(part, Lines)):
        named.setdefault(next(iter(part.figures)), part)
    return named


def _query(view: View) -> int | None:
    return view.query if isinstance(view, Lines) else None


def _of_query(result: Result, number: int) -> list[View]:
    parts = [(_query(part), part) for view in result.views for part in _single_figures(view)]
    if views := [part for query, part in parts if query == number]:
        return views
    held = sorted({query for query, _ in parts if query is not None})
    which = f"It holds the queries {some_of(_runs(held), 200)}." if held else "It holds none of any query."
    raise InputError(f"The result holds no view of query {number}. {which}")


def _runs(numbers: Sequence[int]) -> list[str]:
    held = set(numbers)
    firsts, lasts = ([each for each in numbers if each + step not in held] for step in (-1, 1))
    return [f"{first} to {last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)]


def _families(scores: Iterable[Score]) -> dict[str, list[Score]]:
    families: dict[str, list[Score]] = {}
    for score in scores:
        if not score.name.startswith("_"):
            families.setdefault(score.name, []).append(score)
    return families


def _score_charts(result: Result) -> Iterator[Intervals]:
    """Chart the main scores. Those from 0 to 1 that have no groups share an axis, and any other has its own."""
    families = _families(score for score in result.scores if score.headline) or _families(result.scores)
    if not families:
        raise InputError("The result has no view or score to draw.")
    lone = (scores[0] for scores in families.values() if len(scores) == 1 and not scores[0].group)
    if shares := {score.name: score for score in lone if not score.defined or 0 <= score.value <= 1}:
        estimates = [Estimate.of(score, with_arrow(score)) for score in shares.values()]
        yield Intervals(result.name, estimates, include=[0, 1])
    yield from (score_chart(name, scores) for name, scores in families.items() if name not in shares)
