"""``cfcore generate``."""

import io
import os
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from typing import Any

from cfcore import Command, InputError, resolve
from cfcore.toolkit import Seed, Size, Terminal, as_list, attributed_to, validated
from cfcore_text.contracts import Generator
from cfcore_text.generators.writers import WRITERS


class Generate(Command):
    """Print texts from a generator or a pattern."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="NAME_OR_PATTERN", help="such as name, or '{He|She} lives in {city}.'")
        parser.add_argument("-n", type=int, default=10, help="how many texts (default: %(default)s)")
        formats = "a text a line (the default), or with attributes as CSV or JSON Lines"
        parser.add_argument("--format", choices=WRITERS, default="text", help=formats)
        parser.add_argument("--languages", "--locale", metavar="TAGS", help="such as nl,pt_BR (default: the locale)")
        parser.add_argument("--seed", type=int, default=0, help="(default: %(default)s)")
        settings = """a generator's parameter or a pattern's slot, such as sex=female or 'job=["cook", "nurse"]'"""
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=settings)

    def run(self, arguments: Namespace) -> int:
        n, seed = validated(Size, arguments.n, "-n"), validated(Seed, arguments.seed, "--seed")
        generator = resolve(Generator, _spec(arguments))
        if isinstance(sys.stdout, io.TextIOWrapper):  # A file of texts is UTF-8, whatever the system's default.
            sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
        writer, count = WRITERS[arguments.format](sys.stdout), 0
        try:
            with attributed_to(generator):
                for texts, attributes in generator.batches(n, generator.random_state(seed)):
                    named = {"attribute.text" if name == "text" else name: each for name, each in attributes.items()}
                    writer.write({"text": texts, **named})
                    count += len(texts)
                sys.stdout.flush()
        except BrokenPipeError:  # A reader such as head has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            count = n
        notes = as_list(generator.notes)
        if count < n:
            notes.append(f"There are only {count:,} texts.")
        if writer.altered:
            notes.append(f"{writer.alteration}: {writer.altered:,}. --format jsonl gives the exact texts.")
        for note in notes:
            Terminal(sys.stderr).note(note)
        return 0


def _spec(arguments: Namespace) -> dict[str, Any]:
    is_pattern = bool({"{", "}"} & set(arguments.source))
    settings = dict(map(_setting, arguments.set))
    if not is_pattern and (reserved := settings.keys() & {"use", "seed"}):
        raise InputError(f"--set cannot give {reserved.pop()}. Use NAME and --seed.")
    spec = (
        {"use": "pattern", "pattern": arguments.source, "slots": settings}
        if is_pattern
        else {"use": arguments.source, **settings}
    )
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
