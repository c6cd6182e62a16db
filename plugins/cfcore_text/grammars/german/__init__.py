"""German: a swap keeps articles, adjectives, pronouns and verbs in agreement, or is skipped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german import (
    adjectives,
    animacy,
    countries,
    nouns,
    persons,
    pronouns,
    senses,
    tokens,
    unlisted,
)
from cfcore_text.grammars.german.declension import ENDINGS, Case
from cfcore_text.grammars.german.dependents import GenderedMention, gender_of_group
from cfcore_text.grammars.german.dictionary import entry, inclusive_spellings, is_plain
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import IN_A_NAME, Grammar, Mention, OtherSense, Unsure, in_case_of
from cfcore_text.swaps.lexicon import Match, role


@dataclass(frozen=True)
class PlainMention(Mention):
    """A keyword without an article, such as a name. Nothing is known to agree with it."""

    case: Case

    def rewrite(self, target: Keyword) -> list[Edit]:
        return [Edit(*self.match.span, in_case_of(self.match, entry(target).forms(self.case)[0]))]


class German(Grammar):
    """Rules for German: word senses, and the gender, case and number of articles, adjectives and pronouns."""

    def spellings(self, keyword: Keyword) -> Iterable[str]:
        if is_plain(keyword) and role(keyword.form) == "adjective":
            return adjectives.spellings(keyword.text)
        if role(keyword.form) == "determiner" and pronouns.gender_of(keyword.text.lower()):
            return [keyword.text + ending for ending in ("", *ENDINGS)]
        return [*persons.spellings_of(keyword), *inclusive_spellings(keyword)]

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        mention = self._read(match, earlier)
        if isinstance(mention, GenderedMention) and gender_of_group(match):
            others = (each for each in reversed(earlier) if isinstance(each, GenderedMention))
            if not any(each.match.group == match.group for each in others):
                return replace(mention, unlisted=tuple(unlisted.dependents(match)))
        return mention

    def _read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        gender = pronouns.gender_of(match.word)
        if gender and match.first == match.last and match.forms_with(*pronouns.ROLES):
            return pronouns.read_pronoun(match, earlier, gender)
        senses.check_modifier(match)
        if adjectives.is_adjective(match):
            return adjectives.read_adjective(match)
        if match.forms_with("country") and countries.is_country(match):
            return countries.read_country(match)
        plain = tuple(reading for reading in match.readings if entry(reading.keyword).gender is None)
        may_be_noun = plain != match.readings
        if not plain or (may_be_noun and (match.forms_with("people") or lead_of(match.passage, match.first).article)):
            return nouns.read_noun(match, earlier)
        return _read_plain(replace(match, readings=plain))  # "montags", but "des Montags"


def _read_plain(match: Match) -> PlainMention:
    passage = match.passage
    if match.needs_person:
        noun = tokens.noun_after(passage, match.last)
        if noun is None:
            raise Unsure("it may describe a thing")
        if not animacy.is_person(passage[noun]):
            raise OtherSense(adjectives.NO_PERSON)
    if match.forms_with("name") and any(entry(each.keyword).mark == "-s" for each in match.readings):
        senses.check_compound(match)
        if senses.is_historic_name(match):
            raise OtherSense(IN_A_NAME)
    genitive = all(spelling != entry(keyword).head for keyword, spelling in match.readings)
    return PlainMention(match, match.forms, "gen" if genitive else "nom")
