"""Print to the terminal, for commands."""

import os
import sys
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cfcore.toolkit import printable


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as ``head`` has left. The run goes on, and its exit status still tells the verdict."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


class Terminal:
    """Prints text literally: never as markup or control codes, and only in characters that the stream can encode.

    file: the stream. The default is standard output. A `style` below is one of the rich library's, such as "bold".
    """

    def __init__(self, file: TextIO | None = None) -> None:
        file = file or sys.stdout
        width = None if file.isatty() else 120
        self._console = _Console(file=file, width=width, highlight=False, force_jupyter=False)

    def text(self, text: object, style: str = "") -> Text:
        """Return a cell for `table`."""
        encoding = self._console.encoding
        return Text(printable(text).encode(encoding, "backslashreplace").decode(encoding), style)

    def line(self, text: object = "", style: str = "", *, tag: str = "", tag_style: str = "") -> None:
        """Print one line, after a `tag` such as "PASS "."""
        self._console.print(Text.assemble(self.text(tag, tag_style), self.text(text, style)), soft_wrap=True)

    def note(self, text: str) -> None:
        """Print a line that starts with "Note:"."""
        self.line(text, tag="Note: ", tag_style="cyan")

    def line_by_line(self, text: str) -> None:
        """Print text of several lines."""
        lines = [self.text(line) for line in text.rstrip("\n").split("\n")]
        self._console.print(Text("\n").join(lines), soft_wrap=True)

    def table(self, headers: list[str], rows: list[list[Text]], right: tuple[str, ...] = ()) -> None:
        """Print a table without its empty columns. The headers in `right` are aligned right."""
        used = [column for column in range(len(headers)) if any(row[column] for row in rows)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for header in (headers[column] for column in used):
            table.add_column(self.text(header), justify="right" if header in right else "left", overflow="fold")
        for row in rows:
            table.add_row(*(row[column] for column in used))
        self._console.print(table)
