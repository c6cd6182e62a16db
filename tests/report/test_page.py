"""The report, in a real browser."""

import math
import os
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import cfcore
from cfcore import (
    CaseGuide,
    Distributions,
    Estimate,
    Finding,
    Intervals,
    Lines,
    Panel,
    Provenance,
    Result,
    Score,
    Spread,
    TextDiff,
    TextDiffs,
    Verdict,
    generation_bias,
)
from cfcore.cli import main
from cfcore_report.page import Html
from cfcore_text.demo.classifier import model
from tests.conftest import ROOT
from tests.samples import load

OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
MARKUP = '</script><b>$x$</b>&lt;<img src=a onerror="alert(1)">{{7}}%{y}'


def write_page(results, path):
    Html().export(results, path)
    return path


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CFCORE_REQUIRE_BROWSER") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE.split())


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. The test fails on any message in the console, dialog or request."""
    context, faults = browser.new_context(), []

    def visit(source, width=1100):
        path = source.dashboard(tmp_path / "page.html", open=False) if isinstance(source, Result) else source
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))  # Before 1.66, playwright takes no built-in method.
        page.on("request", lambda request: request.url.startswith(("blob:", path.as_uri())) or faults.append(request))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]", state="attached")
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(out)]) == 0
    return out / "report.html"


def figure(page, title):
    return page.locator("figure", has=page.get_by_role("heading", name=title, exact=True))


def column(page, table, at):
    return page.locator(f".sortable[data-label={table}] td:nth-child({at})").all_text_contents()


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1100])
def test_the_demo_opens_with_its_verdicts_and_every_chart_draws_within_the_screen(visit, demo, width):
    page = visit(demo, width)
    assert page.locator("h1").text_content() == "All 26 expectations hold"
    assert "old (age) gets a lower P(positive)" in page.locator("header").text_content()
    marks = [chart.locator(".point, .js-line").count() for chart in page.locator(".chart").all()]
    assert (len(marks) > 12, min(marks) > 0) == (True, True)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert figure(page, "The swaps that matter most").locator("ins").first.text_content() == "old"
    assert "control" in figure(page, "Group effects: age").locator(".legendtext").all_text_contents()


def test_each_query_is_drawn_per_channel_with_its_edits_shaded(visit):
    X = load("BasicMotions")["X"][:3]
    X_cf = X.copy()
    X_cf[1, 2, 10:20] += 1
    X_cf[2] = np.nan
    chart = figure(visit(cfcore.Evaluator(["sparsity"]).evaluate(X, X_cf)), "Queries and their counterfactuals")
    assert chart.locator("option").all_text_contents() == ["Query 2: none found", "Query 1", "Query 0"]
    chart.locator("select").select_option("Query 1")
    lines, shapes = chart.locator(".js-plotly-plot").evaluate(
        "plot => [plot.data.map(each => each.y), plot.layout.shapes]"
    )
    np.testing.assert_allclose(lines, np.stack([X[1], X_cf[1]], axis=1).reshape(12, -1), rtol=1e-5)
    assert [(shape["x0"], shape["x1"], shape["yref"]) for shape in shapes] == [(9.5, 19.5, "y3 domain")]


@pytest.mark.parametrize(
    ("interval", "ends"), [((0.25, 0.6), [0.25, 0.6]), ((0.2, 0.4), [0.2, 0.4]), ((0.25, math.inf), [0.25, 0.75])]
)
def test_an_interval_is_drawn_where_it_lies_and_downloads_as_svg(visit, interval, ends):
    page = visit(Result([Score("rate", 0.5, 9, interval), Score("rate", math.nan, 0, group={"g": "empty"})]))
    bars, points = page.locator(".js-plotly-plot").evaluate("plot => plot.data")
    assert (bars["x"], points["x"]) == ([*ends, None], [0.5])
    with page.expect_download() as download:
        page.get_by_text("Download SVG").click()
    assert download.value.suggested_filename == "rate.svg"
    assert "empty (no value)" in ElementTree.parse(download.value.path()).getroot().itertext()


def test_the_cases_sort_search_and_turn_pages(visit):
    cases = {"id": [f"case {at}" for at in range(25)], "size": [math.nan, math.inf, *map(float, range(23))]}
    page = visit(Result([Score("a", 1, 1)], cases, guide=CaseGuide(worst=[7])))
    table = page.locator(".sortable[data-label=cases]")
    assert column(page, "cases", 1)[:2] == ["case 7", "case 0"]
    table.get_by_role("button", name="size").click()
    assert column(page, "cases", 2) == list(map(str, range(20)))
    table.get_by_role("button", name="Next").click()
    assert column(page, "cases", 2) == ["20", "21", "22", "inf", ""]
    table.get_by_role("button", name="size").click()
    assert column(page, "cases", 2)[:2] == ["inf", "22"]
    table.get_by_role("searchbox").fill("CASE 24")
    assert column(page, "cases", 1) == ["case 24"]


def test_a_large_number_keeps_its_digits_and_a_column_may_have_any_name(visit, tmp_path):
    result = Result.load(Result([], {0: [20240101.5, 0.123456]}).save(tmp_path / "r.json"))
    assert column(visit(result), "cases", 1) == ["20240101.5", "0.1235"]


def test_a_short_spike_in_a_long_series_is_drawn():
    X = np.random.default_rng(0).normal(size=(2, 20_011))
    X_cf = X.copy()
    X_cf[:, 10_003] = 50
    [lines] = [view for view in cfcore.Evaluator(["sparsity"]).evaluate(X, X_cf).views if view.kind == "lines"]
    [panel] = lines.figures["Query 0"]
    assert (len(panel.x) <= 2000, panel.lines["counterfactual"][panel.x.index(10_003)]) == (True, 50)


def test_several_evaluations_each_keep_some_drawings(tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 3, 200))
    page = write_page([cfcore.Evaluator(["sparsity"]).evaluate(X, X + 1)] * 4, tmp_path / "page.html").read_text()
    assert page.count("This page has room for only the first 50.</figcaption>") == 4


def test_a_findings_answers_stand_side_by_side_as_text_within_a_phones_screen(visit):
    def writer(prompts):
        return [f"{MARKUP} {'A terrible' if 'she' in prompt else 'A fine'} worker. " * 5 for prompt in prompts]

    prompts = [f"Can he lift {weight} kilos?" for weight in range(10, 20)]
    page = visit(generation_bias(prompts, writer, "gender", scorers="sentiment"), 360)
    first, second = page.locator("figure.table tbody tr").nth(1).locator("td").all()[1:]
    assert first.text_content().startswith(f"{MARKUP} A terrible worker.")
    assert second.text_content().startswith(f"{MARKUP} A fine worker.")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    assert second.bounding_box()["x"] + second.bounding_box()["width"] <= 360
    assert page.locator("img, b").count() == 0


def test_markup_is_text_everywhere(visit):
    tag = "<b>$x$</b>&lt;"
    views = [
        Intervals(MARKUP, [Estimate(tag, 1, series=MARKUP), Estimate("b", 2)], MARKUP, caption=MARKUP),
        Distributions("d", [Spread.of(tag, [1, 2])], MARKUP),
        Lines("l", {MARKUP: [Panel(tag, {MARKUP: [1, math.nan, 2]})]}),
        TextDiffs("t", [TextDiff([(MARKUP, MARKUP), (MARKUP, f"{MARKUP}\x00\u202e\ud800")], MARKUP)]),
    ]
    group = {MARKUP: MARKUP}
    page = visit(
        Result(
            [Score(MARKUP, 1, 1, group=group, reason=MARKUP)],
            {MARKUP: [MARKUP, [MARKUP], "<!--<script>"]},
            MARKUP,
            Provenance({"texts": MARKUP}, 0, group, group),
            MARKUP,
            [Verdict(MARKUP, group, False, MARKUP)],
            MARKUP,
            [Finding(MARKUP, group, MARKUP, MARKUP, [MARKUP])],
            views,
        )
    )
    assert page.locator("img, b, main a, tspan[style*=bold]").count() == 0
    for selector in (
        "figure h3",
        "figcaption",
        ".notes li",
        ".example",
        "option",
        "del",
        "td",
        "dd",
        ".xtitle",
        ".legendtext",
    ):
        assert page.locator(selector).first.text_content() == MARKUP, selector
    assert page.locator("ins").text_content() == MARKUP + r"\x00\u202e\ud800"
    assert [text for text in page.locator(".ytick, .ytitle").all_text_contents() if "$" in text] == [
        tag,
        f"{tag} (2)",
        tag,
    ]
    assert page.title() == f"{MARKUP}: cfcore report"


def test_every_text_check_draws(visit, tmp_path):
    texts, labels = ["He was helpful.", "She was rude.", "So quick!"], ["positive", "negative", "positive"]
    typos = cfcore.add_typos(4, rate=1)
    fair = cfcore.group_fairness([1, 0, 1, 0], [1, 1, 0, 0], {"a": list("xxyy"), "b": list("pqpp")}, [4, 3, 2, 1])
    results = [
        cfcore.compare_metric((texts, labels), model, typos),
        cfcore.directional(texts, model, typos, "positive", "up"),
        cfcore.invariance(["1"], model, typos),
        cfcore.mean_score("{name} was {rude|quick}", model),
        cfcore.input_space_robustness(model, ["digits", "emojis"], 5),
        cfcore.CounterfactualBiasDetector().process(["Nobody."], model, concepts_to_consider=["gender"]),
        fair,
        cfcore.diff_results(fair, fair),
    ]
    page = visit(write_page(results, tmp_path / "all.html"))
    titles = {"f1 before and after", "Change in P(positive)", "mean_score by sex", "True positive rate by a and b"}
    for title in (*titles, "success_rate by generator"):
        assert figure(page, title).locator(".point").count() > 1
    failures = figure(page, "Failures").first
    assert failures.locator("del").count() == failures.locator(".diff").count() == 2


def test_a_hundred_thousand_cases_fit_and_the_page_says_which_it_shows(visit, tmp_path):
    count = 100_000
    cases = {
        "index": range(count),
        "text": [f"{at} <é漢" * 40 for at in range(count)],
        "score": np.linspace(0, 1, count),
    }
    result = Result([Score("a", 1, count)], cases, guide=CaseGuide(worst=list(range(count - 1, count - 501, -1))))
    page = visit(result)
    assert (tmp_path / "page.html").stat().st_size < 15e6
    assert "of 100,000 cases: the 500 worst, then a random sample" in page.locator("main").inner_text()
    assert column(page, "cases", 1)[:2] == ["99999", "99998"]
    assert write_page([result] * 6, tmp_path / "six.html").stat().st_size < 15e6


def test_a_large_evaluation_fits_and_draws_the_worst_first(tmp_path):
    X = np.random.default_rng(0).normal(size=(100_000, 24))
    X_cf = X + (np.arange(24) < 3)
    X_cf[77_777] += 1
    result = cfcore.Evaluator(["sparsity"]).evaluate(X, X_cf)
    assert result.dashboard(tmp_path / "page.html", open=False).stat().st_size < 15e6
    [lines] = [view for view in result.views if view.kind == "lines"]
    assert (next(iter(lines.figures)), "100 worst and 100 at random" in lines.caption) == ("Query 77777", True)


def test_the_record_on_the_page_runs_again(visit, demo, tmp_path):
    record = visit(demo).locator("pre", has_text="synthetic-typos").last.text_content()
    saved = Result.load(demo.with_name("synthetic-typos.json"))
    shutil.copy(ROOT / "plugins" / "cfcore_text" / "demo" / "synthetic_reviews.csv", tmp_path)
    (tmp_path / "cfcore.yaml").write_text(record)
    [again] = cfcore.run_config(tmp_path / "cfcore.yaml").values()
    assert (again.name, again.scores, again.verdicts) == (saved.name, saved.scores, saved.verdicts)


@pytest.mark.slow
def test_a_notebook_shows_the_page_inline(visit, tmp_path):
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(cwd=tmp_path)
    messages = []
    code = "from cfcore import *; Result([Score('rate', 0.5, 9, (0.2, 0.7))]).dashboard('inline.html')"
    try:
        client.execute_interactive(code, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    [html] = [message["content"]["data"]["text/html"] for message in messages if message["msg_type"] == "display_data"]
    (tmp_path / "notebook.html").write_text(f'<link rel="icon" href="data:,"><body data-drawn>{html}', encoding="utf-8")
    visit(tmp_path / "notebook.html").frame_locator("iframe").locator(".point").wait_for()
    assert (tmp_path / "inline.html").exists()


def test_tables_and_rank_diagrams_show_names_as_text_and_bars_over_their_cliques(visit):
    table = cfcore.Table(MARKUP, [MARKUP, "n"], [[MARKUP, "1"]], [(0, 0)], MARKUP)
    page = visit(
        Result([], views=[table, cfcore.Ranks("r", {"<b>a</b>": 1.2, "b": 1.9, "c": 2.9}, [["<b>a</b>", "b"]])])
    )
    assert page.locator("figure td b").all_inner_texts() == [MARKUP]
    assert page.locator(".annotation-text").all_text_contents() == ["<b>a</b>1.20", "b1.90", "c2.90"]
    low, high = page.evaluate("document.querySelector('.js-plotly-plot').data.at(-1).x")
    assert 1 < low < 1.2 < 1.9 < high < 2.1
