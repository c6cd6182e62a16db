"""Change letter case by the rules of a language, and choose between the English "a" and "an"."""

import functools
import re
import unicodedata
from typing import Literal, TypeAlias

import regex

from cfcore_text.concepts.table import language

Case: TypeAlias = Literal["original", "upper", "lower", "title", "sentence"]

_DOTTED, _DOTLESS = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "\N{LATIN SMALL LETTER DOTLESS I}"
_TURKIC = ("tr", "az")
_WORD = regex.compile(r"\w+(?:['\N{RIGHT SINGLE QUOTATION MARK}]\w+)*")
_GREEK_WORD = regex.compile(r"\p{Greek}[\p{Greek}\p{M}]*")
_ACUTE, _DIAERESIS = "\N{COMBINING ACUTE ACCENT}", "\N{COMBINING DIAERESIS}"
_IOTA, _UPSILON = "\N{GREEK SMALL LETTER IOTA}", "\N{GREEK SMALL LETTER UPSILON}"
# An accent on the first of two vowels keeps them apart. Capitals have none, and show that with a diaeresis.
_GREEK_HIATUS = regex.compile(
    f"(?<=[αεου]{_ACUTE}){_IOTA}(?!{_DIAERESIS})|(?<=[αεο]{_ACUTE}){_UPSILON}(?!{_DIAERESIS})"
)


def in_case(text: str, case: Case, locale: str | None = None) -> str:
    """Return `text` in a case. Without a locale, Unicode's default rules hold."""
    lang = language(locale) if locale else ""
    match case:
        case "original":
            return text
        case "upper" if lang == "el":
            return str(_GREEK_WORD.sub(lambda word: _unaccented_greek(word[0]), text).upper())
        case "upper":
            return (text.replace("i", _DOTTED) if lang in _TURKIC else text).upper()
        case "lower":
            return _lower(text, lang)
        case "title" | "sentence":
            count = 1 if case == "sentence" else 0
            return str(_WORD.sub(lambda word: _capitalised(word, lang), _lower(text, lang), count=count))


def capitalise(text: str) -> str:
    """Put the first character in upper case, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def _unaccented_greek(word: str) -> str:
    if word.lower() == "ή":  # "Or" keeps its accent, which tells it from the article.
        return word
    letters = _GREEK_HIATUS.sub(rf"\g<0>{_DIAERESIS}", unicodedata.normalize("NFD", word.lower()))
    return unicodedata.normalize("NFC", letters.replace(_ACUTE, ""))


def _lower(text: str, lang: str) -> str:
    if lang in _TURKIC:
        text = text.replace("I\N{COMBINING DOT ABOVE}", "i").replace(_DOTTED, "i").replace("I", _DOTLESS)
    return text.lower()


def _capitalised(match: "regex.Match[str]", lang: str) -> str:
    word: str = match[0]
    if lang == "nl" and word in ("s", "t") and match.string.endswith("'", 0, match.start()):
        return word  # As in 's-Hertogenbosch.
    if lang == "nl" and word.startswith("ij"):
        return f"IJ{word[2:]}"
    return (_DOTTED if lang in _TURKIC and word[0] == "i" else word[0].title()) + word[1:]


_VOWEL_SOUND = re.compile(
    r"""(?ix) (?! eu | ewe | one\b | once | uk | uni(?![dmn]) | unani | unesco | u[bcfghjlrstv][aeiou] )
        (?: [aeiouæœø] | heir | honest | honou?r | hour | 8 | 1[18](?!\d) )""",
)
# One letter, a few capitals, or capitals that no word starts or ends with. NURSE and NASA are read as words.
_SPELT_OUT = re.compile(
    r"""(?x) [A-Za-z](?![a-zA-Z']) | (?: [A-Z]{2,3} | U[A-Z]{3} | [A-Z]+(?:[^AEIOUW]R|PD|CP) ) (?![A-Za-z])
        | (?! [A-Z][AEIOUY] | [AEIOU] | [FS][LR] | S[CHKMNPQTW] | RH ) [A-Z]{2}""",
)


@functools.lru_cache(4096)
def article_for(word: str) -> str:
    """Return the indefinite article, which follows the first sound and not the first letter."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return "an" if (word[0].upper() in "AEFHILMNORSX" if _SPELT_OUT.match(word) else _VOWEL_SOUND.match(word)) else "a"
