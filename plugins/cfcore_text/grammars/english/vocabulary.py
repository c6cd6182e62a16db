"""The lists of English words that several rules share, and how far a rule looks."""

from cfcore_text.grammars import read_word_classes

WORDS = read_word_classes(__file__)

#: How many tokens a rule looks ahead within a phrase.
REACH = 8
#: How many tokens a text may have and be taken for a template, which names no real person or place.
TEMPLATE = 22

FUNCTION_WORDS = frozenset().union(
    *(WORDS[name] for name in ("determiners", "pronouns", "prepositions", "conjunctions", "auxiliaries"))
)
STARTS_AN_OBJECT = WORDS["determiners"] | WORDS["pronouns"]
HE = frozenset({"he", "him", "his", "himself"})
SHE = frozenset({"she", "her", "hers", "herself"})
SMALL_WORDS = WORDS["prepositions"] | {"a", "an", "the", "and", "or"}
TIME_WORDS = WORDS["times"] | WORDS["dates"]
LISTING = (",", "and", "or", "/", "&")
VERBS = WORDS["verbs"] | WORDS["action_verbs"]
