"""Read a word that can be an adjective. It may also be a noun, a language or a colour."""

from cfcore_text.swaps.grammar import IN_A_NAME, OtherSense
from cfcore_text.swaps.languages.english.names import is_proper
from cfcore_text.swaps.languages.english.phrase import copula_of, determiner_of, is_subject_of, modified_noun
from cfcore_text.swaps.languages.english.words import (
    LISTING,
    REACH,
    WORDS,
    can_be_in_noun_phrase,
    is_adjective,
    is_adverb,
    is_person,
    last_noun,
    skip_adverbs,
)
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_BETWEEN_SUBJECT_AND_COPULA = WORDS["auxiliaries"] | {"to", "will", "might", "identify", "identifies", "who", "that"}


def role_of_adjective(match: Match) -> str:
    """Return "adjective", "person" or "people", or raise `OtherSense`."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    noun, determiner = modified_noun(match), determiner_of(match)
    if match.needs_person and not _describes_person(match, noun):
        raise OtherSense("does not describe a person")
    if "country" in match.lexicon.concept.groups[match.group] and _is_language(match, noun):
        raise OtherSense("a language")
    if noun is not None or passage.is_hyphen(after) or match.in_hashtag:
        return "adjective"
    if determiner is None:
        # A person would need an article, so "Christian said" has a name, and "French is hard" a language.
        named = passage[match.first] in WORDS["given_names"] and passage.is_word(before)
        if (named or is_subject_of(match, after)) and copula_of(match) is None and not passage.is_hyphen(before):
            raise OtherSense(IN_A_NAME)
        return "adjective"
    if match.forms_with("person") or (determiner in ("a", "an") and passage[match.last].endswith(("ese", "ss"))):
        return "person"
    return "people" if passage[before] == "the" else "adjective"


def _is_language(match: Match, noun: int | None) -> bool:
    passage = match.passage
    if passage[match.last + (2 if passage.is_hyphen(match.last + 1) else 1)] in WORDS["language_nouns"]:
        return True
    for at in range(match.first - 1, match.first - REACH, -1):
        word = passage[at]
        if word in WORDS["language_verbs"]:
            return noun is None or word.startswith(("speak", "spoke"))
        if not (
            word in (*LISTING, "some", "no", "any", "a", "english") or is_adjective(word) or passage.has_capital(at)
        ):
            break
    return False


def _describes_person(match: Match, noun: int | None) -> bool:
    passage, after = match.passage, match.last + 1
    if passage.is_hyphen(match.first - 1):
        return passage[match.first - 2] in ("anti", "pro", "non")
    if noun is not None:
        nouns = range(noun, min(last_noun(passage, noun), noun + 2) + 1)
        return passage[after] in WORDS["human_things"] or any(is_person(passage[at]) for at in nouns)
    copula = copula_of(match)
    ends_phrase = not can_be_in_noun_phrase(passage, skip_adverbs(passage, after))
    return copula is not None and ends_phrase and _has_personal_subject(passage, copula)


def _has_personal_subject(passage: Passage, copula: int) -> bool:
    if passage[copula] == "im" or (passage[copula] == "being" and passage[copula - 1] not in WORDS["auxiliaries"]):
        return True
    for at in range(copula - 1, copula - REACH, -1):
        word = passage[at]
        if word in WORDS["personal_subjects"] or is_person(word):
            return True
        if word not in _BETWEEN_SUBJECT_AND_COPULA and not is_adverb(word):
            return is_proper(passage, at) and not passage.opens_sentence(at) and passage[at - 1] != "the"
    return False
