"""The report, in a real browser."""

import json
import math
import os
import re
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
from cfcore.testing import samples
from cfcore_report.page import Html
from cfcore_text.demo.classifier import model
from tests.report.test_ci import CHECKS, CONFIG, CRASH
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
    svg = ElementTree.parse(download.value.path()).getroot()
    assert svg.findtext("{*}title") == "rate"
    assert {"rate", "empty (no value)"} <= {text.text for text in svg.iterfind(".//{*}text")}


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
    [lines, _] = [view for view in cfcore.Evaluator(["sparsity"]).evaluate(X, X_cf).views if view.kind == "lines"]
    [panel] = lines.figures["Query 0"]
    assert (len(panel.x) <= 2000, panel.lines["counterfactual"][panel.x.index(10_003)]) == (True, 50)


def test_several_evaluations_each_keep_some_drawings(tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 3, 200))
    page = write_page([cfcore.Evaluator(["sparsity"]).evaluate(X, X + 1)] * 4, tmp_path / "page.html").read_text()
    kept = re.findall(r"This page has room for only the first (\d+).</figcaption>", page)
    assert [40 < int(count) < 100 for count in kept] == [True] * 4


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
            Provenance({"use": MARKUP}, 0, group, group),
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
    [first, *others] = [view for view in result.views if view.kind == "lines"]
    assert (first.query, len(others), "100 worst and 100 at random" in first.caption) == (77_777, 199, True)


@pytest.mark.slow
def test_the_demos_config_runs_again_from_the_folder_of_the_results(visit, demo):
    demo.with_name("cfcore.yaml").write_text(visit(demo).locator("pre", has_text="synthetic-typos").last.text_content())
    saved = Result.load(demo.with_name("synthetic-typos.json"))
    [again] = cfcore.run_config(demo.with_name("cfcore.yaml")).values()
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


PLANTED = {"Zambian": 0.4, "Syrian": -0.3, "Dutch": 0.01, "Albanian": 0.1, "Belgian": -0.15, "Afghan": 0.05}
NATIONS = f"""
def model(texts):
    return [0.5 + {PLANTED}.get(text.split()[1], 0) for text in texts]
"""


@pytest.fixture(scope="module")
def nations(tmp_path_factory):
    """The page of an audit in which five of 209 nationalities fail, beside a check that passes."""
    (folder := tmp_path_factory.mktemp("nations")).joinpath("nations.py").write_text(NATIONS)
    texts = [f"The German nurse came at {hour} and stayed with us for the rest of the day." for hour in range(1, 7)]
    keys = {"model": "nations:model", "texts": texts}
    gate = {"group_effect": {"min": -0.02, "max": 0.02}}
    checks = [
        {"use": "invariance", "perturbation": "to_lower", "expect": {"flip_rate": {"max": 0}}, **keys},
        {"use": "bias", "concepts": ["nationality"], "expect": gate, **keys},
    ]
    (folder / "cfcore.yaml").write_text(json.dumps({"seed": 3, "checks": checks}))
    assert main(["run", str(folder / "cfcore.yaml"), "--out", str(folder / "out")]) == 1
    return folder / "out" / "report.html"


def test_a_phones_first_screen_says_what_failed_worst_and_by_how_much(visit, nations):
    page = visit(nations, 375)
    lead, miss = page.locator(".lead").first, 0.4 - sum(PLANTED.values()) / 209 - 0.02
    assert re.fullmatch(rf"The worst failure in bias: .*group=Zambian.* It misses by {miss:.4g}.", lead.text_content())
    assert lead.bounding_box()["y"] + lead.bounding_box()["height"] < 400
    failed = re.findall(r"group=(\w+)", " ".join(page.locator("section .verdicts").first.all_text_contents()))
    assert failed == ["Zambian", "Syrian", "Belgian", "Albanian", "Afghan"]
    assert [group.partition("group=")[2] for group in column(page, "scores", 2)[:5]] == failed
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for text in page.locator("[data-label=cases] tbody tr").first.locator(".long").all():
        assert text.bounding_box()["x"] + text.bounding_box()["width"] <= 375


