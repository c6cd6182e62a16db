"""Figures of results, from Python and from the command."""

import io
import itertools
import pickle
import re
import sys
from math import inf, nan
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from cfcore import (
    Distributions,
    Estimate,
    Evaluator,
    InputError,
    Intervals,
    Lines,
    MissingDependencyError,
    Panel,
    Ranks,
    Result,
    Score,
    Spread,
    Table,
    TextDiff,
    TextDiffs,
    compare,
)
from cfcore.cli import main
from tests.samples import first_is_positive, walks

# A missing glyph is only a warning to matplotlib.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ODD = r"_$\no{$ 5%"
LONG = "ethnicity=Native Hawaiian or Other Pacific Islander, gender=woman, age=between forty and fifty, region="
EFFECTS = Intervals("Effects", [Estimate("a", 0.25, (0.125, 0.5)), Estimate("b", -1)], "change", 0, "A caption.")
RESULT = Result(
    [Score("rate", 0.5, 9, group={"g": "x"}), Score("rate", 0.75, 9, group={"g": "y"})],
    views=[
        Table("Standings", ["a"], [["1"]]),
        EFFECTS,
        *(Lines(f"Walk {at}", {"only": [Panel("", {"y": [at, 9]})]}, query=at) for at in (0, 1, 2, 7)),
    ],
    name="mine",
)


def plot(view, **options):
    return Result([], views=[view]).plot(**options)


def drawn_texts(figure):
    """Return each text that is really drawn, with its box in pixels."""
    drawn, draw = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append((text, text.get_window_extent(renderer)))
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    return drawn


def words(figure):
    return [text.get_text().replace("\n", " ") for text in figure.findobj(Text) if text.get_text()]


def saved(figure, format):
    figure.savefig(file := io.BytesIO(), format=format)
    return file.getvalue()


def odd_views(text):
    return [
        Intervals(text, [Estimate(text, 1, series=text), Estimate("b", 2, series="c")], text, caption=text),
        Distributions(text, [Spread.of(text, [1, 2, 3]), Spread.of("none", [nan])], text, caption=text),
        Lines(text, {text: [Panel(text, {text: [1, 2], "b": [2, 1]}, [(0, 0)])]}, text),
        Ranks(text, {text: 1.2, "b": 1.9, "c": 2.9, "d": nan}, [[text, "b"]], text),
        Table(text, [text, "n"], [[text, "1"]], [(0, 0)], text),
        TextDiffs(text, [TextDiff([(text, text), (text, "b"), ("", text)], text)], text),
    ]


HARD = {
    **{f"long {view.kind}": view for view in odd_views(LONG * 3)},
    "200 groups": Intervals(
        "t", [Estimate(f"{LONG}{at}", at, (at - 9, at + 9)) for at in range(200)], LONG, 0, LONG * 9
    ),
    "200 series": Intervals("t", [Estimate("a", at, series=str(at)) for at in range(200)]),
    "not finite": Intervals("t", [Estimate(str(each), each, (-inf, nan)) for each in (nan, inf, -1e308)], "", inf),
    "long numbers": Intervals("t", [Estimate(LONG, 1.00001e-9), Estimate("b", 1.00002e-9)], "x " * 30),
    "many panels": Lines("t", {"f": [Panel("p", {str(at): [1e7 * at, inf, 3] for at in range(14)})] * 30}),
    "many methods": Ranks("t", {f"m{at}": at + 1 for at in range(200)}, [["m0", "m199"]]),
    "large table": Table("t", ["name", *(f"score_{at}" for at in range(30))], [["a", *["-1.234"] * 30]] * 300),
    "many diffs": TextDiffs("t", [TextDiff([("W" * 200, "W" * 200), ("he", "she")], "c")] * 50),
    **{
        f"empty {view.kind}": view
        for view in (Intervals("t", []), Lines("t", {}), Ranks("t", {}), Table("t", [], []), TextDiffs("t", []))
    },
}


@pytest.mark.parametrize("name", HARD)
def test_a_figure_fits_a_column_with_no_text_small_clipped_or_overlapping(name):
    figure = plot(HARD[name])
    assert (figure.get_figwidth(), figure.get_figheight() < 9) == (3.3, True)
    texts = drawn_texts(figure)
    assert min(text.get_fontsize() for text, _ in texts) >= 7
    page = figure.bbox.padded(0.5)
    assert [text for text, box in texts if not (page.contains(*box.min) and page.contains(*box.max))] == []
    boxes = [(text, box.padded(-1)) for text, box in texts]  # The pieces of a diff touch.
    assert [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)] == []


