"""Countries, which gain or lose an article, change their preposition and may be plural."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfcore_text.concepts.table import Keyword
from cfcore_text.grammars.german import senses, tokens
from cfcore_text.grammars.german.agreement import later_pronouns
from cfcore_text.grammars.german.cases import Position, is_listed, likely_cases
from cfcore_text.grammars.german.declension import ARTICLE, CONTRACTIONS, DEFINITE, DETERMINERS, Case
from cfcore_text.grammars.german.dependents import Dependent, GenderedMention, relatives
from cfcore_text.grammars.german.dictionary import Noun, entry
from cfcore_text.grammars.german.leads import UNCLEAR_PHRASE, Lead, lead_of
from cfcore_text.grammars.german.phrases import Phrase, unambiguous
from cfcore_text.grammars.german.senses import is_foreign_name
from cfcore_text.grammars.german.tokens import PLURAL_OF_VERB, WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise
from cfcore_text.swaps.grammar import IN_A_NAME, OtherSense, Unsure, replace_token
from cfcore_text.swaps.lexicon import Match, role

_BEFORE_BARE = frozenset({"#", "/", "(", "ganz", "halb"})
#: Ends of a plural verb that can only be its past tense.
_PAST = ("ierten", "gten", "kten", "zten", "nnten", "llten", "ssten", "hatten", "ärten", "derten")
_NO_ARTICLE = "an article would not fit"
_UNCLEAR_VERB = "the verb that agrees with a country is unclear"
_SINGULAR_OF_VERB = {
    plural: singular for singular, plural in PLURAL_OF_VERB.items() if singular not in WORDS["reported"]
}


@dataclass(frozen=True)
class CountryMention(GenderedMention):
    phrase: Phrase
    #: Whether it is where someone goes: "nach Polen", "in die Schweiz".
    is_destination: bool
    #: Whether it stands where no article can: "Polens Hauptstadt", "das Reiseziel Polen".
    refuses_article: bool
    #: Whether it is, or may be, the only subject of its clause.
    is_subject: bool
    #: The verb that then agrees with it, if that is known.
    verb: int | None

    def rewrite(self, target: Keyword) -> list[Edit]:
        noun, lead = entry(target), self.phrase.lead
        own_article = self.phrase.noun.gender and lead.article and DETERMINERS[lead.article] is DEFINITE
        if lead.adjectives or not (own_article or (lead.is_bare and noun.gender)):  # No article comes or goes.
            edits = self.phrase.rewrite(noun)
        elif noun.gender and self.refuses_article:
            raise Unsure(_NO_ARTICLE)
        else:
            edits = unambiguous([self._with_new_article(noun, case)] for case in self.phrase.cases)
        if self.is_subject and (noun.gender == "pl") != (self.gender == "pl"):
            edits = [*edits, self._verb(plural=noun.gender == "pl")]
        return [*edits, *self.agreement(noun.agreement, target.group)]

    def _with_new_article(self, noun: Noun, case: Case) -> Edit:
        phrase, passage, lead = self.phrase, self.phrase.passage, self.phrase.lead
        first, preposition = lead.start, lead.preposition if lead.is_contracted else ""
        if self.is_destination:
            preposition, case = ("in", "acc") if noun.gender else ("nach", "dat")
        elif lead.preposition == "auf" and self.gender == "pl" and case == "dat":  # "auf den Malediven"
            preposition = "in"
        if noun.head.lower() in WORDS["islands"] and "in" in (preposition, lead.preposition):
            preposition = "auf"
        article = ARTICLE[noun.gender, case] if noun.gender else ""
        if (lead.preposition, article) in CONTRACTIONS:
            preposition = preposition or lead.preposition
        first -= bool(preposition) and not lead.is_contracted
        words = [CONTRACTIONS.get((preposition, article)) or f"{preposition} {article}", noun.forms(case, "weak")[0]]
        text = phrase.in_its_case(" ".join(words).strip().replace("  ", " "))
        if passage.has_capital(first) and (first < phrase.first or tokens.starts_sentence(passage, first)):
            text = capitalise(text)
        return Edit(passage.spans[first][0], phrase.span[1], text)

    def _verb(self, *, plural: bool) -> Edit:
        passage = self.match.passage
        word = "" if self.verb is None else passage[self.verb]
        new = _plural_of(word) if plural else _singular_of(word)
        if self.verb is None or not new or "ß" in passage.written(self.verb):  # Folding has lost the ß.
            raise Unsure(_UNCLEAR_VERB)
        return replace_token(passage, self.verb, new)


def _plural_of(verb: str) -> str | None:
    if verb.endswith("iert"):
        return verb.removesuffix("t") + "en"
    return PLURAL_OF_VERB.get(verb) or (verb + "n" if verb.endswith("te") else None)


def _singular_of(verb: str) -> str | None:
    if verb.endswith("ieren"):
        return verb.removesuffix("en") + "t"
    return _SINGULAR_OF_VERB.get(verb) or (verb.removesuffix("n") if verb.endswith(_PAST) else None)


def is_country(match: Match) -> bool:
    """Tell "Polen" from "die Polen", where a match could be either."""
    lead = lead_of(match.passage, match.first)
    counted = lead.start < match.first or match.before in WORDS["quantifiers"]
    return match.forms == match.forms_with("country") or not counted or not (lead.cases("pl") or lead.cases("m"))


def read_country(match: Match) -> CountryMention:
    senses.check_compound(match)
    if match.hyphenated:
        raise OtherSense(senses.COMPOUND)
    if is_foreign_name(match):
        raise OtherSense(IN_A_NAME)
    phrase = _parse(match)
    place = Position(match.passage, phrase.lead.start, match.last)
    is_subject = _may_be_subject(phrase, place)
    return CountryMention(
        match,
        match.forms_with("country"),
        gender=phrase.noun.agreement,
        dependents=tuple(_dependents(match, phrase, is_subject)),
        phrase=phrase,
        is_destination=_is_destination(phrase, place),
        refuses_article=phrase.lead.is_bare and _refuses_article(phrase),
        is_subject=is_subject,
        verb=_finite_verb(place) if is_subject and phrase.cases == ("nom",) else None,
    )


def _is_destination(phrase: Phrase, place: Position) -> bool:
    lead = phrase.lead
    towards = lead.preposition == "in" or (lead.preposition == "auf" and place.has(WORDS["travelling"]))
    has_direction = (lead.preposition == "nach" and lead.is_bare) or (towards and phrase.cases == ("acc",))
    return has_direction and not place.has(WORDS["not_journeys"])


def _in_list(phrase: Phrase) -> bool:
    passage, before = phrase.passage, phrase.lead.start - 1
    continues = passage[before] in ("und", "oder", "sowie") and tokens.is_noun(passage, before - 1)
    return continues or is_listed(passage, phrase.last)


def _may_be_subject(phrase: Phrase, place: Position) -> bool:
    compared = phrase.passage[place.start - 1] in ("wie", "als") and place.start - 1 > place.clause.start
    return "nom" in phrase.cases and len(place.clause) > 1 and not (compared or _in_list(phrase))


def _refuses_article(phrase: Phrase) -> bool:
    passage = phrase.passage
    if phrase.cases == ("gen",):
        return tokens.noun_after(passage, phrase.last, sure=True) is not None
    shares_nach = _in_list(phrase) and "nach" in passage.words[max(0, phrase.first - 6) : phrase.first]
    return shares_nach or _is_apposed(phrase) or passage[phrase.first - 1] in _BEFORE_BARE


def _is_apposed(phrase: Phrase) -> bool:
    """Say whether a country names the noun before it: "das Reiseziel Polen", "in Krakau, Polen,"."""
    passage, before = phrase.passage, phrase.lead.start - 1
    if passage[before] == "," and not passage.is_word(phrase.last + 1) and tokens.is_noun(passage, before - 1):
        lead = lead_of(passage, before - 1)
        return bool(lead.article or (lead.preposition and not is_listed(passage, phrase.last)))
    return tokens.is_noun(passage, before)


def _parse(match: Match) -> Phrase:
    passage = match.passage
    nouns = [entry(each.keyword) for each in match.readings if role(each.keyword.form) == "country"]
    nouns.sort(key=lambda noun: noun.gender is None)
    lead, bare = lead_of(passage, match.first), Lead(passage, match.first)
    if lead.determiner is not None and not lead.adjectives and lead.determiner < match.first - 1:
        raise Unsure(UNCLEAR_PHRASE)
    choices = [(lead, noun) for noun in nouns if lead.determiner is not None or noun.gender is None]
    if senses.may_be_pronoun(lead):
        choices = [choice for choice in choices if choice[1].gender] + [(bare, n) for n in nouns if not n.gender]
    for each, noun in choices:
        if (phrase := Phrase.parse(each, match.first, match.last, noun)).cases:
            cases = ("dat",) if each.is_bare and each.preposition == "in" else phrase.cases
            return replace(phrase, cases=likely_cases(each, match.last, cases))
    raise Unsure(UNCLEAR_PHRASE)


def _dependents(match: Match, phrase: Phrase, is_subject: bool) -> Iterator[Dependent]:
    gender = phrase.noun.agreement
    if match.after == ",":
        yield from relatives(match, match.last, gender)
    if is_subject:
        yield from later_pronouns(match, gender)


def _finite_verb(place: Position) -> int | None:
    """Return the verb of a subject, unless "und" may add another."""
    passage = place.passage
    rest = tokens.rest_of_sentence(passage, place.last)
    if any(passage[at] in (",", "und", "oder", "aber", "sondern") and tokens.is_verb(passage, at + 1) for at in rest):
        return None
    if place.clause.stop < tokens.clause_of(passage, place.start).stop:
        return None
    if place.is_inverted:
        return place.start - 1
    if passage[place.clause.start] in WORDS["subordinators"]:
        return place.clause[-1] if tokens.is_verb(passage, place.clause[-1]) else None
    return place.last + 1 if place.is_first and tokens.is_verb(passage, place.last + 1) else None