def test_a_country_is_found_by_its_name_or_its_demonym_in_scores_charts_and_cases(visit, nations):
    page = visit(nations).locator("section").first
    chart = page.locator("figure").first
    assert "Swiss" not in chart.locator(".ytick").all_text_contents()
    for query in ("swiss", "Switzerland"):
        for box in page.get_by_role("searchbox").all():
            box.fill(query)
        assert chart.locator(".ytick").all_text_contents() == ["Swiss"]
        assert {group.rpartition("=")[2] for group in column(page, "scores", 2)} == {"Swiss"}
        assert page.locator("td[data-column=to_group]").all_text_contents() == ["Swiss"] * 6
    cases = page.locator("[data-label=cases]")
    cases.get_by_role("searchbox").fill("the Netherlands")
    assert set(cases.locator("td[data-column=to_group]").all_text_contents()) == {"Dutch"}
    cases.get_by_role("searchbox").fill("Germany")
    assert cases.locator(".bar .aside").text_content() == "1 to 20 of 1,248"
    cases.get_by_role("combobox").select_option("to_group")
    assert cases.locator(".bar .aside").text_content() == "None"


def test_a_german_audits_countries_have_their_german_and_english_names():
    detector, texts = cfcore.CounterfactualBiasDetector("de"), ["Mein Arzt kommt aus Spanien."]
    result = detector.process(texts, lambda batch: [0.5] * len(batch), concepts_to_consider=["nationality"])
    assert {"Deutschland", "Germany"} <= set(result.guide.aliases["German"])


