"""Keep a swap from making a phrase for a child or a teenager, such as "young girl".

Audits run on explicit texts, and augmentation puts swaps into training data. The built-in lists hold no word that
only minors are called, but two harmless words can still make one together.
"""

import functools
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

from cfcore_text.concepts.table import Concept
from cfcore_text.swaps.grammar import OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match, role
from cfcore_text.swaps.passage import SENTENCE_ENDS, Passage

MAY_BE_A_MINOR = "may describe a minor"
#: How many tokens an adjective and its noun may lie apart: "young and rather shy girl".
_REACH = 5
#: And how far the words may lie that show a text's topic.
_TOPIC = 100


class _Words(SimpleNamespace):
    """A predicate for each word class of ``minors.toml``, such as `children` and `small`."""

    def may_be_child(self, word: str) -> bool:
        return bool(self.children(word) or self.offspring(word))


@functools.cache
def _words(lang: str) -> _Words | None:
    classes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).get(lang)
    return classes and _Words(**{name: re.compile("|".join(each.split())).fullmatch for name, each in classes.items()})


class MinorGuard:
    """Refuses the mentions whose swap could describe a minor.

    A list that itself has a word such as "teenager" is about minors on purpose, and is left to its author.
    """

    def __init__(self, concept: Concept) -> None:
        self._words = words = _words(concept.lang)
        #: The forms in which some group writes "young", and those in which one writes a word such as "girl".
        self._ages: set[str] = set()
        self._children: set[str] = set()
        written = [(form, cell[0]) for forms in concept.groups.values() for form, cell in forms.items()]
        tokens = [(form, token) for form, text in written for token in re.findall(r"\w+", text.lower())]
        if words and not any(words.minors(token) for _, token in tokens):
            self._ages = {form for form, text in written if words.young(text)}
            self._children = {form for form, token in tokens if words.may_be_child(token) and role(form) != "adjective"}

    def screen(self, match: Match) -> None:
        """Raise `OtherSense` for the age of someone who may be a child, and `Unsure` for "little boy"."""
        if not (words := self._words):
            return
        if not self._ages.isdisjoint(match.forms) and _may_describe_a_minor(match, words):
            raise OtherSense(MAY_BE_A_MINOR)
        if not self._children.isdisjoint(match.forms):
            if _may_mean_young(match, words):
                raise OtherSense(MAY_BE_A_MINOR)
            if any(map(words.small, _near(match.passage, match.first, -1, words))) or _is_on_adult_topic(match, words):
                raise Unsure(MAY_BE_A_MINOR)


def _may_describe_a_minor(match: Match, words: _Words) -> bool:
    """Find "old women and girls", "the girl is old", "little old man" and "she is too old"."""
    passage, before = match.passage, match.before
    if words.degrees(before) or words.small(before):
        return True
    is_adult, around = words.adults(match.after), passage.around(match.first, _TOPIC)
    if not is_adult and any(map(words.adult_topics, around)):
        return True
    # Unless a noun is sure to follow, it may be anywhere: "My son came. He looks old."
    nouns = _near(passage, match.last, 1, words) if is_adult or words.determiners(before) else around
    others = (noun for noun in nouns if noun != match.word)
    return any(words.minors(noun) or words.may_be_child(noun) or words.ageless(noun) for noun in others)


def _is_on_adult_topic(match: Match, words: _Words) -> bool:
    """Find "boy" or "girl" in a text about adult matters. "Son" and "daughter" tell no age."""
    is_child = bool(words.children(match.passage[match.last]))
    return is_child and any(map(words.adult_topics, match.passage.around(match.first, _TOPIC)))


def _may_mean_young(match: Match, words: _Words) -> bool:
    """Only its capital tells German "Junge", a boy, from the adjective of "junge Männer"."""
    passage, at = match.passage, match.first
    if not (words.small(passage[at]) and passage.is_word(at + 1)):
        return False
    capital_tells = passage.written(at).istitle() and not passage.opens_sentence(at)
    return not capital_tells or bool(words.adults(passage[at + 1]))


def _near(passage: Passage, at: int, step: int, words: _Words) -> Iterator[str]:
    """Yield the next few tokens of a noun phrase, in the direction of `step`."""
    for token in (passage[at + step * distance] for distance in range(1, _REACH)):
        if token in SENTENCE_ENDS or words.determiners(token) or words.prepositions(token):
            break
        yield token
