"""Find the subject and the finite verb of a sentence's main clauses, or give up."""

from typing import NamedTuple

from cfcore_text.grammars.english.vocabulary import TIME_WORDS
from cfcore_text.grammars.english.words import has_s, is_adjective, is_gerund, is_number, is_person
from cfcore_text.perturbations.english.sentences import REACH, Sentence
from cfcore_text.perturbations.english.verbs import PAST, PLAIN, PRESENT, VERBS, has_ed, is_participle, is_plain
from cfcore_text.perturbations.english.vocabulary import (
    ARTICLES,
    AUXILIARIES,
    BE,
    MODALS,
    NOMINATIVES,
    OBJECTS,
    SINGULAR,
    SUBJECTS,
    UNNEGATED,
    WORDS,
    is_adverb,
    is_content_word,
)

_DETERMINERS = ARTICLES | {"this", "that", "these", "those"}
_FINITE_AUXILIARIES = AUXILIARIES | WORDS["auxiliaries"] - {"be", "been"}
_PRONOUNS = SUBJECTS | {"there"}
_LINKS = WORDS["prepositions"] - WORDS["subordinators"] - {"like", "than"}
_EMBEDDING = WORDS["subordinators"] | WORDS["wh_words"]
_JOINTS = frozenset(["and", "or", "then", "plus", *"&,;:(-\N{EN DASH}\N{EM DASH}"])
#: Verbs that may well open a sentence.
_OPENING_VERBS = VERBS["never_nouns"] | VERBS["commands"] | VERBS["reporting"] | {"need"}
_LONGEST_SUBJECT = 12


class Clause(NamedTuple):
    #: The places of the subject's first word and of the finite verb. In "it's" they are the same.
    subject: int
    verb: int
    #: Whether the subject takes a verb in -s.
    singular: bool


def main_clause(sentence: Sentence) -> Clause | None:
    """Return the main clause of a statement that has only one, with only one finite verb."""
    start = _after_introduction(sentence)
    if start is None:
        return None
    clause = _pronoun_clause(sentence, start) or _bare_clause(sentence, start) or _noun_clause(sentence, start)
    return clause if clause and stands_alone(sentence, clause.verb) else None


def main_clauses(sentence: Sentence) -> list[tuple[Sentence, Clause]]:
    """Split a statement at "and", "but" and ";" into parts with a main clause each, if all of them are clear."""
    if clause := main_clause(sentence):
        return [(sentence, clause)]
    for at, word in enumerate(sentence.words):
        if word in _EMBEDDING:  # What follows may be coordinated with the embedded clause.
            break
        if word in ("and", "but", ";"):
            first, rest = sentence.part(0, at - (sentence[at - 1] == ",")), sentence.part(at + 1)
            if (clause := main_clause(first)) and _is_closed(first, clause) and not _bare_clause(rest, 0):
                others = main_clauses(rest)
                return [(first, clause), *others] if others and _is_surely_finite(*others[0]) else []
    return []


def _is_surely_finite(sentence: Sentence, clause: Clause) -> bool:
    """After "and", a noun and a participle may be one more phrase: "and the area now called Soho"."""
    verb = sentence[clause.verb]
    return is_auxiliary(verb) or not is_participle(verb) or sentence[clause.subject] in NOMINATIVES


def _is_closed(sentence: Sentence, clause: Clause) -> bool:
    """Say whether a next clause is independent of this one. That of "I bought it and it broke" needs it to be true."""
    later = sentence.words[clause.verb :]
    verb = UNNEGATED.get(later[0], later[0])
    is_state = verb in BE or verb.endswith(("'m", "'re", "'s")) or PRESENT.get(verb, verb) in ("like", "love", "hate")
    return is_state and VERBS["reporting"].isdisjoint(later) and NOMINATIVES.isdisjoint(later[1:])


