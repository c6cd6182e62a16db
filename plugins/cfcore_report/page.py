"""Write results as one offline HTML page, with as many of their cases and views as fit its size limit."""

import dataclasses
import importlib.util
import json
import math
import os
import sys
import webbrowser
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from cfcore import Distributions, InputError, Lines, MissingDependencyError, ReportFormat, Result, Score, Spread
from cfcore.toolkit import View, printable, score_chart
from cfcore_report.formatting import interval_of, is_control

#: Bytes for all results' tables and views. With Plotly's 5 MB and the text, a page stays under 15 MB.
ROOM = 8_000_000

_ASSETS = Path(__file__).with_name("assets")
_LISTED = 100
MAX_ROWS = 5000
MAX_VIEWS = 40
_CHARACTERS = 1000
_DEFAULT_CHARTS = 8
_CUT = " This page has room for only the first"


class Html(ReportFormat):
    """Writes one HTML page that works offline, with the findings, charts, scores and cases of every result."""

    suffixes = (".html", ".htm")
    file_name = "report.html"

    def render(self, results: Sequence[Result]) -> str:
        if not results:
            raise InputError("There are no results to report.")
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_ASSETS),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: value if isinstance(value, Markup) else _display_text(value),
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"count": "{:,}".format, "script_json": lambda data: Markup(_script_json(data))}
        return environment.get_template("page.html").render(
            sections=[_section(result, ROOM // len(results)) for result in results],
            verdicts=[verdict.passed for result in results for verdict in result.verdicts],
            listed=_LISTED,
            plotly=Markup(_plotly()),
            **{kind: Markup((_ASSETS / f"page.{kind}").read_text(encoding="utf-8")) for kind in ("css", "js")},
        )

    def open(self, path: Path) -> None:
        if type(sys.stderr).__module__.startswith("ipykernel."):
            # A frame isolates the page's styles and scripts, and needs no path that a server must reach.
            page = escape(path.read_text(encoding="utf-8"))
            frame = f'<iframe sandbox="allow-scripts allow-downloads" width="100%" height="800" srcdoc="{page}">'
            importlib.import_module("IPython.display").display({"text/html": f"{frame}</iframe>"}, raw=True)
        elif sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
            # Without a screen, Python would start a text browser and wait for it.
            webbrowser.open(path.resolve().as_uri())


def _section(result: Result, room: int) -> dict[str, Any]:
    views, left_out = _views_within(result, room * 4 // 10)
    cases, which = _cases_table(result, room // 2)
    scores = sorted(
        (score for score in result.scores if not score.name.startswith("_")),
        key=lambda each: not (each.headline or is_control(each)),
    )
    columns: dict[str, list[Any]] = {
        "score": [score.name for score in scores],
        "group": [score.group_label or None for score in scores],
        "value": [score.value if score.defined else "undefined" for score in scores],
        "95% interval": [interval_of(score) or None for score in scores],
        "n": [score.n for score in scores],
        "p": [score.p_value for score in scores],
        "better": [score.better for score in scores],
        "remark": [score.reason for score in scores],
    }
    used = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    record = json.dumps(
        {"seed": result.provenance.seed or 0, "checks": [{"name": result.name} | result.provenance.check]},
        indent=2,
        ensure_ascii=False,
    )
    return {
        "result": result,
        "failed": sorted(
            (verdict for verdict in result.verdicts if not verdict.passed), key=lambda each: len(each.group)
        ),
        "passed": [verdict for verdict in result.verdicts if verdict.passed],
        "views": [(view, _json_data(dataclasses.asdict(view))) for view in views],
        "views_left_out": left_out,
        "scores": _rows_within(used, range(len(scores)), room // 10)[0],
        "score_count": len(scores),
        "cases": cases,
        "which_cases": which,
        "record": record.split("\n"),
    }


def _plotly() -> str:
    """Read the script without importing the package."""
    if not ((spec := importlib.util.find_spec("plotly")) and spec.origin):
        raise MissingDependencyError("A report needs plotly: pip install plotly")
    return Path(spec.origin).with_name("package_data").joinpath("plotly.min.js").read_text(encoding="utf-8")


def _display_text(value: object) -> str:
    """Return a value as text that has no control over the page, cut if it is very long."""
    text = str(value)
    if len(text) > _CHARACTERS:
        text = f"{text[:_CHARACTERS]}... ({len(text):,} characters)"
    return printable(text, multiline=True)


def _json_data(value: Any) -> Any:
    """Return a value as strict JSON data for the page's script, with each text made safe to display."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {_display_text(key): _json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_json_data, value))
    exact = value is None or (isinstance(value, int) and abs(value) < 2**53)  # JavaScript rounds larger integers.
    return value if exact else _display_text(value)


def _script_json(data: object) -> str:
    """Return JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def _json_size(data: object) -> int:
    return len(_script_json(data).encode())


def _rows_within(
    columns: Mapping[str, Sequence[Any]], order: Iterable[int], room: int
) -> tuple[dict[str, Any], list[int]]:
    """Return as many rows as fit in `room` bytes, taken in `order`, and their numbers."""
    rows: dict[int, list[Any]] = {}
    for at in order:
        cells = (column[at] for column in columns.values())
        row = [_display_text(cell) if isinstance(cell, list | tuple | Mapping) else _json_data(cell) for cell in cells]
        if len(rows) == MAX_ROWS or (room := room - _json_size(row) - 1) < 0:
            break
        rows[at] = row
    return {"columns": list(map(_display_text, columns)), "rows": list(rows.values())}, list(rows)


def _cases_table(result: Result, room: int) -> tuple[dict[str, Any], str]:
    """Return the cases, the worst first, and a sentence on which they are."""
    count = len(next(iter(result.cases.values()), ()))
    worst = list(dict.fromkeys(row for row in result.guide.worst if 0 <= row < count))
    if count <= MAX_ROWS:
        data, taken = _rows_within(result.cases, dict.fromkeys([*worst, *range(count)]), room)
        if len(taken) == count:
            return data, "The worst come first." * bool(worst)
    ranks = {row: rank for rank, row in enumerate(worst or _extreme_rows(result))}
    sample = np.random.default_rng(0).permutation(count)[: 2 * MAX_ROWS].tolist()
    others = [row for row in sample if row not in ranks]
    # In turns, so that both get their share of however little room there is.
    in_turns = sorted([*enumerate(ranks), *enumerate(others)], key=lambda pair: pair[0])
    data, taken = _rows_within(result.cases, (row for _, row in in_turns), room)
    places = sorted(range(len(taken)), key=lambda at: (ranks.get(taken[at], math.inf), taken[at]))
    first = sum(row in ranks for row in taken)
    which = f"the {first:,} {'worst' if worst else 'most extreme'}, then " * bool(first)
    return data | {"rows": [data["rows"][at] for at in places]}, (
        f"Showing {len(taken):,} of {count:,} cases: {which}a random sample of {len(taken) - first:,}. "
        "Search and sorting cover only these. The scores rest on all, and the result's file has them."
    )


def _measures(result: Result) -> dict[str, Sequence[Any]]:
    return {
        name: values for name, values in result.cases.items() if values and all(type(each) is float for each in values)
    }


def _extreme_rows(result: Result) -> Iterable[int]:
    """Without a guide to which cases are bad, take both ends of each measure."""
    ranked = (np.argsort(values)[: np.count_nonzero(~np.isnan(values))] for values in _measures(result).values())
    return dict.fromkeys(int(row) for rows in ranked for row in (*rows[:50], *rows[-50:]))


def _views_within(result: Result, room: int) -> tuple[list[View], int]:
    """Return the views that fit, and how many don't."""
    views = list(result.views or _default_views(result))
    kept = []
    for view in views[:MAX_VIEWS]:
        while isinstance(view, Lines) and len(view.figures) > 1 and _size(view) > room * 0.8:
            figures = dict(list(view.figures.items())[: len(view.figures) // 2])
            caption = f"{view.caption.partition(_CUT)[0]}{_CUT} {len(figures)}."
            view = dataclasses.replace(view, figures=figures, caption=caption)
        if (size := _size(view)) <= room:
            kept.append(view)
            room -= size
    return kept, len(views) - len(kept)


def _size(view: View) -> int:
    # Text is escaped for the page, which can make a character five.
    return _json_size(_json_data(dataclasses.asdict(view))) * (5 if view.kind in ("text_diffs", "table") else 1)


def _default_views(result: Result) -> Iterator[View]:
    families: dict[str, list[Score]] = {}
    for score in (score for score in result.scores if score.headline):
        families.setdefault(score.name, []).append(score)
    drawable = [name for name, scores in families.items() if len(scores) > 1 or scores[0].interval]
    yield from (score_chart(name, families[name]) for name in drawable[:_DEFAULT_CHARTS])
    for name, values in list(_measures(result).items())[:_DEFAULT_CHARTS]:
        yield Distributions(f"{name} per case", [Spread.of("all", values)], name)
