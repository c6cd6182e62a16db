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
_PREDICATES = frozenset({"'s", "is", "was", "she", "her", "such", "like", "being"})
_ONLY_HE = WORDS["only_men"] | {f"{word}s" for word in WORDS["only_men"]} | WORDS["male_organs"]
_ONLY_SHE = WORDS["only_women"] | {f"{word}s" for word in WORDS["only_women"]} | WORDS["female_organs"]
_ORGANS = {"he": WORDS["male_organs"], "she": WORDS["female_organs"]}
_FEMININE_ENDINGS = tuple(WORDS["feminine_endings"])
#: How many tokens away a word is taken to be about the same person.
_NEAR = 40


def refuse_contradiction(match: Match) -> None:
    """Raise `Unsure` if a swap would leave a word behind that contradicts it: "The ballerina tied his shoes"."""
    pronoun = match.lexicon.concept.groups[match.group]["subject"][0]
    places = _without_counterpart(match.lexicon, match.passage, pronoun)
    if places and any(abs(at - match.first) <= _NEAR for at in places):
        raise Unsure(NO_COUNTERPART)


@functools.lru_cache(2)
def _without_counterpart(lexicon: Lexicon, passage: Passage, pronoun: str) -> list[int]:
    """Return the places of the words that fit only "he" or only "she", and that the concept lacks."""
    found = _ONLY_HE.intersection(passage.words) if pronoun == "he" else set(filter(_is_only_for_women, passage.words))
    if not found or pronoun not in _ORGANS:
        return []
    places = []
    for at in [at for at, word in enumerate(passage.words) if word in found]:
        word = passage[at]
        if word in _ORGANS[pronoun]:
            contradicts = _is_of_the_body(passage, at, pronoun)
        else:
            contradicts = lexicon.match_at(passage, at) is None
        if contradicts:
            places.append(at)
    return places


@functools.lru_cache(16384)
def _is_only_for_women(word: str) -> bool:
    return word in _ONLY_SHE or (word.endswith(_FEMININE_ENDINGS) and word not in WORDS["not_feminines"])


def is_called_a_woman(match: Match) -> bool:
    """Find "that hag lost her keys" and "she is a lesbian", which leave room for "they" but not for "he"."""
    passage = match.passage
    if passage[match.first] not in _SHE:
        return False
    if not WORDS["lesbian_words"].isdisjoint(passage.words[match.first : match.first + 5]):
        return True
    start = max(match.first - 5, 0)
    before = enumerate(passage.words[start : match.first], start)
    return any(_is_taken_up(passage, at) for at, word in before if word in WORDS["insults_for_women"])


def _is_taken_up(passage: Passage, noun: int) -> bool:
    """Find an insult that a pronoun may stand for. In "Sam is a hag", the pronoun stands for Sam."""
    before = passage.around(noun - 2, 1)
    is_predicate = "a" in before and not _PREDICATES.isdisjoint(passage.around(noun - 3, 1))
    return not (is_predicate or _POINTERS.isdisjoint(before))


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
