"""A result as a table in the terminal."""

import io
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from cfcore import ReportFormat, Result, Score, Verdict
from cfcore_report.console import Terminal
from cfcore_report.formatting import NUMERIC_HEADERS, SCORE_HEADERS, SHOWN, figures, is_control


class TerminalTable(ReportFormat):
    """The summary that `Result.report` prints: findings, headline scores, notes and verdicts."""

    def render(self, results: Sequence[Result]) -> str:
        file = io.StringIO()
        for result in results:
            self.print(result, file)
        return file.getvalue()

    def print(self, result: Result, file: TextIO | None) -> None:
        _print_result(Terminal(file), result)


def _print_result(terminal: Terminal, result: Result) -> None:
    terminal.line(result.name, "bold")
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
        _print_scores(terminal, scores)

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
    for rank, finding in enumerate(result.findings[:SHOWN], 1):
        terminal.line()
        terminal.line(finding.message, tag=f"{rank}. {'Weak: ' * finding.weak}", tag_style="bold yellow")
        for example in finding.examples:
            terminal.line(f"     {example}", "dim")
    if rest := [finding.title + " (weak)" * finding.weak for finding in result.findings[SHOWN:]]:
        terminal.line()
        terminal.line(f"{', '.join(rest)}.", tag=f"And {len(rest)} more: ", tag_style="bold yellow")
    if result.summary or result.findings:
        terminal.line()


def _print_verdicts(terminal: Terminal, verdicts: Sequence[Verdict]) -> None:
    """A score may have hundreds of groups. Then its passes are only counted, and so are its narrower failures."""
    left = Counter((verdict.score, verdict.passed) for verdict in verdicts)
    printed: Counter[tuple[str, bool]] = Counter()
    order = {name: place for place, name in enumerate(dict.fromkeys(verdict.score for verdict in verdicts))}
    for verdict in sorted(verdicts, key=lambda verdict: (order[verdict.score], len(verdict.group))):
        kind = verdict.score, verdict.passed
        tag, style = ("PASS ", "bold green") if verdict.passed else ("FAIL ", "bold red")
        room = (0 if verdict.passed else SHOWN) if left[kind] > SHOWN else SHOWN
        if printed[kind] < room:
            terminal.line(verdict.message, tag=tag, tag_style=style)
        elif printed[kind] == room:
            more = " more" if room else ""
            terminal.line(f"{verdict.score} in {left[kind] - room:,}{more} groups", tag=tag, tag_style=style)
        printed[kind] += 1


def _repeated_groups(scores: list[Score]) -> list[str]:
    """Return the groups whose rows would only repeat the overall ones."""
    overall = {score.name: figures(score) for score in scores if not score.group}
    differing = {score.group_label for score in scores if figures(score) != overall.get(score.name)}
    return sorted({score.group_label for score in scores if score.group} - differing)


def _print_scores(terminal: Terminal, scores: list[Score]) -> None:
    order = {name: place for place, name in enumerate(dict.fromkeys(score.name for score in scores))}
    overall = {score.name for score in scores if not score.group}
    rows = []
    for score in sorted(scores, key=lambda score: (order[score.name], bool(score.group))):
        if score.group and score.name in overall:
            rows.append([terminal.text(cell, "dim") for cell in (f"  {score.group_label}", *figures(score), "")])
        else:
            rows.append([terminal.text(cell) for cell in (score.label, *figures(score), score.better or "")])
    terminal.table(["score", *SCORE_HEADERS, "better"], rows, right=NUMERIC_HEADERS)
