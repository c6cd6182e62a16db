"""What a language adds to a swap. The base classes add nothing: they swap form for form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cfcore import Component, resolve
from cfcore.toolkit import installed_plugins
from cfcore_text.concepts.table import Keyword
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise
from cfcore_text.swaps.lexicon import Case, Match
from cfcore_text.swaps.passage import Passage

IN_A_NAME = "part of an idiom or a name"
LANGUAGE = "a language"
NO_CAPITAL = "another word without its capital"


class OtherSense(Exception):
    """A keyword is no mention here. It stays, and the rest of the text is swapped. The message is the reason."""


class Unsure(Exception):
    """A mention cannot be swapped with confidence, so neither is its text. The message is the reason."""


_CASES: Mapping[Case, Callable[[str], str]] = {
    "own": str,
    "upper": str.upper,
    "lower": str.lower,
    "capital": capitalise,
}


def replace_token(passage: Passage, at: int, word: str) -> Edit:
    """Put a function word or a verb in a token's place, in that token's case."""
    old = passage.written(at)
    shouted = passage.written(at + 1).isupper() and not passage.written(at + 2).islower()
    if old.isupper() and (len(old) > 1 or shouted):  # "A" may only open a sentence.
        word = word.upper()
    elif old[0].isupper():
        word = capitalise(word)
    return Edit(*passage.spans[at], _with_apostrophe_of(passage, at, word) if "'" in word else word)


def _with_apostrophe_of(passage: Passage, at: int, word: str) -> str:
    """Spell a contraction as the token at `at` is spelt: with its kind of apostrophe, and any spaces around that."""
    old, verbatim = passage[at], passage.verbatim(at)
    if old.endswith("n't") and word.lower().endswith("n't"):
        return word[:-3] + verbatim[len(old) - 3 :]
    if old.startswith("'") and word.startswith("'"):
        return verbatim[: 1 - len(old)] + word[1:]
    return word


def in_case_of(match: Match, text: str) -> str:
    """Write `text` as the match is written: in its case, and without spaces in a hashtag."""
    if not text.isalnum() and match.in_hashtag and " " not in match.written:
        text = "".join(filter(str.isalnum, text))
    return _CASES[match.case](text)


@dataclass(frozen=True)
class Mention:
    """A match that refers to its group, and the forms that it may have there."""

    match: Match
    forms: tuple[str, ...]

    def rewrite(self, target: Keyword) -> list[Edit]:
        """Return the edit that puts `target` here, then any that keep its neighbours in agreement. May be `Unsure`."""
        return [Edit(*self.match.span, in_case_of(self.match, target.text))]


class Grammar(Component):
    """The rules of one language for a swap: which keywords are mentions, and what else must change with them.

    This base class has none, and replaces each keyword by the same form of another group.
    """

    def spellings(self, keyword: Keyword) -> Iterable[str]:
        """Return each way that a keyword may stand in a text."""
        return (keyword.text,)

    def lacks_capitals(self, match: Match) -> bool:
        """Say whether a keyword that needs its capitals is another word without them."""
        spellings = (reading.spelling for reading in match.readings)
        return not any(match.written.isupper() if each.isupper() else match.written[0].isupper() for each in spellings)

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        """Say what a match is, or raise `OtherSense` or `Unsure`. `earlier` has the concept's mentions before it."""
        if match.needs_person:
            raise Unsure("no grammar tells whether a word describes a person")
        return Mention(match, match.forms)


def grammar_of(lang: str, concept: str = "") -> Grammar:
    """Return the built-in grammar of a language; else that of the plugin which offers `concept`; else the base class.

    Installing a plugin must not change an audit, so another plugin's grammar counts only where it is named.
    """
    registry, provider = installed_plugins(), concept.rpartition("/")[0]
    found = registry.built_ins("grammars", lang) or (provider and registry.matches(f"{provider}/{lang}", "grammars"))
    return resolve(Grammar, found[0].full_name) if found else Grammar()
