"""Read a word that can be an adjective: whether it describes a person, or is a noun, a language or a colour."""

from cfcore_text.grammars.english.names import in_headline, is_proper, is_proper_within_sentence
from cfcore_text.grammars.english.nations import is_bare_plural, is_language
from cfcore_text.grammars.english.noun_phrases import (
    can_be_in_noun_phrase,
    first_noun,
    last_noun,
    nouns_from,
    skip_adverbs,
)
from cfcore_text.grammars.english.phrase import (
    copula_of,
    determiner_of,
    fills_field,
    is_subject_of,
    modified_noun,
    phrase_start,
)
from cfcore_text.grammars.english.vocabulary import LISTING, REACH, VERBS, WORDS
from cfcore_text.grammars.english.words import (
    has_s,
    is_adjective,
    is_adverb,
    is_modifier,
    is_past,
    is_person,
    without_s,
)
from cfcore_text.swaps.grammar import IN_A_NAME, LANGUAGE, OtherSense
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import Passage

_BETWEEN_SUBJECT_AND_COPULA = WORDS["auxiliaries"] | {"to", "identify", "identifies", "described", "who", "that"}
_AGENT_ENDINGS = ("er", "or", "eur", "ant", "ent", "ian", "ee", "ary")
_POSSESSIVES = frozenset({"my", "your", "ur", "yo", "his", "her", "our", "their", "'s"})
#: Adjectives that describe far more things than people, so that an unknown noun after them is a thing.
_MOSTLY_OF_THINGS = frozenset({"black", "white", "brown", "straight", "queer"})
_POINTERS = frozenset({"the", "this", "that", "these", "your"})
_THINGS = WORDS["bad_things"] | WORDS["times"] | {"it", "this", "that", "which"}
_AGES = frozenset({"old", "young", "older", "younger"})


def describes_person(match: Match, noun: int | None) -> bool:
    """Say whether a match describes a person. `noun` is the position of the noun that it modifies, if any."""
    passage, after = match.passage, match.last + 1
    word = match.word
    if passage.is_hyphen(match.first - 1):
        return passage[match.first - 2] in ("anti", "pro", "non")
    if passage.is_hyphen(after):
        return passage[after + 1] in ("owned", "led", "majority", "friendly", "inclusive", "hating")
    if noun is not None:
        if _is_verb(match) or _has_other_sense(match, noun):
            return False
        return _names_person(passage, noun) or _is_used_of_people(match, noun)
    if word in ("older", "younger"):
        return False
    if fills_field(match):
        return True
    if can_be_in_noun_phrase(passage, skip_adverbs(passage, after)) and word != "queer":
        return False
    if (copula := copula_of(match)) is None:
        return _is_noun(match)
    if word in ("old", "queer") and passage[copula].startswith(("get", "got", "gr", "feel", "felt")):
        return False  # Nobody grows young, and who feels queer is ill.
    return _has_personal_subject(passage, copula)


def _is_verb(match: Match) -> bool:
    """Find "I disabled users" and "the admin disabled users"."""
    passage, word, before = match.passage, match.word, match.before
    if word == "disabled" and passage[match.first - 2] in ("the", "our") and before in WORDS["post_holders"]:
        return True
    is_perfect = word == "disabled" and before in ("have", "has", "had", "'ve")
    return is_perfect or before in ("i", "we", "he", "she", "they")


def is_other_gay(match: Match, noun: int | None) -> bool:
    """Find "gay" where it means cheerful ("gay colours") or bad ("that is so gay"), or is a surname."""
    passage, before = match.passage, match.first - 1
    if passage[before] in WORDS["common_names"] and passage.has_capital(match.first):
        return True
    if noun is not None:
        if passage[noun] in ("ass", "lil"):
            return not _names_person(passage, noun) and passage[before] not in _POSSESSIVES
        return without_s(passage[noun]) in WORDS["cheerful_things"] or without_s(passage[noun]) in WORDS["bad_things"]
    if passage[before] in ("and", ",") and passage[before - 1] in ("bright", "merry", "light", "cheerful", "carefree"):
        return True
    copula = copula_of(match)
    if copula is None:  # "Gay won the race."
        is_bare = not passage.is_word(before) or is_proper(passage, before)
        return match.written.istitle() and match.after not in LISTING and is_bare and not fills_field(match)
    subject = passage[copula - 1]
    has_determiner = passage[copula - 2] in _POINTERS or (passage[copula - 3] == "your" and passage.is_word(copula - 2))
    is_thing = subject in _THINGS or without_s(subject) in _THINGS or has_determiner
    is_relative = subject == "that" and is_person(passage[copula - 2])
    return is_thing and not is_relative and not _has_personal_subject(passage, copula)


