"""English: pronoun roles, verb agreement, articles, and words with a second sense."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cfcore.concepts.table import Keyword
from cfcore_text.edits import Edit
from cfcore_text.swaps.grammar import IN_A_NAME, Grammar, Mention, OtherSense, Unsure, in_case_of
from cfcore_text.swaps.languages.english.adjectives import role_of_adjective
from cfcore_text.swaps.languages.english.agreement import pluralise_verbs
from cfcore_text.swaps.languages.english.countries import read_country, without_article
from cfcore_text.swaps.languages.english.names import is_part_of_name, is_proper
from cfcore_text.swaps.languages.english.neighbours import indefinite_article, possessive
from cfcore_text.swaps.languages.english.phrase import modified_noun
from cfcore_text.swaps.languages.english.pronouns import her_is_determiner, his_is_determiner
from cfcore_text.swaps.languages.english.words import (
    FUNCTION_WORDS,
    STARTS_AN_OBJECT,
    WORDS,
    can_be_in_noun_phrase,
    is_adverb,
)
from cfcore_text.swaps.lexicon import Match, role


class English(Grammar):
    def spellings(self, keyword: Keyword) -> Iterable[str]:
        return (without_article(keyword.text) if role(keyword.form) == "country" else keyword.text,)

    def lacks_capitals(self, match: Match) -> bool:
        """In a text without capitals, "made in china" and "polish people" still count."""
        passage = match.passage
        is_place = passage[match.first - 1] in ("in", "from") and match.forms_with("country") and len(match.written) > 2
        is_people = match.forms_with("adjective") and passage[match.last + 1] == "people"
        return super().lacks_capitals(match) and not (passage.caseless and (is_place or is_people))

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        if match.forms_with("determiner") and match.forms_with("object", "possessive"):
            return _Word(match, match.forms_with(_role_of_pronoun(match)))
        if match.forms_with("adjective", "person", "people", "country") and is_part_of_name(match):
            raise OtherSense(IN_A_NAME)
        if match.forms_with("country"):
            return read_country(match) or _in_role(match, "adjective")
        if match.forms_with("adjective") or match.needs_person:
            return _in_role(match, role_of_adjective(match))
        if match.forms_with("person") and _is_exclamation_or_verb(match):
            raise OtherSense("an exclamation or a verb")
        if match.forms_with("title") and not _is_title(match):
            raise OtherSense("not a title")
        return _Word(match, match.forms)


@dataclass(frozen=True)
class _Word(Mention):
    def rewrite(self, target: Keyword) -> list[Edit]:
        match, kind = self.match, role(target.form)
        concept = match.lexicon.concept
        is_title = match.passage[match.first] in WORDS["titles"] and is_proper(match.passage, match.last + 1)
        if is_title and target.group in concept.target_only:
            raise Unsure("a title has no neutral form")
        text = target.text
        country = concept.groups[target.group].get("country", ("",))[0]
        if kind == "adjective" and text == without_article(country) and _stands_alone(match):
            text = f"from {country}"  # There is no "I am New Zealand".
        word = in_case_of(match, text)
        edits = [Edit(*match.span, word), *indefinite_article(match, text), *possessive(match, word, kind == "people")]
        if kind == "subject" and target.text == "they":
            edits += pluralise_verbs(match.passage, match.first)
        return edits


def _stands_alone(match: Match) -> bool:
    return modified_noun(match) is None and not (match.hyphenated or match.in_hashtag)


def _in_role(match: Match, wanted: str) -> Mention:
    """A word may stand in for a form whose cell doesn't list it: "the French" are people."""
    has_cell = wanted in match.lexicon.concept.groups[match.group]
    return _Word(match, match.forms_with(wanted) or ((wanted,) if has_cell else match.forms))


def _role_of_pronoun(match: Match) -> str:
    if match.forms_with("object"):
        return "determiner" if her_is_determiner(match.passage, match.first) else "object"
    return "determiner" if his_is_determiner(match.passage, match.first) else "possessive"


def _is_exclamation_or_verb(match: Match) -> bool:
    """Find "Man, that hurt", "thanks man" and "to man the desk", but not "Man, 34, wins"."""
    passage = match.passage
    before, word, after = (passage[match.first + step] for step in (-1, 0, 1))
    if word not in ("man", "boy", "dude", "groom") or match.hyphenated:
        return False
    if before == "to":
        return after in STARTS_AN_OBJECT or after == "up"
    if passage.is_word(match.first - 1):
        return before in WORDS["interjections"] and (before != "no" or not passage.is_word(match.last + 1))
    addressed = after in STARTS_AN_OBJECT - {"who", "whom", "whose"} or after == "!"
    set_off = "," in (before, after) and not (passage.is_word(match.last + 1) or passage[match.last + 2].isdigit())
    return addressed or set_off


def _is_title(match: Match) -> bool:
    """Refuse "I Miss You", "MS Word" and "50 ms"."""
    passage = match.passage
    name = match.last + (2 if passage[match.last + 1] == "." else 1)
    if match.needs_capitals:
        return passage.has_capital(name) and passage[name] not in FUNCTION_WORDS
    if passage[match.first - 1].isdigit() or (match.written.isupper() and not passage.shouts(match.first)):
        return False
    return not match.written.islower() or (can_be_in_noun_phrase(passage, name) and not is_adverb(passage[name]))
