"""Print text and results to the terminal."""

import io
import itertools
import os
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cfcore import ReportFormat, Result, Score, Verdict
from cfcore.toolkit import printable
from cfcore_report.failures import failures_of, worst_first, worst_miss
from cfcore_report.formatting import NUMERIC_HEADERS, SCORE_HEADERS, is_control, score_cells

#: How many findings are printed in full, and how many passes or failures of one score.
_MAX_LISTED = 10


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as ``head`` has left. The run goes on, and its exit status still tells the verdict."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


class Terminal:
    """Prints a command's output with the rich library. Text is never read as markup or as control codes.

    Characters that the stream cannot encode are escaped. A `style` is one of rich's, such as "bold".

    file: the stream to print to. The default is standard output.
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


class TerminalTable(ReportFormat):
    """Writes the plain-text summary that `Result.report` prints: findings, headline scores, notes and verdicts."""

    def render(self, results: Sequence[Result]) -> str:
        file = io.StringIO()
        for result in worst_first(results):
            self.print(result, file)
        return file.getvalue()

    def print(self, result: Result, file: TextIO | None) -> None:
        terminal = Terminal(file)
        terminal.line(result.name, "bold")
        if not result.passed:
            terminal.line(worst_miss([result]), "bold red")
        _print_findings(terminal, result)
        scores = [score for score in result.scores if score.headline or is_control(score)]
        repeated = _repeated_groups([score for score in scores if not is_control(score)])
        scores = [score for score in scores if score.group_label not in repeated]
        for view in result.views:
            if view.kind == "table" and view.headline:
                rows = [
                    [terminal.text(cell, "bold" * ((row, at) in view.bold)) for at, cell in enumerate(cells)]
                    for row, cells in enumerate(view.rows)
                ]
                terminal.table(view.columns, rows, right=tuple(itertools.compress(view.columns, view.numeric)))
        if scores:
            _print_scores(terminal, scores, failures_of(result))

        undefined: dict[str, list[str]] = {}
        for score in scores:
            if not score.defined and score.reason:
                undefined.setdefault(score.reason, []).append(score.label)
        if repeated or undefined or result.notes or result.verdicts:
            terminal.line()
        for group in repeated:
            terminal.line(f"Every score is the same for {group}.", "dim")
        for reason, labels in undefined.items():
            which = ", ".join(labels) if len(labels) < 4 else f"{len(labels)} scores"
            terminal.line(f"{which}: {reason}.", tag="Undefined: ", tag_style="yellow")
        for note in result.notes:
            terminal.note(note)
        _print_verdicts(terminal, result.verdicts)


def _print_findings(terminal: Terminal, result: Result) -> None:
    for sentence in result.summary:
        terminal.line(sentence)
    for rank, finding in enumerate(result.findings[:_MAX_LISTED], 1):
        terminal.line()
        terminal.line(finding.message, tag=f"{rank}. {'Weak: ' * finding.weak}", tag_style="bold yellow")
        for example in finding.examples:
            terminal.line(f"     {example}", "dim")
    if rest := [finding.title + " (weak)" * finding.weak for finding in result.findings[_MAX_LISTED:]]:
        terminal.line()
        terminal.line(f"{', '.join(rest)}.", tag=f"And {len(rest)} more: ", tag_style="bold yellow")
    if result.summary or result.findings:
        terminal.line()


def _print_verdicts(terminal: Terminal, verdicts: Sequence[Verdict]) -> None:
    """Print the verdicts by score, the worst first. Of many groups, count the passes, and list the worst failures."""
    left = Counter((verdict.score, verdict.passed) for verdict in verdicts)
    printed: Counter[tuple[str, bool]] = Counter()
    ranked = sorted(verdicts, key=Verdict.rank)
    order = {kind: place for place, kind in enumerate(dict.fromkeys((each.score, each.passed) for each in ranked))}
    for verdict in sorted(ranked, key=lambda verdict: order[verdict.score, verdict.passed]):
        kind = verdict.score, verdict.passed
        tag, style = ("PASS ", "bold green") if verdict.passed else ("FAIL ", "bold red")
        room = (0 if verdict.passed else _MAX_LISTED) if left[kind] > _MAX_LISTED else _MAX_LISTED
        if printed[kind] < room:
            terminal.line(verdict.message, tag=tag, tag_style=style)
        elif printed[kind] == room:
            more = " more" if room else ""
            terminal.line(f"{verdict.score} in {left[kind] - room:,}{more} groups", tag=tag, tag_style=style)
        printed[kind] += 1


def _repeated_groups(scores: list[Score]) -> list[str]:
    """Return the groups whose rows would only repeat the overall ones."""
    overall = {score.name: score_cells(score) for score in scores if not score.group}
    differing = {score.group_label for score in scores if score_cells(score) != overall.get(score.name)}
    return sorted({score.group_label for score in scores if score.group} - differing)


def _print_scores(terminal: Terminal, scores: list[Score], failures: Sequence[Verdict]) -> None:
    """Print each score's rows together, with the overall one on top. Otherwise the worst failure comes first."""
    places = {label: place for place, label in enumerate(dict.fromkeys(each.label for each in failures))}
    scores = sorted(scores, key=lambda score: places.get(score.label, len(places)))
    order = {name: place for place, name in enumerate(dict.fromkeys(score.name for score in scores))}
    overall = {score.name for score in scores if not score.group}
    rows = []
    for score in sorted(scores, key=lambda score: (order[score.name], bool(score.group))):
        if score.group and score.name in overall:
            rows.append([terminal.text(cell, "dim") for cell in (f"  {score.group_label}", *score_cells(score), "")])
        else:
            rows.append([terminal.text(cell) for cell in (score.label, *score_cells(score), score.better or "")])
    terminal.table(["score", *SCORE_HEADERS, "better"], rows, right=NUMERIC_HEADERS)