def _has_other_sense(match: Match, noun: int) -> bool:
    """Find "my old teacher", "the old cook beat the new one" and "a straight fool"."""
    passage, word = match.passage, match.word
    nouns = [without_s(each) for each in nouns_from(passage, noun)]
    if word == "straight":
        return _is_intensifier(match, noun)
    if word not in _AGES:
        return False
    if not WORDS["sexual_insults"].isdisjoint(nouns[:3]):
        return True
    is_titled = match.written.istitle() and is_proper(passage, noun) and not passage.opens_sentence(match.first)
    if is_titled and not in_headline(passage, match.first):  # "the song Old Man"
        return True
    if word in ("older", "younger"):  # "my older sister", "a much younger man"
        compares = is_adverb(match.before) or "than" in passage.words[noun : noun + 3]
        return compares or not WORDS["kin"].isdisjoint(nouns)
    if word == "young":
        return False
    head = next((each for each in nouns if is_person(each)), nouns[0])
    is_owned = match.before in _POSSESSIVES or determiner_of(match) in _POSSESSIVES
    if head in WORDS["age_bearers"]:
        return is_owned and head in ("man", "lady", "woman", "dude", "guy")
    is_contrasted = any(_names_successor(passage, at) for at in range(match.first - 15, match.first + 16))
    return is_owned or is_contrasted or head in WORDS["post_holders"]


def _is_intensifier(match: Match, noun: int) -> bool:
    """Find "a straight fool", "a straight legend" and "be straight bold", but not "straight white men"."""
    passage, after = match.passage, match.last + 1
    if any(without_s(passage[noun]) in WORDS[name] for name in ("insults", "abusive_things")):
        return True
    if passage[noun] in WORDS["praise"]:
        return match.before in ("a", "an") and passage[match.first - 2] in WORDS["copulas"]
    names_a_kind = is_person(passage[after]) or passage[after] in WORDS["traits"] or passage.has_capital(after)
    is_predicate = match.before in WORDS["copulas"]
    return is_predicate and passage.is_word(after) and not names_a_kind and passage[after] not in LISTING


def _names_successor(passage: Passage, at: int) -> bool:
    """Find "the new one" and "the current cook", but not "a new tractor"."""
    if passage[at] not in ("new", "newer", "current", "former"):
        return passage[at] in ("replaced", "replacement", "successor")
    noun = first_noun(passage, at + 1)
    return noun is None or passage[noun] in ("one", "ones") or _names_person(passage, noun)


def _names_person(passage: Passage, noun: int) -> bool:
    """Find "woman" and "police officer", but not "baby stroller" or "DVD player"."""
    last = last_noun(passage, noun)
    if is_person(passage[noun]):
        then = passage[noun + 1]
        compound = last > noun and not has_s(then) and then not in VERBS and not is_person(then)
        return not (compound and passage[noun] in WORDS["compounding_people"])
    later = range(noun + 1, min(last, noun + 2) + 1)
    if any(passage[at + 1] in ("player", "players", "driver", "drivers") for at in later) and noun + 1 < last:
        return False
    return (passage.caseless or not passage.has_capital(noun)) and any(is_person(passage[at]) for at in later)


def _is_used_of_people(match: Match, noun: int) -> bool:
    """Judge from the sentence whether a noun that no list knows stands for a person."""
    passage, word = match.passage, match.word
    first = without_s(passage[noun])
    if _is_treated_as_person(match, noun):
        return True
    if word in _AGES:
        return False
    if match.after in WORDS["human_things"]:
        return word not in ("straight", "queer") or passage[noun] not in ("voice", "voices", "life", "issue", "race")
    if word in ("queer", "straight"):
        return word == "queer" and (first in WORDS["queer_things"] or passage[noun] in WORDS["queer_things"])
    if match.written.istitle() and not passage.opens_sentence(match.first) and not passage.has_capital(noun):
        return passage.is_word(match.first - 1) and not passage.has_capital(match.first - 1)  # "a Black church"
    determiner, ends_phrase = determiner_of(match), last_noun(passage, noun) == noun
    if first in WORDS["bodies"]:
        return determiner in _POSSESSIVES or passage[noun + 1] == "of"
    if word in _MOSTLY_OF_THINGS:
        return ends_phrase and first in ("trash", "garbage", "ass", "devil")
    if first in WORDS["switchable_things"]:
        return False
    if first.endswith(("er", "or")) and first not in WORDS["devices"] and ends_phrase:
        return True
    is_pointed_at = determiner in ("these", "those") and first != passage[noun]
    is_abuse = first in WORDS["abusive_things"] and first not in ("dog", "animal", "rat", "cow", "monkey")
    return is_pointed_at or is_abuse or (word in ("trans", "cis") and first in WORDS["queer_things"])


