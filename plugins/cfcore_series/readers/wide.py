"""Read a table with a row per case and a column per step."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from cfcore import DataTable, InputError
from cfcore.toolkit import cell_id, is_word, some_of
from cfcore_series.inputs.frames import USUAL, class_columns
from cfcore_series.readers.cells import parse_labels, read_columns
from cfcore_series.readers.roles import assign, left_out, row_ids, unclaimed
from cfcore_series.readers.series_file import Options, SeriesFile

#: What counts the steps in their names: digits, a leading number with its unit, as in "9am", or a month.
_COUNT = re.compile(
    r"^[\d.:]+ ?[a-z]{1,3}(?![a-z])|\d+|(?<![a-z])(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
    r"(r?uary|ch|il|e|y|ust|t|t?ember|ober)?(?![a-z])"
)
_UNNAMED = re.compile(r"Unnamed: [\d.]+")


def read_wide(table: DataTable, options: Options) -> SeriesFile:
    roles = assign(table, options, "label", "case")
    if options.label is None and str(roles["label"]).casefold() == "y" and table.columns.keys() & {"x", "X"}:
        raise InputError("beside x, the column y could be a label or a channel. Name it with 'label' or in 'value'.")
    reserved = {*USUAL["label"], *USUAL["case"]}
    steps = [name for name in unclaimed(table, options, roles.values()) if name.casefold() not in reserved]
    steps = [name for name in steps if not _UNNAMED.fullmatch(name)]
    if table.has_header and roles["label"]:  # Otherwise, a column of words may be the labels.
        steps = [name for name in steps if not _is_remarks(table.repeats.get(name, name), table.columns[name])]
    while steps and not table.has_header and not any(map(str.strip, table.columns[steps[-1]])):
        steps.pop()  # Left by a separator at the end of each line.
    if not (steps and table.lines):
        raise InputError("the file holds no series.")
    table.require_own_names(steps)
    for name in (name for name in class_columns(table) if name in steps):
        raise InputError(f"{name!r} is a ClassLabel column, and so no step. Name it with 'label' or 'ignore'.")
    names: dict[str, Sequence[object]] = {"steps": list(steps)} if table.has_header else {}
    if case := roles["case"]:
        refuse_repeated_ids(table, case)
    if ids := row_ids(table, options):
        names["cases"] = ids
    X = read_columns(table, steps, options.decimal)[:, np.newaxis, :]
    if not options.steps and len(runs := by_stem(steps)) > 1:
        kinds = some_of([repr(run[0]) + f" to {run[-1]!r}" * (len(run) > 1) for run in runs])
        raise InputError(
            f"the columns are not numbered alike: {kinds}. Name each that is no step with 'label', 'case' or "
            "'ignore'. If all are steps, set steps=\"all\"."
        )
    notes = [*left_out(table, options, [*roles.values(), *steps]), *_disorder(steps)]
    y = None if roles["label"] is None else parse_labels(table.columns[roles["label"]])
    return SeriesFile(X, y, names, notes=notes)


def _disorder(steps: Sequence[str]) -> list[str]:
    """Return a note on steps such as t1, t10, t2. A model may have been fitted on that order, so it is kept."""
    numbered = [match for name in steps if (match := re.fullmatch(r"([^\d+-]*)(\d{1,18})", name))]
    if len(numbered) < len(steps) or len({match[1] for match in numbered}) > 1:
        return []
    for first, second in itertools.pairwise(numbered):
        if int(first[2]) > int(second[2]):
            return [f"the column {first[0]!r} comes before {second[0]!r} in the file, which the reader does not sort."]
    return []


def _is_remarks(name: str, cells: Sequence[str]) -> bool:
    """Say whether a column has words, and no sign of a number or of a spreadsheet's error."""
    return not any(re.search(r"[\d#]", cell) for cell in (name, *cells)) and any(map(is_word, cells))


def by_stem(names: Sequence[str]) -> list[list[str]]:
    """Group names such as t1, t-2 that differ only in their count. Plain words, if none is an output, are one group."""
    runs: dict[str, list[str]] = {}
    known = set(names)
    for name in names:
        stem = re.sub(r"[\W_]*#[\W_]*", "#", _COUNT.sub("#", name.casefold()))
        renamed = stem != "#" and name.rpartition(".")[0] in known  # pandas calls a second t1 "t1.1".
        runs.setdefault(stem + "." * renamed, []).append(name)
    telling = re.search(
        r"#|\b(prob(a|ability)?|pred(icted|iction)?|score|logit|confidence)s?\b", " ".join(runs).replace("_", " ")
    )
    return list(runs.values()) if telling else [list(names)]


def refuse_repeated_ids(table: DataTable, name: str) -> None:
    """Refuse a repeated id, which is the sign of a long table whose columns have unusual names."""
    seen: dict[object, int] = {}
    for line, case in zip(table.lines, map(cell_id, table.columns[name]), strict=True):
        if case is not None and seen.setdefault(case, line) != line:
            raise InputError(
                f"line {line} repeats the {name} {case!r} of line {seen[case]}. If each row is a step, name the "
                "columns with 'time' and 'value'. If each is a series, set 'case' to false."
            )
