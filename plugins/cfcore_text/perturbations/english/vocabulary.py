"""The word classes that the rules share: those of the swap grammar, and more."""

from cfcore_text.grammars import read_word_classes
from cfcore_text.grammars.english import vocabulary, words

WORDS = vocabulary.WORDS | read_word_classes(__file__)

#: Pronouns that can only be subjects, and all that can be.
NOMINATIVES = frozenset({"i", "he", "she", "we", "they"})
SUBJECTS = NOMINATIVES | {"you", "it"}
SINGULAR = frozenset({"he", "she", "it", "this", "that"})
ARTICLES = frozenset({"a", "an", "the", "my", "your", "his", "her", "its", "our", "their"})
OBJECTS = frozenset({"me", "you", "him", "her", "it", "us", "them", "myself", "himself", "herself", "themselves"})

BE = frozenset({"am", "is", "are", "was", "were"})
HAVE = frozenset({"have", "has", "had"})
DO = frozenset({"do", "does", "did"})
MODALS = frozenset({"can", "could", "will", "would", "shall", "should", "must", "may", "might"})
AUXILIARIES = BE | HAVE | DO | MODALS

#: Each auxiliary's form with "not".
NEGATED = {word: f"{word}n't" for word in AUXILIARIES - {"am", "may"}} | {
    "can": "can't",
    "will": "won't",
    "shall": "shan't",
}
UNNEGATED = {negated: word for word, negated in NEGATED.items()}

FUNCTION_WORDS = vocabulary.FUNCTION_WORDS | WORDS["subordinators"] | WORDS["wh_words"] | {"and", "there"}


def is_adverb(word: str) -> bool:
    return words.is_adverb(word) and word not in WORDS["adjectives"]


def is_content_word(word: str) -> bool:
    """Say whether a word may be a noun or an adjective."""
    return word[:1].isalnum() and word not in FUNCTION_WORDS and not is_adverb(word)


def with_not(auxiliary: str) -> str:
    return "cannot" if auxiliary == "can" else f"{auxiliary} not"
