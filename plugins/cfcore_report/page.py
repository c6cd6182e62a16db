"""Results as one offline HTML page."""

import dataclasses
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from cfcore import InputError, MissingDependencyError, ReportFormat, Result
from cfcore_report.formatting import interval_of, is_control
from cfcore_report.selection import cases_table, plain, script_json, shown, table, views_of

#: Bytes for all results' tables and views. With Plotly's 5 MB and the text, a page stays under 15 MB.
ROOM = 8_000_000

_ASSETS = Path(__file__).with_name("assets")
_LISTED = 100


class Html(ReportFormat):
    """One page that works offline, with the findings, charts, scores and cases of every result."""

    suffixes = (".html", ".htm")
    file_name = "report.html"

    def render(self, results: Sequence[Result]) -> str:
        return _page(results)

    def open(self, path: Path) -> None:
        if type(sys.stderr).__module__.startswith("ipykernel."):
            # A frame isolates the page's styles and scripts, and needs no path that a server must reach.
            page = escape(path.read_text(encoding="utf-8"))
            frame = f'<iframe sandbox="allow-scripts allow-downloads" width="100%" height="800" srcdoc="{page}">'
            importlib.import_module("IPython.display").display({"text/html": f"{frame}</iframe>"}, raw=True)
        elif _has_a_screen():
            importlib.import_module("webbrowser").open(path.resolve().as_uri())


def _page(results: Sequence[Result]) -> str:
    import jinja2
    from markupsafe import Markup

    if not results:
        raise InputError("There are no results to report.")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else shown(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "script_json": lambda data: Markup(script_json(data))}
    return environment.get_template("page.html").render(
        sections=[_section(result, ROOM // len(results)) for result in results],
        verdicts=[verdict.passed for result in results for verdict in result.verdicts],
        listed=_LISTED,
        plotly=Markup(_plotly()),
        **{kind: Markup((_ASSETS / f"page.{kind}").read_text(encoding="utf-8")) for kind in ("css", "js")},
    )


def _section(result: Result, room: int) -> dict[str, Any]:
    views, left_out = views_of(result, room * 4 // 10)
    cases, which = cases_table(result, room // 2)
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
        "views": [(view, plain(dataclasses.asdict(view))) for view in views],
        "views_left_out": left_out,
        "scores": table(used, range(len(scores)), room // 10)[0],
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


def _has_a_screen() -> bool:
    """Without one, Python would start a text browser, and wait for it."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
