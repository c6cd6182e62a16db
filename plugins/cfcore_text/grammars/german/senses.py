"""Tell when a keyword is something else: a surname, a title, a language, or part of a compound or a fixed name."""

import functools
import re

from cfcore_text.concepts.table import fold
from cfcore_text.grammars.german import tokens
from cfcore_text.grammars.german.declension import DEFINITE, DETERMINERS, stem_of
from cfcore_text.grammars.german.dictionary import entry, inclusive_mark
from cfcore_text.grammars.german.leads import UNCLEAR_PHRASE, Lead, lead_of
from cfcore_text.grammars.german.tokens import ENDS, WORDS
from cfcore_text.swaps.grammar import IN_A_NAME, LANGUAGE, NO_CAPITAL, OtherSense, Unsure
from cfcore_text.swaps.lexicon import Lexicon, Match
from cfcore_text.swaps.passage import HYPHENS, Passage

COMPOUND = "part of a compound"
_LORD = "Herr may be the Lord, or a master"
_NO_UMLAUTS = str.maketrans("äöü", "aou")
_BOTH_GENDERS = "both genders are named"
_DISABILITY = re.compile(r"behindert|blind|taub|gehörlos|schwerhörig|gelähmt|autist|legasthen")


def check_compound(match: Match) -> None:
    if match.after in HYPHENS and match.passage.touches(match.last):
        raise OtherSense(COMPOUND)


def check_modifier(match: Match) -> None:
    """Refuse "seelisch behindert" and "geistig und körperlich behindert", of which the list has only a part."""
    passage, before = match.passage, match.first - 1
    if passage[before] in ("und", "oder", "sowie", "/") and match.last > match.first:
        before -= 1
    if passage[before] in WORDS["kinds_of_disability"] and _DISABILITY.search(passage[match.last]):
        raise Unsure("an adverb suits only one group")


def check_noun(match: Match) -> None:
    check_compound(match)
    passage = match.passage
    if passage[match.last] in WORDS["place_adjectives"] and tokens.noun_after(passage, match.last, sure=True):
        raise Unsure("an adjective has no ending to go by")
    for applies, reason in (
        (_is_language, LANGUAGE),
        (_is_young_people, "the young, of any gender"),
        (_is_animal_young, "the young of an animal"),
        (_is_bulkhead, IN_A_NAME),
        (_is_head_count, IN_A_NAME),
        (_is_marked_for_both, _BOTH_GENDERS),
        (_beside_counterpart, _BOTH_GENDERS),
        (_is_lower_case_twin, NO_CAPITAL),
    ):
        if applies(match):
            raise OtherSense(reason)


def _is_language(match: Match) -> bool:
    """Recognise "im Deutschen" and "aus dem Deutschen"."""
    before = (match.passage[match.first - 2], match.before)
    return bool(match.forms_with("adjective")) and (before[1] in ("im", "ins") or before == ("aus", "dem"))


def _is_young_people(match: Match) -> bool:
    """Recognise "die Jungen und die Alten", who may be adults."""
    passage = match.passage
    if match.word not in ("junge", "jungen"):
        return False
    sentence = tokens.sentence_of(passage, match.first)
    old = (at for at in sentence if passage[at] in ("alte", "alten", "ältere", "älteren"))
    return any(tokens.noun_after(passage, at) is None or passage.has_capital(at) for at in old)


def _is_animal_young(match: Match) -> bool:
    """Recognise "die Katze säugt ihre Jungen" and "die Jungen der Katze"."""
    passage, at = match.passage, match.first
    if passage[at] not in ("junge", "jungen"):
        return False
    if passage[at + 1] in ("der", "des", "einer", "eines") and passage[at + 2] in WORDS["animal_words"]:
        return True
    sentence, lead = tokens.sentence_of(passage, at), lead_of(passage, at)
    owned = lead.article.startswith(("ihr", "sein")) or (lead.article == "das" and passage[at] == "junge")
    suckled = any(passage[each].startswith(("säug", "gesäug")) for each in sentence)
    return (owned or suckled) and tokens.contains(passage, sentence, WORDS["animal_words"])


def _is_bulkhead(match: Match) -> bool:
    """Recognise "die Schotten dicht machen"."""
    passage = match.passage
    shut = ("dicht", "dichtmachen", "dichtmacht", "dichtgemacht", "dichtzumachen")
    return match.word == "schotten" and any(word in shut for word in passage.around(match.first, 4))


def is_old_people(match: Match) -> bool:
    """Tell "die Alten" from "meine Alten", "beim Alten", "im Alter" and "die Alten und die Jungen"."""
    passage, at = match.passage, match.first
    noun = passage[at].endswith("en") and passage.has_capital(at) and tokens.capital_marks_noun(passage, at)
    stems = (stem_of(passage[each]) for each in tokens.sentence_of(passage, at))
    return noun and passage[at - 1] in ("die", "diese", "alle") and {"jung", "jünger", "neu"}.isdisjoint(stems)


