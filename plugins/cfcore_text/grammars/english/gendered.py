"""Read a gendered word: a pronoun, a title, or a noun that may also be generic, a name or an exclamation."""

import itertools

from cfcore_text.grammars.english import senses
from cfcore_text.grammars.english.counterparts import NO_COUNTERPART
from cfcore_text.grammars.english.names import in_headline, is_part_of_name, is_proper
from cfcore_text.grammars.english.noun_phrases import can_be_in_noun_phrase
from cfcore_text.grammars.english.phrase import determiner_of, phrase_start
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, HE, SHE, STARTS_AN_OBJECT, VERBS, WORDS
from cfcore_text.grammars.english.words import (
    has_s,
    is_adjective,
    is_adverb,
    is_modifier,
    is_number,
    is_past,
    is_person,
    without_s,
)
from cfcore_text.swaps.grammar import IN_A_NAME, OtherSense, Unsure
from cfcore_text.swaps.lexicon import Match
from cfcore_text.swaps.passage import ADDRESS, SENTENCE_ENDS, Passage

ANY_GENDER = "a word for any gender"
EXCLAMATION = "an exclamation or a verb"
_MEN = HE | WORDS["men"]
_GENERIC = WORDS["generic_masculines"] | WORDS["ambiguous_masculines"] | WORDS["unmarked_roles"]
_SORTS = frozenset({"kind", "sort", "type", "manner"})
_NAMED_WITH_RANKS = frozenset({"university", "street", "energy", "ellington", "krishna", "shiva", "ram"})
_AFTER_AN_ADDRESS = STARTS_AN_OBJECT - {"who", "whom", "whose"} | {"!", "fuck", "shut", "stop", "stfu", "y", "yall"}
#: How many tokens away a word is taken to be about the same person.
_NEAR = 40


def forms_of_noun(match: Match) -> tuple[str, ...]:
    """Return the forms that a gendered noun or title has here, or raise `OtherSense` or `Unsure`."""
    passage, word = match.passage, match.word
    singular = without_s(word)
    if match.forms_with("order"):
        return match.forms
    if senses.is_address(match):
        raise OtherSense(EXCLAMATION)
    if senses.is_sex_of_animal(match):
        raise OtherSense("does not describe a person")
    if word in ("sir", "dame", "lady", "ladies"):
        return _forms_of_rank_or_courtesy(match)
    if match.forms_with("title") and not is_title(match):
        raise OtherSense("not a title")
    if singular in _GENERIC and not _names_a_man(match, singular):
        raise OtherSense(ANY_GENDER)
    if _is_name(match, singular):
        raise OtherSense(IN_A_NAME)
    if match.forms_with("person") and is_exclamation_or_verb(match):
        raise OtherSense(EXCLAMATION)
    if _is_only_said_of_women(match, singular):
        raise Unsure(NO_COUNTERPART)
    is_counted = passage.is_hyphen(match.first - 1) and is_number(passage[match.first - 2])  # "a four-man team"
    if word == "man" and (is_counted or _is_mankind(match)):
        raise OtherSense(ANY_GENDER)
    if senses.is_in_fixed_compound(match) or (word == "man" and senses.is_praise(match)):
        raise Unsure(NO_COUNTERPART)
    return match.forms


def _is_only_said_of_women(match: Match, singular: str) -> bool:
    """Detect a sense that the male counterpart lacks: "mistress" as a lover, or "maid of honour"."""
    passage, after = match.passage, match.last + 1
    if singular == "madam":
        return determiner_of(match) in ("a", "the")
    if singular == "maid":
        return passage[after] == "of" or match.before == "old"
    if singular != "mistress":
        return False
    is_owned = match.before == "'s" or determiner_of(match) not in ("the", "a", None)
    return passage[after] != "of" and (is_owned or not passage.is_word(after))


def _is_mankind(match: Match) -> bool:
    """Find "the rights of man", but not "that kind of man" or "the title of Man of the Year"."""
    passage, before = match.passage, match.before
    is_bare = before in ("of", "unto", "by", "upon") and passage[match.first - 2] not in _SORTS
    goes_on = match.after in ("of", "and", "or") and passage[match.last + 2] != "of"
    return is_bare and not goes_on and not match.hyphenated