@pytest.mark.parametrize("view", odd_views(ODD), ids=lambda view: view.kind)
def test_users_text_is_no_formula_and_a_leading_underscore_hides_nothing(view):
    figure = plot(view)  # As a formula, ODD would be an error.
    places = {"intervals": 5, "distributions": 4, "lines": 4, "ranks": 3, "table": 4, "text_diffs": 6}
    assert sum(ODD in text.get_text() for text, _ in drawn_texts(figure)) == places[view.kind]


def test_a_character_comes_from_any_font_that_has_it_or_else_is_escaped(caplog):
    # Of matplotlib's own fonts, STIX has the script A, and DejaVu Sans lacks it. U+0378 is not assigned.
    figure = plot(Intervals("t", [Estimate("\U0001d49c\u0378\x1b\ud800", 1)]))
    assert "\U0001d49c" + r"\u0378\x1b\ud800" in words(figure)
    assert saved(figure, "pdf")
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]


def test_points_and_bars_lie_at_their_values_in_the_row_of_their_label():
    [axes] = plot(EFFECTS).axes
    rows = dict(zip((label.get_text() for label in axes.get_yticklabels()), axes.get_yticks(), strict=True))
    reference, points = axes.lines
    assert points.get_xydata().tolist() == [[0.25, rows["a"]], [-1, rows["b"]]]
    assert np.array(axes.collections[0].get_segments()).tolist() == [[[0.125, rows["a"]], [0.5, rows["a"]]]]
    assert (list(reference.get_xdata()), axes.get_xlabel(), axes.yaxis_inverted()) == ([0, 0], "change", True)


def test_series_differ_in_shape_and_lines_in_dashes_as_well_as_in_colour():
    points = plot(Intervals("t", [Estimate("a", at, series=str(at)) for at in range(12)])).axes[0].lines
    assert len({line.get_marker() for line in points}) == 12
    lines = plot(Lines("t", {"f": [Panel("", {str(at): [0, at] for at in range(12)})]})).axes[0].lines
    assert len({(str(line._unscaled_dash_pattern), line.get_linewidth()) for line in lines}) == 12


def test_a_value_with_no_place_on_the_axis_is_given_in_its_label():
    estimates = [Estimate("a", nan), Estimate("b", -inf), Estimate("c", 1, series="x"), Estimate("c", nan, series="y")]
    [axes] = plot(Intervals("t", estimates)).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a (no value)", "b (-∞)", "c (y: no value)"]


def test_of_too_many_rows_the_extremes_are_drawn_and_the_figure_says_so_even_without_its_caption():
    values = np.random.default_rng(0).permutation(200).tolist()
    figure = plot(Intervals("t", [Estimate(str(each), each) for each in values], caption="Gone."), caption=False)
    kept = [int(label.get_text()) for label in figure.axes[0].get_yticklabels()]
    assert kept == [each for each in values if not 25 <= each < 175]
    assert [text.get_text() for text in figure.texts] == ["t", "Of 200 rows, the 50 lowest and highest are drawn."]


def test_a_box_spans_the_quartiles_and_its_whiskers_the_range():
    whiskers, box, median = plot(Distributions("t", [Spread.of("a", [0, 1, 2, 4, 8])])).axes[0].collections
    assert [segment[:, 0].tolist() for segment in whiskers.get_segments()] == [[0, 1], [4, 8]]
    assert (set(box.get_paths()[0].vertices[:, 0]), set(median.get_segments()[0][:, 0])) == ({1, 4}, {2})


def test_a_method_hangs_from_its_rank_and_a_bar_covers_only_its_clique():
    [axes] = plot(Ranks("t", {"c": 3, "a": 1.25, "b": 1.75}, [["a", "b"]])).axes
    places = {text.get_text(): text.get_position() for text in axes.texts}
    hangers = {
        line.get_ydata()[-1]: line.get_xdata()[0] for line in axes.lines if line.get_xdata()[-1] < places["1"][0]
    }
    ranks = np.interp(
        [hangers[places[name][1]] for name in ("a\n1.25", "b\n1.75")], [places["1"][0], places["3"][0]], [1, 3]
    )
    assert ranks == pytest.approx([1.25, 1.75])
    low, high = np.interp(axes.collections[-1].get_segments()[0][:, 0], [places["1"][0], places["3"][0]], [1, 3])
    assert 1.2 < low < 1.25 < 1.75 < high < 1.8


def test_a_wide_table_goes_on_below_with_its_first_column_and_loses_no_cell():
    cells = [f"{at}.0001" for at in range(12)]
    figure = plot(Table("t", ["name", *"abcdefghijkl"], [["mine", *cells]], [(0, 12)]))
    assert [text for text in words(figure) if text.endswith("0001")] == cells
    assert words(figure).count("mine") == len(figure.axes) > 1
    assert [text.get_text() for text in figure.axes[-1].texts if text.get_weight() == "bold"] == ["11.0001"]


