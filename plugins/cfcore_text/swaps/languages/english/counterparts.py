"""Find words that fit one gender and have no counterpart, so that a swap would leave them behind."""

import functools

from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.languages.english.words import REACH, WORDS, can_be_in_noun_phrase
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.passage import Passage

NO_COUNTERPART = "a gendered word has no counterpart"
_SHE = frozenset({"she", "her", "hers", "herself"})
_WOMEN = WORDS["women"] | {"girls"}
_POINTERS = frozenset({"a", "that", "the", "this", "dat", "my", "your", "ya", "yo"})
_ONLY_HE = WORDS["only_men"] | {f"{word}s" for word in WORDS["only_men"]} | WORDS["male_organs"]
_ONLY_SHE = WORDS["only_women"].union(
    (f"{word}s" for word in WORDS["only_women"]), WORDS["female_organs"], WORDS["insults_for_women"]
)
_ORGANS = {"he": WORDS["male_organs"], "she": WORDS["female_organs"]}
_FEMININE_ENDINGS = tuple(WORDS["feminine_endings"])
#: How many tokens away a word is taken to be about the same person.
_NEAR = 40


def refuse_contradiction(match: Match) -> None:
    """Raise `Unsure` if a swap would leave a word behind that contradicts it: "The ballerina tied his shoes"."""
    pronoun = match.lexicon.concept.groups[match.group]["subject"][0]
    if any(abs(at - match.first) <= _NEAR for at in _without_counterpart(match.lexicon, match.passage, pronoun)):
        raise Unsure(NO_COUNTERPART)


@functools.lru_cache(2)
def _without_counterpart(lexicon: Lexicon, passage: Passage, pronoun: str) -> list[int]:
    """Return the places of the words that fit only "he" or only "she", and that the concept lacks."""
    if pronoun not in map(_only_for, passage.words):
        return []
    places = []
    for at in [at for at, word in enumerate(passage.words) if pronoun == _only_for(word)]:
        word = passage[at]
        if word in _ORGANS[pronoun]:
            contradicts = _is_of_the_body(passage, at, pronoun)
        elif word in WORDS["insults_for_women"]:
            contradicts = _is_taken_up(passage, at)
        else:
            contradicts = lexicon.match_at(passage, at) is None
        if contradicts:
            places.append(at)
    return places


@functools.lru_cache(16384)
def _only_for(word: str) -> str | None:
    """Return the pronoun of the one gender that a word may fit."""
    if word in _ONLY_HE:
        return "he"
    is_feminine = word.endswith(_FEMININE_ENDINGS) and word not in WORDS["not_feminines"]
    return "she" if is_feminine or word in _ONLY_SHE else None


def _is_taken_up(passage: Passage, noun: int) -> bool:
    """Find a noun that "she" or "her" stands for, a few words on."""
    is_specific = not _POINTERS.isdisjoint(passage.around(noun - 2, 1))
    return is_specific and not _SHE.isdisjoint(passage.words[noun + 1 : noun + 6])


def _is_of_the_body(passage: Passage, at: int, pronoun: str) -> bool:
    """Find "his enlarged prostate" and "she is pregnant". Most such words are insults too: "he is a dick"."""
    word, before = passage[at], (passage[at - 2], passage[at - 1])
    if pronoun == "he":
        return before[1] == "his" or (before[0] == "his" and can_be_in_noun_phrase(passage, at - 1))
    if word == "birth":
        return before[1] in ("gave", "give", "gives", "giving", "given")
    if word == "maiden":
        return passage[at + 1] == "name"
    if "her" in before:
        return True
    is_anothers = "a" in before or before[1].startswith(("eat", "ate", "lick", "my")) or passage[at + 1] == "ass"
    return not is_anothers and not _WOMEN.isdisjoint(passage.around(at, REACH))