def is_auxiliary(word: str) -> bool:
    """Say whether a word is a finite auxiliary, or ends in one."""
    host, _, clitic = word.partition("'")
    if clitic == "s":
        return host in SINGULAR | {"there", "here", "what", "who", "let"}
    return word in _FINITE_AUXILIARIES or clitic in ("t", "m", "re", "ve", "ll", "d")


def stands_alone(sentence: Sentence, verb: int) -> bool:
    """Say whether no other verb or clause is coordinated with a verb. Negating one of two would garble them."""
    joined = embedded = False
    for at in range(verb + 1, len(sentence)):
        word, following = sentence[at], sentence[at + 1]
        if word in WORDS["contrasts"] or (word == "so" and _starts_clause(following)):
            return False
        if word in _JOINTS:
            relative = following in ("which", "who", "whom", "whose", "where", "because", "when")
            if not (relative or _joins_phrases(sentence, at)):
                return False
            joined = not relative
            embedded = embedded or relative
        elif word in _EMBEDDING or (word in SUBJECTS and not joined):
            joined, embedded = False, True
        elif joined and (word in NOMINATIVES or _seems_finite(sentence, at)):
            return False
        elif is_auxiliary(word) and not (embedded or _is_infinitive(sentence, at)):
            return sentence[verb] in VERBS["reporting"] and at - verb > 1 and stands_alone(sentence, at)
    return True


def _starts_clause(word: str) -> bool:
    return word.partition("'")[0] in _PRONOUNS | _DETERMINERS or is_auxiliary(word) or word in VERBS["commands"]


def _joins_phrases(sentence: Sentence, at: int) -> bool:
    """Say whether a conjunction or a mark is followed by more of a phrase, as in "fast and cheap" or "Lyon, France"."""
    place = sentence.after_adverbs(at)
    word = sentence[place]
    if sentence.is_word(at) or sentence[at] == "&":
        is_verb = word in PLAIN or word in PAST or word in PRESENT or has_ed(word) or word == "be"
        return not (is_verb or word in _PRONOUNS or word in _EMBEDDING) or sentence.is_name(place)
    if sentence[at] == "(":
        return True
    if sentence[at] != "," or word in _DETERMINERS or word in _PRONOUNS or not sentence.is_word(place):
        return False
    in_list = "and" in sentence.words[at + 1 : at + 5] and (word == "and" or is_content_word(word))
    return in_list or is_number(word) or (sentence.written(place).istitle() and sentence.is_name(at - 1))


def _is_infinitive(sentence: Sentence, at: int) -> bool:
    return sentence[at] in ("have", "do", "had", "can", "will") and sentence[at - 1] not in WORDS["pronouns"]


def _seems_finite(sentence: Sentence, at: int) -> bool:
    word = sentence[at]
    if sentence[at - 1] in _DETERMINERS | {"to"} or sentence.is_name(at):
        return False
    takes_object = word in PRESENT and sentence[at + 1] in ARTICLES | OBJECTS
    is_present = takes_object or PRESENT.get(word) in VERBS["never_nouns"]
    return is_auxiliary(word) or word in PAST or has_ed(word) or is_present


def _after_introduction(sentence: Sentence) -> int | None:
    """Return where the subject may start: after "However," or "In 1990" or "When it rains,"."""
    at = 0
    while at < len(sentence) and (sentence[at] in WORDS["connectives"] or not sentence.is_word(at)):
        at += 1
    first = sentence[at]
    if first in ("last", "next", "this", "every") and sentence[at + 1] in TIME_WORDS:  # "Last year we moved."
        subject = at + 2 + (sentence[at + 2] == ",")
        return subject if sentence[subject] in NOMINATIVES else at
    if first not in WORDS["prepositions"] | WORDS["subordinators"] - {"that"}:
        return at
    if first in ("despite", "although", "though", "as", "like", "whereas", "while", "whilst", "until", "unless"):
        return None
    has_verb = first in WORDS["subordinators"]
    for place in range(at + 1, len(sentence)):
        word = sentence[place]
        if word == "," and not is_number(sentence[place + 1]):
            starts_subject = sentence[place + 1].partition("'")[0] in _PRONOUNS | _DETERMINERS
            return place + 1 if starts_subject or "," not in sentence.words[place + 1 :] else None
        if not has_verb and word in NOMINATIVES:
            return place if is_number(sentence[place - 1]) or sentence[place - 1] in WORDS["dates"] else None
        if not has_verb and (word in _EMBEDDING - {"that"} or _seems_finite(sentence, place)):
            return None
    return None


