"""Guess a word's class from lists and endings. A word that is in no class is taken for a noun."""

import functools

from cfcore_text.grammars import read_word_classes
from cfcore_text.swaps.passage import Passage

WORDS = read_word_classes(__file__)

#: How many tokens a rule looks ahead within a phrase.
REACH = 8
#: How many tokens a text may have and be taken for a template, which names no real person or place.
TEMPLATE = 22

FUNCTION_WORDS = frozenset().union(
    *(WORDS[name] for name in ("determiners", "pronouns", "prepositions", "conjunctions", "auxiliaries"))
)
STARTS_AN_OBJECT = WORDS["determiners"] | WORDS["pronouns"]
_NOT_IN_NOUN_PHRASES = (
    (FUNCTION_WORDS | WORDS["past_verbs"] | WORDS["adverbs"]) - WORDS["degree_adverbs"] - {"will", "might"}
)
HE = frozenset({"he", "him", "his", "himself"})
SHE = frozenset({"she", "her", "hers", "herself"})
SMALL_WORDS = WORDS["prepositions"] | {"a", "an", "the", "and", "or"}
TIME_WORDS = WORDS["times"] | WORDS["dates"]
LISTING = (",", "and", "or", "/", "&")
_KEEP_THEIR_E = frozenset({"aches", "belies", "canoes", "shoes", "tiptoes", "underlies", "unties"})
_PERSON_ENDINGS = tuple(WORDS["person_endings"])
VERBS = WORDS["verbs"] | WORDS["action_verbs"]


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


def can_be_in_noun_phrase(passage: Passage, at: int) -> bool:
    """Say whether a token could follow a determiner within its phrase."""
    word = passage[at]
    is_acronym = word in ("us", "it", "who") and passage.written(at).isupper()
    if passage.is_hyphen(at + 1) or (is_acronym and not passage.shouts(at)):
        return True
    return passage.is_word(at) and word not in _NOT_IN_NOUN_PHRASES


@functools.lru_cache(4096)
def is_modifier(word: str) -> bool:
    return is_adverb(word) or is_adjective(word) or is_past(word)


def opens_time_phrase(passage: Passage, at: int) -> bool:
    """Find "last year", "two days ago" and "Monday" where they say when."""
    word = passage[at]
    counts = word in ("last", "next") or is_number(word)
    weekday = word in WORDS["times"] and word.endswith("day") and word != "day"
    end = at + counts
    return (weekday or (counts and passage[end] in WORDS["times"])) and passage[end + 1] not in ("of", "'s", "old", "-")


def first_noun(passage: Passage, start: int) -> int | None:
    """Return where the first noun stands, if a noun phrase without its determiner begins at `start`."""
    for at in range(start, start + REACH):
        listing = at > start and passage[at] in (",", "and") and is_modifier(passage[at + 1])
        if listing and is_adjective(passage[at - 1]):
            continue
        if not can_be_in_noun_phrase(passage, at):
            return None
        if passage.is_hyphen(at + 1) or not is_modifier(passage[at]):
            return at
    return None


def last_noun(passage: Passage, first: int) -> int:
    """Return the end of the run of nouns that begins at `first`."""
    at = first
    while at < first + REACH:
        step = 2 if passage.is_hyphen(at + 1) else 1
        if step == 1 and (not can_be_in_noun_phrase(passage, at + 1) or is_modifier(passage[at + 1])):
            break
        at += step
    return at


def nouns_from(passage: Passage, first: int) -> list[str]:
    """Return the words of the run of nouns that begins at `first`."""
    return passage.words[first : last_noun(passage, first) + 1]


def skip_adverbs(passage: Passage, at: int, step: int = 1) -> int:
    """Return the first place from `at` on, in the direction of `step`, that holds no adverb."""
    for _ in range(REACH):
        word = passage[at]
        if not (is_adverb(word) or word in ("so", "himself", "herself", "all", "both")):
            break
        at += step
    return at