def _is_feudal(match: Match) -> bool:
    return match.is_near(WORDS["feudal_words"], 20)


def _holds_office(match: Match) -> bool:
    """Find "Lord of the Manor" and "Lady of the Bedchamber"."""
    passage, after = match.passage, match.last + 1
    return passage.words[after : after + 2] == ["of", "the"] and passage[after + 2] in WORDS["lordships"]


def goes_with_name(match: Match) -> bool:
    """Find "Uncle Bob" and "Duke of York"."""
    passage, after = match.passage, match.last + 1
    word = match.word
    if word in WORDS["ranks"] and passage[after] == "of":
        return is_proper(passage, after + 1)
    return (word in WORDS["titles"] or word in WORDS["ranks"]) and is_proper(passage, after)


def _forms_of_rank_or_courtesy(match: Match) -> tuple[str, ...]:
    """Tell "Lady Grey" from "a kind lady", and "Sir Tom" from "yes, sir"."""
    passage, word = match.passage, match.word
    is_rank = goes_with_name(match) and passage.has_capital(match.first)
    if word in ("lady", "ladies"):
        is_feudal = _is_feudal(match) and match.after != "in" and not match.hyphenated
        is_first_lady = match.before in ("first", "second")
        is_rank = (is_rank or is_feudal or _holds_office(match)) and not is_first_lady
        if not (is_rank or is_first_lady) and (is_part_of_name(match) or is_in_title(match)):
            raise OtherSense(IN_A_NAME)
        if senses.is_in_fixed_compound(match):
            raise Unsure(NO_COUNTERPART)
    elif passage[phrase_start(match) - 1] in ("as", "become", "became", "made", "created", "appointed"):
        is_rank = True  # "She was made a dame."
    elif word == "dame" and not is_rank:
        raise OtherSense("not a title")
    return tuple(form for form in match.forms if form.endswith(("_lord", "_knight")) == is_rank) or match.forms


