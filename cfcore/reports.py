"""What a report format must provide."""

import sys
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, TextIO

from cfcore.base import Component
from cfcore.errors import PluginError
from cfcore.files import write_atomically
from cfcore.result.redaction import redacted
from cfcore.result.result import Result


class ReportFormat(Component):
    """Turns results into a document. The results that it is given are already free of secrets and absolute paths."""

    #: The endings of file names, such as ".md", by which ``cfcore report --out`` picks the format.
    suffixes: ClassVar[Sequence[str]] = ()
    #: The file that ``cfcore report`` writes beside the results. Without one, it prints the document.
    file_name: ClassVar[str | None] = None

    @abstractmethod
    def render(self, results: Sequence[Result]) -> str | bytes:
        """Return one document of all the results. Escape their text: it comes from users."""

    def print(self, result: Result, file: TextIO | None) -> None:
        """Write the document to a stream. Override it to use a terminal's colours and width."""
        (file or sys.stdout).write(str(self.render([result])))

    def open(self, path: Path) -> None:
        """Show the user a document that was just written, if the format has a viewer."""

    def export(self, results: Sequence[Result], path: Path | None = None) -> str | bytes:
        """Redact the results, render them, and write the document to `path` if one is given."""
        document = self.render(list(map(redacted, results)))
        if not isinstance(document, str | bytes):
            raise PluginError(f"{type(self).__name__}.render must return str or bytes, not {type(document).__name__}.")
        if path is not None:
            write_atomically(path, document)
        return document
