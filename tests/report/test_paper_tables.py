"""Tables of chosen scores, methods and digits."""

import os
import shutil
import string
import subprocess
from math import inf, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cfcore import InputError, Result, Score, Table, compare
from cfcore.cli import main
from tests.samples import first_is_positive, walks


def by_method(name, better, values, *, intervals=False, **group):
    return [
        Score(name, value, 9, (value - 0.25, value + 0.25) if intervals else None, None, better, group | {"method": m})
        for m, value in zip("abcdef", values, strict=False)
    ]


def rows(markdown):
    lines = [line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|")]
    return [lines[0], *lines[2:]]


RESULT = Result(
    [
        *by_method("validity", "higher", [0.5, 0.75, 1], intervals=True),
        *by_method("cost", "lower", [-1, 2, nan]),
        *by_method("size", None, [1, 2, 3]),
    ]
)


def test_chosen_scores_are_columns_and_methods_rows_in_the_order_given():
    assert rows(RESULT.to_markdown(scores=["cost", "validity"], methods=["b", "a"], digits=2)) == [
        ["method", "cost ↓", "validity ↑"],
        ["b", "2.00", "**0.75** [0.50, 1.00]"],
        ["a", "**-1.00**", "0.50 [0.25, 0.75]"],
    ]
    assert RESULT.to_latex(scores=["cost", "validity"], methods=["b", "a"], digits=2).splitlines()[2:-2] == [
        *(r"\begin{tabular}{lrl}", r"\toprule", r"method & cost $\downarrow$ & validity $\uparrow$ \\", r"\midrule"),
        r"b & 2.00 & \textbf{0.75} [0.50, 1.00] \\",
        r"a & \textbf{$-$1.00} & 0.50 [0.25, 0.75] \\",
    ]


def test_without_chosen_scores_each_is_a_row():
    assert rows(RESULT.to_markdown(digits=0, methods=["a", "c"])) == [
        ["score", "a", "c"],
        ["validity ↑", "0 [0, 1]", "**1** [1, 1]"],
        ["cost ↓", "-1", "undefined"],
        ["size", "1", "3"],
    ]


@pytest.mark.parametrize(
    ("better", "values", "expected"),
    [
        ("higher", [1, 3, 3], "1.0 **3.0** **3.0**"),
        ("lower", [nan, 2, 1], "undefined 2.0 **1.0**"),
        ("higher", [nan, 2, 1], "undefined **2.0** 1.0"),
        ("higher", [0.51, 0.54, 0.1], "**0.5** **0.5** 0.1"),
        ("lower", [-0.01, 0.01, inf], "**0.0** **0.0** ∞"),
        ("lower", [-inf, 1e20], "**-∞** 1.0e+20"),
        ("higher", [2, 2, nan], "2.0 2.0 undefined"),
        ("lower", [nan, nan], "undefined undefined"),
        (None, [1, 2], "1.0 2.0"),
    ],
)
def test_the_best_as_printed_is_bold_unless_all_tie(better, values, expected):
    table = rows(Result(by_method("s", better, values)).to_markdown(scores="s", digits=1))
    assert " ".join(row[1] for row in table[1:]) == expected


@settings(max_examples=30)
@given(st.lists(st.integers(-3, 3), min_size=2, max_size=6), st.sampled_from(["higher", "lower"]))
def test_a_value_is_bold_if_it_beats_some_rival_and_none_beats_it(values, better):
    signed = [each if better == "higher" else -each for each in values]
    table = rows(Result(by_method("s", better, values)).to_markdown(scores="s"))
    expected = [any(one > each for each in signed) and not any(each > one for each in signed) for one in signed]
    assert [row[1].startswith("**") for row in table[1:]] == expected


def test_nothing_is_bold_among_groups_or_units_or_methods_own_queries():
    scores = [
        *(Score("rate", at, 9, better="higher", group={"region": at}) for at in (0, 1)),
        *(Score("gain", at, 9, better="higher", group={"method": at}, scale=[None, "margins"][at]) for at in (0, 1)),
        *by_method("sparsity_own", "lower", [1, 2]),
    ]
    assert "**" not in Result(scores).to_markdown(scores=["rate", "gain", "sparsity_own"])


def test_each_data_set_has_its_own_best_and_the_means_come_last():
    result = Result(
        [
            *by_method("s", "higher", [3, 4]),
            *by_method("s", "higher", [2, 1], dataset="x", model="m"),
            *by_method("s", "higher", [4, 7], dataset="y", model="m"),
        ]
    )
    assert list(map(" ".join, rows(result.to_markdown(scores="s", digits=0)))) == [
        *("dataset method s ↑", "x a **2**", "x b 1", "y a 4", "y b **7**", "all a 3", "all b **4**")
    ]
    assert "For model=m." in result.to_markdown(scores="s")
    assert result.to_latex(scores="s").count(r"\midrule") == 3


def test_a_sole_data_set_stays_in_the_table_if_its_scores_are_not_the_overall_ones():
    result = Result([*by_method("s", None, [1]), *by_method("s", None, [2], dataset="x")])
    assert rows(result.to_markdown(scores="s", digits=0))[1:] == [["x", "a", "2"], ["all", "a", "1"]]


def test_a_comparison_on_one_data_set_has_a_row_for_each_method_with_its_intervals():
    X = walks(0, 8, 10)
    answers = {"one": negated(X, 1), "half": negated(X, 5)}
    data = {"X": X, "X_train": X, "model": first_is_positive, "counterfactuals": answers}
    table = compare({"walks": data}, metrics=["sparsity"]).to_markdown(scores=["validity", "sparsity"], digits=2)
    # Wilson's lower bound for 8 of 8 is 8 / (8 + 1.96²).
    assert rows(table)[1:] == [
        ["one", "1.00 [0.68, 1.00]", "**0.10** [0.10, 0.10]"],
        ["half", "1.00 [0.68, 1.00]", "0.50 [0.50, 0.50]"],
    ]


def negated(X, steps):
    return X * ([-1] * steps + [1] * (X.shape[1] - steps))


def test_groups_are_rows_and_thin_evidence_and_p_values_are_shown():
    scores = [Score("r", 0.5, 9, p_value=0.031), Score("r", 1, 2, (0.25, 1), group={"g": "x"}, sufficient=False)]
    table = Result(scores).to_markdown(scores="r", digits=2)
    assert rows(table) == [["g", "r"], ["all", "0.50 (p = 0.031)"], ["x", "1.00† [0.25, 1.00]"]]
    assert "† marks a score with too little evidence" in table


def test_a_main_score_is_shown_with_all_its_groups_and_a_breakdown_only_if_it_is_named():
    details = [Score(name, 1, 9, group={"g": "x"}, detail=True) for name in ("main", "breakdown")]
    table = Result([Score("main", 0, 9), *details]).to_markdown(digits=0)
    assert rows(table) == [["g", "score", "value"], ["all", "main", "0"], ["x", "main", "1"]]


def test_markdown_reads_an_interval_as_text():
    html = MarkdownIt().enable("table").render(RESULT.to_markdown(scores="validity", digits=2))
    assert "<td><strong>1.00</strong> [0.75, 1.25]</td>" in html


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": ["validty"]}, "no score named 'validty'. Did you mean 'validity'"),
        ({"methods": ["a", "B"]}, "no method named 'B'. Did you mean 'b'"),
        ({"scores": []}, "scores"),
        ({"digits": -1}, "digits"),
        ({"digits": True}, "digits"),
    ],
)
def test_unknown_names_and_bad_digits_are_errors(options, message):
    with pytest.raises(InputError, match=message):
        RESULT.to_latex(**options)


