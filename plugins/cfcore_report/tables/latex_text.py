"""Write any text so that LaTeX prints it, with no package."""

import re
import unicodedata
from collections.abc import Iterator

_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "∞": r"$\infty$",
    "†": r"$^\dagger$",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
}
_NUMBER = r"-?(?:∞|\d[-+.,\de]*)"
#: Characters that LaTeX knows, but that its default font encoding lacks, and their commands in the encoding T1.
_T1_SYMBOLS = dict(
    zip(
        "ÐðÞþĐđŊŋĦħ«»\u2039\u203a„\u201a",
        (
            *("DH", "dh", "TH", "th", "DJ", "dj", "NG", "ng", "Hwithstroke", "hwithstroke", "guillemetleft"),
            *("guillemetright", "guilsinglleft", "guilsinglright", "quotedblbase", "quotesinglbase"),
        ),
        strict=True,
    )
)
_OGONEK = "\u0328"


def escape_numbers(text: str) -> str:
    """Escape text that cfcore made of numbers, whose hyphens are minus signs."""
    return re.sub(r"(?<![\de])-", "$-$", text).replace("∞", _ESCAPES["∞"]).replace("†", _ESCAPES["†"])


def escape(text: str) -> str:
    if re.fullmatch(f"{_NUMBER}( to {_NUMBER})?", text) and "--" not in text:
        return escape_numbers(text)
    # TeX would join each of these pairs into one other character.
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(_ESCAPES.get(character, character) for character in text))


def definitions(text: str) -> Iterator[str]:
    """Yield the lines without which pdfLaTeX would stop at a character of `text`.

    A character that no package defines is printed as its code point. None of the lines replaces a definition that
    the document has, and XeLaTeX and LuaLaTeX need none of them.
    """
    if _OGONEK in unicodedata.normalize("NFKD", text):
        yield r"\ProvideTextCommandDefault{\k}{\UseTextAccent{T1}\k}%"
    for character in sorted(set(text)):
        if command := _T1_SYMBOLS.get(character):
            yield rf"\ProvideTextCommandDefault{{\{command}}}{{\UseTextSymbol{{T1}}\{command}}}%"
        if (code := ord(character)) > 0xFF:
            yield rf"\expandafter\providecommand\csname u8:\detokenize{{{character}}}\endcsname{{{{[U+{code:04X}]}}}}%"
