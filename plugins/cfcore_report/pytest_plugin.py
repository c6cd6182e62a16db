"""Collect each check of a ``cfcore*.toml`` file as a test.

pytest loads this in every run, so the rest of cfcore is imported only once such a file is found.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import cfcore  # It imports each of its names on first use.

#: The name and the verdicts of each check that failed.
_FAILED = pytest.StashKey[list["cfcore.Result"]]()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ConfigFile | None":
    return ConfigFile.from_parent(parent, path=file_path) if file_path.match("cfcore*.toml") else None


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    """pytest lists tests as they ran, so say which of several failed checks is the worst."""
    if len(failed := config.stash.get(_FAILED, [])) > 1:
        from cfcore.toolkit import printable
        from cfcore_report.failures import worst_miss

        terminalreporter.write_line(printable(worst_miss(failed)), red=True, bold=True)


class ConfigFile(pytest.File):
    def collect(self) -> Iterator["CheckItem"]:
        from cfcore.toolkit import printable, read_config

        try:
            config = read_config(self.path)
        except cfcore.InputError as error:
            raise self.CollectError(printable(error, multiline=True)) from error
        return (CheckItem.from_parent(self, name=entry.name) for entry in config.checks)


class CheckItem(pytest.Item):
    def runtest(self) -> None:
        from cfcore.toolkit import raise_on_failure

        [result] = cfcore.run_config(self.path, only=[self.name]).values()
        result.report()
        if not result.verdicts:
            pytest.skip("The check ran, but has no expectations.")
        if not result.passed:
            self.config.stash.setdefault(_FAILED, []).append(
                cfcore.Result([], name=self.name, verdicts=result.verdicts)
            )
        raise_on_failure(result.verdicts)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Show only the message of a failed expectation or of bad input, and the traceback of anything else."""
        from cfcore.toolkit import printable

        if isinstance(excinfo.value, cfcore.CfcoreError) and not self.config.getoption("fulltrace"):
            return printable(excinfo.value, multiline=True)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
