"""English: pronoun roles, verb agreement, articles, and words with a second sense."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cfcore.concepts.table import Keyword
from cfcore_text.swaps.grammar import IN_A_NAME, Edit, Grammar, Mention, OtherSense, in_case_of
from cfcore_text.swaps.languages.english.adjectives import role_of_adjective
from cfcore_text.swaps.languages.english.agreement import pluralise_verbs
from cfcore_text.swaps.languages.english.countries import is_attributive, read_country, without_article
from cfcore_text.swaps.languages.english.names import is_part_of_name
from cfcore_text.swaps.languages.english.neighbours import indefinite_article, plural_possessive
from cfcore_text.swaps.languages.english.pronouns import her_is_determiner, his_is_determiner
from cfcore_text.swaps.lexicon import Match, role


class English(Grammar):
    def spellings(self, keyword: Keyword) -> Iterable[str]:
        return (without_article(keyword.text) if role(keyword.form) == "country" else keyword.text,)

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        if match.forms_with("determiner") and match.forms_with("object", "possessive"):
            return _Word(match, match.forms_with(_role_of_pronoun(match)))
        if match.forms_with("adjective", "person", "people", "country") and is_part_of_name(match):
            raise OtherSense(IN_A_NAME)
        if match.forms_with("country"):
            return _in_role(match, "adjective") if is_attributive(match) else read_country(match)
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
        match = self.match
        word = in_case_of(match, target.text)
        edits = [Edit(*match.span, word), *indefinite_article(match, target.text)]
        if role(target.form) == "people":
            edits += plural_possessive(match, word)
        if role(target.form) == "subject" and target.text == "they":
            edits += pluralise_verbs(match.passage, match.first)
        return edits


def _in_role(match: Match, wanted: str) -> Mention:
    """A word may stand in for a form whose cell doesn't list it: "the French" are people."""
    has_cell = wanted in match.lexicon.concept.groups[match.group]
    return _Word(match, match.forms_with(wanted) or ((wanted,) if has_cell else match.forms))


def _role_of_pronoun(match: Match) -> str:
    if match.forms_with("object"):
        return "determiner" if her_is_determiner(match.passage, match.first) else "object"
    return "determiner" if his_is_determiner(match.passage, match.first) else "possessive"


def _is_exclamation_or_verb(match: Match) -> bool:
    """Find "Man, that hurt" and "to man the desk"."""
    passage = match.passage
    before, word, after = (passage[match.first + step] for step in (-1, 0, 1))
    if word not in ("man", "boy", "dude"):
        return False
    alone = not (passage.is_word(match.first - 1) or passage.is_word(match.last + 1) or match.hyphenated)
    return (alone and "," in (before, after)) or (before == "to" and after in ("the", "up", "a"))


def _is_title(match: Match) -> bool:
    """Refuse "Miss you", "MS Word" and "50 ms"."""
    passage = match.passage
    if match.needs_capitals and not passage.has_capital(match.last + 1):
        return False
    return not (passage[match.first - 1].isdigit() or (match.written.isupper() and not passage.shouts(match.first)))
