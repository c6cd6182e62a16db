"""Summarise a result in the output of a notebook's cell."""

import html
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from cfcore import ReportFormat, Result, Score
from cfcore.toolkit import counted, printable
from cfcore_report.failures import failures_of
from cfcore_report.formatting import SCORE_HEADERS, score_cells

T = TypeVar("T")

#: The most items of a list, rows and columns of a table, and characters of a text.
_ITEMS, _ROWS, _COLUMNS, _CHARACTERS = 5, 25, 12, 500
# No colour of text or background is set, so both follow the notebook's theme.
_BAR = "border-left:4px solid {};padding-left:.6em;margin:.4em 0"
_PASSED, _FAILED = _BAR.format("#009e73"), _BAR.format("#d55e00")
_WORDS, _NUMBER = "padding:.2em .6em;text-align:left", "padding:.2em .6em;text-align:right;white-space:nowrap"
# These classes tell the MathJax of Jupyter's versions that "$" starts no formula.
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


class Notebook(ReportFormat):
    """Writes the short HTML fragment that a notebook shows for a result: verdicts, findings and the main scores.

    It has no script, and its length does not grow with the number of groups or cases.
    """

    def render(self, results: Sequence[Result]) -> str:
        return "\n".join(f'<div class="{_NO_FORMULAS}">{"".join(_parts(result))}</div>' for result in results)


def _parts(result: Result) -> Iterator[str]:
    yield f"<p><strong>{_text(result.name)}</strong></p>"
    if result.verdicts:
        yield _verdicts(result)
    if result.summary:
        yield f"<p>{'<br/>'.join(map(_text, result.summary[:_ROWS]))}</p>{_rest(result.summary, _ROWS, 'sentence')}"
    yield _list("ol", ["Weak: " * each.weak + each.message for each in result.findings], "finding")
    tables = [view for view in result.views if view.kind == "table" and view.headline]
    for table in tables[:2]:
        yield _table(table.columns, table.rows, table.numeric, table.bold) + _rest(table.rows, _ROWS, "row")
        yield f"<p><small>{_text(table.caption)}</small></p>" * bool(table.caption)
    scores = [score for score in result.scores if score.headline]
    if scores := scores or [score for score in result.scores if not tables and not score.name.startswith("_")]:
        yield _scores(scores, [each.label for each in failures_of(result)])
    if result.notes:
        notes = _list("ul", result.notes, "note", _ROWS)
        yield f"<details><summary>{counted(len(result.notes), 'note')}</summary>{notes}</details>"
    yield "<p><small><code>.dashboard()</code> shows the whole report, and <code>.plot()</code> a figure.</small></p>"


def _verdicts(result: Result) -> str:
    verdicts, failed = result.verdicts, failures_of(result)
    total = counted(len(verdicts), "expectation")
    if not failed:
        return f'<div style="{_PASSED}"><strong>PASS</strong> {len(verdicts):,} of {total} met</div>'
    messages = [each.message for each in _in_turns(failed, [each.score for each in failed])]
    heading = f"<strong>FAIL</strong> {len(failed):,} of {total} not met"
    return f'<div style="{_FAILED}">{heading}{_list("ul", messages, "failure")}</div>'


def _in_turns(items: Sequence[T], names: Iterable[str]) -> list[T]:
    """Put the first item of each name before the second of any, so that no score's groups crowd the others out."""
    seen: Counter[str] = Counter()
    turns = []
    for name in names:
        turns.append(seen[name])
        seen[name] += 1
    return [items[at] for at in sorted(range(len(items)), key=turns.__getitem__)]


def _scores(scores: Sequence[Score], failed: Sequence[str]) -> str:
    """Tabulate the scores. If some must go, the overall ones are kept first, and then the worst failures."""
    places = {label: at for at, label in enumerate(dict.fromkeys(failed))}
    ranked = sorted(scores, key=lambda score: (bool(score.group), places.get(score.label, len(places))))
    kept = {score.identity for score in _in_turns(ranked, [score.name for score in ranked])[:_ROWS]}
    headers = ["score", *SCORE_HEADERS, "better", "remark"]
    rows = [
        [score.label, *score_cells(score), score.better or "", score.reason or ""]
        for score in scores
        if score.identity in kept
    ]
    used = [any(column) for column in zip(*rows, strict=True)]
    headers, *rows = (list(itertools.compress(row, used)) for row in (headers, *rows))
    return _table(headers, rows, [header in SCORE_HEADERS for header in headers]) + _rest(scores, _ROWS, "score")


def _table(
    headers: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool], bold: Sequence[tuple[int, int]] = ()
) -> str:
    def line(tag: str, number: int, cells: Sequence[str]) -> str:
        styles = (
            (_NUMBER if right else _WORDS) + ";font-weight:bold" * ((number, at) in bold)
            for at, right in enumerate(numeric[:_COLUMNS])
        )
        tagged = (f'<{tag} style="{style}">{_text(cell)}</{tag}>' for style, cell in zip(styles, cells, strict=False))
        return f"<tr>{''.join(tagged)}</tr>"

    body = "".join(line("td", number, row) for number, row in enumerate(rows[:_ROWS]))
    parts = f"<thead>{line('th', -1, headers)}</thead><tbody>{body}</tbody>"
    return f'<table style="margin-left:0;color:inherit">{parts}</table>' + _rest(headers, _COLUMNS, "column")


def _list(tag: str, texts: Sequence[str], noun: str, limit: int = _ITEMS) -> str:
    items = "".join(f"<li>{_text(text)}</li>" for text in texts[:limit])
    return f"<{tag}>{items}</{tag}>{_rest(texts, limit, noun)}" if texts else ""


def _rest(items: Sequence[object], limit: int, noun: str) -> str:
    return f"<p><em>And {counted(len(items) - limit, f'more {noun}')}.</em></p>" if len(items) > limit else ""


def _text(text: str) -> str:
    return html.escape(printable(text[:_CHARACTERS]) + "…" * (len(text) > _CHARACTERS))
