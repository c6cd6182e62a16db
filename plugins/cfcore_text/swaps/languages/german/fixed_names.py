"""Tell when a keyword is part of a fixed name: of a dish, a currency, a saint, a monarch or a book of the Bible."""

import functools
import re

from cfcore_text.concepts.table import fold
from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.declension import stem_of
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.lexicon import Lexicon, Match

_NOUN_ENDINGS = ("", "s", "es", "e", "en", "n")
_REGNAL_NUMBER = re.compile(r"(?=[IVX])X{0,2}(IX|IV|V?I{0,3})")
_EPITHETS = frozenset(
    epithet.capitalize() + n for epithet in ("große", "heilige", "schöne", "weise") for n in ("", "n")
)
_NAMED_AFTER_NATIONS = tuple(WORDS["named_after_nations"])


def is_fixed_phrase(match: Match, adjective: str, noun: str) -> bool:
    """Say whether an adjective and its noun are one of the concept's idioms, in any case or number."""
    pairs = _pairs(match.lexicon)
    if any((fold(adjective), noun.removesuffix(ending)) in pairs for ending in _NOUN_ENDINGS):
        return True
    return "country" in match.cells and noun.endswith(_NAMED_AFTER_NATIONS)


@functools.lru_cache(maxsize=64)
def _pairs(lexicon: Lexicon) -> frozenset[tuple[str, str]]:
    idioms = (fold(idiom).split() for idiom in lexicon.concept.idioms)
    pairs = [(words[0], words[1]) for words in idioms if len(words) == 2]
    return frozenset([*pairs, *((stem_of(first), noun) for first, noun in pairs)])


def is_historic_name(match: Match) -> bool:
    """Recognise "Lukas 2,14", "der heilige Florian", "Königin Anna", "Katharina II." and "in Petra"."""
    passage, after = match.passage, match.last + 1
    before = match.first - 1 - (match.before in (".", "-"))
    place = (
        passage[before] == "in"
        and not passage[match.last].endswith("s")
        and "verliebt" not in passage.around(before, 6)
    )
    if (
        place
        or passage[before] in WORDS["before_historic_names"]
        or passage[after + (passage[after] == ",")] in WORDS["after_historic_names"]
    ):
        return True
    if passage[before] in ("nach", "des") and passage[before - 1].endswith(("evangelium", "passion")):
        return True
    verse = passage[after].isdigit() and passage[after + 1] in (",", ":") and passage[after + 2].isdigit()
    if verse and match.word in WORDS["evangelists"]:
        return True
    epithet = passage[after] in ("der", "die", "dem", "den", "des") and passage.written(after + 1) in _EPITHETS
    return epithet or bool(_REGNAL_NUMBER.fullmatch(passage.written(after)))


def is_foreign_name(match: Match) -> bool:
    """Recognise a country in an English name: "Bank of England", "New England", "Staten Island"."""
    passage, before = match.passage, match.first - 1
    if passage[before] in WORDS["before_foreign_names"] or match.after in WORDS["after_foreign_names"]:
        return True
    return match.word == "island" and tokens.is_name(passage, before) and not passage.caseless
