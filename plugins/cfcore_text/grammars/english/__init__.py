"""English: pronoun roles, verb agreement, articles, and words with a second sense."""

from collections.abc import Iterable, Sequence

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.english import clashes, counterparts, gendered, given_names, nations, prose, senses
from cfcore_text.grammars.english.adjectives import role_of_adjective
from cfcore_text.grammars.english.countries import read_country, without_article
from cfcore_text.grammars.english.names import is_part_of_name
from cfcore_text.grammars.english.pronouns import (
    has_unclear_role,
    her_is_determiner,
    his_is_determiner,
    is_truncated_word,
    precedes_truncated_word,
)
from cfcore_text.grammars.english.rewriting import word_for
from cfcore_text.grammars.english.words import has_nationality
from cfcore_text.swaps.grammar import IN_A_NAME, Grammar, Mention, OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match, role


class English(Grammar):
    """Rules for English: word senses, the case of pronouns, "a" or "an", and the agreement of verbs."""

    def spellings(self, keyword: Keyword) -> Iterable[str]:
        return (without_article(keyword.text) if role(keyword.form) == "country" else keyword.text,)

    def lacks_capitals(self, match: Match) -> bool:
        """In a text without capitals, "made in china", "the us army" and "polish people" still count."""
        passage, before = match.passage, match.before
        if match.word == "us":
            return before != "the" and super().lacks_capitals(match)
        if given_names.is_given_name(match):
            return super().lacks_capitals(match) and not (passage.caseless and before not in ("a", "to", "will"))
        is_place = before in ("in", "from") and match.forms_with("country")
        is_people = match.forms_with("adjective") and before != "to" and has_nationality(match.after)
        return super().lacks_capitals(match) and not (passage.caseless and (is_place or is_people))

    def read(self, match: Match, earlier: Sequence[Mention]) -> Mention:
        if "subject" in match.cells:  # To a list without pronouns, such as one of jobs, "actor" has no gender.
            mention = _read_gendered(match)
            counterparts.refuse_contradiction(match)
        else:
            mention = _read_unless_repeated(match)
            if clashes.fits_only_its_group(match):
                raise Unsure(clashes.CLASH)
        return mention


def _read_gendered(match: Match) -> Mention:
    if senses.is_in_quoted_title(match):
        raise OtherSense(IN_A_NAME)
    if match.forms_with("subject", "object", "determiner", "possessive", "reflexive"):
        if gendered.is_in_title(match):
            raise OtherSense(IN_A_NAME)
        if is_truncated_word(match.passage, match.first):
            raise Unsure("the text is cut short")
        return _read_pronoun(match)
    forms = gendered.forms_of_noun(match)
    if match.forms_with("adjective") or match.needs_person:
        return _in_role(match, role_of_adjective(match))
    return word_for(match, forms)


def _read_pronoun(match: Match) -> Mention:
    if not (match.forms_with("determiner") and match.forms_with("object", "possessive")):
        return word_for(match, match.forms)
    if precedes_truncated_word(match.passage, match.first):
        raise Unsure("the text is cut short")
    if has_unclear_role(match.passage, match.first):
        raise Unsure("a word may be a verb or a noun")
    if match.forms_with("object"):
        wanted = "determiner" if her_is_determiner(match.passage, match.first) else "object"
    else:
        wanted = "determiner" if his_is_determiner(match.passage, match.first) else "possessive"
    return word_for(match, match.forms_with(wanted))


def _read_unless_repeated(match: Match) -> Mention:
    """Read a match. Raise `Unsure` if it has another sense and prose repeats it, as a swap would then be partial."""
    try:
        return _read_other(match)
    except OtherSense:
        if not {"country", "faith", "orientation"}.isdisjoint(match.cells) and prose.is_repeated(match):
            raise Unsure(clashes.CLASH) from None
        raise


def _read_other(match: Match) -> Mention:
    if match.forms_with("determiner"):
        return _read_pronoun(match)
    if _is_fixed_name(match):
        raise OtherSense(IN_A_NAME)
    if match.forms_with("country"):
        return read_country(match) or _in_role(match, "adjective")
    if match.forms_with("adjective") or match.needs_person:
        return _in_role(match, role_of_adjective(match))
    if match.forms_with("person") and gendered.is_exclamation_or_verb(match):
        raise OtherSense(gendered.EXCLAMATION)
    if match.forms_with("title") and not gendered.is_title(match):
        raise OtherSense("not a title")
    return word_for(match, match.forms)


def _is_fixed_name(match: Match) -> bool:
    if given_names.is_given_name(match):
        return given_names.is_fixed_name(match)
    if not match.forms_with("adjective", "person", "people", "country"):
        return False
    return is_part_of_name(match) or ("country" in match.cells and nations.is_fixed_name(match))


def _in_role(match: Match, wanted: str) -> Mention:
    """Return the mention in the role `wanted`, even if the table lists it in another: "the French" are people."""
    return word_for(match, match.forms_with(wanted) or ((wanted,) if wanted in match.cells else match.forms))
