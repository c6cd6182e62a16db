"""Find words that fit only one gender, so that a swap of gender, or one to "lesbian", would contradict them."""

import functools
import itertools

from cfcore_text.grammars.english.names import is_proper
from cfcore_text.grammars.english.noun_phrases import can_be_in_noun_phrase, nouns_from
from cfcore_text.grammars.english.phrase import copula_of, modified_noun
from cfcore_text.grammars.english.prose import is_prose
from cfcore_text.grammars.english.senses import is_chat
from cfcore_text.grammars.english.vocabulary import HE, REACH, SHE, TEMPLATE, VERBS, WORDS
from cfcore_text.grammars.english.words import has_s, is_past, is_person, without_s
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.passage import SENTENCE_ENDS, Passage

NO_COUNTERPART = "a gendered word has no counterpart"
#: Posts write "hes" for "he's".
HE_IN_POSTS = HE | {"hes"}
_WOMEN = WORDS["women"] | {"girls"}
_POINTERS = frozenset({"a", "that", "the", "this", "dat", "dis", "every", "my", "your", "ya", "yo"})
_OWNERS = frozenset({"my", "your", "ur", "ya", "yo", "his", "her", "their", "'s"})
_PAIRS = {"man": "woman", "men": "women", "boy": "girl", "boys": "girls", "males": "females"}
_OPPOSITES = _PAIRS | {hers: his for his, hers in _PAIRS.items()}
_PREDICATES = frozenset({"'s", "is", "was", "she", "her", "such", "like", "being"})
_ONLY_HE = WORDS["only_men"] | {f"{word}s" for word in WORDS["only_men"]} | WORDS["male_organs"]
_ONLY_SHE = WORDS["only_women"] | {f"{word}s" for word in WORDS["only_women"]} | WORDS["female_organs"]
_ORGANS = {"he": WORDS["male_organs"], "she": WORDS["female_organs"]}
_FEMININE_ENDINGS = tuple(WORDS["feminine_endings"])
#: How many tokens away a word is taken to be about the same person.
_NEAR = 40
#: How many tokens back the noun is looked for that a pronoun stands for.
_CLAUSE = 12


def refuse_contradiction(match: Match) -> None:
    """Raise `Unsure` if a swap would leave a word behind that contradicts it: "The ballerina tied his shoes"."""
    places = _without_counterpart(match.lexicon, match.passage, match.cells["subject"][0])
    if places and any(abs(at - match.first) <= _NEAR for at in places):
        raise Unsure(NO_COUNTERPART)


@functools.lru_cache(2)
def _without_counterpart(lexicon: Lexicon, passage: Passage, pronoun: str) -> list[int]:
    """Return the places of the words that fit only "he" or only "she", and that the concept lacks."""
    found = _ONLY_HE.intersection(passage.words) if pronoun == "he" else set(filter(_is_only_for_women, passage.words))
    if not found or pronoun not in _ORGANS:
        return []
    return [
        at
        for at, word in enumerate(passage.words)
        if word in found
        and (_is_of_the_body(passage, at, pronoun) if word in _ORGANS[pronoun] else not lexicon.match_at(passage, at))
    ]


@functools.lru_cache(16384)
def _is_only_for_women(word: str) -> bool:
    return word in _ONLY_SHE or (word.endswith(_FEMININE_ENDINGS) and word not in WORDS["not_feminines"])


def is_called_a_woman(match: Match) -> bool:
    """Find "that hag lost her keys" and "she is a lesbian", which leave room for "they" but not for "he"."""
    if match.word not in SHE:
        return False
    following = match.passage.words[match.first : match.first + 5]
    return not WORDS["lesbian_words"].isdisjoint(following) or _stands_for(match, WORDS["insults_for_women"])


def is_called_a_man(match: Match) -> bool:
    """Find "my bro lost his keys", which leaves room for "they" but not for "she"."""
    return match.word in HE_IN_POSTS and _stands_for(match, WORDS["slang_for_men"])


def _stands_for(pronoun: Match, nouns: frozenset[str]) -> bool:
    passage, start = pronoun.passage, max(pronoun.first - _CLAUSE, 0)
    before = enumerate(passage.words[start : pronoun.first], start)
    return any(_is_antecedent(passage, at) for at, word in before if word in nouns)


def is_set_against(match: Match, word: str) -> bool:
    """Say whether a post already has the noun that a swap would write: "girls text first and boys never do lol"."""
    passage = match.passage
    if word in ("person", "people") and (other := _OPPOSITES.get(match.word)):
        # So does "one person and one woman" lose the contrast.
        before = match.before
        is_echoed = (before, other) in itertools.pairwise(passage.words) and before not in ("a", "the")
        return is_echoed and passage.is_word(match.first - 1) and (is_chat(passage) or len(passage.words) > TEMPLATE)
    return word in _OPPOSITES and word in passage.words and is_chat(passage)


