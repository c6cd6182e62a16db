"""``cfcore import-concept``, which turns a spreadsheet of groups by forms into a concept file."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from cfcore import Command, DataTable, Expected, InputError, resolve
from cfcore.toolkit import (
    Terminal,
    composed,
    construct,
    encoding_example,
    located,
    marks_missing,
    reader_for,
    write_atomically,
)
from cfcore_text.concepts.table import SCHEMA_VERSION, Concept, clashes, keywords_of, read_groups

_GROUP = ("group", "groups")
#: Columns that are for readers. As forms, their sentences would become keywords.
_ASIDES = re.compile(r"(note|comment|remark|source|example|description|translation|id)s?")
_UNNAMED = re.compile(r"(column|unnamed:)_[\d.]+")
_BETWEEN_KEYWORDS = re.compile(r"[|;\r\n]")  # Not a comma, which a German noun's entry holds.


def _groups(table: DataTable) -> tuple[dict[str, dict[str, list[str]]], dict[str, int]]:
    """Read a row for each group and a column for each form. Return the groups, and the line of each."""
    column = table.find("group", None, _GROUP)
    names = table.columns[column] if column else table.index
    # Without this mark, a first row of words could not be told from a header.
    if names is None or (not column and all(name.strip().isdigit() for name in names)):
        raise InputError("head the column of the groups' names with 'group', and each other with the name of a form.")
    table = table.without(key for key in table.columns if _ASIDES.fullmatch(table.repeats.get(key, key).lower()))
    table.require_own_names(table.columns)
    forms = {form: list(cells) for form, cells in _forms(table.without([column])).items()}
    groups: dict[str, dict[str, list[str]]] = {}
    lines: dict[str, int] = {}
    for row, (line, name) in enumerate(zip(table.lines, names, strict=True)):
        with located(f"line {line}"):
            if not (group := " ".join(composed(str(name or "")).split())):
                raise InputError("the group has no name.")
            if lines.setdefault(group, line) != line:
                raise InputError(f"{group} is on line {lines[group]} too. Put a form's keywords in one cell, as a | b.")
            if not (cells := {form: words for form in forms if (words := _keywords(forms[form][row], form))}):
                raise InputError(f"{group} has no keyword.")
            groups |= read_groups({group: cells})
    if not groups:
        raise InputError("there is no row below the header.")
    return groups, lines


def _forms(table: DataTable) -> dict[str, Sequence[Any]]:
    """Name the columns as a grammar reads them: "Person female" is ``person_female``."""
    forms: dict[str, Sequence[Any]] = {}
    for name, cells in table.columns.items():
        form = "_".join(name.lower().split())
        if _UNNAMED.fullmatch(form):
            raise InputError(f"the column {name!r} doesn't look like a form. Rename it, or pass --ignore {name!r}.")
        if forms.setdefault(form, cells) is not cells:
            raise InputError(f"two columns are named {form!r}.")
    return forms


def _keywords(cell: object, form: str) -> list[str]:
    text = "|".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell)
    words = [" ".join(part.split()) for part in _BETWEEN_KEYWORDS.split(composed(text)) if part.strip()]
    for word in words:
        if marks_missing(word) and word != "nan":  # Some call their grandmother so.
            raise InputError(f"{form} is {word!r}. Leave the cell empty if there is no such word.")
        if re.search(r"/|,(?! *(-\w*|adj\.|pl\.)$)", word):
            raise InputError(f"{form} is {word!r}. Put | between keywords, not a comma or a slash.")
    return list(dict.fromkeys(words))


def as_toml(concept: Concept) -> str:
    """Return the text of a concept file, with the keys that are set."""
    keys = {key: value for key, value in vars(concept).items() if value and key != "groups"}
    groups = {
        group: {form: cell[0] if len(cell) == 1 else cell for form, cell in cells.items()}
        for group, cells in concept.groups.items()
    }
    return tomlkit.dumps({"schema_version": SCHEMA_VERSION, **keys, "groups": groups})


class ImportConcept(Command):
    """Turn a spreadsheet of groups by forms into a concept file."""

    def configure(self, parser: ArgumentParser) -> None:
        layout = "CSV, TSV or xlsx: a column 'group', then one for each form; | between keywords"
        parser.add_argument("table", metavar="TABLE", help=layout)
        parser.add_argument("--lang", required=True, help="the language, such as nl")
        parser.add_argument("--source", action="append", default=[], help="where the words come from; may be repeated")
        parser.add_argument("--licence", "--license", help="such as CC-BY-4.0")
        parser.add_argument("--name", help="the concept's name (default: that of the file)")
        parser.add_argument("--out", "-o", metavar="FILE", help="where to write (default: NAME.toml beside TABLE)")
        parser.add_argument("--sheet", help="which of a workbook's sheets")
        parser.add_argument("--encoding", help="of a file that is not UTF-8, such as windows-1252")
        repeated: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument("--ignore", metavar="COLUMN", help="one that is no form; may be repeated", **repeated)
        parser.add_argument("--shared", metavar="KEYWORD", help="one of several groups; may be repeated", **repeated)

    def run(self, arguments: Namespace) -> int:
        path = Path(arguments.table)
        out = Path(arguments.out) if arguments.out else path.with_name(f"{arguments.name or path.stem}.toml")
        if out.suffix.lower() != ".toml":
            raise InputError(f"--out must name a file that ends in .toml, not {out}.")
        if out.exists():
            raise InputError(f"{out} exists already. Delete it, or name another file with --out.")
        with located(path), encoding_example("--encoding windows-1252"):
            reader = reader_for(path, tables_only=True).with_options(sheet=arguments.sheet, encoding=arguments.encoding)
            table = reader.read_as(DataTable, path, Expected(_GROUP))
            ignored = [key for name in arguments.ignore for key in table.find_all("--ignore", name)]
            groups, lines = _groups(table.without(ignored))
            for clash, keyword in clashes(keywords_of(groups, ()), arguments.shared):
                raise InputError(f"line {lines[keyword.group]}: {clash} Remove one, or pass it with --shared.")
        keys = {"name": arguments.name or out.stem, "lang": arguments.lang, "groups": groups}
        keys |= {"sources": arguments.source, "licence": arguments.licence, "shared": arguments.shared}
        concept = construct(Concept, keys)
        write_atomically(out, as_toml(concept))
        Terminal().line(f"Wrote {out}. Groups: {', '.join(concept.groups)}. Forms: {', '.join(concept.forms)}.")
        return resolve(Command, "check-plugin").run(Namespace(name=out, debug=arguments.debug))