def _is_head_count(match: Match) -> bool:
    """Recognise "20 Mann"."""
    before = match.before
    is_number = before in WORDS["numerals"] or (before.isdigit() and len(before) < 4)
    return is_number and match.word == "mann"


def _is_marked_for_both(match: Match) -> bool:
    """Detect a form for both genders. Outside the concept of gender, "Jüdinnen und Juden" are two mentions."""
    passage = match.passage
    if inclusive_mark(match) is not None:
        return False
    paired = passage[match.last].endswith("innen") and not passage.written(match.last).endswith("Innen")
    return names_both_genders(passage, match.last) and not (paired and match.forms_with("people"))


def names_both_genders(passage: Passage, noun: int) -> bool:
    """Recognise "Lehrer*innen", "LehrerIn" and "Lehrerinnen und Lehrer"."""
    mark, word = noun + 1, passage[noun]
    marked = passage[mark] in ("*", ":", "/", "(") and passage[mark + 1] in ("in", "innen", "-")
    if (marked and passage.touches(mark)) or passage.written(noun).endswith(("In", "Innen")):
        return True
    stem = word.removesuffix("innen").translate(_NO_UMLAUTS)
    near = (passage[at].translate(_NO_UMLAUTS) for at in range(noun - 3, noun + 4))
    return word.endswith("innen") and any(each.startswith(stem) and not each.endswith("innen") for each in near)


def _is_lower_case_twin(match: Match) -> bool:
    """Recognise "junge" and "dichter" in a text that gives its nouns capitals."""
    passage = match.passage
    if not match.written.islower() or passage.caseless or match.forms_with("title") or _is_only_a_noun(match):
        return False
    adjective = tokens.looks_like_adjective(passage[match.last]) or tokens.noun_after(passage, match.last) is not None
    return adjective or not lead_of(passage, match.first).article


def _is_only_a_noun(match: Match) -> bool:
    """Recognise plurals such as "frauen" and "muslime". "türken" and "polen" are verbs too."""
    word, cells = match.passage[match.last], match.cells
    if not match.forms_with("people") or match.forms_with("adjective") or "country" in cells:
        return False
    if "subject" in cells:
        return word in WORDS["people"] and word != "jungen"
    return all(entry(each.keyword).head for each in match.readings)


def _beside_counterpart(match: Match) -> bool:
    """Say whether the match is half of a pair such as "Mann und Frau", which would become "Frau und Frau"."""
    passage = match.passage
    if not {"subject", "title"} & match.cells.keys():
        return False
    start = match.first - (match.before in DETERMINERS)
    after = match.last + 2 + (passage[match.last + 2] in DETERMINERS)
    for joint, place in ((match.last + 1, after), (start - 1, start - 2), (match.last + 2, match.last + 3)):
        joints = ("auch",) if joint > match.last + 1 else ("und", "oder", "wie", "/")  # "Söhne als auch Töchter"
        other = match.other_at(place) if passage[joint] in joints else None
        if other and other.readings and other.group != match.group and set(other.forms) & set(match.forms):
            return not tokens.is_noun(passage, max(match.last, other.last) + 1)
    return False


def check_surname(match: Match, lead: Lead) -> None:
    """Leave "Thomas Mann" and "sagte Koch" alone."""
    passage = match.passage
    if not lead.is_bare or match.word.removesuffix("s") not in WORDS["surnames"] or passage.caseless:
        return
    before = match.first - 1
    if passage[before] == "." and not tokens.ends_sentence(passage, before):
        before -= 1
    owner = passage[before].endswith("s") and match.word in WORDS["people"] and passage[before][-2:] != "as"
    follows_name = tokens.is_name(passage, before) and not owner
    kin = match.word.removesuffix("s") in WORDS["people"]
    described = passage[before] in ("als", "und", "dessen", "deren") or match.after in ("von", "des", "der")
    linked = tokens.clause_contains(passage, match.first, tokens.COPULAS) and before >= 0
    if (follows_name or not (kin or described or linked)) and not tokens.is_name(passage, match.last + 1):
        raise OtherSense(IN_A_NAME)


def check_foreign_title(match: Match) -> None:
    """Leave "Rugby Senior Cup" and "Senior Manager" alone."""
    passage = match.passage
    has_job_title = match.after.endswith(ENDS["job_titles"])
    if has_job_title and tokens.is_noun(passage, match.last + 1) and lead_of(passage, match.first).is_bare:
        raise OtherSense(IN_A_NAME)
    if tokens.is_name(passage, match.first - 1) and tokens.capital_marks_noun(passage, match.first - 1):
        linked = tokens.clause_contains(passage, match.first, tokens.COPULAS)
        if lead_of(passage, match.first).is_bare and (tokens.is_noun(passage, match.last + 1) or not linked):
            raise OtherSense(IN_A_NAME)


