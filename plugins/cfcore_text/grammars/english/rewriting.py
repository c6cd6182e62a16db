"""Write a word in a mention's place, and keep the words around it right."""

from collections.abc import Container
from dataclasses import dataclass

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.english import clashes
from cfcore_text.grammars.english.agreement import pluralise_verbs
from cfcore_text.grammars.english.counterparts import (
    is_called_a_man,
    is_called_a_woman,
    is_set_against,
    is_sweetheart,
    word_for_lesbian,
)
from cfcore_text.grammars.english.countries import without_article
from cfcore_text.grammars.english.gendered import goes_with_name
from cfcore_text.grammars.english.phrase import Neighbours, modified_noun
from cfcore_text.grammars.english.senses import describes_next_noun, lacks_neutral_sense, serves_as_name
from cfcore_text.grammars.english.vocabulary import HE, SHE
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Mention, Unsure, in_case_of
from cfcore_text.swaps.lexicon import Match, role

#: What would contradict each of these words.
_CLASHES = {
    word: rule
    for rule, words in {
        clashes.fits_only_believers: ("atheism", "atheist", "atheists"),
        clashes.fits_only_migrants: ("native-born", "native-born citizen", "native-born citizens"),
        clashes.rules_out_youth: ("young", "young adult", "young adults"),
        clashes.rules_out_old_age: ("old", "old person", "old people"),
        clashes.rules_out_straight: ("straight", "straight person", "straight people", "heterosexuality"),
        clashes.rules_out_asexual: ("asexual", "asexual person", "asexual people", "asexuality"),
        is_called_a_woman: tuple(HE),
        is_called_a_man: tuple(SHE),
        is_sweetheart: ("person",),
        serves_as_name: ("relative", "offspring", "sovereign"),
    }.items()
    for word in words
}


@dataclass(frozen=True)
class Word(Mention):
    """A mention of any keyword other than the name of a country."""

    neighbours: Neighbours
    compared_with: Container[str]

    def rewrite(self, target: Keyword) -> list[Edit]:
        match, kind, text = self.match, role(target.form), target.text
        (start, end), concept = match.span, match.lexicon.concept
        if target.group in concept.target_only and goes_with_name(match):
            raise Unsure("a title has no neutral form")
        if (text in _CLASHES and _CLASHES[text](match)) or target.group in self.compared_with:
            raise Unsure(clashes.CLASH)
        if is_set_against(match, text) or (text in ("person", "people", "protagonist") and lacks_neutral_sense(match)):
            raise Unsure(clashes.CLASH)
        if text in ("person", "people") and describes_next_noun(match):  # There are no "people doctors".
            text = concept.groups[target.group].get("adjective", (text,))[0]
        if text == "lesbian" and "orientation" in concept.groups[target.group]:
            text, last = word_for_lesbian(match, kind)
            end = match.passage.spans[last][1]
        country = concept.groups[target.group].get("country", ("",))[0] if kind == "adjective" else ""
        is_country = country and text == without_article(country)
        if is_country and modified_noun(match) is None and not (match.hyphenated or match.in_hashtag):
            text = f"from {country}"  # There is no "I am New Zealand".
        word = in_case_of(match, text)
        edits = [Edit(start, end, word), *self.neighbours.edits(text, word, kind == "people")]
        if kind == "subject" and text == "they":
            edits += pluralise_verbs(match.passage, match.first)
        return edits


def word_for(match: Match, forms: tuple[str, ...]) -> Word:
    return Word(match, forms, Neighbours(match), clashes.groups_compared_with(match))