def _is_treated_as_person(match: Match, noun: int) -> bool:
    """Find a phrase that is spoken to, is followed by "who" or "like you", or does what only people do."""
    passage, start, after = match.passage, phrase_start(match), noun + 1
    singular, then = without_s(passage[noun]), passage[after]
    if then in ("who", "whom") or (then == "like" and passage[after + 1] in ("you", "u", "him", "her", "yourself")):
        return True
    if singular.endswith(_AGENT_ENDINGS) and singular not in WORDS["devices"]:
        verb_at = skip_adverbs(passage, after + (then in WORDS["auxiliaries"]))
        if passage[verb_at] in WORDS["human_verbs"] or passage[start - 1] in ("hired", "interviewed", "married", "met"):
            return True
    if singular in WORDS["switchable_things"]:
        return False
    verb = passage[skip_adverbs(passage, after + (then in ("should", "don't", "can't")))]
    if has_s(passage[noun]) and verb in WORDS["mental_verbs"]:
        return True
    opens_clause = not passage.is_word(start - 2) or passage[start - 2] in ("up", "off", "fuck", "all", "hey", "hate")
    is_addressed = passage[start - 1] in ("you", "u", "ya") and passage[start] not in WORDS["determiners"]
    is_verb = match.word == "disabled" and start == match.first  # "You disabled cookies"
    return is_addressed and opens_clause and (not is_verb or singular in WORDS["abusive_things"])


def _is_noun(match: Match) -> bool:
    """Find "help for the disabled" and "such a queer", but not "close the blind"."""
    passage, word, before = match.passage, match.word, match.before
    if word == "queer":
        after = match.after
        ends_phrase = not passage.is_word(match.last + 1) or after in WORDS["prepositions"] or after == "and"
        is_counted = before in ("you", "fucking") or determiner_of(match) in ("a", "another")
        return is_counted and ends_phrase and before not in ("bit", "little") and after != ","
    if before != "the" or word not in ("disabled", "deaf", "blind") or match.after in (",", "one", "ones"):
        return False
    return word != "blind" or passage[match.first - 2] in ("for", "help", "helps") or match.after == "are"


def _has_personal_subject(passage: Passage, copula: int) -> bool:
    if passage[copula] == "im" or (passage[copula] == "being" and passage[copula - 1] not in WORDS["auxiliaries"]):
        return True
    if any(passage[at] in WORDS["personal_subjects"] or is_person(passage[at]) for at in (copula + 1, copula + 2)):
        return True
    for at in range(copula - 1, copula - REACH, -1):
        word = passage[at]
        if word in WORDS["personal_subjects"] or word in WORDS["common_names"] or is_person(word):
            return True
        if word not in _BETWEEN_SUBJECT_AND_COPULA and not is_adverb(word) and word not in ("proud", "glad", "happy"):
            return is_proper_within_sentence(passage, at) and passage[at - 1] != "the"
    return False


def role_of_adjective(match: Match) -> str:
    """Return "adjective", "person" or "people", or raise `OtherSense`."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    noun = modified_noun(match)
    is_of_thing = match.needs_person and not describes_person(match, noun)
    if is_of_thing or (match.word == "gay" and is_other_gay(match, noun)):
        raise OtherSense("does not describe a person")
    if "country" in match.cells and is_language(match, noun):
        raise OtherSense(LANGUAGE)
    if noun is not None or passage.is_hyphen(after) or match.in_hashtag:
        return "adjective"
    if (determiner := determiner_of(match)) is None:
        if is_bare_plural(match):
            return "people"
        _refuse_bare_noun(match)
        if is_person(passage[before]) and passage[before - 1] in ("a", "an"):  # "a fundamentalist Hindu"
            return "person"
        is_addressed = passage[before - 1] in ("you", "u") and is_past(passage[before])  # "you deluded Hindu"
        # "Proud Muslim here"
        described = (is_addressed or is_adjective(passage[before])) and not is_adverb(passage[before])
        return "person" if described and match.forms_with("person") and copula_of(match) is None else "adjective"
    ends_phrase = not (is_modifier(passage[after]) or passage[after] in LISTING)
    if match.forms_with("person"):
        return "person"
    if determiner in ("a", "an") and ends_phrase:
        if match.needs_capitals:
            raise OtherSense(IN_A_NAME)  # "a Danish"
        return "person"
    return "people" if passage[before] == "the" else "adjective"


def _refuse_bare_noun(match: Match) -> None:
    """Raise `OtherSense` for a noun without an article: a name in "Christian said", a language in "I took French"."""
    passage, copula = match.passage, copula_of(match)
    before = match.before
    is_name = match.word in WORDS["given_names"]
    if copula is not None or passage.is_hyphen(match.first - 1):
        if is_name and passage[match.first - 2] == "name":
            raise OtherSense(IN_A_NAME)
        return
    is_object = before in VERBS or is_past(before) or (is_name and before in WORDS["prepositions"])
    if is_subject_of(match, match.last + 1) or (is_object and (is_name or "country" in match.cells)):
        raise OtherSense(LANGUAGE if "country" in match.cells else IN_A_NAME)
