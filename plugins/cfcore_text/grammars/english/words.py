"""Guess a word's class from lists and endings. A word that is in no class is taken for a noun."""

import functools

from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, WORDS

_KEEP_THEIR_E = frozenset({"aches", "belies", "canoes", "shoes", "tiptoes", "underlies", "unties"})
_PERSON_ENDINGS = tuple(WORDS["person_endings"])


@functools.lru_cache(4096)
def is_adverb(word: str) -> bool:
    if word.endswith("ly") and len(word) > 4:
        return word not in WORDS["not_adverbs"]
    return word in WORDS["adverbs"]


@functools.lru_cache(4096)
def is_past(word: str) -> bool:
    return word in WORDS["past_verbs"] or (word.endswith("ed") and len(word) > 3 and word not in WORDS["noun_endings"])


@functools.lru_cache(4096)
def is_adjective(word: str) -> bool:
    by_ending = word.endswith(("ful", "less", "ous", "able", "ible")) and word not in WORDS["noun_endings"]
    return by_ending or word in WORDS["adjectives"]


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and word not in WORDS["ing_nouns"] and word not in FUNCTION_WORDS


@functools.lru_cache(4096)
def without_s(word: str) -> str:
    """Return the singular of a regular plural, or the plain form of a verb that agrees with "he"."""
    if word.endswith("ies"):
        return word[:-1] if len(word) == 4 or word in _KEEP_THEIR_E else f"{word[:-3]}y"
    if word.endswith(("sses", "shes", "ches", "xes", "zzes", "oes", "focuses")) and word not in _KEEP_THEIR_E:
        return "quiz" if word == "quizzes" else word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def has_s(word: str) -> bool:
    """Say whether a word has the -s of a plural or of a verb that agrees with "he"."""
    return word != without_s(word)


def is_number(word: str) -> bool:
    return word.isdigit() or word in WORDS["numbers"]


@functools.lru_cache(4096)
def is_person(word: str) -> bool:
    singular = without_s(word)
    if singular in WORDS["people"] or singular in WORDS["insults"] or word in WORDS["people"]:
        return True
    return len(singular) > 6 and singular.endswith(_PERSON_ENDINGS) and singular not in WORDS["not_people"]


def is_national(word: str) -> bool:
    return word in WORDS["national_things"] or without_s(word) in WORDS["national_things"]


def has_nationality(word: str) -> bool:
    """Say whether a noun is a person, or a thing that nations have, such as an army."""
    return is_national(word) or is_person(word)


@functools.lru_cache(4096)
def is_modifier(word: str) -> bool:
    return is_adverb(word) or is_adjective(word) or is_past(word)
