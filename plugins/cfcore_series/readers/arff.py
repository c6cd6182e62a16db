"""Read ARFF files: plain ones with an attribute per step, and relational ones with a line per channel.

scipy's reader names no lines, refuses text attributes, and drops surplus values in silence.
"""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pydantic

from cfcore import DataTable, Expected, InputError, Reader, component
from cfcore.toolkit import Items, cell_id, composed, located, parameters_of, read_lines
from cfcore_series.inputs.frames import USUAL
from cfcore_series.readers.cells import parse_labels, read_listed
from cfcore_series.readers.roles import assign, unclaimed
from cfcore_series.readers.series_file import Column, Options, SeriesFile, stack_cases
from cfcore_series.readers.wide import by_stem, read_wide

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*|\w+)", re.IGNORECASE)
#: A value and what ends it: in a row with commas, and in one with only blanks.
_BY_COMMAS, _BY_BLANKS = (
    re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,{blank}%]*+)(\s*,|(?= *{blank})\s++(?=[^%])|\s*(?:%.*)?$)""")
    for blank in (r"\t", r"\s")
)
_WEIGHT = re.compile(r"\{\s*[0-9.eE+-]+\s*\}(?=\s*(%[^'\"]*)?$)")
_NUMERIC = ("numeric", "real", "integer")


@component
class Arff(Reader):
    """Reads Weka's ARFF format, with an attribute for each step or a relational attribute for the channels.

    label, case, ignore, steps, encoding: as for `load_series`.
    """

    label: Column | None = None
    case: Column | None = None
    ignore: Items[str | pydantic.StrictInt] | None = None
    steps: Literal["all"] | None = None
    encoding: str | None = None

    gives = "series"

    def read(self, path: Path, expected: Expected) -> SeriesFile:
        options = Options(**parameters_of(self))
        stripped = enumerate(map(str.strip, read_lines(path, options.encoding)), 1)
        lines = ((line, text) for line, text in stripped if text and not text.startswith("%"))
        kinds = _attributes(lines)
        table, notes = _data(lines, list(kinds))
        if options.label is None:
            options = dataclasses.replace(options, label=_label(table, kinds, options))
        label = assign(table, options, "label")["label"]
        bags = [name for name, kind in kinds.items() if kind == "relational"]
        file = _read_bags(table, bags) if bags else read_wide(table, dataclasses.replace(options, decimal="."))
        if options.label is label is None and not bags and not (last := list(kinds)[-1])[-1:].isdigit():
            notes.append(f"no attribute was read as the label. If {last!r} is, set 'label'.")
        y = None if label is None else parse_labels(table.columns[label], re.findall(r"[^\s{},'\"]+", kinds[label]))
        return dataclasses.replace(file, y=y, has_padding=False, notes=[*notes, *file.notes])


def _read_bags(table: DataTable, bags: list[str]) -> SeriesFile:
    cases = {}
    for row, line in enumerate(table.lines):
        with located(f"line {line}"):
            channels = (text for bag in bags for text in table.columns[bag][row].strip().split("\n"))
            cases[line] = [read_listed(text if "," in text else ",".join(text.split())) for text in channels]
    return SeriesFile(stack_cases(cases))


def _attributes(lines: Iterator[tuple[int, str]]) -> dict[str, str]:
    """Read up to ``@data``, and return the kind or the classes of each attribute outside a relational one."""
    kinds: dict[str, str] = {}
    nested = False
    for line, text in lines:
        keyword = text.split(maxsplit=1)[0].lower()
        if keyword == "@data" and kinds:
            return kinds
        if keyword == "@end":
            nested = False
        elif keyword == "@attribute" and not nested:
            if not (match := _ATTRIBUTE.match(text)):
                raise InputError(f"line {line}: an attribute needs a name and a type.")
            name, kind = composed(_unquoted(match[1])), match[2] if match[2][0] == "{" else match[2].lower()
            if name in kinds:
                raise InputError(f"line {line}: two attributes are named {name!r}.")
            kinds[name], nested = kind, kind == "relational"
    raise InputError("an ARFF file needs @attribute lines, and then @data.")


def _data(lines: Iterator[tuple[int, str]], names: list[str]) -> tuple[DataTable, list[str]]:
    """Return the table, and a note if its rows have weights."""
    columns: dict[str, list[str]] = {name: [] for name in names}
    numbers, notes = [], []
    for line, text in lines:
        if text.startswith("{"):
            raise InputError(f"line {line} is in the sparse form, which is not read. Save the file in the dense one.")
        if "{" in text and (weight := _WEIGHT.search(text)):
            text = text[: weight.start()].rstrip().removesuffix(",")
            notes = ["the instance weights were left out, so each series counts once."]
        with located(f"line {line}"):
            cells = list(_cells(text)) if re.search("['\"%\t]", text) else text.split("," if "," in text else None)
        if len(cells) != len(names):
            raise InputError(f"line {line} has {len(cells)} values, but there are {len(names)} attributes.")
        numbers.append(line)
        for column, cell in zip(columns.values(), cells, strict=True):
            column.append(cell)
    return DataTable(columns, numbers), notes


def _cells(text: str) -> Iterator[str]:
    at, cell = 0, _BY_COMMAS if "," in re.sub(f"{_QUOTED}|%.*", "", text) else _BY_BLANKS
    while match := cell.match(text, at):
        yield _unquoted(match[1])
        if "%" in match[2] or not match[2]:
            return
        at = match.end()
    raise InputError("a quoted value is not closed, or has more text after it.")


def _unquoted(cell: str) -> str:
    if not cell.startswith(("'", '"')):
        return cell
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t", "r": ""}.get(match[1], match[1]), cell[1:-1])


def _label(table: DataTable, kinds: dict[str, str], options: Options) -> str | None:
    """Return the last attribute if it is no step: if it is not numeric, or follows a run such as att1, att2."""
    *others, last = kinds
    if kinds[last] not in _NUMERIC:
        return None if kinds[last] == "relational" else last
    if table.find("label", None, USUAL["label"]):
        return None
    steps = unclaimed(table, options, [assign(table, options, "case")["case"]])
    if "relational" in kinds.values():
        return last
    if last in steps and others and not last[-1:].isdigit() and not options.steps:
        if by_stem(steps)[1:] == [[last]] and re.search(r"\d", steps[0]):
            return last
        before, cells = ([cell_id(cell) for cell in table.columns[name]] for name in (others[-1], last))
        whole = [all(isinstance(cell, int) or cell == "?" for cell in column) for column in (before, cells)]
        if whole == [False, True] and 2 * len(set(cells)) <= len(cells) > 3:
            raise InputError(f"the attribute {last!r} could hold labels or values. Set 'label' to -1 or false.")
    return None
