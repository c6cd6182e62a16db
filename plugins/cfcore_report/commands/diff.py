"""``cfcore diff``."""

from argparse import ArgumentParser, Namespace

from cfcore_report.commands.run import WritesReports, exit_status
from cfcore_report.folder import ResultsFolder


class Diff(WritesReports):
    """Show what changed between two results, and fail on a regression."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("old", metavar="OLD", help="a result's JSON file, or a folder of them")
        parser.add_argument("new", metavar="NEW", help="likewise")
        parser.add_argument("--tolerance", type=float, default=0.0, help="how much worse a score may get (default: 0)")
        parser.add_argument(
            "--significant", action="store_true", help="fail only if a change's whole interval is that bad"
        )
        parser.add_argument(
            "--score", action="append", default=[], metavar="NAME", help="compare only this; may be repeated"
        )
        parser.add_argument("--out", metavar="DIR", help="also write report.html and junit.xml of the changes there")

    def invalidate(self, folder: ResultsFolder) -> None:
        folder.invalidate_reports()

    def run(self, arguments: Namespace) -> int:
        self.invalidate_if_there(arguments.out)
        from cfcore_report.diff.folders import print_changes

        return exit_status(print_changes(arguments))
