"""Tell a phrase's case from its clause, where its endings leave a choice."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from functools import cached_property

from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import DETERMINERS, Case
from cfcore_text.grammars.german.leads import Lead, has_noun, lead_of
from cfcore_text.grammars.german.tokens import COPULAS, WORDS
from cfcore_text.grammars.german.word_order import (
    Front,
    clause_opener,
    final_number,
    front_of,
    is_infinitive,
    number_of,
)
from cfcore_text.swaps.passage import Passage

_ACCUSATIVES = frozenset({"den", "die", "das", "einen", "eine", "ein", "keinen", "keine", "kein"})
_JOINTS = ("und", "oder", "sowie", ",")


@dataclass(frozen=True)
class Position:
    """A phrase, from token `start` to `last`, and what the rest of its clause says about its role."""

    passage: Passage
    start: int
    last: int

    @cached_property
    def clause(self) -> range:
        """The clause, cut where "und" starts another."""
        passage, whole = self.passage, tokens.clause_of(self.passage, self.start)
        cuts = [at for at in whole if passage[at] in WORDS["coordinators"] and not tokens.is_noun(passage, at + 1)]
        cuts = [at for at in cuts if tokens.has_verb(passage, range(whole.start, at))]
        cuts = [at for at in cuts if tokens.has_verb(passage, range(at, whole.stop))]
        first = max((at + 1 for at in cuts if at < self.start), default=whole.start)
        return range(first, min((at for at in cuts if at > self.last), default=whole.stop))

    def has(self, words: Container[str]) -> bool:
        return any(self.passage[at] in words for at in self.clause if not self.start <= at <= self.last)

    def has_verb(self, verbs: frozenset[str]) -> bool:
        """Say whether the clause has one of `verbs`, and not as a noun: "folge", but not "die Folge"."""
        return any(self.passage[at] in verbs and not tokens.is_noun(self.passage, at) for at in self.clause)

    @property
    def is_infinitive(self) -> bool:
        return is_infinitive(self.passage, self.clause)

    @property
    def has_copula(self) -> bool:
        copulas = (at for at in self.clause if self.passage[at] in COPULAS)
        return any(self.passage[at] != "sein" or not has_noun(self.passage, at) for at in copulas)

    @property
    def is_linked(self) -> bool:
        """Whether its verb is "sein", "werden" or the like, and not as an auxiliary."""
        passage = self.passage
        last = self.clause[-1] - (passage[self.clause[-1]] in COPULAS)
        word = passage[last]
        other = word in COPULAS or word in tokens.FUNCTION_WORDS or tokens.is_noun(passage, last)
        return self.has_copula and (other or not word.endswith(("en", "t")))

    @property
    def is_first(self) -> bool:
        """Whether nothing but conjunctions comes before it."""
        before = (self.passage[at] for at in range(self.clause.start, self.start))
        return all(word in tokens.CONJUNCTIONS or word in tokens.QUOTES or word in ("auch", "nur") for word in before)

    @property
    def is_inverted(self) -> bool:
        """Whether it follows the verb, and nothing before the verb could be the subject: "Dann kam sie"."""
        if not tokens.is_verb(self.passage, self.start - 1):
            return False
        if self.start - 1 == self.clause.start and self._shares_subject:
            return False
        return not any(self.may_be_subject(at) for at in range(self.clause.start, self.start - 1))

    @property
    def _shares_subject(self) -> bool:
        """Whether a clause that opens with its verb may go on from a main clause: "Er kam, sah sie und ging"."""
        passage, joint = self.passage, self.clause.start - 1
        if passage[joint] != "," or passage[joint + 1] in WORDS["speech_verbs"]:
            return passage[joint] in WORDS["coordinators"]
        return passage[tokens.clause_of(passage, joint - 1).start] not in WORDS["subordinators"]

    @cached_property
    def is_alone(self) -> bool:
        """Whether nothing else in the clause could be its subject."""
        return not any(self.may_be_subject(at) for at in self.clause if not self.start <= at <= self.last)

    def may_be_subject(self, at: int) -> bool:
        passage = self.passage
        if passage[at] in WORDS["nominative_pronouns"] or passage[at] in ("sie", "es", "dies", "was", "jemand"):
            return passage[at - 1] not in tokens.PREPOSITIONS
        if passage[at] in ("der", "die", "das"):
            return tokens.noun_after(passage, at) is None
        if not tokens.is_noun(passage, at) or tokens.is_noun(passage, at - 1):
            return False
        lead = lead_of(passage, at)
        return not follows_noun(lead) and lead.may_be("nom")

    @property
    def has_other_subject(self) -> bool:
        passage = self.passage
        first = self.clause.start
        masculine = first < self.start and passage[first] == "der" and tokens.noun_after(passage, first) is not None
        polite = any(passage.written(at) == "Sie" for at in self.clause if at < self.start)
        return masculine or polite or self.has(WORDS["nominative_pronouns"])


def is_his_infinitive(place: Position) -> bool:
    """Say whether a clause is an infinitive that depends on "er": "er beschloss, Lehrer zu werden"."""
    before = range(tokens.sentence_of(place.passage, place.start).start, place.clause.start)
    return place.is_infinitive and tokens.contains(place.passage, before, {"er"})


def follows_noun(lead: Lead) -> bool:
    """Say whether a phrase may be the genitive attribute of the one before."""
    genitive = lead.article.endswith(("er", "es")) and not lead.preposition
    return genitive and tokens.is_noun(lead.passage, lead.start - 1)


def is_attribute(lead: Lead) -> bool:
    """Say whether a phrase depends on a preposition or on the noun before it, and so is no subject or object."""
    return bool(lead.preposition) or follows_noun(lead)


def _predicate(place: Position) -> Case | None:
    if place.passage[place.start - 1] != "als":
        return "nom" if place.is_linked or place.passage[place.start - 1] == "wie" else None
    of_object = place.has_verb(WORDS["labelling"]) and not (place.has_copula or place.has({"sich"}))
    return "acc" if of_object and place.start - 1 > place.clause.start else "nom"


def _address(place: Position) -> Case | None:
    """Return the nominative for a phrase that is a whole clause, as in a greeting or a heading."""
    return "nom" if place.is_first and place.last == place.clause[-1] else None


def _object(place: Position) -> Case | None:
    if not (place.has_other_subject or place.is_infinitive):
        return None
    if place.has_verb(WORDS["dative_verbs"]):
        return "dat"
    passage, giving = place.passage, place.has_verb(WORDS["giving_verbs"])
    second = tokens.noun_after(passage, place.last + 1) if passage[place.last + 1] in _ACCUSATIVES else None
    if second is not None and passage[second] not in WORDS["times"] | WORDS["time_nouns"]:
        return "dat"  # Of two objects, the receiver comes first: "Frauen die Schuld geben".
    return None if giving else "acc"


def _subject(place: Position) -> Case | None:
    if place.has_other_subject or (place.has_verb(WORDS["dative_verbs"]) and not place.is_first):
        return None
    finite = tokens.has_verb(place.passage, place.clause) and not place.has({"zu"})
    return "nom" if place.is_first or place.is_inverted or (place.is_alone and finite) else None


def _by_order(place: Position) -> Case | None:
    """Tell a subject from an object of the same form: the subject comes first."""
    passage, clause = place.passage, place.clause
    if place.has_copula:
        return "nom"
    if opener := clause_opener(passage, clause):
        if passage[clause.start] in ("die", "das", "was", "welche"):
            singular = passage[place.start].startswith("ein")
            return "acc" if singular and final_number(passage, place.last) == "plural" else None
        before = [at for at in range(clause.start + 1, place.start) if passage[at] != opener]
        return "acc" if passage[clause.start] in ("der", "welcher") or any(map(place.may_be_subject, before)) else "nom"
    verb = next((at for at in range(clause.start, place.start) if number_of(passage, at)), None)
    if verb is None or (front := front_of(passage, verb)) is Front.EITHER:
        return None
    return "nom" if front is Front.OTHER and not any(map(place.may_be_subject, range(verb, place.start))) else "acc"


def _existential(place: Position) -> Case | None:
    return "acc" if place.has({"es"}) and place.has({"gibt", "gab"}) else None


_RULES: tuple[Callable[[Position], Case | None], ...] = (_existential, _predicate, _address, _object)
_PLACES = frozenset({"in", "zwischen", "neben", "unter", "vor", "hinter"})


def likely_cases(lead: Lead, last: int, cases: tuple[Case, ...]) -> tuple[Case, ...]:
    """Narrow `cases` to one, if the clause tells."""
    if len(cases) == 1:
        return cases
    passage = lead.passage
    postposition = "gegenüber" if passage[last + 1] == "gegenüber" else ""
    if preposition := lead.preposition or postposition or _shared_preposition(lead):
        cases = tuple(case for case in cases if case in tokens.governed(preposition)) or cases
        if "gen" in cases and not lead.is_bare:
            return ("gen",)
        names_topic = preposition == "über" or (preposition == "auf" and tokens.is_noun(passage, lead.start - 2))
        if "acc" in cases and names_topic:
            return ("acc",)
        return ("dat",) if "dat" in cases and (preposition in _PLACES or "gen" in cases) else cases
    place = Position(passage, lead.start, last)
    if set(cases) == {"dat", "gen"}:
        return _dative_or_genitive(place)
    if passage[lead.start - 1] in ("und", "oder") and tokens.is_noun(passage, lead.start - 2):
        place = replace(place, start=lead_of(passage, lead.start - 2).start)  # Partners share their case.
    rules = (*_RULES, _by_order, _subject) if set(cases) == {"nom", "acc"} else (*_RULES, _subject)
    guess = next((case for rule in rules if (case := rule(place)) in cases), None)
    return (guess,) if guess else cases


def _dative_or_genitive(place: Position) -> tuple[Case, ...]:
    passage, before = place.passage, place.start - 1
    if passage[before] in ("die", "dem", "den") and passage[before - 1] != ",":  # "wie die einer Frau"
        return ("gen",)
    if tokens.is_noun(passage, before) or passage[before] in WORDS["quantifiers"]:
        return ("dat", "gen") if place.has_verb(WORDS["dative_verbs"] | WORDS["giving_verbs"]) else ("gen",)
    if passage[before] not in (",", "und", "oder"):
        return ("dat",)
    apposed = passage[before] == "," and tokens.is_noun(passage, before - 1)
    after_dative = apposed and tokens.governed(lead_of(passage, before - 1).preposition) == ("dat",)
    return ("dat",) if after_dative else ("dat", "gen")


def _shared_preposition(lead: Lead) -> str:
    """Return the preposition before a list that the phrase continues: "mit Anna, Paul und der Lehrerin"."""
    passage = lead.passage
    if passage[lead.start - 1] == "," and (lead.determiner or not is_listed(passage, lead.start)):
        return ""
    for _ in range(8):
        if passage[lead.start - 1] not in _JOINTS or not tokens.is_noun(passage, lead.start - 2):
            break
        lead = lead_of(passage, lead.start - 2)
        if lead.preposition:
            return lead.preposition
    return ""


def listed_after(passage: Passage, last: int) -> list[int]:
    """Return the nouns without a determiner that continue a list: "Maler, Grafiker und Dichter"."""
    nouns: list[int] = []
    while len(nouns) < 8 and (joint := passage[last + 1]) in _JOINTS:
        contrast = passage[last + 2] == "sondern"
        joint_end = last + 1 + contrast + (passage[last + 2 + contrast] == "auch")
        if (noun := tokens.noun_after(passage, joint_end, sure=True)) is None:
            break
        nouns.append(last := tokens.word_end(passage, noun))
        if contrast or joint != ",":
            return nouns
    return []


def is_listed(passage: Passage, last: int) -> bool:
    """Say whether another noun phrase is joined to the one that ends here."""
    after = passage[last + 2]
    another = tokens.is_noun(passage, last + 2) or (after in DETERMINERS and passage[last + 1] != ",")
    return passage[last + 1] in _JOINTS and another