def _pronoun_clause(sentence: Sentence, at: int) -> Clause | None:
    host, _, clitic = sentence[at].partition("'")
    if host not in _PRONOUNS | {"this", "that", "these", "those"}:
        return None
    singular = host in SINGULAR
    if clitic:
        return Clause(at, at, singular)
    verb = sentence.after_adverbs(at)
    word = sentence[verb]
    if is_auxiliary(word):
        return Clause(at, verb, singular)
    if host in SUBJECTS:
        agrees = word in PAST or word in (PRESENT if singular else PLAIN)
        return Clause(at, verb, singular) if agrees else None
    # "This works well" has a verb, but "this used phone" and "these work" may not.
    is_verb = (singular and word in PRESENT) or (word in PAST and sentence[verb + 1] in ARTICLES | OBJECTS | {""})
    return Clause(at, verb, singular) if is_verb and host != "there" else None


def _bare_clause(sentence: Sentence, at: int) -> Clause | None:
    """Read a statement that has lost its subject: "Does not work", "Would buy again"."""
    word = sentence[at]
    is_negated = word in UNNEGATED or sentence[at + 1] == "not"
    auxiliary = UNNEGATED.get(word, word)
    if auxiliary in ("would", "will") or (is_negated and auxiliary in ("does", "did", "can", "could")):
        return Clause(at, at, True) if is_plain(sentence[sentence.after_adverbs(at)]) else None
    return None


def _after_relative(sentence: Sentence, at: int) -> int | None:
    """Return the place of the auxiliary that ends a simple relative clause: "who lives here is", "that I read was"."""
    verb = sentence.after_adverbs(at + (sentence[at + 1] in NOMINATIVES | {"you"}))
    word = sentence[verb]
    if word in VERBS["reporting"] or not (word in PAST or word in PRESENT or word in PLAIN or word in BE):
        return None
    for place in range(verb + 1, verb + REACH):
        word = sentence[place]
        if UNNEGATED.get(word, word) in BE | MODALS:
            return None if sentence[place - 1] in _DETERMINERS | {"there"} else place
        if word in _JOINTS or word in _EMBEDDING or word in NOMINATIVES or word in VERBS["reporting"]:
            break
    return None


def _noun_clause(sentence: Sentence, start: int) -> Clause | None:
    """Read a noun phrase, such as "the food at Ann's place", as far as a verb."""
    first = sentence[start]
    if not (first in _DETERMINERS or is_content_word(first)) or "'" in first[:-2] or is_auxiliary(first):
        return None
    may_be_verb = first in PLAIN or first in PAST or first in PRESENT or is_gerund(first) or has_ed(first)
    if may_be_verb and not (is_auxiliary(sentence[start + 1]) or _is_bare_noun(sentence, start)):
        return None  # "Hope things are well."
    if first == "that" and sentence.is_name(start + 1):  # "That Ann won is odd."
        return None
    if is_adjective(first) and is_auxiliary(sentence[start + 1]):  # "Notable is the score."
        return None
    head = None
    for at in range(start + 1, start + _LONGEST_SUBJECT):
        word, before = sentence[at], sentence[at - 1]
        if (is_content_word(before) and not before.endswith("'s")) or before == "i":
            verb = sentence.after_adverbs(at - 1)
            noun = sentence[at - 1 if head is None else head]
            singular = not (has_s(noun) or noun in ("people", "men", "women", "children"))
            clause = Clause(start, verb, singular and "and" not in sentence.words[start:at])
            if is_auxiliary(sentence[verb]) and not sentence.is_name(verb):
                return clause if sentence[verb] in (AUXILIARIES - {"am"}) | {"cannot", *UNNEGATED} else None
            if _may_be_verb(sentence, clause):
                return clause if _is_verb(sentence, clause) else None
        if word in ("who", "that", "which") and is_content_word(before) and first not in ("a", "an"):
            main = _after_relative(sentence, at)
            return Clause(start, main, False) if main and not is_adjective(first) else None
        if word in _LINKS or word == "and":
            head = at - 1 if head is None and word != "and" else head
            if word == "to" and sentence[at + 1] in PLAIN:
                return None
        elif word in _DETERMINERS - {"that"}:
            if before not in _LINKS | {"and"}:
                return None
        elif not (
            is_content_word(word) or ((before, word) == ("and", "i") and not is_adjective(first))
        ) or is_auxiliary(word):
            return None
    return None