def test_a_diff_strikes_out_the_old_and_underlines_the_new_even_if_that_is_invisible():
    [axes] = plot(TextDiffs("t", [TextDiff([("so ", "so "), ("he", "\u200b")])])).axes
    same, old, new, _ = axes.texts
    assert [text.get_text() for text in (same, old, new)] == ["so ", "he", r"\u200b"]
    (x_old, y_old), (x_new, y_new) = (rule.get_segments()[0][0] for rule in axes.collections)
    assert (x_old, x_new) == (old.get_position()[0], new.get_position()[0])
    assert y_old < same.get_position()[1] < y_new


@pytest.mark.parametrize(
    ("view", "title"),
    [(None, "Effects"), ("standings", "Standings"), ("rate", "rate"), (0, "Walk 0"), (np.int64(7), "Walk 7")],
)
def test_the_default_is_the_first_chart_and_a_name_or_a_number_picks_another(view, title):
    figure = RESULT.plot(view)
    assert (isinstance(figure, Figure), figure.get_suptitle()) == (True, title)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"view": "Efects"}, "mine: .* Did you mean 'Effects'. Choices: Effects, Standings, rate. A number picks"),
        ({"view": 3}, "no view of query 3. It holds the queries 0 to 2, 7."),
        ({"view": -1}, "no view of query -1"),
        ({"view": True}, "view"),
        ({"width": 0}, "width"),
    ],
)
def test_what_cannot_be_drawn_is_an_error_that_says_what_can(arguments, message):
    with pytest.raises(InputError, match=message):
        RESULT.plot(**arguments)


def test_a_query_is_drawn_with_its_own_series():
    X = walks(0, 4, 20)
    [axes] = Evaluator(["sparsity"]).evaluate(X, X + np.arange(4)[:, None]).plot(2).axes
    assert np.array([line.get_ydata() for line in axes.lines]) == pytest.approx(np.array([X[2], X[2] + 2]), abs=1e-4)


@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_comparisons_main_figure_has_each_methods_scores(names):
    X = walks(0, 8, 10)
    answers = {"one": X * ([-1] + [1] * 9), "all": -X}
    data = {"X": X, "X_train": X, "model": first_is_positive, "counterfactuals": answers}
    [axes] = compare(dict.fromkeys(names, data), metrics=["sparsity"]).plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["weighted score ↑", "validity ↑", "sparsity ↓"]
    points = {line.get_label(): line.get_xdata()[1:].tolist() for line in axes.lines}
    assert points == {"one": pytest.approx([1, 0.1]), "all": [1, 1]}
    assert bool(axes.collections) == (names == "a")  # Only one data set's scores have intervals.


def test_views_that_share_a_query_are_stacked_and_a_repeated_title_gets_a_number():
    views = [Lines("Same", {"f": [Panel("", {"y": [at, at]})]}, query=4) for at in range(6)]
    result = Result([], views=views)
    figure = result.plot(4)
    assert [axes.lines[0].get_ydata()[0] for axes in figure.axes] == [0, 1, 2]
    assert "There is no room for Same, Same, Same." in words(figure)
    assert result.plot("Same (6)").axes[0].lines[0].get_ydata()[0] == 5


def test_one_view_of_many_queries_as_earlier_results_hold_is_picked_from_by_number_or_name():
    figures = {f"Query {at}: valid": [Panel("", {"y": [at, at]})] for at in (12, 1)}
    result = Result([], views=[Lines("Queries", figures)])
    assert [result.plot(each).axes[0].lines[0].get_ydata()[0] for each in (None, 1, "Query 1: valid")] == [12, 1, 1]


def test_a_result_without_views_gets_its_scores_with_an_axis_for_each_scale():
    scores = [Score("a", 0.5, 9, better="higher"), Score("b", 0.25, 9), Score("rows", 4000, 9), Score("_time", 1, 1)]
    shares, rows = Result(scores).plot().axes
    assert [label.get_text() for label in shares.get_yticklabels()] == ["a ↑", "b"]
    assert [axes.lines[0].get_xdata().tolist() for axes in (shares, rows)] == [[0.5, 0.25], [4000]]
    with pytest.raises(InputError, match="no view or score to draw"):
        Result([]).plot()


def test_a_caption_is_redacted(tmp_path):
    assert "See a.csv" in words(plot(Intervals("t", [], caption=f"See {tmp_path}/a.csv")))


