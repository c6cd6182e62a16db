"""Arrange chosen scores as one table for a paper, with intervals, direction arrows and the best method in bold."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence

from cfcore import Score
from cfcore_report.formatting import number
from cfcore_report.tables.grid import Cell, Grid

#: The key of a score's group that names its method. Scores that differ in nothing else are rivals.
METHOD = "method"
#: The keys that say where methods were compared.
_SETTING = ("dataset", "model")
#: Ends the name of a score on the queries that each method solved itself. Skipping hard ones must not look best.
_OWN = "_own"
#: Stands for a key that a score's group lacks.
_ALL = "all"

#: A group without its method, as sorted keys and values.
_Place = tuple[tuple[str, str], ...]


def with_arrow(score: Score) -> str:
    return score.name + {"higher": " ↑", "lower": " ↓", None: ""}[score.better]


def pivot(title: str, scores: Sequence[Score], digits: int | None, scores_across: bool) -> Grid:
    """Tabulate `scores` in their order, in a section for each group.

    scores_across: whether each score is a column and each method a row. Otherwise it is the other way round.
    """
    scores, setting = _without_sole_setting(_with_distinct_labels(scores))
    keys = list(dict.fromkeys(key for score in scores for key in score.group if key != METHOD))
    has_methods = any(METHOD in score.group for score in scores)
    arrows = {score.name: with_arrow(score) for score in scores if score.better}
    # A score without a direction, such as a control, stands with the others of its name.
    names = {
        score.identity: with_arrow(score) if score.better else arrows.get(score.name, score.name) for score in scores
    }
    rivals: dict[tuple[_Place, str], list[Score]] = {}
    for score in scores:
        rivals.setdefault((_place(score), score.name), []).append(score)

    sections: dict[_Place, dict[str, dict[str, Cell]]] = {}
    for (place, _), own in rivals.items():
        for score, is_best in zip(own, _best(own, digits), strict=True):
            method, name = score.group.get(METHOD, _ALL if has_methods else "value"), names[score.identity]
            row, column = (method, name) if scores_across else (name, method)
            sections.setdefault(place, {}).setdefault(row, {})[column] = _cell(score, digits, is_best)
    if has_methods and () in sections:  # The means over data sets go last.
        sections[()] = sections.pop(())

    columns = list(dict.fromkeys(column for rows in sections.values() for row in rows.values() for column in row))
    if scores_across:
        columns.sort(key=list(names.values()).index)
    stub = [METHOD] * has_methods if scores_across else ["score"]
    rows = [
        [
            *(Cell(dict(place).get(key, _ALL)) for key in keys),
            *[Cell(label)] * len(stub),
            *(cells.get(column, Cell("")) for column in columns),
        ]
        for place, section in sections.items()
        for label, cells in section.items()
    ]
    headers = [*keys, *stub, *columns]
    # Where some values have an interval after them, it is their left ends that line up.
    right = [at >= len(keys + stub) and not any(row[at].aside for row in rows) for at in range(len(headers))]
    starts = list(itertools.accumulate(map(len, sections.values())))[:-1]
    caption = _caption(setting, scores, any(cell.bold for row in rows for cell in row))
    return Grid(title, caption, headers, rows, right, starts if has_methods and len(rows) > len(sections) else ())


def _with_distinct_labels(scores: Sequence[Score]) -> list[Score]:
    """Turn the values of groups into text. A string is quoted if it would read as the overall score, or as a number."""
    taken = {(key, str(value)) for score in scores for key, value in score.group.items() if not isinstance(value, str)}

    def label(key: str, value: object) -> str:
        return f'"{value}"' if isinstance(value, str) and (value == _ALL or (key, value) in taken) else str(value)

    return [
        dataclasses.replace(score, group={key: label(key, value) for key, value in score.group.items()})
        for score in scores
    ]


def _place(score: Score) -> _Place:
    return tuple(sorted((key, value) for key, value in score.group.items() if key != METHOD))


def _without_sole_setting(scores: Sequence[Score]) -> tuple[Sequence[Score], list[str]]:
    """Take a data set or model out of the groups if it is the only one, and return phrases that name those.

    The mean over a single data set repeats that data set's score, so the one with the interval stands for both.
    """
    phrases = []
    for key in _SETTING:
        if len(values := {score.group[key] for score in scores if key in score.group}) != 1:
            continue
        merged: dict[tuple[str, str], Score] = {}
        for score in scores:
            own = dataclasses.replace(score, group={name: each for name, each in score.group.items() if name != key})
            twin = merged.setdefault(own.identity, own)
            if (twin.defined or own.defined) and not math.isclose(twin.value, own.value, rel_tol=1e-12):
                break
            if own.interval:
                merged[own.identity] = own
        else:
            scores = list(merged.values())
            phrases.append(f"{key}={values.pop()}")
    return scores, phrases


def _best(rivals: Sequence[Score], digits: int | None) -> list[bool]:
    """Mark the best values, as they are printed. There is none if all tie, or if they cannot be compared."""
    ranked = [score for score in rivals if score.defined and METHOD in score.group]
    printed = {score.identity: float(_number(score.value, digits).replace("∞", "inf")) for score in ranked}
    comparable = len({(score.better, score.scale) for score in ranked}) == 1 and not ranked[0].name.endswith(_OWN)
    if not (comparable and ranked[0].better and len(set(printed.values())) > 1):
        return [False] * len(rivals)
    best = (max if ranked[0].better == "higher" else min)(printed.values())
    return [printed.get(score.identity) == best for score in rivals]


def _number(value: float, digits: int | None) -> str:
    if math.isinf(value):
        return str(value).replace("inf", "∞")
    return number(value) if digits is None else f"{value:z.{digits}{'f' if abs(value) < 1e15 else 'e'}}"


def _cell(score: Score, digits: int | None, is_best: bool) -> Cell:
    if not score.defined:
        return Cell("undefined")
    aside = "" if score.sufficient else "†"
    if score.interval:
        aside += f" [{', '.join(_number(end, digits) for end in score.interval)}]"
    elif score.p_value is not None:
        aside += f" (p = {score.p_value:.2g})"
    return Cell(_number(score.value, digits), is_best, aside)


def _caption(setting: Sequence[str], scores: Iterable[Score], has_bold: bool) -> str:
    defined = [score for score in scores if score.defined]
    sentences = {
        f"For {', '.join(setting)}.": bool(setting),
        "95% intervals are in brackets.": any(score.interval for score in defined),
        "An arrow points the better way.": any(score.better for score in defined),
        "The best of the methods shown is in bold, whether or not its lead is significant.": has_bold,
        "† marks a score with too little evidence.": not all(score.sufficient for score in defined),
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)
