"""Find a clause's finite verb, and tell from what precedes it where the subject is.

A main clause has one phrase before its verb. If that is no subject, the subject follows the verb. A subordinate
clause opens with its subject and ends with its verb.
"""

from enum import Enum, auto
from typing import Literal

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import DETERMINERS, EXPANSIONS, RELATIVE
from cfcore_text.grammars.german.tokens import PREPOSITIONS, WORDS
from cfcore_text.swaps.passage import Passage

Number = Literal["singular", "plural"]
RELATIVES = frozenset({*RELATIVE.values(), "welche", "welcher", "welches", "welchen", "welchem"})
_FOCUS = frozenset({"auch", "nur", "selbst", "sogar", "aber", "doch", "und", "denn", "oder", "sondern"})
_SUBJECTS = WORDS["nominative_pronouns"] | {"sie", "es", "der", "das"}
_AUXILIARIES = frozenset({"hat", "hatte", "hätte", "habe", "wird", "würde", "werde"})


class Front(Enum):
    """The kind of phrase that stands before the verb of a main clause (the Vorfeld)."""

    #: A subject, or nothing where the clause shares the subject of the one before
    SUBJECT = auto()
    #: A noun whose endings suit a subject and an object
    EITHER = auto()
    #: Anything that is no subject
    OTHER = auto()


def number_of(passage: Passage, at: int) -> Number | None:
    """Return the number of a token that stands where a finite verb may, or None if it is no verb."""
    word = passage[at]
    if not word.isalpha() or word in tokens.FUNCTION_WORDS or tokens.is_noun(passage, at):
        return None
    if tokens.is_singular_verb(passage, at):
        return "singular"
    may_be_verb = word in tokens.VERBS or tokens.noun_after(passage, at - 1, sure=True) is None
    return "plural" if may_be_verb and word.endswith(("en", "sind", "ern", "eln", "tun")) else None


def opener_of(passage: Passage, at: int) -> str:
    """Return the token if it opens a subordinate clause."""
    word = passage[at]
    if word in WORDS["subordinators"] or (word == "seit" and passage[at + 1] in tokens.PRONOUNS):
        return word
    before = at - 1 - (passage[at - 1] in PREPOSITIONS)
    joined = passage[before] in (",", "(") or (passage[before] == "und" and passage[at + 1] in tokens.PRONOUNS)
    return word if word in RELATIVES and joined else ""


def clause_opener(passage: Passage, clause: range) -> str:
    """Return the conjunction or relative pronoun of a subordinate clause: "weil", or the "dem" of "mit dem"."""
    first = clause.start
    return opener_of(passage, first) or (opener_of(passage, first + 1) if passage[first] in PREPOSITIONS else "")


def final_number(passage: Passage, after: int) -> Number | None:
    """Return the number of the verb that ends a subordinate clause. Insertions and lists may come before it."""
    rest = tokens.rest_of_sentence(passage, after)
    part = range(after + 1, tokens.clause_of(passage, after).stop)
    for _ in range(8):
        inserted = clause_opener(passage, part) or passage[part.stop] == ")"
        is_own = part.start == after + 1 or not (inserted or is_infinitive(passage, part))
        if is_own and (number := _last_number(passage, part)):
            return number
        if part.stop >= rest.stop and tokens.ends_sentence(passage, part.stop):
            break
        part = tokens.clause_of(passage, part.stop + 1)
    return None


def is_infinitive(passage: Passage, clause: range) -> bool:
    """Say whether a clause has an infinitive with "zu" for its only verb, and so no subject."""
    last = clause.stop - 1
    if not passage[last].endswith("n") or not (passage[last - 1] == "zu" or "zu" in passage[last][2:-4]):
        return False
    before = range(clause.start, last - 2)
    finite = (passage[at] in tokens.VERBS or tokens.is_singular_verb(passage, at) for at in before)
    return not (tokens.is_noun(passage, last) or any(finite))