def test_a_pdf_is_a_column_wide_with_truetype_fonts(tmp_path):
    RESULT.plot().savefig(tmp_path / "f.pdf")
    pdf = (tmp_path / "f.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(3.3 * 72)
    assert (b"/FontFile2" in pdf, b"/Type3" in pdf, b"/CreationDate" in pdf) == (True, False, False)


def test_a_users_own_pdf_pages_keep_one_type_of_font():
    """Text written for a TrueType font is garbled if the file then embeds a Type 3 font."""
    with matplotlib.rc_context({"pdf.compression": 0}), PdfPages(file := io.BytesIO()) as pages:
        pages.savefig(RESULT.plot())
    assert (b"/Type3" in file.getvalue(), b"\0c\0h\0a" in file.getvalue()) == (True, False)


def test_the_users_settings_neither_change_a_figure_nor_are_changed():
    expected = saved(RESULT.plot(), "png")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "axes.grid": True, "xtick.color": "red"}):
        before = dict.copy(matplotlib.rcParams)
        assert saved(RESULT.plot(), "png") == expected
        assert dict.copy(matplotlib.rcParams) == before
    assert saved(pickle.loads(pickle.dumps(RESULT.plot())), "png") == expected


@pytest.mark.slow
def test_another_process_writes_the_same_bytes_without_pyplot(tmp_path, python):
    path = RESULT.save(tmp_path / "mine.json")
    code = (
        "import sys; from cfcore.cli import main\n"
        "for format in 'pdf', 'svg', 'png': main(['report', 'mine.json', '--format', format])\n"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    done = python("-c", code, cwd=tmp_path)
    assert done.stdout.splitlines() == ["Saved mine.pdf", "Saved mine.svg", "Saved mine.png", "False"]
    figure = RESULT.plot()
    for format in ("pdf", "svg", "png"):
        assert path.with_suffix(f".{format}").read_bytes() == saved(figure, format)
        assert [each for each in (tmp_path, sys.prefix) if str(each).encode() in saved(figure, format)] == []


def test_without_matplotlib_the_error_gives_the_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(MissingDependencyError, match=r"pip install '\.\[plot\]'"):
        RESULT.plot()
    assert main(["check-plugin", "pdf"]) == 0
    assert "Skipped 'keeps its contract': A figure needs matplotlib" in capsys.readouterr().out


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RESULT.save("out/a.json")
    for name in ("out/b.json", "other/b.json"):
        Result([Score("rate", 0.5, 9)], name="bare").save(name)
    return tmp_path


def test_the_command_takes_a_view_a_width_and_the_format_of_a_files_ending(folder):
    assert main(["report", "out/a.json", "-o", "q.svg", "--view", "7", "--width", "5", "--no-caption"]) == 0
    assert ElementTree.parse("q.svg").getroot().get("width") == "360pt"
    assert "<!-- Walk 7 -->" in (folder / "q.svg").read_text()


def test_several_results_give_a_file_each_or_the_pages_of_one_pdf(folder):
    assert main(["report", "out", "--format", "svg", "-o", "figures"]) == main(["report", "out", "-o", "all.pdf"]) == 0
    assert sorted(file.name for file in (folder / "figures").iterdir()) == ["a.svg", "b.svg"]
    pdf = (folder / "all.pdf").read_bytes()
    assert (b"/Count 2" in pdf, b"/Type3" in pdf, b"/CreationDate" in pdf) == (True, False, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out -o both.png", "figure of one result, but there are 2"),
        ("out --format png --view Effects", "bare: There is no view or score named 'Effects'"),
        ("out other --format png -o figures", "would both be"),
        ("out --view Effects", "html takes no --view"),
        ("out --format png --digits 2", "png takes no --digits"),
    ],
)
def test_a_command_that_is_refused_writes_nothing(folder, capsys, arguments, message):
    assert main(["report", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {file.suffix for file in folder.rglob("*.*")} == {".json"}


@pytest.mark.parametrize("shown", [2, 90])
def test_rows_that_the_view_leaves_out_are_counted_at_the_foot_even_without_its_caption(shown):
    estimates = [Estimate(f"g{at}", at) for at in range(shown + 100)]
    figure = plot(Intervals("Many", estimates[:shown], undrawn=estimates[shown:]), caption=False)
    drawn = len(figure.axes[0].get_yticks())
    assert figure.texts[-1].get_text() == f"The chart leaves out {shown + 100 - drawn} rows."


def test_a_change_and_its_mark_stay_on_one_line():
    figure = plot(Intervals("Changes", [Estimate("fnr [dialect=south, age=young]: 0.1607 → 0.375 ✗", 0.2)]))
    assert figure.axes[0].get_yticklabels()[0].get_text().endswith("\n0.1607 → 0.375 ✗")


def test_a_split_table_numbers_its_rows_if_its_first_columns_repeat():
    columns = ["score", *(f"measure{at}" for at in range(8))]
    figure = plot(Table("Wide", columns, [["same", *[value] * 8] for value in ("0.5", "0.25")], bold=[(1, 8)]))
    assert len(figure.axes) > 1
    for axes in figure.axes:
        assert [text.get_text() for text in axes.texts if text.get_position()[0] == 0] == ["#", "1", "2"]
    assert [text.get_weight() for axes in figure.axes for text in axes.texts][-2:] == ["normal", "bold"]
