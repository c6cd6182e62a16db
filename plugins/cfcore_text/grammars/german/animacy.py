"""Guess from a noun's ending whether it stands for a person, an organisation or a thing."""

import re

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.tokens import ENDS, WORDS
from cfcore_text.swaps.passage import Passage

_PEOPLE = (*WORDS["person_endings"], *WORDS["person_nouns"])
_ANIMATE = (*WORDS["animate_ends"], *WORDS["adjectives_as_nouns"])
_BELONGINGS = tuple(word for word in WORDS["belongings"] if len(word) > 5)
_LIFETIME = tuple(word for word in WORDS["lifetime"] if len(word) > 6)
_WOMAN = re.compile(r"..(er|eur|or|är|ist|ent|ant|og|at|ot|eut|af|aph|nd|nn?es|ss|ekt)in$")
#: Suffixes of nouns for men. Those for things have some of them too.
_MAN = re.compile(r"(er|[^r]ist|ent|ant|eur|or|är|at|ot|og|graf|nom|soph|ling|ar|us|et|[^e]e)(e?n)?$|[iou]$")
_PEOPLE_IN_PLURAL = re.compile(r"(isten|enten|anten|eure|ogen|innen|iker|ler|ner|aten)n?$")


def is_person(word: str) -> bool:
    """Say whether a noun is known to stand for one or more people."""
    singulars = (word, word.removesuffix("s"))
    if not WORDS["people"].isdisjoint(singulars) or is_woman(word):
        return True
    return word not in WORDS["devices"] and any(each.endswith(_PEOPLE) for each in (*singulars, word.removesuffix("n")))


def is_woman(word: str) -> bool:
    """Say whether a noun has a suffix for a woman: "Komikerin"."""
    return bool(_WOMAN.search(word)) and word not in WORDS["not_women"]


def may_be_people(word: str) -> bool:
    """Say whether a plural noun may stand for people."""
    may_be_agents = word.endswith(("er", "ern")) and not is_thing(word)
    return is_person(word) or may_be_agents or bool(_PEOPLE_IN_PLURAL.search(word))


def is_thing(word: str) -> bool:
    return word.endswith(ENDS["things"])


def is_organisation(word: str) -> bool:
    return word.endswith(ENDS["organisations"])


def is_lifeless(word: str, *, feminine: bool) -> bool:
    """Say whether a singular noun can be no person, animal or body of people."""
    stem = word.removesuffix("es").removesuffix("s")
    if is_person(word) or is_organisation(word) or word.endswith(_ANIMATE) or stem.endswith(_ANIMATE):
        return False
    if feminine:
        return not (word.endswith("in") or word.removesuffix("n").removesuffix("e").endswith(_ANIMATE))
    return is_thing(word) or word.endswith(tokens.NEUTER_SUFFIXES) or not _MAN.search(word)


def possession(passage: Passage, possessive: int) -> str:
    """Return the noun that a possessive belongs to, or the last part of it if it has hyphens."""
    return tokens.last_part(passage, tokens.noun_after(passage, possessive))


def is_belonging(word: str) -> bool:
    """Say whether a noun is something that people have, and things seldom do."""
    return word in WORDS["belongings"] or word.endswith(_BELONGINGS)


def is_human_belonging(word: str) -> bool:
    """Say whether a noun is something that no thing has even as a figure of speech: a death, a career, a brother."""
    return is_lifetime(word) or is_person(word)


def is_lifetime(word: str) -> bool:
    """Say whether a noun is part of one person's life, such as a childhood or a career."""
    return word in WORDS["lifetime"] or word.endswith(_LIFETIME)


def acts_as_person(passage: Passage, subject: int) -> bool:
    """Say whether a pronoun's clause shows that it is a person: "sie studierte", "er verlor seine Mutter"."""
    clause = tokens.clause_of(passage, subject)
    own = "sein" if passage[subject] == "er" else "ihr"
    owns = (passage[at].startswith(own) and is_belonging(possession(passage, at)) for at in clause)
    return tokens.contains(passage, clause, WORDS["done_by_people"]) or any(owns)