def _last_number(passage: Passage, part: range) -> Number | None:
    """Read up to the first verb that a conjunction follows, unless it is an infinitive: "lesen und lernen will"."""
    found = None
    for at in part:
        if passage[at] in _AUXILIARIES:  # "dass sie hat gehen müssen"
            return "singular"
        if found and passage[at] in WORDS["coordinators"] and number_of(passage, at - 1):
            modal = passage[part[-1]] in WORDS["modals"]
            return "singular" if modal and not tokens.contains(passage, range(at, part.stop), _SUBJECTS) else found
        found = number_of(passage, at) or found
    return found


def front_of(passage: Passage, verb: int) -> Front:
    clause = tokens.clause_of(passage, verb)
    start = _last_joint(passage, clause.start, verb)
    if any(passage.is_word(at) and passage[at] not in _FOCUS for at in range(start, verb)):
        return _kind(passage, start, verb)
    if passage[verb - 1] in WORDS["coordinators"]:
        return Front.SUBJECT
    return Front.OTHER if passage[verb] in WORDS["speech_verbs"] else _front_before_comma(passage, clause.start)


def _last_joint(passage: Passage, start: int, verb: int) -> int:
    """Return where a second main clause begins, if "und" adds one."""
    first_verb = tokens.first_verb(passage, range(start, verb))
    return max((at for at in range(first_verb, verb) if passage[at] in WORDS["coordinators"]), default=start)


def _front_before_comma(passage: Passage, end: int) -> Front:
    """Look past relative clauses and appositions: "Das Buch, das er schrieb, machte ihn reich"."""
    kind, limit = Front.OTHER, end - 2 * tokens.REACH
    subordinate = False
    while end > limit and not (tokens.ends_sentence(passage, end - 1) or passage[end - 1] in (":", ";")):
        clause = tokens.clause_of(passage, end - 2)
        first = clause.start + (passage[clause.start] in _FOCUS)
        relative = opener_of(passage, first + (passage[first] in PREPOSITIONS)) in RELATIVES
        has_verb = tokens.has_verb(passage, clause[1:-1])
        if passage[first] in WORDS["subordinators"] or passage[first] in ("um", "ohne"):
            kind, subordinate = Front.OTHER, True
        elif not relative and has_verb and not tokens.is_verb(passage, clause[-1]) and passage[clause[-1] - 1] != "zu":
            joint = _last_joint(passage, clause.start, clause.stop)
            return kind if subordinate or passage[joint + 1] in PREPOSITIONS else Front.SUBJECT
        elif not relative:
            kind = _kind(passage, first, clause.stop)
        end = clause.start
    return kind


def _kind(passage: Passage, start: int, stop: int) -> Front:
    start = next((at for at in range(start, stop) if passage.is_word(at) and passage[at] not in _FOCUS), start)
    word = passage[start]
    if word in WORDS["nominative_pronouns"] or word in ("sie", "es", "jeder", "jemand", "niemand", "keiner"):
        return Front.SUBJECT
    noun = next((at for at in range(start, stop) if tokens.is_noun(passage, at)), None)
    adverbial = word in PREPOSITIONS or word in EXPANSIONS or word in WORDS["adverbs"] or word in WORDS["subordinators"]
    if adverbial or (word.isdigit() and len(word) == 4) or passage[stop - 1] in ("später", "zuvor", "lang", "zufolge"):
        return Front.OTHER
    if noun is None:
        return Front.EITHER if word in ("das", "dies", "diese") else Front.OTHER
    if passage[noun] in WORDS["time_nouns"]:
        return Front.OTHER
    if word in DETERMINERS:
        oblique = word.endswith(("en", "em"))
        return Front.OTHER if oblique else Front.SUBJECT if word in ("der", "dieser") else Front.EITHER
    if tokens.is_participle(word) or word.endswith("end") or (tokens.is_adjective_stem(word) and noun > start):
        return Front.OTHER  # "Geboren in Ulm", "Ausgehend von Kant"
    return Front.SUBJECT if noun == start and tokens.is_name(passage, noun) else Front.EITHER
