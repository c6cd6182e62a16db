"""Find a nation's word in another sense: a language, or the fixed name of a dish, a breed, an event or a body."""

from cfcore_text.grammars.english.given_names import is_figure
from cfcore_text.grammars.english.names import is_proper, is_proper_within_sentence
from cfcore_text.grammars.english.noun_phrases import nouns_from
from cfcore_text.grammars.english.phrase import copula_of, determiner_of, fills_field, is_subject_of
from cfcore_text.grammars.english.vocabulary import LISTING, REACH, TIME_WORDS, WORDS
from cfcore_text.grammars.english.words import has_nationality, is_adjective, is_national, is_person, without_s
from cfcore_text.swaps.lexicon import Match


def is_fixed_name(match: Match) -> bool:
    """Find "Greek salad", "Bank of England", "Anglo-Irish" and "Lyon, France"."""
    passage, before, after = match.passage, match.first - 1, match.last + 1
    prefix = passage[before - 1]
    if passage.is_hyphen(before) and (prefix in WORDS["compound_prefixes"] or (len(prefix) > 4 and prefix[-1] == "o")):
        return not match.other_at(before - 1)
    noun = after + (passage[after] in WORDS["kind_adjectives"] or passage.is_hyphen(after))
    if match.forms_with("adjective", "country") and without_s(passage[noun]) in WORDS["named_things"]:
        # "Irish war veterans" are people, and in "Spain rolls on" the word is a verb.
        is_event = passage[noun] in ("war", "empire", "revolution", "genocide", "famine")
        if (match.forms_with("adjective") or is_event) and not is_person(passage[noun + 1]):
            return True
    if match.forms_with("people") and passage[after] in ("for", "against") and not passage.shouts(after):
        return passage.has_capital(after + 1) and is_proper(passage, after + 2)  # "Canadians for Clean Water"
    if not match.forms_with("country"):
        other = match.other_at(after)
        return bool(match.forms_with("adjective") and other and other.forms_with("country"))  # "French Morocco"
    is_branch = passage[before] in WORDS["brands"]  # "BBC America"
    if passage[before].isdigit() and passage[before - 1] == "the" and not passage.is_word(after):
        return True  # "the 1984 U.S.", where the rest of an event's name is cut off
    return is_branch or _ends_name_of_body(match) or _ends_address(match) or _is_other_place(match)


def _ends_name_of_body(match: Match) -> bool:
    passage = match.passage
    joint = match.first - (2 if match.before == "the" else 1)
    if passage[joint] not in ("of", "for"):
        return False
    head = passage[joint - 1]
    if head in WORDS["institutions"]:
        return passage[joint] == "of" and (head not in ("state", "times") or passage.has_capital(joint - 1))
    if is_national(head) and all(is_proper(passage, joint - step) for step in (1, 2)):  # "the High Court of Kenya"
        return not is_person(head)
    is_titled = is_proper_within_sentence(passage, joint - 1) and passage.is_word(joint - 2)
    return is_titled and not _is_person_or_body(head) and not match.other_at(joint - 1)


def _is_person_or_body(word: str) -> bool:
    return has_nationality(word) or word in WORDS["officials"]


def _ends_address(match: Match) -> bool:
    """Detect a country after one of its towns, as in "Lyon, France". A list of countries does not count."""
    passage, town = match.passage, match.first - 2
    if passage[town + 1] == "in" and passage[town - 1] in ("from", "in", "near", "to"):  # "to Lyon in France"
        is_no_town = passage[town] in WORDS["common_names"] or _is_person_or_body(passage[town])
        return is_proper(passage, town) and not is_no_town and not match.other_at(town)
    if passage[town + 1] != "," or not is_proper_within_sentence(passage, town):
        return False
    if any((other := match.other_at(at)) and other.last == town for at in range(town - 2, town + 1)):
        return False
    after = match.last + 1
    in_list = passage[after] in LISTING and any(match.other_at(after + step) for step in (1, 2))
    return not in_list and not is_subject_of(match, after) and passage[town] not in TIME_WORDS


def _is_other_place(match: Match) -> bool:
    """Detect Georgia as the American state, and Israel as that of the Bible."""
    if match.word == "georgia":
        signs = {"country", "nation", "tbilisi", "caucasus", "russia", "armenia", "azerbaijan", "ukraine", "turkey"}
        return signs.isdisjoint(match.passage.around(match.first, 30))
    return match.word == "israel" and is_figure(match, "scripture")


def is_bare_plural(match: Match) -> bool:
    """Find "Chinese are welcome"."""
    passage = match.passage
    is_own_plural = passage[match.last].endswith(("ese", "ss")) and match.before not in LISTING
    is_counted = match.before.isdigit() and not passage.is_word(match.last + 1)
    return is_own_plural and (is_counted or match.after in ("are", "were", "aren't", "have", "don't"))


def is_language(match: Match, noun: int | None) -> bool:
    """Say whether an adjective names a language. `noun` is the place of the noun that it describes."""
    passage = match.passage
    is_joined = passage.is_hyphen(match.last + 1) or match.after == '"'
    following = without_s(passage[match.last + 1 + is_joined])
    if following in ("language", "speaking", "speaker") or match.after == "english":
        return True
    if passage[match.last] not in WORDS["languages"]:  # "It is a snitch in American."
        return noun is None and match.before == "in" and not passage.is_word(match.last + 1)
    if fills_field(match) or is_bare_plural(match) or (following == "name" and determiner_of(match) in ("a", "an")):
        return False
    if match.hyphenated and "to" in (following, passage[match.first - 2]):  # "Dutch-to-English"
        return True
    if following in WORDS["language_nouns"] or _follows_language_verb(match, noun):
        return True
    if noun is not None:
        nouns = nouns_from(passage, noun)
        if without_s(nouns[-1] if len(nouns) == 2 else nouns[0]) in WORDS["language_nouns"]:
            return not is_person(nouns[0])
        return passage[match.last] == "english" and not any(map(has_nationality, nouns))
    if match.hyphenated or match.in_hashtag:
        return passage[match.last] == "english" and passage[match.first - 2] not in ("anti", "pro", "half")
    return _is_language_alone(match)


def _follows_language_verb(match: Match, noun: int | None) -> bool:
    passage = match.passage
    for at in range(match.first - 1, match.first - REACH, -1):
        word = passage[at]
        if word in WORDS["language_verbs"]:
            return noun is None or word.startswith(("speak", "spoke"))
        if not (word in (*LISTING, "some", "no", "any", "both") or is_adjective(word) or passage.has_capital(at)):
            break
    return False


def _is_language_alone(match: Match) -> bool:
    """Say whether an adjective without a noun is a language. It means people in "a German" or "she is Welsh"."""
    passage, determiner = match.passage, determiner_of(match)
    before = match.before
    if before in ("my", "your", "his", "her", "our", "their", "some", "original"):
        return True
    if determiner == "the" and passage[match.last] == "english":
        return passage[match.first - 2] in ("in", "from", "into") or passage[match.first - 2] in WORDS["language_verbs"]
    if determiner is not None or before in ("half", "part", "proud", "ur", "u", "you"):
        return False
    copula = copula_of(match)
    if copula is None:
        return not is_adjective(before) or before in ("good", "bad", "perfect", "poor", "simple", "proper", "old")
    subject = passage[copula - 1]
    return subject in ("it", "this", "that", "which", "language") or without_s(subject) in WORDS["language_nouns"]
