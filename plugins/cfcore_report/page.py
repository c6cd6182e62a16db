"""Write results as one offline HTML page, with as many of their cases and views as fit its size limit."""

import dataclasses
import importlib.util
import itertools
import os
import sys
import webbrowser
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from cfcore import (
    Distributions,
    InputError,
    Lines,
    MissingDependencyError,
    ReportFormat,
    Result,
    Score,
    Spread,
    component,
)
from cfcore.toolkit import View, redact, score_chart
from cfcore_report.failures import failures_of, worst_first, worst_miss
from cfcore_report.page_data import cases_table, display_text, json_data, json_size, measures, scores_table, script_json
from cfcore_report.rerun import BLANK, config_of

#: Bytes for all results' tables and views. With Plotly's 5 MB and the text, a page stays under 15 MB.
ROOM = 8_000_000

_ASSETS = Path(__file__).with_name("assets")
_LISTED = 100
MAX_VIEWS = 40
_BEFORE_QUERIES = 2
_DEFAULT_CHARTS = 8
_AS_TEXT = ("text_diffs", "table")


@component
class Html(ReportFormat):
    """Writes one HTML page that works offline, with the findings, charts, scores and cases of every result.

    error: what stopped the run, if anything. The page then opens with that.
    """

    error: str | None = None

    suffixes = (".html", ".htm")
    file_name = "report.html"

    def render(self, results: Sequence[Result]) -> str:
        if not results and self.error is None:
            raise InputError("There are no results to report.")
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_ASSETS),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: value if isinstance(value, Markup) else display_text(value),
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"count": "{:,}".format, "script_json": lambda data: Markup(script_json(data))}
        sections = [_section(result, ROOM // len(results)) for result in worst_first(results)]
        has_charts = any(view.kind not in _AS_TEXT for section in sections for view, _ in section["views"])
        return environment.get_template("page.html").render(
            sections=sections,
            error=None if self.error is None else redact(self.error),
            worst_miss=worst_miss(results),
            config=_config(results) if len(results) > 1 and self.error is None else None,
            verdicts=[verdict.passed for result in results for verdict in result.verdicts],
            listed=_LISTED,
            plotly=Markup(_plotly() if has_charts else ""),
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
    """Views and scores take what they need of their share of the `room`, and the cases get the rest."""
    views, left_out = _views_within(result, room * 4 // 10)
    aliases = json_data(result.guide.aliases)
    aliases = aliases if json_size(aliases) < room // 10 else {}
    left = room - sum(size for _, _, size in views) - json_size(aliases)
    scores, score_count = scores_table(result, left * 7 // 8 if result.cases else left)
    cases, which = cases_table(result, min(room // 2, left - json_size(scores)))
    return {
        "result": result,
        "failed": failures_of(result),
        "passed": [verdict for verdict in result.verdicts if verdict.passed],
        "views": [(view, data) for view, data, _ in views],
        "views_left_out": left_out,
        "aliases": aliases,
        "scores": scores,
        "score_count": score_count,
        "cases": cases,
        "which_cases": which,
        "config": _config([result]),
    }


def _config(results: Sequence[Result]) -> dict[str, Any] | None:
    """Return the config as markup with its blanks marked. It is never cut, as other texts are, or it would not run."""
    if (text := config_of(results)) is None:
        return None
    plain, blanks = BLANK.split(text), [Markup("<mark>{}</mark>").format(blank) for blank in BLANK.findall(text)]
    parts = itertools.chain.from_iterable(itertools.zip_longest(plain, blanks, fillvalue=""))
    return {"markup": Markup().join(parts), "blanks": len(blanks)}


def _plotly() -> str:
    """Read the script without importing the package."""
    if not ((spec := importlib.util.find_spec("plotly")) and spec.origin):
        raise MissingDependencyError("A report needs plotly: pip install plotly")
    return Path(spec.origin).with_name("package_data").joinpath("plotly.min.js").read_text(encoding="utf-8")


def _views_within(result: Result, room: int) -> tuple[list[tuple[View, Any, int]], int]:
    """Return the views that fit, each with its data and their size, and how many don't fit."""
    views, queries = list[View](), list[Lines]()
    for view in result.views or _default_views(result):
        if isinstance(view, Lines) and view.query is not None:
            queries.append(view)
        if len(queries) < 2 or view is not queries[-1]:
            views.append(view)
    if queries:  # A comparison has many tables, and its drawings come after the first few.
        first = next(at for at, view in enumerate(views) if view is queries[0])
        views.insert(min(first, _BEFORE_QUERIES), views.pop(first))
    kept = []
    for view in views[:MAX_VIEWS]:
        if isinstance(view, Lines):
            view, data = _picker(queries if view.query is not None else [view], room * 8 // 10)
        else:
            data = json_data(dataclasses.asdict(view))
        # Text is escaped for the page, which can make a character five.
        if (size := json_size(data) * (5 if view.kind in _AS_TEXT else 1)) <= room:
            kept.append((view, data, size))
            room -= size
    return kept, len(views) - len(kept)


def _picker(views: Sequence[Lines], room: int) -> tuple[Lines, dict[str, Any]]:
    """Put the figures of several views under one picker, each with its caption, for as long as there is room."""
    every = [(view, name, panels) for view in views for name, panels in view.figures.items()]
    of_queries, figures = views[0].query is not None, list[Any]()
    for view, name, panels in every:
        label = name if not of_queries else view.title if len(view.figures) == 1 else f"{view.title}: {name}"
        figure = json_data({"name": label, "caption": view.caption * of_queries, "panels": list(map(vars, panels))})
        if (room := room - json_size(figure)) < 0 and figures:
            break
        figures.append(figure)
    title, caption = ("Queries and their counterfactuals", "") if of_queries else (views[0].title, views[0].caption)
    caption += f" This page has room for only the first {len(figures)}." * (len(figures) < len(every))
    data = {"kind": "lines", "title": display_text(title), "figures": figures, "ofQueries": of_queries}
    return Lines(title, {}, caption.strip()), data


def _default_views(result: Result) -> Iterator[View]:
    families: dict[str, list[Score]] = {}
    for score in (score for score in result.scores if score.headline):
        families.setdefault(score.name, []).append(score)
    drawable = [name for name, scores in families.items() if len(scores) > 1 or scores[0].interval]
    yield from (score_chart(name, families[name]) for name in drawable[:_DEFAULT_CHARTS])
    for name, values in list(measures(result).items())[:_DEFAULT_CHARTS]:
        yield Distributions(f"{name} per case", [Spread.of("all", values)], name)
