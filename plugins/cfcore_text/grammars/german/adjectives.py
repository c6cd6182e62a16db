"""Mentions that are adjectives. They keep their ending, or get the one that their noun calls for."""

from dataclasses import dataclass

from cfcore_text.concepts.table import Keyword, fold
from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.animacy import is_person, is_woman
from cfcore_text.grammars.german.attributes import likely_genders, needed_ending
from cfcore_text.grammars.german.contradictions import LESBIAN_MAN, check_target
from cfcore_text.grammars.german.declension import DETERMINERS, ENDINGS, ending_of, stem_of
from cfcore_text.grammars.german.dependents import gender_of_group
from cfcore_text.grammars.german.dictionary import entry, is_plain
from cfcore_text.grammars.german.leads import lead_of
from cfcore_text.grammars.german.senses import COMPOUND, is_fixed_phrase, is_old_people
from cfcore_text.grammars.german.tokens import ENDS, WORDS
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.spelling import capitalise
from cfcore_text.swaps.grammar import IN_A_NAME, LANGUAGE, Mention, OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match, Reading, role

NO_PERSON = "it describes no person"
_UNINFLECTED = WORDS["uninflected_keywords"] | WORDS["prefix_keywords"]
_FUGITIVES = tuple(noun + ending for noun in WORDS["fugitives"] for ending in ("", "e", "n", "en", "s", "es", "nen"))
_SAID_OF = {"schwul": "m", "lesbisch": "f"}
_SUBJECTS = frozenset({"ich", "du", "er", "sie", "es", "wir", "man"})
_UNITS = frozenset({"jahr", "jahre", "jahren", "monat", "monate", "woche", "wochen", "tag", "tage", "wie", "so"})


def declined(adjective: str, ending: str) -> str:
    """Add an ending. "müde" has its e already, and "dunkel" loses one."""
    if fold(adjective) in _UNINFLECTED:
        return adjective
    if ending and adjective.endswith(("abel", "ibel", "nkel", "edel")):
        return f"{adjective[:-2]}l{ending}"
    return adjective.removesuffix("e") + ending if ending else adjective


def spellings(adjective: str) -> list[str]:
    return list(dict.fromkeys(declined(adjective, ending) for ending in ("", *ENDINGS)))


@dataclass(frozen=True)
class AdjectiveMention(Mention):
    #: None if the keyword has no ending, and its noun does not show which another would need.
    ending: str | None
    #: Whether a hyphen or an asterisk joins it to its noun: "US-Truppen".
    is_prefix: bool = False

    def rewrite(self, target: Keyword) -> list[Edit]:
        passage, first, written = self.match.passage, self.match.first, self.match.written
        check_target(self.match, target)
        stem = entry(target).forms("nom")[0]
        if stem in _SAID_OF and (sex := _sex_described(self.match)) and sex != _SAID_OF[stem]:
            if stem == "lesbisch":
                raise Unsure(LESBIAN_MAN)
            stem = "homosexuell"
        if self.ending is None and fold(stem) not in _UNINFLECTED:
            raise Unsure("an adjective has no ending to go by")
        text = declined(stem, self.ending or "")
        if written.isupper() and (len(written) > 2 or passage.shouts(first)):
            text = text.upper()
        elif written[0].isupper() and tokens.starts_sentence(passage, first):
            text = capitalise(text)
        start, end = self.match.span
        if self.is_prefix:
            return [Edit(start, passage.spans[_after(self.match)][0], f"{text} ")]
        if self.ending and gender_of_group(self.match):  # The ending may change too, with the gender of the noun.
            return [Edit(start, end - len(self.ending), text[: -len(self.ending)])]
        return [Edit(start, end, text)]


