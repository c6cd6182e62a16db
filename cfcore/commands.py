"""What a command must provide."""

from abc import abstractmethod
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from cfcore.base import Component


class Command(Component):
    """A subcommand of ``cfcore``. Its docstring is its help. An exception is printed, and exits with status 2."""

    def configure(self, parser: ArgumentParser) -> None:
        """Add the command's arguments. ``--debug`` is there already."""

    @abstractmethod
    def run(self, arguments: Namespace) -> int:
        """Do the work, and return the exit status."""

    def on_usage_error(self, argv: Sequence[str]) -> None:
        """React to arguments that the parser refused, as by marking an earlier run's reports as out of date."""
