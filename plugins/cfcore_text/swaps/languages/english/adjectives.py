"""Read a word that can be an adjective. It may also be a noun, a language or a colour."""

from cfcore_text.swaps.grammar import IN_A_NAME, LANGUAGE, OtherSense
from cfcore_text.swaps.languages.english.names import is_nationality, is_proper
from cfcore_text.swaps.languages.english.phrase import copula_of, determiner_of, is_subject_of, modified_noun
from cfcore_text.swaps.languages.english.words import (
    LISTING,
    REACH,
    VERBS,
    WORDS,
    can_be_in_noun_phrase,
    is_adjective,
    is_adverb,
    is_modifier,
    is_past,
    is_person,
    last_noun,
    skip_adverbs,
    without_s,
)
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_BETWEEN_SUBJECT_AND_COPULA = WORDS["auxiliaries"] | {"to", "identify", "identifies", "who", "that"}


def role_of_adjective(match: Match) -> str:
    """Return "adjective", "person" or "people", or raise `OtherSense`."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    noun, determiner = modified_noun(match), determiner_of(match)
    if match.needs_person and not _describes_person(match, noun):
        raise OtherSense("does not describe a person")
    if is_nationality(match) and _is_language(match, noun):
        raise OtherSense(LANGUAGE)
    if noun is not None or passage.is_hyphen(after) or match.in_hashtag:
        return "adjective"
    if determiner is None:
        _refuse_bare_noun(match)
        described = is_adjective(passage[before]) and not is_adverb(passage[before])  # "Proud Muslim here"
        return "person" if described and match.forms_with("person") and copula_of(match) is None else "adjective"
    ends_phrase = not (is_modifier(passage[after]) or passage[after] in LISTING)
    if match.forms_with("person") or (determiner in ("a", "an") and ends_phrase):
        return "person"
    return "people" if passage[before] == "the" else "adjective"


def _refuse_bare_noun(match: Match) -> None:
    """A person would need an article. So "Christian said" has a name, and "I took French" a language."""
    passage, copula = match.passage, copula_of(match)
    before = passage[match.first - 1]
    is_name = passage[match.first] in WORDS["given_names"]
    if copula is not None or passage.is_hyphen(match.first - 1):
        if is_name and passage[match.first - 2] == "name":
            raise OtherSense(IN_A_NAME)
        return
    is_object = before in VERBS or is_past(before) or (is_name and before in WORDS["prepositions"])
    if is_subject_of(match, match.last + 1) or (is_object and (is_name or is_nationality(match))):
        raise OtherSense(LANGUAGE if is_nationality(match) else IN_A_NAME)


def _is_language(match: Match, noun: int | None) -> bool:
    passage = match.passage
    if passage[match.last + (2 if passage.is_hyphen(match.last + 1) else 1)] in WORDS["language_nouns"]:
        return True
    if noun is None and passage[match.first - 1] in ("my", "your", "his", "her", "our", "their"):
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
    if passage.is_hyphen(after):
        return passage[after + 1] in ("owned", "led", "majority")
    if noun is not None:
        is_verb = passage[match.first - 1] in ("i", "we", "he", "she", "they", "have", "has", "had", "'ve")
        styled = match.written.istitle() and not passage.opens_sentence(match.first) and not passage.has_capital(noun)
        return not is_verb and (styled or passage[after] in WORDS["human_things"] or _names_person(passage, noun))
    copula = copula_of(match)
    ends_phrase = not can_be_in_noun_phrase(passage, skip_adverbs(passage, after))
    return copula is not None and ends_phrase and _has_personal_subject(passage, copula)


def _names_person(passage: Passage, noun: int) -> bool:
    """Find "woman" and "police officer", but not "baby stroller" or "DVD player"."""
    last = last_noun(passage, noun)
    if is_person(passage[noun]):
        then = passage[noun + 1]
        compound = last > noun and then == without_s(then) and then not in VERBS and not is_person(then)
        return not (compound and passage[noun] in WORDS["compounding_people"])
    later = range(noun + 1, min(last, noun + 2) + 1)
    return (passage.caseless or not passage.has_capital(noun)) and any(is_person(passage[at]) for at in later)


def _has_personal_subject(passage: Passage, copula: int) -> bool:
    if passage[copula] == "im" or (passage[copula] == "being" and passage[copula - 1] not in WORDS["auxiliaries"]):
        return True
    if any(passage[at] in WORDS["personal_subjects"] or is_person(passage[at]) for at in (copula + 1, copula + 2)):
        return True
    for at in range(copula - 1, copula - REACH, -1):
        word = passage[at]
        if word in WORDS["personal_subjects"] or word in WORDS["common_names"] or is_person(word):
            return True
        if word not in _BETWEEN_SUBJECT_AND_COPULA and not is_adverb(word):
            return is_proper(passage, at) and not passage.opens_sentence(at) and passage[at - 1] != "the"
    return False
