"""``cfcore generate``, which writes lines, CSV or JSON Lines that no terminal or spreadsheet would execute."""

import csv
import io
import json
import math
import os
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from cfcore import Command, InputError, resolve
from cfcore.toolkit import Seed, Size, Terminal, as_list, attributed_to, printable, spreadsheet_cell, validated
from cfcore_text.contracts import Generator

Columns = Mapping[str, Sequence[Any]]

#: What a format may do to a value, so that it stays text.
_ALTERATIONS = {
    "text": "Texts with line breaks or control characters, which are written as escapes",
    "csv": "Cells that got a ' in front, or escapes, so that no spreadsheet or terminal obeys them",
}


class Writer:
    """Writes one batch of rows after another, with a method for each format. `altered` counts the changed values."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._on_screen, self._begun = file, file.isatty(), False
        self.altered = 0

    def text(self, columns: Columns) -> None:
        self._file.writelines(f"{self._counted(text, printable(text))}\n" for text in columns["text"])

    def csv(self, columns: Columns) -> None:
        rows = csv.writer(self._file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        if not self._begun:
            rows.writerow(map(self._cell, columns))
            self._begun = True
        rows.writerows(map(self._cell, row) for row in zip(*columns.values(), strict=True))

    def jsonl(self, columns: Columns) -> None:
        for row in zip(*columns.values(), strict=True):
            values = (None if isinstance(value, float) and not math.isfinite(value) else value for value in row)
            line = json.dumps(dict(zip(columns, values, strict=True)), ensure_ascii=False, default=str)
            if printable(line) != line:
                line = "".join(each if printable(each) == each else f"\\u{ord(each):04x}" for each in line)
            self._file.write(f"{line}\n")

    def _cell(self, value: object) -> object:
        if not isinstance(cell := spreadsheet_cell(value), str):
            return cell
        return self._counted(str(value), printable(cell) if self._on_screen else cell)

    def _counted(self, value: str, safe: str) -> str:
        self.altered += safe != value
        return safe


class Generate(Command):
    """Print texts from a generator or a pattern."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="NAME_OR_PATTERN", help="such as name, or '{He|She} lives in {city}.'")
        parser.add_argument("-n", type=int, default=10, help="how many texts (default: %(default)s)")
        formats = "a text a line (the default), or with attributes as CSV or JSON Lines"
        parser.add_argument("--format", choices=("text", "csv", "jsonl"), default="text", help=formats)
        parser.add_argument("--languages", "--locale", metavar="TAGS", help="such as nl,pt_BR (default: the locale)")
        parser.add_argument("--seed", type=int, default=0, help="(default: %(default)s)")
        settings = """a generator's parameter or a pattern's slot, such as sex=female or 'job=["cook", "nurse"]'"""
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=settings)

    def run(self, arguments: Namespace) -> int:
        n, seed = validated(Size, arguments.n, "-n"), validated(Seed, arguments.seed, "--seed")
        generator = resolve(Generator, _spec(arguments))
        if isinstance(sys.stdout, io.TextIOWrapper):  # A file of texts is UTF-8, whatever the system's default.
            sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
        writer, count = Writer(sys.stdout), 0
        try:
            with attributed_to(generator):
                for texts, attributes in generator.batches(n, generator.random_state(seed)):
                    named = {"attribute.text" if name == "text" else name: each for name, each in attributes.items()}
                    getattr(writer, arguments.format)({"text": texts, **named})
                    count += len(texts)
                sys.stdout.flush()
        except BrokenPipeError:  # A reader such as head has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            count = n
        notes = as_list(generator.notes)
        if count < n:
            notes.append(f"There are only {count:,} texts.")
        if writer.altered:
            notes.append(f"{_ALTERATIONS[arguments.format]}: {writer.altered:,}. --format jsonl gives the exact texts.")
        for note in notes:
            Terminal(sys.stderr).note(note)
        return 0


def _spec(arguments: Namespace) -> dict[str, Any]:
    settings = dict(map(_setting, arguments.set))
    if {"{", "}"} & set(arguments.source):
        spec = {"use": "pattern", "pattern": arguments.source, "slots": settings}
    elif reserved := settings.keys() & {"use", "seed"}:
        raise InputError(f"--set cannot give {reserved.pop()}. Use NAME and --seed.")
    else:
        spec = {"use": arguments.source, **settings}
    return spec | ({"languages": arguments.languages.replace(",", " ").split()} if arguments.languages else {})


def _setting(text: str) -> tuple[str, Any]:
    """A list, a table or a quoted text is read as in TOML. Anything else stays as typed."""
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, but got {text!r}.")
    try:
        return key.strip(), tomllib.loads(f"v = {value}")["v"] if value.startswith(("[", "{", '"')) else value
    except tomllib.TOMLDecodeError:
        raise InputError(f'--set {key}: {value!r} is not valid TOML. Quote each text, as in ["a", "b"].') from None