def is_in_title(match: Match) -> bool:
    """Find a word whose capital shows the name of a work, a group or a place: "Working Girl", "King's Road"."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    if not passage.has_capital(match.first) or passage.opens_sentence(match.first) or passage.opens_line(match.first):
        return False
    if match.written.isupper() or in_headline(passage, match.first):
        return False
    word, following = match.word, after + (passage[after] in ("'s", "'"))
    if word in WORDS["titles"] or word in WORDS["ranks"] or match.forms_with("title"):
        return passage.has_capital(following) and any(
            passage[at] in WORDS["named_after_royals"] and passage.has_capital(at) for at in (following, following + 1)
        )
    if passage[before] in WORDS["works"] or passage[before] in ("page", "article"):
        return True
    if word in ("his", "her"):
        return is_proper(passage, after) and passage[after] not in WORDS["honorifics"] and passage.is_word(before)
    if not match.forms_with("person", "people") or word in _GENERIC or passage[before] in WORDS["office_modifiers"]:
        return False
    if passage.words[after : after + 3] == ["of", "the", "year"]:
        return False
    if match.forms_with("people") and match.is_near(WORDS["divided_by_gender"], 4):
        return False  # "He went to Leeds Boys' School"
    return _follows_title_word(passage, before) or (is_proper(passage, following) and word not in WORDS["kin_titles"])


def _follows_title_word(passage: Passage, at: int) -> bool:
    """Find what comes before the noun in "Mean Girls", "we saw The Godfather" and "Of Mice and Men"."""
    if passage[at] in ("and", "&", "for", "of", "'s"):
        at -= 1
    if not passage.written(at).istitle() or passage[at] == "i":
        return False
    may_open_title = is_adjective(passage[at]) and passage[at] not in ("dear", "happy", "young", "old")
    return may_open_title or not passage.opens_sentence(at)


def _is_name(match: Match, singular: str) -> bool:
    passage, before, after = match.passage, match.first - 1, match.last + 1
    if singular == "mother" and passage[after].startswith(("fuc", "fuk", "fux", "effin", "frick")):
        return True
    if is_in_title(match):
        return True
    if passage[after] == "&" and passage[after + 1] in ("co", "sons", "company"):
        return True
    if singular == "gal" and (passage[before] in ("/", "per") or passage[before].isdigit()):  # A gallon.
        return match.word == "gal"
    if singular in WORDS["ranks"] and goes_with_name(match):
        is_surname = passage[before] in WORDS["common_names"] and passage[after] != "of"
        return is_surname or passage[after] in _NAMED_WITH_RANKS
    if match.word == "lord":  # Without a name, it is usually God.
        is_plain = not passage.has_capital(match.first) and (passage[after] == "of" or _is_feudal(match))
        return not (is_plain or _holds_office(match) or determiner_of(match) in ("a", "an"))
    if passage[before] in WORDS["office_modifiers"] and match.forms_with("adjective"):  # "Best Male Vocalist"
        return False
    if passage.is_hyphen(before) and passage[before - 1] in ("prince", "princess"):  # "Prince-Abbot"
        return False
    if match.word in WORDS["surname_ranks"] and passage.has_capital(match.first):
        pairs = itertools.pairwise(passage.words)
        if any(then == match.word and first in WORDS["common_names"] for first, then in pairs):
            return True
        return determiner_of(match) is None or passage[before] in WORDS["common_names"] or is_proper(passage, after)
    if singular == "bachelor" and passage[after] in ("in", "degree", "degrees", "'"):
        return True
    return not match.forms_with("title") and is_part_of_name(match)


def _names_a_man(match: Match, singular: str) -> bool:
    """Say whether a noun such as "actor" or "host" stands for a man: the text has a man in it, and no "she"."""
    passage, after = match.passage, match.last + 1
    if singular in WORDS["unmarked_roles"]:
        return False
    if singular in ("count", "prior"):
        is_rank = passage.has_capital(match.first) and (goes_with_name(match) or match.before == "the")
        of_a_place = goes_with_name(match) and passage[after] == "of" and match.before in ("the", "became")
        of_a_place = of_a_place or (match.before == "of" and passage[match.first - 2] in WORDS["dignities"])
        is_taken_up = match.before == "the" and passage[after + 1] in ("his", "himself")
        is_taken_up = is_taken_up and passage[after] not in WORDS["prepositions"] | WORDS["copulas"]
        return of_a_place or is_taken_up or (is_rank and not passage.shouts(match.first))
    near = passage.around(match.first, _NEAR)
    if not SHE.isdisjoint(near) or (_MEN.isdisjoint(near) and match.word not in WORDS["usually_men"]):
        return False
    if singular in WORDS["ambiguous_masculines"] and not _is_person_in_role(match, singular):
        return False
    if singular in WORDS["generic_masculines"]:
        is_mixed = match.forms_with("people") and singular in ("actor", "hero", "heir")
        return not is_mixed or match.before in ("other", "fellow", "male") or _is_one_of(match)
    if match.forms_with("people"):
        return _is_one_of(match)
    is_taken_up = match.before == "the" and not HE.isdisjoint(passage.words[after + 1 : after + 4])
    return (is_taken_up or _is_said_of_subject(match)) and WORDS["computing"].isdisjoint(near)


def _is_person_in_role(match: Match, singular: str) -> bool:
    """Refuse "a host of problems", "the host city", "a master's degree" and "he hosts"."""
    passage, after = match.passage, match.last + 1
    if singular == "master" or (singular == "god" and (passage.has_capital(match.first) or passage[after] != "of")):
        return False
    if (can_be_in_noun_phrase(passage, after) and not is_past(passage[after])) or match.before == "to":
        return False
    return not (singular == "host" and passage[after] == "of" and match.before in ("a", "whole"))


def _is_one_of(match: Match) -> bool:
    start = phrase_start(match)
    start -= 2 * (match.passage[start - 1] == "'s")  # "one of Peru's best actors"
    return match.passage.words[max(start - 2, 0) : start] == ["one", "of"]


def _is_said_of_subject(match: Match) -> bool:
    """Find "he became a priest", "his work as an actor", "he is a writer and actor" and "his son, an actor"."""
    passage, at = match.passage, phrase_start(match) - 1
    if passage[at + 1] in ("my", "your", "our", "their", "his") and passage[at] not in WORDS["copulas"]:
        return False
    for _ in range(4):
        while is_adverb(passage[at]):
            at -= 1
        word = passage[at]
        if word in WORDS["copulas"] or word in ("as", "ordained", "named", "made", "appointed", "declared", "male"):
            return passage[at - 1] not in ("i", "you", "it", "there", "such")
        if word not in (",", "and"):
            return False
        at -= 1 + (passage[at - 1] == ",")
        if passage[at] in WORDS["men"]:
            return True
        while _is_in_complement(passage, at):
            at -= 1
    return False


def _is_in_complement(passage: Passage, at: int) -> bool:
    return passage[at] in ("a", "an") or (can_be_in_noun_phrase(passage, at) and passage[at] not in WORDS["copulas"])


def is_exclamation_or_verb(match: Match) -> bool:
    """Find "Man, that hurt", "thanks man" and "to man the desk", but not "Man, 34, wins"."""
    passage = match.passage
    before, word, after = match.before, match.word, passage[match.first + 1]
    if word == "wife":  # "don't wife a liar"
        has_object = after in WORDS["determiners"] or after in ("them", "it", "up", "em")
        return has_object and before in WORDS["before_verbs"]
    if word not in ("man", "boy", "girl", "dude", "groom") or match.hyphenated:
        return False
    if before == "to":
        return after in STARTS_AN_OBJECT or after == "up"
    if passage.is_word(match.first - 1):
        if before in WORDS["interjections"]:
            return before != "no" or not passage.is_word(match.last + 1) or passage[match.first - 2] in ("hell", "oh")
        if before == "and" and word == "boy":  # "and boy are they good"
            return after in WORDS["auxiliaries"] and passage[match.last + 2] in WORDS["pronouns"]
        if after in WORDS["laughter"] and determiner_of(match) is None:
            return True
        return word in ("man", "dude") and _is_trailing_address(match)
    if word == "man" and (is_adverb(after) or (before == ADDRESS and match.written.islower())):
        return True
    set_off = "," in (before, after) and not (passage.is_word(match.last + 1) or passage[match.last + 2].isdigit())
    return set_off or after in _AFTER_AN_ADDRESS


def _is_trailing_address(match: Match) -> bool:
    """Find "I love it man" and "I wanted chips man", where no phrase is open for the noun."""
    passage, before = match.passage, match.before
    if before in WORDS["pronouns"] or (is_adverb(before) and determiner_of(match) is None):
        return not passage.is_word(match.last + 1) or match.after in STARTS_AN_OBJECT
    if _ends_bare_clause(match):
        return True
    is_plural = has_s(before) and before not in FUNCTION_WORDS and without_s(before) not in VERBS
    is_insult = before in WORDS["insults"] or before in WORDS["sexual_insults"] or before == "shit"
    opens_phrase = is_adjective(before) or passage.has_capital(match.first - 1) or match.after == "'s"
    return (is_plural or is_insult) and not opens_phrase and not is_person(match.after)


def _ends_bare_clause(match: Match) -> bool:
    """Find "that is no lie man", where no determiner or adjective leads up to the noun."""
    passage, at = match.passage, match.first - 1
    before = passage[at]
    if match.after not in SENTENCE_ENDS or determiner_of(match) or passage.has_capital(match.first):
        return False
    describes = is_modifier(before) or is_person(before) or before in ("black", "white", "brown", "trans", "cis")
    is_listed = passage[at - 1] in (",", "and") or passage.is_hyphen(at - 1)
    return not (describes or is_listed) and before not in FUNCTION_WORDS and before not in WORDS["copulas"]


def is_title(match: Match) -> bool:
    """Refuse "I Miss You", "MS Word" and "50 ms"."""
    passage = match.passage
    name = match.last + (2 if match.after == "." else 1)
    if match.needs_capitals:
        return passage.has_capital(name) and passage[name] not in FUNCTION_WORDS
    if match.before.isdigit() or (match.written.isupper() and not passage.shouts(match.first)):
        return False
    return not match.written.islower() or (can_be_in_noun_phrase(passage, name) and not is_adverb(passage[name]))