def may_be_pronoun(lead: Lead) -> bool:
    """Say whether what looks like a determiner may stand for itself: "den Herr Weber kennt", "ist das Herr Weber"."""
    if lead.determiner is None or lead.adjectives or lead.is_contracted:
        return False
    before = lead.start - 1 - bool(lead.preposition)
    return lead.article in ("das", "ihr") or (lead.passage[before] == "," and lead.article.startswith(("d", "welch")))


def is_title(match: Match, lead: Lead) -> bool:
    """Tell "Frau Weber" from "eine Frau"."""
    passage, after = match.passage, match.last + 1
    is_frau = match.word == "frau"
    owner = match.first - 1
    is_genitive = passage[owner].endswith("s") and tokens.is_name(passage, owner) and lead_of(passage, owner).is_bare
    if is_frau and lead.is_bare and (is_genitive or match.before in ("dessen", "deren")):
        return False  # "Roths Frau Anna"
    if lead.determiner is None:
        if not (named := _name_follows(match)) and lead.is_bare and not is_frau:
            raise Unsure(_LORD)
        return named
    if lead.article in ("der", "des", "dem", "den") and not (is_frau or lead.adjectives or passage.is_word(after)):
        raise Unsure(_LORD)
    if not tokens.is_name(passage, after) and not match.other_at(after):
        return False
    if not tokens.is_noun(passage, after) or (is_frau and DETERMINERS[lead.article] is not DEFINITE):
        return False  # "seine Frau Anna"
    # The article may be a relative pronoun, and the next noun an object: "weil die Frau Angst hat".
    relative = may_be_pronoun(lead) and (lead.article, match.word) != ("der", "herr")
    if relative or ((is_frau or passage.caseless) and not match.other_at(after)):
        raise Unsure(UNCLEAR_PHRASE)
    return True


def _name_follows(match: Match) -> bool:
    passage, after = match.passage, match.last + 1
    word = passage[after]
    if word in ("von", "van", "de") or tokens.noun_after(passage, match.last, sure=True) is not None:
        return True
    if match.written.islower():  # Without capitals, a name is any word that is nothing else.
        return passage.is_word(after) and word not in tokens.FUNCTION_WORDS and word not in tokens.VERBS
    return passage.has_capital(after) and not passage.caseless


_NOUN_ENDINGS = ("", "s", "es", "e", "en", "n")
_REGNAL_NUMBER = re.compile(r"(?=[IVX])X{0,2}(IX|IV|V?I{0,3})")
_EPITHETS = frozenset(epithet + n for epithet in ("Große", "Heilige", "Schöne", "Weise") for n in ("", "n"))


def is_fixed_phrase(match: Match, adjective: str, noun: str) -> bool:
    """Say whether an adjective and its noun are one of the concept's idioms, in any case or number."""
    pairs = _pairs(match.lexicon)
    if any((fold(adjective), noun.removesuffix(ending)) in pairs for ending in _NOUN_ENDINGS):
        return True
    return "country" in match.cells and noun.endswith(ENDS["named_after_nations"])


@functools.lru_cache(maxsize=64)
def _pairs(lexicon: Lexicon) -> frozenset[tuple[str, str]]:
    idioms = (fold(idiom).split() for idiom in lexicon.concept.idioms)
    pairs = [(words[0], words[1]) for words in idioms if len(words) == 2]
    return frozenset([*pairs, *((stem_of(first), noun) for first, noun in pairs)])


def is_historic_name(match: Match) -> bool:
    """Recognise "Lukas 2,14", "der heilige Florian", "Königin Anna", "Katharina II." and "in Petra"."""
    passage, after = match.passage, match.last + 1
    before = match.first - 1 - (match.before in (".", "-"))
    follows_in = passage[before] == "in" and not passage[match.last].endswith("s")
    place = follows_in and "verliebt" not in passage.around(before, 6)
    following = passage[after + (passage[after] == ",")]
    if place or passage[before] in WORDS["before_historic_names"] or following in WORDS["after_historic_names"]:
        return True
    if passage[before] in ("nach", "des") and passage[before - 1].endswith(("evangelium", "passion")):
        return True
    verse = passage[after].isdigit() and passage[after + 1] in (",", ":") and passage[after + 2].isdigit()
    if verse and match.word in WORDS["evangelists"]:
        return True
    epithet = passage[after] in ("der", "die", "dem", "den", "des") and passage.written(after + 1) in _EPITHETS
    return epithet or bool(_REGNAL_NUMBER.fullmatch(passage.written(after)))


def is_foreign_name(match: Match) -> bool:
    """Recognise a country in an English name: "Bank of England", "New England", "Staten Island"."""
    passage, before = match.passage, match.first - 1
    if passage[before] in WORDS["before_foreign_names"] or match.after in WORDS["after_foreign_names"]:
        return True
    return match.word == "island" and tokens.is_name(passage, before) and not passage.caseless