def _is_bare_noun(sentence: Sentence, at: int) -> bool:
    """Tell the subject of "Dogs bark" and "Phone works well" from the verb of "Needs work" and "Drops calls"."""
    word, verb = sentence[at], sentence[at + 1]
    if PRESENT.get(word, word) in _OPENING_VERBS or not (word in PRESENT or word in PLAIN):
        return False
    agrees = verb in PLAIN if word in PRESENT else PRESENT.get(verb) in VERBS["never_nouns"]
    return (agrees and not is_adjective(verb) and verb != "like") or (verb in PAST and not is_participle(verb))


def _may_be_verb(sentence: Sentence, clause: Clause) -> bool:
    word, before = sentence[clause.verb], sentence[clause.verb - 1]
    if sentence.is_name(clause.verb) or is_auxiliary(sentence[clause.verb + 1]) or is_adjective(before):
        return False
    return word in PAST or has_ed(word) or word in PRESENT or (word in PLAIN and not clause.singular)


def _is_verb(sentence: Sentence, clause: Clause) -> bool:
    """Tell a verb from a noun ("the phone calls") and from a participle ("a film made for children")."""
    word, following, first = sentence[clause.verb], sentence[clause.verb + 1], sentence[clause.subject]
    subject = sentence.words[clause.subject : clause.verb]
    is_label = first in ("a", "an") and not (is_person(subject[-1]) and word in PAST)
    if is_label or is_adjective(first) or {"best", "worst"}.intersection(subject):
        return False
    for at in range(clause.verb + 1, len(sentence)):
        if sentence[at] in _EMBEDDING or sentence[at] in NOMINATIVES:
            break
        if _seems_finite(sentence, at) and not (at == clause.verb + 1 and is_participle(sentence[at])):
            return False
    if word == "like" and not PLAIN.isdisjoint(sentence.words[clause.verb + 1 :]):  # "People like you deserve it."
        return False
    has_object = following in _DETERMINERS | OBJECTS
    if word in PAST and word not in PLAIN:
        is_active = has_object or not is_participle(word) or word in VERBS["perfect"]
        has_agent = first in _DETERMINERS or is_person(subject[-1])
        return following != "by" and (is_active or has_agent)
    verb = PRESENT.get(word) if clause.singular else word
    # "The dog barks" and "Ann lives here" are seldom fragments.
    is_named = subject[-1] in WORDS["common_names"] or first in WORDS["abbreviations"]
    is_short = len(subject) <= 2 or (
        (following in _LINKS or is_adverb(following)) and all(map(is_adjective, subject[1:-1]))
    )
    is_simple = (is_short and (first in _DETERMINERS or is_named)) or (len(subject) == 1 and not clause.singular)
    return verb in PLAIN and following != "of" and (has_object or is_simple or verb in VERBS["never_nouns"])
