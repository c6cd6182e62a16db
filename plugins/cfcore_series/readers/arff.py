"""Read ARFF files: plain ones with an attribute per step, and relational ones with a line per channel.

scipy's reader names no lines, refuses text attributes, and drops surplus values in silence.
"""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path

from cfcore.errors import InputError, located
from cfcore.files import read_lines
from cfcore.tables import Table
from cfcore_series.readers.numbers import read_listed
from cfcore_series.readers.options import Options
from cfcore_series.readers.roles import USUAL, find_column, labels_of
from cfcore_series.readers.series_file import SeriesFile, padded
from cfcore_series.readers.wide import read_wide

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)", re.IGNORECASE)
_CELL = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(,|%.*|$)""")
_NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, options: Options) -> SeriesFile:
    options.allow_only("label", "case", "ignore", of="an ARFF file")
    stripped = enumerate(map(str.strip, read_lines(path)), 1)
    lines = ((line, text) for line, text in stripped if text and not text.startswith("%"))
    kinds = _attributes(lines)
    table = _data(lines, list(kinds))
    if options.label is None:
        options = dataclasses.replace(options, label=_label(table, kinds))
    bags = [name for name, kind in kinds.items() if kind == "relational"]
    file = _read_bags(table, bags, options) if bags else read_wide(table, dataclasses.replace(options, decimal="."))
    return dataclasses.replace(file, has_padding=False)


def _read_bags(table: Table, bags: list[str], options: Options) -> SeriesFile:
    cases = {}
    for row, line in enumerate(table.lines):
        with located(f"line {line}"):
            cases[line] = [read_listed(text) for bag in bags for text in table.columns[bag][row].strip().split("\n")]
    return SeriesFile(padded(cases), labels_of(table, find_column(table, "label", options.label)))


def _attributes(lines: Iterator[tuple[int, str]]) -> dict[str, str]:
    """Read up to ``@data``, and return the kind of each attribute that is not inside a relational one."""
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
            name, kind = _unquoted(match[1]), match[2].lower()
            if name in kinds:
                raise InputError(f"line {line}: two attributes are named {name!r}.")
            kinds[name], nested = kind, kind == "relational"
    raise InputError("an ARFF file needs @attribute lines, and then @data.")


def _data(lines: Iterator[tuple[int, str]], names: list[str]) -> Table:
    table = Table({name: [] for name in names}, [])
    for line, text in lines:
        if text.startswith("{"):
            raise InputError(f"line {line} is in the sparse form, which is not read. Save the file in the dense one.")
        with located(f"line {line}"):
            cells = list(_cells(text)) if re.search("['\"%]", text) else text.split(",")
        if len(cells) != len(names):
            raise InputError(f"line {line} has {len(cells)} values, but there are {len(names)} attributes.")
        table.lines.append(line)
        for column, cell in zip(table.columns.values(), cells, strict=True):
            column.append(cell)
    return table


def _cells(text: str) -> Iterator[str]:
    at = 0
    while match := _CELL.match(text, at):
        yield _unquoted(match[1])
        if match[2] != ",":
            return
        at = match.end()
    raise InputError("a quoted value is not closed, or has more text after it.")


def _unquoted(cell: str) -> str:
    if not cell.startswith(("'", '"')):
        return cell
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t", "r": ""}.get(match[1], match[1]), cell[1:-1])


def _label(table: Table, kinds: dict[str, str]) -> str | None:
    """Return the last attribute, unless it continues a run such as att1, att2 or another has a label's name."""
    *others, last = kinds
    stems = {name.rstrip("0123456789") for name in (*others[-1:], last)}
    is_step = kinds[last] == "relational" or (kinds[last] in _NUMERIC and len(stems) == 1)
    if is_step or (kinds[last] in _NUMERIC and table.find("label", None, USUAL["label"])):
        return None
    return last
