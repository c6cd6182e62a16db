"""Tell from its clause what "sie" or "ihr" is: a subject, an object or a possessive, or else "they" or "you".

Only a singular verb proves that "sie" is one person.
"""

from typing import Literal

from cfcore_text.grammars.german import animacy, tokens
from cfcore_text.grammars.german.attributes import likely_genders
from cfcore_text.grammars.german.cases import Position
from cfcore_text.grammars.german.declension import ending_of
from cfcore_text.grammars.german.leads import has_noun
from cfcore_text.grammars.german.tokens import COPULAS, PREPOSITIONS, WORDS
from cfcore_text.grammars.german.word_order import Front, clause_opener, final_number, front_of, number_of, opener_of
from cfcore_text.swaps.grammar import OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

NOT_HER = "sie or ihr may be plural or polite"
_THIRD_PERSON = tokens.SINGULAR_VERBS - WORDS["like_second_person"]
_TAKE_DATIVE = WORDS["giving_verbs"] | WORDS["dative_verbs"]

Role = Literal["subject", "object", "plural"]


def forms_of(match: Match) -> tuple[str, ...]:
    """Return the forms that "sie" or "ihr" has where it stands."""
    passage, at = match.passage, match.first
    if passage[at] == "sie":
        role: str | None = role_of_sie(passage, at)
    elif passage[at] == "ihr":
        role = _role_of_ihr(passage, at)
    else:
        return match.forms
    if role == "plural":
        raise OtherSense("sie is plural")
    if role is None or not (forms := match.forms_with(role)):
        raise Unsure(NOT_HER)
    return forms


@tokens.cached
def role_of_sie(passage: Passage, at: int) -> Role | None:
    place = Position(passage, at, at)
    opener = opener_of(passage, at - 1)
    if not opener and "acc" in PREPOSITIONS.get(passage[at - 1], ()):
        return "object"
    verb = at + 1 + (passage[at + 1] in ("selbst", "selber"))
    if opener and not (opener in ("da", "damit") and passage[verb] in tokens.VERBS and passage.is_word(verb + 1)):
        return _in_subordinate_clause(place, opener)
    if number := number_of(passage, at - 1):
        return _after_verb(place, singular=number == "singular")
    if place.is_first or passage[at - 1] in WORDS["coordinators"] or tokens.starts_sentence(passage, at):
        if (number := number_of(passage, verb)) and not (place.has_other_subject and passage[verb] not in COPULAS):
            return "subject" if number == "singular" else "plural"
        if passage[at + 1] == "und" and passage.written(at + 2).startswith("ihr") and not passage.caseless:
            return "subject"  # "sie und ihre Familie"
        if passage[at + 1] == "und" or tokens.starts_sentence(passage, at):
            return None
        if passage[at - 1] in WORDS["coordinators"] and not place.is_infinitive:
            return None  # It may go on with a subordinate clause: "weil es regnete und sie fror".
    before = range(place.clause.start, at)
    has_subject = any(tokens.is_verb(passage, each) or place.may_be_subject(each) for each in before)
    return "object" if (has_subject or place.is_infinitive) and passage[at - 1] not in ("als", "wie") else None


def _in_subordinate_clause(place: Position, opener: str) -> Role | None:
    passage, at = place.passage, place.start
    bare = passage[at - 2] not in PREPOSITIONS
    if place.has(WORDS["nominative_pronouns"] - {"wer"}) or (opener in ("der", "welcher") and bare):
        return "object"
    number = final_number(passage, at)
    if opener in ("die", "das", "was", "welche", "welches") and bare:  # Either word may be the subject.
        if number == "singular" and place.has(WORDS["causing"]) and not place.has({"sich"}):
            return "object"
        if number == "plural" and opener in ("die", "welche"):
            return None
    return None if number is None else "subject" if number == "singular" else "plural"


