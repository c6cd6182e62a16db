import csv
import io
import math

import pytest
from markdown_it import MarkdownIt

from cfcore import Result, Score, Table
from cfcore.cli import main

ODD = "<b>*a* _b_ |c| `d` [e](f) \\g &amp; $h$ #1 50% ~~i~~ ^{j}"
RESULT = Result(
    [
        Score("flip_rate", -0.5, 9, (-0.75, 0.001), better="lower"),
        Score("flip_rate", math.nan, 0, group={"g": ODD}),
        Score("_time", 1, 1),
    ],
    {"text": ["=1+1", 'a,"b"\nc', "\ud800"], "score": [-1.5, math.nan, 0.1 + 0.2]},
)


def test_csv_has_the_cases_exactly_but_for_formulas(tmp_path):
    text = RESULT.to_csv(tmp_path / "cases.csv")
    rows = [["text", "score"], ["'=1+1", "-1.5"], ['a,"b"\nc', ""], [r"\ud800", "0.30000000000000004"]]
    assert list(csv.reader(io.StringIO(text))) == rows
    assert (tmp_path / "cases.csv").read_text() == text


def test_markdown_reads_back_as_the_same_text():
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(RESULT.to_markdown())
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert ["".join(part.content for part in cell) for cell in cells[7:]] == [
        *("flip_rate", "", "-0.5000", "-0.7500 to 1.00e-03", "9", "lower"),
        *("flip_rate", f"g={ODD}", "undefined", "", "0", ""),
    ]


def test_a_results_tables_come_first_with_their_stress():
    result = Result([Score("s", 1, 1)], views=[Table("T", ["name", "gap ↓"], [["a%", "-1.5"]], [(0, 1)])])
    assert "| name | gap ↓ |\n| --- | ---: |\n| a% | **-1.5** |\n" in result.to_markdown()
    first, second = result.to_latex().split("\n\n")
    assert first.splitlines()[3:6] == [r"name & gap $\downarrow$ \\", r"\midrule", r"a\% & \textbf{$-$1.5} \\"]
    assert "s & 1.0000" in second


def test_latex_escapes_every_special_character():
    first, second = RESULT.to_latex().splitlines()[5:7]
    assert first == r"flip\_rate &  & $-$0.5000 & $-$0.7500 to 1.00e-03 & 9 & lower \\"
    assert second.split(" & ")[1] == (
        r"g=\textless{}b\textgreater{}{*}a{*} \_b\_ \textbar{}c\textbar{} \textasciigrave{}d\textasciigrave{} {[}e](f) "
        r"\textbackslash{}g \&amp; \$h\$ \#1 50\% \textasciitilde{}\textasciitilde{}i"
        r"\textasciitilde{}\textasciitilde{} \textasciicircum{}\{j\}"
    )
    assert Result([], name="a\n\\input{b}").to_latex().startswith("% a\\n\\input{b}\n\\begin")


@pytest.fixture
def saved(tmp_path):
    return str(RESULT.save(tmp_path / "out" / "a.json"))


@pytest.mark.parametrize(("suffix", "form"), [("csv", "csv"), ("md", "markdown"), ("tex", "latex")])
def test_the_command_exports_to_a_file_or_stdout(saved, tmp_path, capsys, suffix, form):
    assert (
        main(["report", saved, "--format", form]) == main(["report", saved, "-o", str(tmp_path / f"b.{suffix}")]) == 0
    )
    expected = getattr(RESULT, f"to_{form}")()
    assert capsys.readouterr().out.startswith(expected)
    assert (tmp_path / f"b.{suffix}").read_text() == expected


def test_the_command_makes_one_page_of_a_folder(saved, tmp_path):
    Result([], name="another").save(tmp_path / "out" / "b.json")
    assert main(["report", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out" / "report.html").read_text().count("<section id=") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda saved: [saved, "--out", saved, "--format", "csv"], "would be replaced"),
        (lambda saved: [saved, "--out", "a.docx"], "must end in"),
        (lambda saved: [saved, saved, "--format", "csv"], "one result"),
        (lambda saved: [f"{saved}.missing"], "cannot be read"),
    ],
)
def test_the_command_refuses_bad_arguments(saved, capsys, arguments, message):
    assert main(["report", *arguments(saved)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("other", ["hello", ("x", "y", "z")])
def test_a_column_is_split_into_pairs_only_if_that_loses_nothing(other):
    lines = Result([], {"text": [("a", "b"), other]}).to_csv().splitlines()
    assert lines == ['"text"', "\"('a', 'b')\"", f'"{other}"']
