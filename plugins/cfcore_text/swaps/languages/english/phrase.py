"""The phrase around a match: its determiner, the noun that it describes, and the verb that it completes."""

from cfcore_text.swaps.languages.english.words import (
    LISTING,
    REACH,
    VERBS,
    WORDS,
    can_be_in_noun_phrase,
    first_noun,
    is_adjective,
    is_adverb,
    is_gerund,
    is_past,
    is_person,
    skip_adverbs,
    without_s,
)
from cfcore_text.swaps.lexicon import Match


def determiner_of(match: Match) -> str | None:
    """Return the determiner before a match and its adjectives."""
    passage = match.passage
    for at in range(match.first - 1, match.first - 5, -1):
        word = passage[at]
        if word in WORDS["determiners"] - {"both"} or word == "one":
            return word
        of_the_phrase = can_be_in_noun_phrase(passage, at) or passage.is_hyphen(at) or word in ('"', "\u201c")
        is_head = is_person(word) and word not in ("fellow", "male", "female", "american")
        if not of_the_phrase or is_head or word in WORDS["copulas"] or without_s(word) in VERBS:
            return None
    return None


def modified_noun(match: Match) -> int | None:
    """Return where the noun stands that a match describes, as in "Muslim and Hindu women"."""
    passage, at = match.passage, match.last + 1
    for _ in range(REACH):
        if passage[at] not in LISTING:
            break
        at += 2 if passage[at + 1] in LISTING else 1
        other = match.lexicon.match_at(passage, at)
        if other and other.last > other.first and is_person(passage[other.last]):  # "black and white people"
            return other.last
        if not (other and other.forms_with("adjective")) and not is_adjective(passage[at]):
            return None
        at = other.last + 1 if other else at + 1
    noun = first_noun(passage, at)
    return None if noun is None or is_subject_of(match, at) else noun


def is_subject_of(match: Match, at: int) -> bool:
    """Say whether the word at `at` is a verb that the match does: "a Muslim prays", "the German won"."""
    passage = match.passage
    at = skip_adverbs(passage, at)
    word, then = passage[at], passage[at + 1]
    if passage.is_hyphen(at + 1):
        return False
    if word in WORDS["auxiliaries"] or word in WORDS["past_verbs"] or word in ("will", "might"):
        return True
    if is_past(word):
        return not is_person(then)
    if is_gerund(word):
        return then in WORDS["prepositions"] or then in WORDS["determiners"] or is_adverb(then)
    if word == without_s(word) or is_person(word) or then in WORDS["auxiliaries"]:
        return False
    determiner = determiner_of(match)
    if determiner in WORDS["singular_determiners"] - {"that"}:  # Then a word in -s is no plural noun.
        return then not in ("'", "\u2019") and word not in ("news", "series", "sports")
    plain = without_s(word)
    return plain in WORDS["verbs"] - {"live"} or (plain in VERBS and (determiner is not None or then != "of"))


def copula_of(match: Match) -> int | None:
    """Return the place of the verb in "is not very old" or "is tall and old"."""
    passage, at = match.passage, match.first - 1
    for _ in range(3):
        at = skip_adverbs(passage, at, -1)
        if passage[at] in WORDS["copulas"] or passage[at] == "as":
            return at
        if passage[at] not in LISTING:
            break
        at -= 2
    return None
