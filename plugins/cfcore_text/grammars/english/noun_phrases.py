"""Find where a noun phrase and its nouns begin and end."""

from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, REACH, WORDS
from cfcore_text.grammars.english.words import is_adjective, is_adverb, is_modifier, is_number
from cfcore_text.swaps.passage import Passage

_NOT_IN_NOUN_PHRASES = (
    (FUNCTION_WORDS | WORDS["past_verbs"] | WORDS["adverbs"]) - WORDS["degree_adverbs"] - {"will", "might"}
)


def can_be_in_noun_phrase(passage: Passage, at: int) -> bool:
    """Say whether a token could follow a determiner within its phrase."""
    word = passage[at]
    is_acronym = word in ("us", "it", "who") and passage.written(at).isupper()
    if passage.is_hyphen(at + 1) or (is_acronym and not passage.shouts(at)):
        return True
    return passage.is_word(at) and word not in _NOT_IN_NOUN_PHRASES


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