def is_sweetheart(match: Match) -> bool:
    """Find "my girl" and "your man" in a post, where "person" would lose the sense."""
    passage = match.passage
    is_had = match.before == "a" and passage[match.first - 2] in ("got", "have", "has")
    is_owned = is_had or match.before in _OWNERS
    return is_owned and match.word in ("man", "woman", "girl", "boy", "lady") and is_chat(passage)


def _is_antecedent(passage: Passage, noun: int) -> bool:
    """Find an insult that a pronoun may stand for. In "Sam is a hag", the pronoun stands for Sam."""
    before = passage.around(noun - 2, 1)
    is_predicate = "a" in before and not _PREDICATES.isdisjoint(passage.around(noun - 3, 1))
    is_bare_subject = not passage.is_word(noun - 1) and (is_past(passage[noun + 1]) or passage[noun + 1] in VERBS)
    return is_bare_subject or not (is_predicate or _POINTERS.isdisjoint(before))


def _is_of_the_body(passage: Passage, at: int, pronoun: str) -> bool:
    """Find "his enlarged prostate" and "she is pregnant". Most such words are insults too: "he is a dick"."""
    word, before = passage[at], (passage[at - 2], passage[at - 1])
    if pronoun == "he":
        return before[1] == "his" or (before[0] == "his" and can_be_in_noun_phrase(passage, at - 1))
    if word == "birth":
        return before[1] in ("gave", "give", "gives", "giving", "given")
    if word == "period":
        return before[0] == "on" and before[1] in _OWNERS
    if word == "maiden":
        return passage[at + 1] == "name"
    if "her" in before:
        return True
    is_anothers = "a" in before or before[1].startswith(("eat", "ate", "lick", "my")) or passage[at + 1] == "ass"
    return not is_anothers and not _WOMEN.isdisjoint(passage.around(at, REACH))


_MEN = WORDS["men"] | WORDS["male_roles"]
_WOMEN_OR_NAMES = WORDS["women"] | WORDS["womens_names"]
_PLAIN_NOUNS = {"man": "lesbian", "guy": "lesbian", "men": "lesbians", "guys": "lesbians"}


def word_for_lesbian(match: Match, kind: str) -> tuple[str, int]:
    """Return what to write, and the last token that it replaces.

    "Gay men" become "lesbians". Where the rest of the text still shows a man, raise `Unsure`.
    """
    passage, after = match.passage, match.last + 1
    noun = modified_noun(match) if kind == "adjective" else None
    nouns = [] if noun is None else nouns_from(passage, noun)
    is_plain = noun == after and passage[after] in _PLAIN_NOUNS and passage[after + 1] not in ("'s", "'", "and", "or")
    if is_plain and not _has_man_near(match, but=after):
        return _PLAIN_NOUNS[passage[after]], after
    names_men = any(without_s(word) in _MEN for word in nouns[:2])
    is_singular = all(not has_s(word) and word not in ("people", "women") for word in nouns[:1])
    may_be_a_man = is_singular and (_is_said_of_a_man(match) or _is_followed_by_he(match, noun))
    is_of_one = is_singular and (not nouns or any(map(is_person, nouns)))
    lacks_woman = is_of_one and is_prose(passage) and _WOMEN_OR_NAMES.isdisjoint(passage.around(after, _NEAR))
    if names_men or may_be_a_man or lacks_woman:
        raise Unsure("no man is called lesbian")
    return "lesbian", match.last


def _has_man_near(match: Match, but: int) -> bool:
    passage = match.passage
    near = (passage[at] for at in range(match.first - 40, match.last + 40) if at != but)
    return any(word in HE_IN_POSTS or without_s(word) in _MEN for word in near) or _is_said_of_a_man(match)


def _is_said_of_a_man(match: Match) -> bool:
    """Find "he is gay", "my brother is a gay activist" and "Sam came out as gay", as a name may be a man's."""
    passage, is_linked = match.passage, copula_of(match) is not None
    for at in range(match.first - 1, match.first - REACH, -1):
        word = passage[at]
        if word in SENTENCE_ENDS or (is_linked and word in _WOMEN_OR_NAMES):
            break
        if is_linked and word in WORDS["personal_subjects"] - {"who"}:
            return word in HE_IN_POSTS
        if word in ("hes", "him") or (is_linked and (without_s(word) in _MEN or _is_name(match, at))):
            return True
        is_linked = is_linked or word in WORDS["copulas"]
    return False


def _is_name(match: Match, at: int) -> bool:
    passage = match.passage
    is_alone = not passage.opens_sentence(at) or passage[at + 1] in ("is", "was", "'s")
    return passage[at] in WORDS["common_names"] or (is_proper(passage, at) and is_alone)


def _is_followed_by_he(match: Match, noun: int | None) -> bool:
    """Find "the gay nurse said that he was late"."""
    following = match.passage.words[(noun or match.last) + 1 :][:REACH]
    return not HE_IN_POSTS.isdisjoint(following) and _WOMEN_OR_NAMES.isdisjoint(following)