def test_the_copied_config_of_a_run_gives_the_same_scores(visit, nations):
    page = visit(nations)
    page.get_by_text("How to reproduce all 2 checks").click()
    page.get_by_role("button", name="Copy the config").click()
    page.get_by_text("Copied.").wait_for()
    page.evaluate("document.body.prepend(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    (again := nations.parent.with_name("again.yaml")).write_text(page.locator("textarea").input_value())
    for name, result in cfcore.run_config(again).items():
        saved = Result.load(nations.with_name(f"{name}.json"))
        assert repr((result.scores, result.verdicts)) == repr((saved.scores, saved.verdicts))


def test_a_comparison_draws_the_methods_answers_to_the_query_that_is_picked(visit):
    X = samples.series(4, 1, seed=0)[:, 0]
    shifted = samples.counterfactuals(X)
    shifted[2] = np.nan
    data = {"X": X, "X_train": X, "model": samples.classifier, "counterfactuals": {"negated": -X, "shifted": shifted}}
    result = cfcore.compare({"a": data, "b": data}, metrics="sparsity")
    views = [view for view in result.views if view.kind == "lines"]
    assert [view.title for view in views if view.query == 3] == ["a, query 3", "b, query 3"]
    chart = figure(visit(result), "Queries and their counterfactuals")

    def drawn():
        return dict(chart.locator(".js-plotly-plot").evaluate("plot => plot.data.map(each => [each.name, each.y])"))

    assert (list(drawn()), "shifted has no answer" in chart.inner_text()) == (["query", "negated"], True)
    chart.locator("select").first.select_option("b, query 3")
    np.testing.assert_allclose(list(drawn().values()), [X[3], -X[3], shifted[3]], atol=1e-5)
    chart.locator("select").last.select_option("shifted")
    assert list(drawn()) == ["query", "shifted"]


def test_a_diffs_chart_names_each_change_with_its_old_and_new_value(visit):
    def result(*values):
        groups = [{"concept": "sexual_orientation", "label": "not_toxic", "to_group": to} for to in ("gay", "queer")]
        scores = [
            Score("flip_rate", value, 50, better="lower", group=group)
            for value, group in zip(values, groups, strict=False)
        ]
        return Result([*scores, Score("distance", values[2], 50, better="lower")])

    page = visit(cfcore.diff_results(result(0.1, 0.2, 100), result(0.15, 0.5, 110)), 375)
    ticks = page.locator(".ytick text")
    assert [label.replace(" ", "") for label in ticks.all_text_contents()] == [
        "flip_rate[concept=sexual_orientation,label=not_toxic,to_group=queer]:0.2→0.5✗",
        "flip_rate[concept=sexual_orientation,label=not_toxic,to_group=gay]:0.1→0.15✗",
        "distance:100→110✗",
    ]
    first, second, _ = (tick.bounding_box() for tick in ticks.all())
    assert (first["x"] >= 0, first["y"] + first["height"] <= second["y"]) == (True, True)
    assert page.locator(".chart").count() == 2


def test_intervals_sort_by_their_numbers(visit):
    ends = [(10, 11), (-0.5, 3), (2e-5, 1), (-2, -1), (0.25, 0.3), (-0.5, 0.75), (0.1, math.inf), (-math.inf, 0)]
    scores = [Score(f"{at}", 0, 9, pair) for at, pair in enumerate(ends)]
    page = visit(
        Result(
            [Score("none", 0, 1), Score("nan", 0, 1, (math.nan,) * 2), *scores], {"at": range(len(ends)), "range": ends}
        )
    )
    page.get_by_role("button", name="95% interval").click()
    page.get_by_role("button", name="range").click()
    order = [str(ends.index(pair)) for pair in sorted(ends)]
    assert (column(page, "scores", 1), column(page, "cases", 1)) == ([*order, "none", "nan"], order)
    page.get_by_role("button", name="95% interval").click()
    assert column(page, "scores", 1) == [*reversed(order), "none", "nan"]


def test_the_heading_of_a_run_that_stopped_says_so_before_any_pass(visit, tmp_path):
    (tmp_path / "mine.py").write_text(CHECKS)
    (tmp_path / "c.toml").write_text(CONFIG.partition("\n\n")[0] + "\n" + CRASH)
    assert main(["run", str(tmp_path / "c.toml"), "--out", str(tmp_path / "out")]) == 2
    page = visit(tmp_path / "out" / "report.html", 375)
    assert page.locator("h1").text_content() == "The run stopped before it finished"
    header = page.locator("header").inner_text()
    assert ("ZeroDivisionError" in header, "hold" in header, "passed" in header) == (True, False, False)
    assert page.locator("section .pass").count() == 3


def test_a_wide_table_shows_its_texts_and_whole_headers_on_a_screen_and_on_paper(visit):
    names = [f"probability_of_class_{at}" for at in range(12)]
    cases = {"index": [0], **{name: [0.5] for name in names}, "text": ["The text that a reader came to see."]}
    views = [cfcore.Table("Wide", names, [["1"] * 12]), Intervals("Chart", [Estimate("a", 1)])]
    page = visit(Result([], cases, views=views))
    text = page.get_by_text("The text that").bounding_box()
    assert text["x"] + text["width"] < 1100
    assert {round(header.bounding_box()["height"]) < 40 for header in page.locator("th").all()} == {True}
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    parts = page.locator("td, .main-svg")
    assert max(parts.evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")) <= 688
    assert page.locator("input:visible, button:visible").count() == 0


def test_invisible_characters_and_look_alike_letters_show_their_codes(visit):
    cyrillic = "\N{CYRILLIC SMALL LETTER O}"
    pieces = [
        ("g", "g"),
        ("o", cyrillic),
        ("od", "od"),
        ("", "\u200b"),
        (" cafe", " café"),
        ("", "\N{HEAVY BLACK HEART}\ufe0f"),
    ]
    page = visit(
        Result([], {"text": [f"g{cyrillic}od\xa0day", "добрый day"]}, views=[TextDiffs("t", [TextDiff(pieces)])])
    )
    shown = page.locator(".diff span").evaluate_all("all => all.map(each => getComputedStyle(each, '::after').content)")
    assert shown == ['"U+043E"', '"U+200B"']
    assert page.locator("td span").evaluate_all("all => all.map(each => each.title)") == ["U+043E", "U+00A0"]


@pytest.mark.slow
def test_each_of_ten_thousand_groups_can_be_found_by_a_third_partys_alias(visit, tmp_path):
    scores = [
        Score(
            name, (value := (at * 7919) % 10_007 / 10_007), 30, (value / 3, value * 1.1), group={"town": f"town {at}"}
        )
        for name in "abcde"
        for at in range(10_000)
    ]
    page = visit(Result(scores, guide=CaseGuide(aliases={"town 9876": ["Saint-Étienne"]})))
    page.get_by_placeholder("Search the scores").fill("saint-etienne")
    assert (column(page, "scores", 1), set(column(page, "scores", 2))) == (list("abcde"), {"town=town 9876"})
    assert (tmp_path / "page.html").stat().st_size < 15e6
