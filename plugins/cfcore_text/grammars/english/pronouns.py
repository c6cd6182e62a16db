"""Decide the grammatical role of "her" and "his": "I saw her" or "her bike", "his bike" or "it is his"."""

from cfcore_text.grammars.english.noun_phrases import can_be_in_noun_phrase, first_noun, last_noun, opens_time_phrase
from cfcore_text.grammars.english.senses import is_chat
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, STARTS_AN_OBJECT, VERBS, WORDS
from cfcore_text.grammars.english.words import (
    has_s,
    is_adjective,
    is_adverb,
    is_gerund,
    is_number,
    is_past,
    is_person,
    without_s,
)
from cfcore_text.swaps.passage import ADDRESS, OPENERS, Passage

_TAKES_TWO_OBJECTS = WORDS["giving"] | WORDS["sending"]


def his_is_determiner(passage: Passage, at: int) -> bool:
    after = _next_word(passage, at)
    word = passage[after]
    if passage.is_hyphen(after) or passage.is_hyphen(after + 1):
        return True
    if word == "while" and passage[at - 1] == "worth":
        return True
    if word in ("and", "or", "/", "&"):  # "his and Ann's house"
        return passage[after + 1] in ("her", "my", "your", "our", "their") or passage[after + 2] == "'s"
    if word == "every" or word in WORDS["degree_adverbs"] or word in ("inside", "outside", "near", "off", "down"):
        return can_be_in_noun_phrase(passage, after + 1) or word == "then"
    if passage[at - 1] == "of" and is_past(word):  # "a friend of his called"
        return first_noun(passage, after) is not None
    return word in ("$", "#", ADDRESS) or can_be_in_noun_phrase(passage, after)


def her_is_determiner(passage: Passage, at: int) -> bool:
    verb, after = passage[at - 1], _next_word(passage, at)
    word = passage[after]
    if passage.opens_sentence(at) and passage.has_capital(at) and word not in ("", ".", ",", "?", "!", "and", "or"):
        return True
    if _ends_clause(passage, at):
        return False
    if passage.opens_line(after) and passage.has_capital(after):
        return _cannot_take_object(passage, at - 1)
    if word == "$" or (word == "#" and passage[after + 1].isdigit()) or (after > at + 1 and passage.has_capital(after)):
        return verb not in _TAKES_TWO_OBJECTS | WORDS["naming"]
    opens_compound = passage.is_hyphen(after + 1) and passage[after + 2] not in ("to", "on")
    if word == "own" or passage.is_hyphen(after) or opens_compound:
        return True
    if (settled := _by_next_word(passage, verb, after)) is not None:
        return settled
    if not can_be_in_noun_phrase(passage, after):
        return False
    noun = first_noun(passage, after)
    if noun is None:  # Only adjectives and adverbs follow: "made her happy", but "for her good".
        return is_adjective(word) and not is_adverb(word) and _cannot_take_object(passage, at - 1)
    if _is_verb_after(passage, verb, after):
        return False
    return not _is_second_object(passage, verb, after, last_noun(passage, noun))


def _ends_clause(passage: Passage, at: int) -> bool:
    """Find an object before a link, a quotation or a clause that runs on: "I like her cause she is kind"."""
    verb, word, then = passage[at - 1], passage[at + 1], passage[at + 2]
    if word == "url":
        return then in ("", "url", "rt", "#", "\u201d", ADDRESS)
    if word in ("cause", "cus", "cuz", "coz", "bc", "cos"):
        return word != "cause" or then in WORDS["personal_subjects"]
    if word in ("wit", "w", "n"):
        return word != "wit" or then in STARTS_AN_OBJECT
    if word in ("then", "now"):
        return then in VERBS
    if word == "everyday":
        return not can_be_in_noun_phrase(passage, at + 2)
    if word in OPENERS:
        return verb in WORDS["naming"] or verb in ("tell", "tells", "told", "text", "texted")
    if verb in WORDS["ordering"] and word in VERBS:
        return then in STARTS_AN_OBJECT or (verb.startswith("t") and not can_be_in_noun_phrase(passage, at + 2))
    return False


def has_unclear_role(passage: Passage, at: int) -> bool:
    """Find "what is his @" and "they called her trash", and in a post "I want her texting friends"."""
    verb, word, then = passage[at - 1], passage[at + 1], passage[at + 2]
    if word == "@" or (passage.is_hyphen(at + 1) and then.isdigit()):
        return True
    if passage[at] != "her" or not passage.is_word(at + 1):
        return False
    if verb in WORDS["naming"]:
        return word in WORDS["insults"] or word in ("trash", "garbage") or (is_adjective(word) and is_chat(passage))
    if word in ("shit", "stuff") and verb in _TAKES_TWO_OBJECTS and is_chat(passage):
        return True
    if verb in WORDS["keeping"] or verb in WORDS["ordering"]:
        acts = is_gerund(word) or (word.endswith("in") and len(word) > 5)
        has_object = then in ("me", "you", "u", "ya", "my", "your") and not is_person(word) and word not in VERBS
        return (acts or has_object) and can_be_in_noun_phrase(passage, at + 1) and is_chat(passage)
    return verb == "to" and is_adjective(word) and first_noun(passage, at + 1) is None and is_chat(passage)


def precedes_truncated_word(passage: Passage, at: int) -> bool:
    """Say whether the next word is cut off, as at the end of a post that was too long."""
    return _trails_off(passage, at + 2) and len(passage[at + 1]) < 3


def is_truncated_word(passage: Passage, at: int) -> bool:
    """Detect a pronoun that may be the start of a longer word: "he" for "here" at the end of a truncated post."""
    return passage[at] in ("he", "her", "his") and _trails_off(passage, at + 1) and is_chat(passage)


