"""The ``cfcore`` command. It finds a subcommand among the plugins, and imports none of them for ``--help``."""

import contextlib
import sys
from collections.abc import Sequence

_USAGE = """\
usage: cfcore [-h] [--debug] [--version] COMMAND ...

Counterfactual testing of classifiers.

options:
  -h, --help      show this help message and exit
  --debug         show the traceback of an error
  --version       show the version and exit

commands:
  run             run the checks of a config
  demo            run the bundled examples, offline
  report          turn saved results into a page, or export them
  diff            show what changed between two results, and fail on a regression
  generate        print texts from a generator or a pattern
  plugins         list the installed plugins, what they offer, and their faults
  describe        show what a component does, its parameters, and a config that uses it
  schema          print a JSON Schema of configs, for editors
  new             write a plugin package that works as it stands
  check-plugin    hold a plugin or concept pack to the conformance rules
  import-concept  turn a spreadsheet of groups by forms into a concept file

Plugins may add commands, which 'cfcore plugins' lists.
exit status: 0 every expectation holds, 1 one fails or has too little evidence, 2 bad input"""


def main(argv: Sequence[str] | None = None) -> int:
    rest = list(sys.argv[1:] if argv is None else argv)
    at = next((at for at, argument in enumerate(rest) if not argument.startswith("-")), len(rest))
    if "--version" in rest[:at]:
        from importlib import metadata

        print("cfcore", metadata.version("cfcore"))
        return 0
    if at == len(rest):
        asked = not {"-h", "--help"}.isdisjoint(rest)
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        return _run(rest.pop(at), rest)
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # Left alone, it would exit with 1, which a build would take for a verdict.
        _show(error, "--debug" in rest)
        return 2


def _run(name: str, argv: list[str]) -> int:
    import argparse

    from cfcore.registry import installed_plugins

    command = installed_plugins().find("commands", name).load()()
    parser = argparse.ArgumentParser(prog=f"cfcore {name}", description=command.__doc__)
    parser.add_argument("--debug", action="store_true", help="show the traceback of an error")
    command.configure(parser)
    try:
        arguments = parser.parse_args(argv)
    except SystemExit as stop:
        if stop.code:
            with contextlib.suppress(Exception):
                command.on_usage_error(argv)
        raise
    try:
        return int(command.run(arguments) or 0)
    except SystemExit as error:  # As from a model's module. Its status is no verdict either.
        _show(error, arguments.debug)
        return 2


def _show(error: BaseException, debug: bool) -> None:
    import traceback

    from cfcore.errors import CfcoreError
    from cfcore.wording import describe_error, printable

    if debug:
        traceback.print_exception(error)
    lines = [*f"error: {describe_error(error)}".split("\n"), *getattr(error, "__notes__", ())]
    if not debug and not isinstance(error, CfcoreError):
        lines.append("Run again with --debug for the traceback.")
    print(*map(printable, lines), sep="\n  ", file=sys.stderr)
