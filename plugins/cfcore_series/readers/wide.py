"""Read a table with a row per case and a column per step."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from cfcore.errors import InputError
from cfcore.tables import Table, cell_id
from cfcore.tables.cells import is_word
from cfcore_series.readers.numbers import read_columns
from cfcore_series.readers.options import Options
from cfcore_series.readers.roles import USUAL, assign, labels_of, left_out, row_ids, unclaimed
from cfcore_series.readers.series_file import SeriesFile

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]\d+)?")
_OUTPUT = re.compile(r"(?<![a-z])(prob(a|s|ability)?|pred(icted|iction)?|logits?|score|confidence)(?![a-z])")
_MONTHS = frozenset({"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"})


def read_wide(table: Table, options: Options) -> SeriesFile:
    roles = assign(table, options, "label", "case")
    if options.label is None and str(roles["label"]).casefold() == "y" and table.columns.keys() & {"x", "X"}:
        raise InputError("beside x, the column y could be a label or a channel. Name it with 'label' or in 'value'.")
    reserved = {*USUAL["label"], *USUAL["case"]}
    steps = [name for name in unclaimed(table, options, roles.values()) if name.casefold() not in reserved]
    if table.has_header and roles["label"]:  # Otherwise, a column of words may be the labels.
        steps = [name for name in steps if not _is_remarks(table.repeats.get(name, name), table.columns[name])]
    while steps and not table.has_header and not any(map(str.strip, table.columns[steps[-1]])):
        steps.pop()  # Left by a separator at the end of each line.
    if not (steps and table.lines):
        raise InputError("the file holds no series.")
    table.require_own_names(steps)
    names: dict[str, list[object]] = {"steps": list(steps)} if table.has_header else {}
    if case := roles["case"]:
        _refuse_repeats(table, case)
    if ids := row_ids(table, options):
        names["cases"] = ids
    X = read_columns(table, steps, options.decimal)[:, np.newaxis, :]
    for name in odd_columns(steps):
        raise InputError(
            f"the column {name!r} is not numbered like the steps. "
            "Name it with 'label', 'case' or 'ignore'; or, if it is a step, name it like the others."
        )
    notes = [*left_out(table, options, [*roles.values(), *steps]), *_disorder(steps)]
    return SeriesFile(X, labels_of(table, roles["label"]), names, notes=notes)


def _disorder(steps: Sequence[str]) -> list[str]:
    """Return a note on steps such as t1, t10, t2. A model may have been fitted on that order, so it is kept."""
    numbered = [re.fullmatch(r"([^\d+-]*)(\d{1,18})", name) for name in steps]
    if all(numbered) and len({match[1] for match in numbered if match}) == 1:
        for first, second in itertools.pairwise(filter(None, numbered)):
            if int(first[2]) > int(second[2]):
                return [f"steps keep the order of the columns, in which {first[0]!r} comes before {second[0]!r}."]
    return []


def _is_remarks(name: str, cells: Sequence[str]) -> bool:
    """Say whether a column has words, and no sign of a number or of a spreadsheet's error."""
    return not any(re.search(r"[\d#]", cell) for cell in (name, *cells)) and any(map(is_word, cells))


def odd_columns(names: Sequence[str]) -> list[str]:
    """Return the likes of "subject" and "prob_1" among t1, t2, t3: they hold numbers, but are hardly steps."""
    outputs = [name for name in names if _OUTPUT.search(name.casefold())]
    if 0 < len(outputs) < len(names):
        return outputs
    plain = [name for name in names if not _NUMBER.search(name)]
    if len(plain) > len(names) / 2 or len(names) < 3:
        return []
    runs: dict[str, list[str]] = {}
    for name in filter(_NUMBER.search, names):
        runs.setdefault("" if _NUMBER.match(name) else _NUMBER.sub("#", name.casefold()), []).append(name)
    longest = max(runs.values(), key=len)
    start = names.index(longest[0])
    is_run = len(longest) > 1 and list(names[start : start + len(longest)]) == longest
    # "Jan 31", "Feb 1" are steps, and so are runs that are numbered alike, such as x1, x2, y1, y2.
    is_calendar = len({stem[:3] for stem in runs} & _MONTHS) > 1
    are_alike = len({tuple(_NUMBER.findall(" ".join(run))) for run in runs.values()}) == 1
    if is_calendar or are_alike or not is_run:
        return plain
    return [*names[:start], *names[start + len(longest) :]]


def _refuse_repeats(table: Table, name: str) -> None:
    """Refuse a repeated id, which is the sign of a long table whose columns have unusual names."""
    cases = list(map(cell_id, table.columns[name]))
    seen: dict[object, int] = {}
    for line, case in zip(table.lines, cases, strict=True):
        if case is not None and seen.setdefault(case, line) != line:
            raise InputError(
                f"line {line} repeats the {name} {case!r} of line {seen[case]}. If each row is a step, name the "
                "columns with 'time' and 'value'. If each is a series, set 'case' to false."
            )
