"""Cases as CSV, and scores as Markdown and LaTeX."""

import io
import re
from collections.abc import Callable, Mapping, Sequence

from cfcore.report.records import Csv
from cfcore.report.terminal import SCORE_HEADERS, figures, printable
from cfcore.result import Result

_NUMERIC = ("value", "n", "p")
_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}


def to_csv(result: Result) -> str:
    file = io.StringIO()
    if result.cases:
        Csv(file).write(result.cases)
    return file.getvalue().encode(errors="backslashreplace").decode()


def _score_table(result: Result, escape: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
    """Return the headers and rows of every score, without the columns that are empty."""
    headers = ["score", "group", *SCORE_HEADERS, "better"]
    rows = [
        [escape(printable(score.name)), escape(printable(score.group_label)), *figures(score), score.better or ""]
        for score in result.scores
        if not score.name.startswith("_")
    ]
    used = [at for at in range(len(headers)) if not at or any(row[at] for row in rows)]
    return [headers[at] for at in used], [[row[at] for at in used] for row in rows]


def _markdown_text(text: str) -> str:
    # An underscore within a word marks nothing.
    return re.sub(r"[\\`*\[\]<>|&~$#!@:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def to_markdown(result: Result) -> str:
    headers, rows = _score_table(result, _markdown_text)
    rule = ["---:" if header in _NUMERIC else "---" for header in headers]
    lines = (f"| {' | '.join(row)} |\n" for row in (headers, rule, *rows))
    return f"### {_markdown_text(printable(result.name))}\n\n{''.join(lines)}"


def _latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text).replace("--", "-{}-").replace("--", "-{}-")


def to_latex(result: Result) -> str:
    """Return a tabular with the rules of the booktabs package."""
    headers, rows = _score_table(result, _latex_text)

    def line(cells: Sequence[str]) -> str:
        signed = (
            cell if header in ("score", "group") else re.sub(r"(?<!e)-", "$-$", cell)
            for header, cell in zip(headers, cells, strict=True)
        )
        return " & ".join(signed) + r" \\"

    alignment = "".join("r" if header in _NUMERIC else "l" for header in headers)
    top = [f"% {printable(result.name)}", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    body = [line(list(map(_latex_text, headers))), r"\midrule", *map(line, rows)]
    return "\n".join([*top, *body, r"\bottomrule", r"\end{tabular}", ""])


EXPORTS: Mapping[str, Callable[[Result], str]] = {"csv": to_csv, "markdown": to_markdown, "latex": to_latex}
