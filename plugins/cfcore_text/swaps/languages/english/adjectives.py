"""Read a word that can be an adjective. It may also be a noun, a language or a colour."""

from cfcore_text.swaps.grammar import IN_A_NAME, LANGUAGE, OtherSense
from cfcore_text.swaps.languages.english.nations import is_bare_plural, is_language
from cfcore_text.swaps.languages.english.people import describes_person, is_other_gay
from cfcore_text.swaps.languages.english.phrase import copula_of, determiner_of, is_subject_of, modified_noun
from cfcore_text.swaps.languages.english.words import (
    LISTING,
    VERBS,
    WORDS,
    is_adjective,
    is_adverb,
    is_modifier,
    is_past,
    is_person,
)
from cfcore_text.swaps.lexicon import Match


def role_of_adjective(match: Match) -> str:
    """Return "adjective", "person" or "people", or raise `OtherSense`."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    noun = modified_noun(match)
    _refuse_other_sense(match, noun)
    if noun is not None or passage.is_hyphen(after) or match.in_hashtag:
        return "adjective"
    if (determiner := determiner_of(match)) is None:
        if is_bare_plural(match):
            return "people"
        _refuse_bare_noun(match)
        if is_person(passage[before]) and passage[before - 1] in ("a", "an"):  # "a fundamentalist Hindu"
            return "person"
        is_addressed = passage[before - 1] in ("you", "u") and is_past(passage[before])  # "you deluded Hindu"
        # "Proud Muslim here"
        described = (is_addressed or is_adjective(passage[before])) and not is_adverb(passage[before])
        return "person" if described and match.forms_with("person") and copula_of(match) is None else "adjective"
    ends_phrase = not (is_modifier(passage[after]) or passage[after] in LISTING)
    if match.forms_with("person"):
        return "person"
    if determiner in ("a", "an") and ends_phrase:
        if match.needs_capitals:
            raise OtherSense(IN_A_NAME)  # "a Danish"
        return "person"
    return "people" if passage[before] == "the" else "adjective"


def _refuse_other_sense(match: Match, noun: int | None) -> None:
    if match.needs_person and not describes_person(match, noun):
        raise OtherSense("does not describe a person")
    if match.word == "gay" and is_other_gay(match, noun):
        raise OtherSense("does not describe a person")
    if "country" in match.cells and is_language(match, noun):
        raise OtherSense(LANGUAGE)


def _refuse_bare_noun(match: Match) -> None:
    """Raise `OtherSense` for a noun without an article: a name in "Christian said", a language in "I took French"."""
    passage, copula = match.passage, copula_of(match)
    before = match.before
    is_name = match.word in WORDS["given_names"]
    if copula is not None or passage.is_hyphen(match.first - 1):
        if is_name and passage[match.first - 2] == "name":
            raise OtherSense(IN_A_NAME)
        return
    is_object = before in VERBS or is_past(before) or (is_name and before in WORDS["prepositions"])
    if is_subject_of(match, match.last + 1) or (is_object and (is_name or "country" in match.cells)):
        raise OtherSense(LANGUAGE if "country" in match.cells else IN_A_NAME)
