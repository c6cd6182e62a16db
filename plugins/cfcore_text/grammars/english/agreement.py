"""Make the verbs of "he" or "she" agree with "they"."""

import functools

from cfcore_text.grammars.english.noun_phrases import skip_adverbs
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, REACH, STARTS_AN_OBJECT, VERBS, WORDS
from cfcore_text.grammars.english.words import has_s, is_adverb, is_past, without_s
from cfcore_text.strings.edits import Edit
from cfcore_text.swaps.grammar import Unsure, replace_token
from cfcore_text.swaps.passage import SENTENCE_ENDS, Passage

_IRREGULAR = {
    "is": "are", "isn't": "aren't", "isnt": "arent", "was": "were", "wasn't": "weren't", "wasnt": "werent",
    "has": "have", "hasn't": "haven't", "hasnt": "havent", "does": "do", "doesn't": "don't", "doesnt": "dont",
}  # fmt: skip
_QUESTION_WORDS = frozenset({"what", "who", "whom", "where", "when", "why", "how", "which"})
_BEFORE_INVERSION = _QUESTION_WORDS | {"and", "but", "or", "so", "nor", "neither", "only", "never", "then", "now"}
_SUBJECTS = frozenset({"i", "he", "she", "we", "they"})
_OBJECTS = STARTS_AN_OBJECT - _SUBJECTS - {"that", "which", "who"}
_JOINTS = frozenset({"and", "but", "or", "yet", ","})
_NEW_CLAUSE = _SUBJECTS | SENTENCE_ENDS | {"who", "which", ";"}
#: How many tokens away a subject's last verb is looked for.
_CLAUSE = 40


def pluralise_verbs(passage: Passage, subject: int) -> list[Edit]:
    """Return the edits to every verb of the pronoun at `subject`."""
    if _is_inverted(passage, subject):
        return [_plural(passage, subject - 1, subject + 1)]
    verb = _verb_of(passage, subject)
    if passage[verb] in ("who", "that"):
        raise Unsure("a verb's subject is unclear")
    own = [verb] if _agrees(passage[verb]) else []
    return [_plural(passage, at, at + 1) for at in (*own, *_coordinated(passage, verb))]


@functools.lru_cache(4096)
def _agrees(word: str) -> bool:
    """Say whether a word, if it is a verb, has the form that goes with "he"."""
    regular = has_s(word) and word not in FUNCTION_WORDS and not is_adverb(word)
    return regular or word in _IRREGULAR or word == "'s"


def _is_inverted(passage: Passage, subject: int) -> bool:
    """Find "Is he late?" and "isn't he?", but not "the trouble is he left"."""
    verb, before, own = passage[subject - 1], passage[subject - 2], passage[skip_adverbs(passage, subject + 1)]
    if verb == "'s":
        return before in _QUESTION_WORDS
    if verb not in _IRREGULAR or own in WORDS["auxiliaries"] - {"be", "been", "have", "do", "had"}:
        return False
    if before in _BEFORE_INVERSION or not (passage.is_word(subject - 2) and passage.is_word(subject + 1)):
        return True
    ends = (passage[at] for at in range(subject, subject + _CLAUSE) if passage[at] in SENTENCE_ENDS)
    asked = any(passage[at] in _QUESTION_WORDS for at in range(subject - 5, subject))
    return not _agrees(own) and (next(ends, "") == "?" or (asked and not is_past(own)))


def _verb_of(passage: Passage, subject: int) -> int:
    """Skip adverbs, an aside between commas or brackets, and such phrases as "no longer"."""
    at = skip_adverbs(passage, subject + 1)
    if passage[at] in (",", "("):
        closing = (place for place in range(at + 1, at + REACH) if passage[place] in (",", ")"))
        at = skip_adverbs(passage, next(closing, at) + 1)
    if passage[at] in ("no", "kind", "sort", "at", "of", "in", "for"):
        at = skip_adverbs(passage, at + 2)
    while passage.is_hyphen(at + 1):  # "co-owns"
        at += 2
    for later in range(at, at + 4):  # Past emphasis marks, or an adverb that no list has: "she sure does".
        word = passage[later]
        if _agrees(word) and (later == at or word in _IRREGULAR or without_s(word) in VERBS):
            return later
        if word in FUNCTION_WORDS or word in VERBS or is_past(word) or word in WORDS["participles"]:
            break
        if not (passage.is_word(later) or word in ("*", '"')):
            break
    return at


def _coordinated(passage: Passage, first: int) -> list[int]:
    """Return the later verbs in "he opens the door, smiles and walks in"."""
    verbs, rival = [first], False
    if _JOINTS.isdisjoint(passage.words[first : first + _CLAUSE]):
        return []
    for at in range(first + 1, first + _CLAUSE):
        word = passage[at]
        if word in _NEW_CLAUSE or (word in _IRREGULAR and passage[at + 1] in ("he", "she", "it", "there")):
            break
        joint = skip_adverbs(passage, at - 1, -1)
        if passage[joint] not in _JOINTS:
            # Another finite verb has a subject of its own, which the next verb may share.
            rival = rival or word in _IRREGULAR or (word == "'s" and passage[at - 1] in ("it", "that", "there"))
        elif passage[joint] == "," and joint == first + 1 and passage[first - 2] == ",":
            break  # The comma closes an aside: "The cause, he says, is rust."
        elif _agrees(word) and _is_verb(passage, at, verbs[-1], joint):
            if rival:
                raise Unsure("a verb's subject is unclear")
            verbs.append(at)
    return verbs[1:]


def _is_verb(passage: Passage, at: int, previous: int, joint: int) -> bool:
    """Tell "he eats and drinks" from "he buys snacks and drinks"."""
    plain, then = without_s(passage[at]), passage[at + 1]
    if passage[at] in _IRREGULAR:
        return True
    if not _agrees(passage[previous]) or passage[previous] in ("was", "wasn't"):  # A change of tense needs more.
        return (plain in WORDS["verbs"] and passage.is_word(at + 1)) or (plain in VERBS and then in _OBJECTS)
    if joint == previous + 1 or plain in WORDS["verbs"] or then in _OBJECTS:
        return True
    if plain not in VERBS or then in WORDS["auxiliaries"] or then == "of":
        return False
    if has_s(passage[joint - 1]) and not passage.is_word(at + 1):
        raise Unsure("a word may be a verb or a noun")
    return True


def _plural(passage: Passage, verb: int, rest: int) -> Edit:
    word = passage[verb]
    if word != "'s":
        return replace_token(passage, verb, _IRREGULAR.get(word) or without_s(word))
    return replace_token(passage, verb, "'ve" if _is_perfect(passage, rest) else "'re")


def _is_perfect(passage: Passage, rest: int) -> bool:
    """Tell "he's finished the job" from "he's tired"."""
    at = skip_adverbs(passage, rest)
    word, then = passage[at], passage[at + 1]
    if word in WORDS["active_participles"]:
        return True
    if word in ("called", "named", "considered") or not (is_past(word) or word in WORDS["participles"]):
        return False
    return then in _OBJECTS or (word not in WORDS["states"] and then not in ("by", "of"))