def _sex_described(match: Match) -> str | None:
    """Return "m" or "f" if an adjective's noun, or else its subject, is plainly a man or a woman."""
    passage = match.passage
    noun = tokens.noun_after(passage, match.last) if ending_of(passage[match.last]) else None
    places = tokens.clause_of(passage, match.first) if noun is None else range(noun, noun + 1)
    for word in (passage[at] for at in places):
        if word in WORDS["men"]:
            return "m"
        if word in WORDS["women"] or is_woman(word.removesuffix("nen")):
            return "f"
    singular = noun is None and tokens.contains(passage, places, WORDS["singular_copulas"])
    return "f" if singular and tokens.contains(passage, places, {"sie"}) else None


def _after(match: Match) -> int:
    """Return the token after a match and its hyphen."""
    return match.last + 1 + match.passage.is_hyphen(match.last + 1)


def _readings(match: Match) -> list[Reading]:
    return [each for each in match.readings if role(each.keyword.form) == "adjective" and is_plain(each.keyword)]


def is_adjective(match: Match) -> bool:
    """Tell "deutsche" from "Deutsche", where a match could be either."""
    passage, readings = match.passage, _readings(match)
    if len(readings) in (0, len(match.readings)):
        return bool(readings)
    if tokens.capital_marks_noun(passage, match.last) and not passage.has_capital(match.last):
        return True
    if readings[0].keyword.text in ("alt", "älter") and not is_old_people(match):
        return True
    if fold(match.written) in _UNINFLECTED and passage.is_hyphen(match.last + 1):
        return True
    noun = tokens.noun_after(passage, match.last, sure=True)
    if noun is None or (passage.caseless and passage[noun + 1] in ("ich", "wir", "du", "man")):
        return False
    between = (at for at in range(match.last + 1, noun) if tokens.may_be_adjective(passage, at))
    ending = ending_of(passage[match.last])
    return not ending or all(ending_of(passage[at]) == ending for at in between)  # Not "Schwarze verdienen Respekt"


def read_adjective(match: Match) -> AdjectiveMention:
    passage = match.passage
    keyword, spelling = _readings(match)[0]
    if fold(keyword.text) in _UNINFLECTED:
        return _read_uninflected(match)
    ending = next(ending for ending in ("", *ENDINGS) if declined(keyword.text, ending) == spelling)
    last = tokens.word_end(passage, match.last)
    noun = tokens.noun_after(passage, last) if ending or last > match.last else None
    if _names_language(match, ending, noun):
        raise OtherSense(LANGUAGE)
    word = tokens.last_part(passage, noun)
    unusual = passage.has_capital(match.first) and spelling[0].islower()
    capital = unusual and tokens.capital_marks_noun(passage, match.first)
    if (capital and not (match.needs_person and is_person(word))) or is_fixed_phrase(match, keyword.text, word):
        raise OtherSense(IN_A_NAME)  # Not "Schwarze Menschen", whose capital is a sign of respect.
    if word.endswith(ENDS["of_one_faith"]) and "faith" in match.cells:
        raise Unsure("its noun belongs to one religion")
    if keyword.text == "alt" and _means_former(match, word):
        raise OtherSense("old as in former")
    if keyword.text in ("älter", "jünger") and _compares(match, ending):
        raise OtherSense("a comparison")
    has_fled = keyword.text == "geflüchtet" and _is_on_the_run(match, word)
    if has_fled or (not ending and keyword.text in WORDS["verbal_adjectives"]):
        raise OtherSense("a verb")
    if fold(keyword.text) in match.lexicon.of_people:
        _check_person(match, ending, noun)
    return AdjectiveMention(match, match.forms_with("adjective"), ending)


def _means_former(match: Match, noun: str) -> bool:
    """Recognise "mein alter Lehrer", and "die alte Ärztin war besser als die neue"."""
    passage = match.passage
    contrasted = (stem_of(passage[at]) == "neu" for at in tokens.sentence_of(passage, match.first))
    if noun.endswith(ENDS["former_roles"]):
        return True
    return any(contrasted) and noun not in ("mann", "männer", "frau", "frauen", "menschen", "leute", "dame", "herr")