def _trails_off(passage: Passage, at: int) -> bool:
    return passage[at] == "\N{HORIZONTAL ELLIPSIS}" and not passage[at + 1]


def _next_word(passage: Passage, at: int) -> int:
    """Look through a quotation mark or a bracket that opens on a word."""
    opens = passage[at + 1] in OPENERS and not passage.touches(at) and passage.touches(at + 1)
    return at + 2 if opens and passage[at + 1] != "(" else at + 1


def _cannot_take_object(passage: Passage, at: int) -> bool:
    return not passage.is_word(at) or passage[at] in FUNCTION_WORDS - {"had", "have", "has", "like"}


def _by_next_word(passage: Passage, verb: str, after: int) -> bool | None:
    """Say whether "her" is a determiner before a word such as "back" or "home". Return None for other words."""
    no_verb = _cannot_take_object(passage, after - 2)
    then = passage[after + 1]
    if passage[after] == "right" and then == "to" and passage[after + 2] in VERBS:
        return True
    if opens_time_phrase(passage, after):  # "on her last day", "her Monday class"
        if verb == "on" and can_be_in_noun_phrase(passage, after + 2):  # "on her two day trip"
            return True
        noun = first_noun(passage, after + 1)
        names_a_day = passage[after] in WORDS["times"] and noun is not None and passage[noun] not in WORDS["times"]
        return names_a_day or (no_verb and passage[after + 2] in ("in", "at", "on", "as"))
    match passage[after]:
        case "back":
            return verb in WORDS["hurting"] or (no_verb and verb != "for") or then in ("pocket", "door")
        case "home":
            return verb not in WORDS["moving"] or then in ("town", "country", "phone", "number", "address")
        case "every":
            return then not in WORDS["times"] and then not in ("single", "other", "once", "now", "so")
        case "right" | "first" | "next" | "last" | "straight" | "past" if not no_verb:
            if passage[after] == "right" and then == "to":
                return passage[after + 2] not in WORDS["determiners"]
            if passage[after] == "past":
                return then not in WORDS["determiners"]
            return can_be_in_noun_phrase(passage, after + 1) and not is_adverb(then) and then not in ("back", "home")
        case "wrong" | "justice" | "harm" if verb in ("do", "does", "did", "done", "doing"):
            return False
        case "first" | "1st" if then == "thing":
            return False
        case "while" if verb == "worth":
            return True
        case "all" | "half":
            return False
        case "will" | "might":
            return not (then in VERBS or then in ("be", "not", "have", "do") or is_adverb(then))
        case "more" | "much" | "less" if verb in _TAKES_TWO_OBJECTS | WORDS["causatives"]:
            return False
    return None


def _is_verb_after(passage: Passage, verb: str, after: int) -> bool:
    """Find "let her go", "saw her leave" and "kept her waiting"."""
    word, takes_object = passage[after], passage[after + 1] in STARTS_AN_OBJECT
    if word.endswith("in") and takes_object and (word[:-2] in VERBS or f"{word[:-2]}e" in VERBS):  # "her takin my seat"
        return True
    if is_gerund(word) or (word == "feeling" and verb in WORDS["keeping"]):
        governs = verb in WORDS["perceiving"] or verb in WORDS["keeping"]
        is_state = word in ("feeling", "looking") and is_adjective(passage[after + 1])
        is_done_by_her = word == "being" and verb in WORDS["prepositions"] and passage.is_word(after + 1)
        return takes_object or is_state or is_done_by_her or (governs and first_noun(passage, after + 1) is None)
    if verb in WORDS["causatives"]:
        # "Let her dog" cannot end a clause, so any word that ends one there is a verb.
        ends_let = verb.startswith("let") and (not passage.is_word(after + 1) or passage[after + 1] in ("to", "with"))
        return word in VERBS or ends_let or (takes_object and not is_person(word) and not verb.startswith("ma"))
    if verb in WORDS["perceiving"]:
        return word in VERBS and (word != "work" or takes_object)
    if has_s(word) and without_s(word) in VERBS:  # "Whoever knows her loves her."
        return passage[after + 1] in ("her", "him", "me", "us", "them") and has_s(verb)
    if verb in ("for", "of", "after", "before", "upon") and passage[after + 1] in (".", ","):  # "asked for her recall."
        return False
    return word in WORDS["verbs"] and not can_be_in_noun_phrase(passage, after + 1) and word != "leave"


def _is_second_object(passage: Passage, verb: str, first: int, last: int) -> bool:
    """Tell "gave her advice" from "gave her keys to Ann" and "told her mother"."""
    head, then = passage[last], passage[last + 1]
    if verb in WORDS["naming"]:
        is_award = then == "of" and passage[last + 2] == "the"  # "named her Woman of the Year"
        is_name = passage.has_capital(first) and not passage.caseless and (is_award or not is_person(head))
        return head == "names" or is_name
    if verb not in _TAKES_TWO_OBJECTS or then == "'s" or any(is_person(passage[at]) for at in range(first, last + 1)):
        return False
    recipient_follows = then == "to" and passage[last + 2] not in VERBS and passage[last + 2] not in ("do", "be")
    if recipient_follows or then in ("away", "up"):
        return head in ("access", "directions", "permission")
    if head in WORDS["gifts"] or is_number(passage[first]) or passage[first] in ("several", "numerous"):
        return True
    is_own = not WORDS["own_things"].isdisjoint((head, passage[first]))
    return verb in WORDS["giving"] and not is_own and then not in STARTS_AN_OBJECT