def _after_verb(place: Position, *, singular: bool) -> Role | None:
    passage, at = place.passage, place.start
    if place.has(WORDS["nominative_pronouns"]):
        return "object"
    front = front_of(passage, at - 1)
    if front is Front.OTHER or passage[at - 1] in COPULAS or passage[at + 1] == "sich":
        return "subject" if singular else "plural"
    if front is Front.EITHER:  # "Diese Rolle spielte sie", but "Diese Rolle machte sie reich"
        nouns = [passage[each] for each in range(place.clause.start, at) if tokens.is_noun(passage, each)]
        if not nouns or (singular and animacy.is_lifeless(nouns[0], feminine=True)):
            caused = passage[at - 1] in WORDS["causing"] or passage[at - 1] in ("machte", "macht", "liess")
            if not singular or not (caused or animacy.acts_as_person(passage, at)):
                return None
            return "object" if caused else "subject"
    return "object"


def _role_of_ihr(passage: Passage, at: int) -> str | None:
    """Tell "ihr Buch" from "mit ihr" and "ihr habt"."""
    place, before = Position(passage, at, at), PREPOSITIONS.get(passage[at - 1], ())
    if opener_of(passage, at - 1):
        before = ()
    noun = tokens.noun_after(passage, at)
    if passage[at + 1].startswith("eigene"):
        return "determiner"
    if noun is None and has_noun(passage, at) and passage[at + 1] in PREPOSITIONS and place.is_first:
        return "determiner"  # "Ihr in Ulm gebautes Haus"
    if noun is None or not _suits_possessive(passage, at, noun):
        unknown = noun is not None and likely_genders(passage[noun]) == ("f", "pl") and place.is_first
        return "object" if "dat" in before or (_has_third_person(place) and not unknown) else None
    if before:
        return "determiner" if "acc" in before else "object"
    if has_she(place) or place.is_first or noun > at + 1 or animacy.is_belonging(passage[noun]):
        return "determiner"
    return None if place.has_verb(_TAKE_DATIVE) else "determiner"  # "Er gab ihr Geld."


def _suits_possessive(passage: Passage, at: int, noun: int) -> bool:
    """Say whether a noun can follow "ihr" without an ending, which only a masculine or neuter singular can."""
    if tokens.may_be_adjective(passage, noun - 1) and noun - 1 > at:
        return ending_of(passage[noun - 1]) in ("er", "es")
    counted = passage[at + 1] in WORDS["numerals"] or (passage[at + 1].isdigit() and passage[at + 2] != ".")
    if counted or (passage[noun] in ("ende", "anfang", "mitte") and passage[noun + 1].isdigit()):
        return False
    word = tokens.last_part(passage, noun)
    weak = word.endswith("e") and animacy.is_person(word) and not word.endswith("leute")  # "ihr Kollege"
    return weak or not {"m", "n"}.isdisjoint(likely_genders(word))


def has_she(place: Position) -> bool:
    return any(is_she(place.passage, at) for at in place.clause)


def is_she(passage: Passage, at: int) -> bool:
    polite = passage.has_capital(at) and tokens.capital_marks_noun(passage, at)
    return passage[at] == "sie" and not polite and role_of_sie(passage, at) == "subject"


def _has_third_person(place: Position) -> bool:
    """Say whether "ihr" cannot be the subject "you", whose verb ends in -t."""
    passage, after = place.passage, place.last + 1
    verb_follows = passage[after].endswith("t") and tokens.is_verb(passage, after) and after < place.clause[-1]
    if place.has(WORDS["second_person"]) or (verb_follows and not tokens.is_participle(passage[after])):
        return False  # A comma may be missing: "ich glaube ihr kommt zu spät".
    if place.has_other_subject or place.is_infinitive:
        return True
    verbs = [passage[at] for at in place.clause if number_of(passage, at)]
    finite = verbs[-1:] if clause_opener(passage, place.clause) else verbs[:1]
    return any(verb in _THIRD_PERSON or not verb.endswith("t") for verb in finite)
