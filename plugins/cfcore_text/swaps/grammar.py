"""What a language adds to a swap. The base classes add nothing: they swap form for form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cfcore import Component, PluginError, resolve
from cfcore.toolkit import describe_error, full_name, installed_plugins
from cfcore_text.concepts.table import Keyword
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise
from cfcore_text.swaps.lexicon import Case, Match
from cfcore_text.swaps.passage import Passage

IN_A_NAME = "part of an idiom or a name"
LANGUAGE = "a language"
NO_CAPITAL = "another word without its capital"


class OtherSense(Exception):
    """Raised by `Grammar.read` if a keyword doesn't mention its group here, as in "black coffee".

    The keyword stays, and the rest of the text is swapped. Give a fixed message: results count each reason.
    """


class Unsure(Exception):
    """Raised by `Grammar.read` or `Mention.rewrite` if a swap might be wrong.

    The whole counterfactual is then skipped. Give a fixed message: results count each reason.
    """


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
    """A keyword that does refer to its group, as `Grammar.read` returns it. The class is cfcore's own.

    Subclass it and override `rewrite` to change other words along with the keyword.

    match: where the keyword stands.
    forms: the forms that it may have there. A swap is skipped if the other group's words for them differ.
    """

    match: Match
    forms: tuple[str, ...]

    def rewrite(self, target: Keyword) -> list[Edit]:
        """Return the edits that put `target`, another group's keyword, in this place. It may raise `Unsure`.

        The first edit replaces the keyword, in the letter case of the old one. Any others make its neighbours agree.
        """
        return [Edit(*self.match.span, in_case_of(self.match, target.text))]


class Grammar(Component):
    """The rules of one language for a swap: which keywords mention a group, and what must change with them.

    An audit looks for the `spellings` of a concept's keywords, calls `read` on each `Match`, and asks each `Mention`
    to rewrite itself for every other group. A plugin offers a subclass through ``cfcore_grammars``, under the code
    of its language. This base class is the grammar "plain", which has no rules. The interface is cfcore's own.
    """

    def spellings(self, keyword: Keyword) -> Iterable[str]:
        """Return each way that a keyword may be written in a text, such as its inflected forms."""
        return (keyword.text,)

    def lacks_capitals(self, match: Match) -> bool:
        """Say whether a keyword that the concept lists as `capitalised` is another word here, as "turkey" is."""
        spellings = (reading.spelling for reading in match.readings)
        return not any(match.written.isupper() if each.isupper() else match.written[0].isupper() for each in spellings)

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        """Return the mention that a match is, or raise `OtherSense` or `Unsure`.

        `earlier` has the mentions of the same concept that come before it in the text.
        """
        if match.needs_person:
            raise Unsure("no grammar tells whether a word describes a person")
        return Mention(match, match.forms)


def grammar_of(lang: str, concept: str = "") -> Grammar:
    """Return the built-in grammar of a language, else that of the package of `concept`, else the only one installed.

    Without any, return the plain grammar. Only the last step imports other plugins.
    """
    registry = installed_plugins()
    if not (found := registry.built_ins("grammars", lang)):
        packages = {plugin.package for plugin in registry.third_parties(concept.rpartition("/")[0])}
        for plugin in (each for each in registry.plugins if each.package in packages and not each.pack_of):
            if plugin.failure:
                raise PluginError(
                    f"The grammar of {concept!r} may be in {plugin}, which failed to load: "
                    f"{describe_error(plugin.failure)} Mend it, or set the option grammar."
                ) from plugin.failure
            found += [entry for entry in plugin.entries if (entry.kind.name, entry.name) == ("grammars", lang)]
    if len(found := found or registry.matches(lang, "grammars")) > 1:
        names = " and ".join(repr(entry.full_name) for entry in found)
        raise PluginError(f"There are several grammars for {lang!r}: {names}. Pick one with the option grammar.")
    return resolve(Grammar, found[0].full_name) if found else Grammar()


def is_built_in(grammar: Grammar) -> bool:
    return (entry := installed_plugins().identify(type(grammar))) is not None and entry.plugin.built_in


def describe_grammar(grammar: Grammar) -> str:
    """Name a grammar in a message, with the package and version of a third party's."""
    entry = installed_plugins().identify(type(grammar))
    origin = f" of {entry.plugin}" if entry and not entry.plugin.built_in else ""
    return f"the grammar {full_name(grammar)!r}{origin}"