def test_the_command_takes_the_same_choices_and_skips_results_that_lack_them(tmp_path):
    RESULT.save(tmp_path / "a.json")
    Result([Score("other", 1, 1)]).save(tmp_path / "b.json")
    choices = ["--score", "cost", "--score", "validity", "--method", "b", "--method", "a", "--digits", "0"]
    assert main(["report", str(tmp_path), "-o", str(tmp_path / "t.tex"), *choices]) == 0
    assert (tmp_path / "t.tex").read_text() == RESULT.to_latex(
        scores=["cost", "validity"], methods=["b", "a"], digits=0
    )


def test_latex_compiles_whatever_the_text(tmp_path):
    if not (shutil.which("pdflatex") and subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).stdout):
        (pytest.fail if os.environ.get("CFCORE_REQUIRE_LATEX") else pytest.skip)("pdfLaTeX or booktabs is missing")
    texts = [
        *string.punctuation,
        r"\input{absent}",
        "a\n\nb\\",
        "^^M",
        "[1cm]",
        "(l)",
        "é ß Ł ő 中 😀 Ω ≥ \u200b\0\ud800",
    ]
    texts += ["".join(map(chr, codes)) for codes in (range(0xA0, 0x300), range(0x2000, 0x2070))]
    scores = [
        Score(name, value, 9, (-inf, 1e-9), better="lower", group={"method": text, "g": name}, sufficient=False)
        for name in ("a_1", "$%")
        for value, text in enumerate(texts, -3)
    ]
    table = Table(texts[-4], ["[", "*"], [[text, text] for text in texts], [(at, 1) for at in range(len(texts))], "\n}")
    result = Result(scores, name="\n\\stop", views=[table])
    tables = "\n\n".join([result.to_latex(), result.to_latex(scores=["$%", "a_1"]), result.to_latex(digits=2)])
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    # TeX makes the fonts that it lacks, and would keep them in the home folder.
    environment = os.environ | {"TEXMFVAR": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")
    assert "Missing character" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_a_group_is_never_mistaken_for_another_or_for_the_overall_score():
    groups = [{}, {"word": "all"}, {"word": 1}, {"word": "1"}, {"word": "2"}]
    result = Result([Score("s", at, 9, group=group) for at, group in enumerate(groups)])
    expected = [["all", "0"], ['"all"', "1"], ["1", "2"], ['"1"', "3"], ["2", "4"]]
    assert rows(result.to_markdown(scores="s", digits=0))[1:] == expected
    result = Result([Score("s", 1, 9, group={"method": "all"}), Score("s", 2, 9)])
    assert rows(result.to_markdown(scores="s", digits=0))[1:] == [['"all"', "1"], ["all", "2"]]


def test_a_score_whose_direction_differs_by_group_has_its_own_arrow_in_each():
    result = Result([*by_method("s", "higher", [1, 2], on="gain"), *by_method("s", "lower", [1, 2], on="loss")])
    assert rows(result.to_markdown(digits=0))[1:] == [["gain", "s ↑", "1", "**2**"], ["loss", "s ↓", "**1**", "2"]]


@pytest.mark.parametrize("caption", ["- x", "+ x", "1. x", "20) x", "---", "    x", "0.5 of www.example.com"])
def test_a_caption_stays_a_paragraph_in_markdown(caption):
    markdown = Result([], views=[Table("t", ["a"], [["1"]], caption=caption)]).to_markdown()
    assert f"<p>{caption.strip()}</p>" in MarkdownIt().render(markdown)
    assert "www." not in markdown