def _compares(match: Match, ending: str) -> bool:
    """Tell "er ist älter" and "eine viel ältere Frau" from "ältere Frauen", which names an age."""
    passage = match.passage
    than = "als" in passage.words[match.last : tokens.clause_of(passage, match.last).stop]
    return not ending or than or match.before in WORDS["comparing"]


def _is_on_the_run(match: Match, noun: str) -> bool:
    """Recognise "der geflüchtete Täter" and "der vom Unfallort geflüchtete Mann"."""
    sentence = tokens.sentence_of(match.passage, match.first)
    return noun.endswith(_FUGITIVES) or tokens.contains(match.passage, sentence, WORDS["crime_scenes"])


def _read_uninflected(match: Match) -> AdjectiveMention:
    passage, forms = match.passage, match.forms_with("adjective")
    is_prefix = passage.touches(match.last) and passage.is_word(_after(match))
    noun = tokens.noun_after(passage, _after(match) - 1)
    starred = match.before == passage[match.last] == "*"
    if starred or passage.is_hyphen(match.first - 1) or (is_prefix and noun != _after(match)):
        raise OtherSense(COMPOUND)
    if match.word in WORDS["prefix_keywords"] and not is_prefix:
        raise OtherSense(IN_A_NAME)
    if noun is None:
        # "sich als trans outen"
        reflexive = match.before == "als" and "sich" in passage.around(match.first, 6)
        if match.needs_person and not reflexive:
            _check_person(match, "", None)
        return AdjectiveMention(match, forms, "")
    if match.needs_person and not is_person(tokens.last_part(passage, noun)):
        raise OtherSense(NO_PERSON)
    if is_fixed_phrase(match, match.written, tokens.last_part(passage, noun)):
        raise OtherSense(IN_A_NAME)
    lead = lead_of(passage, match.first)
    if is_prefix and lead.is_bare and "pl" not in likely_genders(passage[noun]) and passage[lead.start - 1] != "als":
        raise Unsure("an adjective would need an article")  # "US-Präsident Obama"
    return AdjectiveMention(match, forms, needed_ending(passage, match.first, match.last, noun), is_prefix)


def _names_language(match: Match, ending: str, noun: int | None) -> bool:
    passage = match.passage
    if "country" not in match.cells:
        return False
    if noun is not None:
        return passage[noun] in WORDS["language_nouns"]
    if ending:
        return match.before in ("ins", "im")
    spoken = tokens.clause_contains(passage, match.first, WORDS["language_verbs"])
    return spoken or match.before in ("auf", "in", "zu") or passage.has_capital(match.first)


def _check_person(match: Match, ending: str, noun: int | None) -> None:
    passage = match.passage
    if match.hyphenated or match.before in _UNITS or passage[match.first - 2].isdigit():
        raise OtherSense(NO_PERSON)
    if ending:
        if noun is None or not is_person(tokens.last_part(passage, noun)):
            raise OtherSense(NO_PERSON)
        return
    clause = tokens.clause_of(passage, match.first)
    if not tokens.contains(passage, clause, tokens.COPULAS) or not _ends_predicate(match):
        raise OtherSense(NO_PERSON)
    subjects = (at for at in clause if tokens.is_noun(passage, at) or passage[at] in _SUBJECTS)
    subject = next((at for at in subjects if not lead_of(passage, at).preposition), None)
    if subject is None or not is_person(passage[subject]):
        raise OtherSense(NO_PERSON)
    if passage[subject] in ("er", "sie") and any(tokens.is_noun(passage, at) for at in range(subject - 10, subject)):
        raise Unsure("it may describe a thing")


def _ends_predicate(match: Match) -> bool:
    """Tell "ich bin weiß" from "ich weiß es, du bist"."""
    passage, after = match.passage, match.last + 1
    follows = passage[after] in tokens.COPULAS or passage[after] in WORDS["coordinators"]
    return (follows or not passage.is_word(after)) and match.before not in DETERMINERS
