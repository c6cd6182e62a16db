"""``cfcore import-concept``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cfcore import Command, InputError, resolve
from cfcore.toolkit import Terminal, write_atomically
from cfcore_text.concepts.spreadsheet import as_toml, read_spreadsheet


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
        for flag, metavar, meaning in (
            ("ignore", "COLUMN", "that is no form"),
            ("shared", "KEYWORD", "of several groups"),
        ):
            parser.add_argument(
                f"--{flag}", action="append", default=[], metavar=metavar, help=f"one {meaning}; may be repeated"
            )

    def run(self, arguments: Namespace) -> int:
        sheet = Path(arguments.table)
        out = Path(arguments.out) if arguments.out else sheet.with_name(f"{arguments.name or sheet.stem}.toml")
        if out.suffix.lower() != ".toml":
            raise InputError(f"--out must name a file that ends in .toml, not {out}.")
        if out.exists():
            raise InputError(f"{out} exists already. Delete it, or name another file with --out.")
        concept = read_spreadsheet(
            sheet,
            sheet=arguments.sheet,
            encoding=arguments.encoding,
            ignore=arguments.ignore,
            name=arguments.name or out.stem,
            lang=arguments.lang,
            sources=arguments.source,
            licence=arguments.licence,
            shared=arguments.shared,
        )
        write_atomically(out, as_toml(concept))
        Terminal().line(f"Wrote {out}. Groups: {', '.join(concept.groups)}. Forms: {', '.join(concept.forms)}.")
        return resolve(Command, "check-plugin").run(Namespace(name=out, debug=arguments.debug))
