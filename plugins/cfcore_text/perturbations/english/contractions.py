"""Write contractions, and write them out."""

import functools
import re
from collections.abc import Iterator

from cfcore import component
from cfcore_text.grammars.english.words import has_s, is_adjective, is_gerund, is_person
from cfcore_text.perturbations.english.base import EnglishPerturbation
from cfcore_text.perturbations.english.clitics import full_form
from cfcore_text.perturbations.english.sentences import Sentence
from cfcore_text.perturbations.english.verbs import PAST, PRESENT, VERBS, is_participle, is_perfect, is_plain
from cfcore_text.perturbations.english.vocabulary import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    HAVE,
    NEGATED,
    NOMINATIVES,
    SINGULAR,
    SUBJECTS,
    UNNEGATED,
    WORDS,
    is_adverb,
    is_content_word,
    with_not,
)
from cfcore_text.strings.edits import Edit

_CURLY = "\N{RIGHT SINGLE QUOTATION MARK}"
#: Each auxiliary's clitic, and the words that take it.
_CLITICS = {
    "am": ("'m", {"i"}),
    "are": ("'re", {"you", "we", "they"}),
    "is": ("'s", {"he", "she", "it", "that", "there", "here", "what", "who", "where", "how"}),
    "has": ("'s", {"he", "she", "it", "that", "there", "what", "who"}),
    "have": ("'ve", {"i", "you", "we", "they", "could", "should", "would", "might", "must"}),
    "had": ("'d", NOMINATIVES | {"you"}),
    "will": ("'ll", SUBJECTS),
    "would": ("'d", NOMINATIVES | {"you"}),
}
_BREAKS = frozenset(["", *',;:(["*-\N{EN DASH}\N{EM DASH}\N{LEFT DOUBLE QUOTATION MARK}'])
_ASKING = frozenset({"why", "how", "where", "when", "what"})


@component
class contract(EnglishPerturbation):
    """Write English contractions: "she is not" becomes "she isn't", and "I have seen" becomes "I've seen".

    Each contraction is one edit. An auxiliary stays whole at the end of a clause ("yes it is"), after a word that is
    not its subject ("the best of it is"), and as a main verb ("I have a phone"). The idea is CheckList's (Ribeiro et
    al., 2020).

    language: the language of the texts, which must be English. With None it is told from the texts.
    """

    label_from, label_to = "expanded", "contracted"

    def edits(self, sentence: Sentence) -> Iterator[Edit]:
        apostrophe, free = _apostrophe(sentence.text), 0  # A word is part of at most one contraction.
        for at, word in enumerate(sentence.words):
            if at < free:
                continue
            if _is_negative_question(sentence, at):
                new, last = f"{NEGATED[word]} {sentence[at + 1]}", at + 2
            else:
                new = _with_nt(sentence, at) or _with_clitic(sentence, at) or _lets(sentence, at) or ""
                last = at if word == "cannot" else at + 1
            if new and _is_unstressed(sentence, at, last):
                free = last + 1
                yield sentence.edit(at, last, new.replace("'", apostrophe))


@component
class expand_contractions(EnglishPerturbation):
    """Write English contractions out: "she's gone" becomes "she has gone", and "Don't you?" becomes "Do you not?".

    Each contraction is one edit. A possessive stays, and so does a contraction with two readings, as in "he's
    finished". The idea is CheckList's (Ribeiro et al., 2020).

    language: the language of the texts, which must be English. With None it is told from the texts.
    """

    label_from, label_to = "contracted", "expanded"

    def edits(self, sentence: Sentence) -> Iterator[Edit]:
        for at, word in enumerate(sentence.words):
            if "'" not in word or _is_in_title(sentence, at):
                continue
            if word in UNNEGATED or word == "ain't":
                yield from _without_nt(sentence, at)
            elif word == "let's":
                proposes = is_plain(sentence[sentence.after_adverbs(at)]) or sentence[at + 1] == "not"
                if proposes and sentence[at - 1] not in SINGULAR:
                    yield sentence.edit(at, at, "let us")
            elif verb := full_form(sentence, at):
                host = word.partition("'")[0]
                yield sentence.edit(at, at, f"{host} {verb}")


@functools.lru_cache(1)  # Each sentence of a text asks.
def _apostrophe(text: str) -> str:
    return _CURLY if "'" not in text and (_CURLY in text or "\N{LEFT DOUBLE QUOTATION MARK}" in text) else "'"


def _is_in_title(sentence: Sentence, at: int) -> bool:
    """Say whether a contraction has the capitals of a title. Those of "I'm Ann" are no sign of one."""
    if sentence[at].startswith("i'"):
        return at > 0 and sentence.is_name(at + 1) and (is_plain(sentence[at + 1]) or is_participle(sentence[at + 1]))
    return sentence.is_name(at) and sentence.is_name(at + 1)


def _is_unstressed(sentence: Sentence, first: int, last: int) -> bool:
    """Say whether words may merge: they are on one line, and capitals mark neither stress nor a title."""
    written = sentence.written(first, last)
    if not re.fullmatch(r"[\w ]+", written) or sentence.is_name(last):
        return False
    if written.isupper():
        return not any(sentence.written(at).islower() for at in (first - 1, last + 1) if sentence[at])
    return not any(len(word) > 1 and word.isupper() for word in written.split())


def _is_negative_question(sentence: Sentence, at: int) -> bool:
    """Find "Why did he not come?" and "It is good, is it not?"."""
    is_inverted = sentence[at] in NEGATED and sentence[at + 1] in SUBJECTS and sentence[at + 2] == "not"
    opens = sentence[at - 1] in ("", ",", "why") and sentence[at] not in ("might", "shall")
    return is_inverted and opens and sentence.is_question and sentence[at + 3] not in ("only", "to")


def _lets(sentence: Sentence, at: int) -> str | None:
    """Contract the proposal "Let us go", but not the request "Let us know what you think"."""
    if at or sentence.words[:2] != ["let", "us"] or not {"know", "you", "your", "please"}.isdisjoint(sentence.words):
        return None
    return "let's" if is_plain(sentence[sentence.after_adverbs(1)]) else None


def _with_nt(sentence: Sentence, at: int) -> str | None:
    word, before = sentence[at], sentence[at - 1]
    if word == "cannot":
        return None if sentence[at + 1] == "but" else "can't"
    if word not in NEGATED or word in ("might", "shall") or sentence[at + 1] != "not":
        return None
    following = sentence[at + 2]
    if before in ARTICLES - {"her"} or before in ("to", "free") or following in ("only", "merely", "to", "none"):
        return None  # "The will not to", "what to do not only", "x is not None".
    if word in HAVE and sentence.is_word(at + 2) and not is_participle(sentence[sentence.after_adverbs(at + 1)]):
        return None
    if word not in BE and (following in ARTICLES or is_gerund(following)):  # "What you do not the words."
        return None
    return None if following in SUBJECTS - {"it"} else NEGATED[word]


def _with_clitic(sentence: Sentence, at: int) -> str | None:
    host, verb = sentence[at], sentence[at + 1]
    clitic, hosts = _CLITICS.get(verb, ("", ()))
    if host not in hosts or _with_nt(sentence, at + 1):
        return None
    if host in ("where", "how"):
        fits = sentence.is_question and _follows_opener(sentence, at) and sentence.is_word(at + 3)
        return host + clitic if fits and sentence[at + 2] not in SUBJECTS - {"it"} | {"that"} else None
    if verb in HAVE:
        remains = sentence[at + 2] == "left" and not _opens_clause(sentence, at)  # "All I have left".
        fits = (is_perfect(sentence, at + 1) and not remains) or (verb, sentence[at + 2]) == ("had", "better")
    elif verb in BE:
        fits = _has_complement(sentence, at)
    else:
        following = sentence[sentence.after_adverbs(at + 1)]
        fits = is_plain(following) and (following != "like" or verb == "would" or _opens_clause(sentence, at))
    return host + clitic if fits and (host in AUXILIARIES or _is_subject(sentence, at)) else None


def _opens_clause(sentence: Sentence, at: int) -> bool:
    """Say whether a clause surely starts here, and no part of it has moved to the front."""
    before = sentence[at - 1]
    if before in VERBS["reporting"]:  # "I think it is", but not "whoever knows it is".
        speaker = at - 2
        while at - speaker < 5 and (is_adverb(sentence[speaker]) or sentence[speaker] in DO | {"don't", "to", "have"}):
            speaker -= 1
        return sentence[speaker] in NOMINATIVES and _follows_opener(sentence, speaker)
    return _follows_opener(sentence, at)


def _follows_opener(sentence: Sentence, at: int) -> bool:
    return sentence[at - 1] in _BREAKS or sentence[at - 1] in WORDS["clause_openers"]


def _is_subject(sentence: Sentence, at: int) -> bool:
    """Say whether a word is the whole subject of the auxiliary after it."""
    host, before, verb = sentence[at], sentence[at - 1], sentence[at + 1]
    if before in ("and", "or") and verb != "am" and sentence.is_word(at - 2):  # "Ann and I have", "here and there is".
        partner = sentence[at - 2]
        joins_nouns = partner in WORDS["pronouns"] - {"it"} or is_person(partner) or sentence.is_name(at - 2)
        if partner == "here" or at < 4 or (joins_nouns and not (before == "and" and verb in ("is", "has"))):
            return False
    if host == "i" and verb != "am" and sentence[at - 1] and _is_capitalised_noun(sentence, at - 1):  # "Charles I had".
        return False
    if host in NOMINATIVES or _opens_clause(sentence, at):
        return True
    if host in ("that", "who"):  # A relative pronoun follows a noun.
        is_verb = is_gerund(before) or before in PAST or is_plain(before) or before in PRESENT
        return before in ("something", "anything", "someone", "anyone") or (is_content_word(before) and not is_verb)
    return before in ("that", "why", "sure", "glad") and host != "what"


def _is_capitalised_noun(sentence: Sentence, at: int) -> bool:
    return is_content_word(sentence[at]) and sentence.written(at).istitle() and not _follows_opener(sentence, at + 1)


def _has_complement(sentence: Sentence, at: int) -> bool:
    """Say whether the complement of "be" follows it. In "how good it is now" it came before, and "is" is stressed."""
    place = sentence.after_adverbs(at + 1)
    word = sentence[place]
    if not sentence.is_word(place):
        return sentence[at + 2] in ("not", "here", "there", "well") and _opens_clause(sentence, at)
    if word in SUBJECTS or word in WORDS["conjunctions"] - WORDS["wh_words"] - {"so", "because"} or word == "and":
        return False
    if word in AUXILIARIES or (word == "so" and not is_content_word(sentence[place + 1])):
        return False
    if is_gerund(word) or is_participle(word):
        return True
    if (sentence[at - 1], word) == ("so", "with") or sentence.words[place : place + 3] == ["what", "it", "is"]:
        return False
    earlier = sentence.before(at)
    if sentence[at] in ("that", "who") and word in ("to", "that"):  # "That is to say".
        return False
    if _opens_clause(sentence, at):
        return not (sentence[at - 1] in VERBS["reporting"] and WORDS["wh_words"].intersection(earlier))
    if {"as", "than", "way"}.intersection(earlier[-2:]) or (WORDS["wh_words"] - {"why"}).intersection(earlier[-4:]):
        return False
    return word in ARTICLES or is_adjective(word) or sentence[at + 2] == "not"


def _without_nt(sentence: Sentence, at: int) -> Iterator[Edit]:
    """In a question, "not" moves behind the subject. Only a pronoun shows where that ends."""
    before, following = sentence[at - 1], sentence[at + 1]
    opens = before in _BREAKS or before in WORDS["clause_openers"] or before in _ASKING
    is_tag = sentence.is_question and before not in SUBJECTS | {"this", "that"} and not sentence.is_word(at + 2)
    inverted = _is_pronoun_subject(sentence, at + 1) and (opens or is_tag)
    subject = following if inverted else before
    verb = _aint(sentence, at, subject) if sentence[at] == "ain't" else UNNEGATED[sentence[at]]
    if not verb or (verb == "do" and (subject in SINGULAR if inverted else _has_singular_subject(sentence, at))):
        return
    if inverted:
        # "Don't you dare" is a command, and "why don't we" a suggestion.
        if verb == "do" and following in ("you", "we") and (before == "why" or not sentence.is_question):
            return
        if sentence.is_question or before in _ASKING or (at and not sentence.is_word(at + 2)):
            verb = "am" if (verb, following) == ("are", "i") else verb
            gap = sentence.text[sentence.tokens[at].end : sentence.tokens[at + 1].start]
            yield sentence.edit(at, at + 1, f"{verb}{gap}{following} not")
    elif before in SUBJECTS | {"who"} or _follows_its_subject(sentence, at, verb, opens):
        yield sentence.edit(at, at, with_not(verb))


def _has_singular_subject(sentence: Sentence, at: int) -> bool:
    """People say "it don't", but not "it do not"."""
    *_, earlier, subject = ["", "", *(word for word in sentence.before(at) if not is_adverb(word))]
    if subject == "that":
        return not (has_s(earlier) or earlier in ("people", "men", "women", "those"))
    return subject in SINGULAR and (subject != "it" or _follows_opener(sentence, at - 1))


def _is_pronoun_subject(sentence: Sentence, at: int) -> bool:
    """In "isn't that odd?" the subject is "that", but in "isn't that man odd?" it is longer."""
    word, following = sentence[at], sentence[at + 1]
    if word not in ("this", "that"):
        return word in SUBJECTS | {"there"} and following not in ("and", "or", "all", "both", "guys", "people", "two")
    if not sentence.is_word(at + 1) or following in ARTICLES or following in WORDS["wh_words"]:
        return True
    if UNNEGATED.get(sentence[at - 1]) in DO:
        return following in VERBS["never_nouns"]
    return not sentence.is_word(at + 2) and is_content_word(following)


def _follows_its_subject(sentence: Sentence, at: int, verb: str, opens: bool) -> bool:
    """Say whether an auxiliary has no subject after it."""
    following = sentence[sentence.after_adverbs(at)]
    asks = sentence.is_question or not {"why", "how"}.isdisjoint(sentence.before(at))
    if following in NOMINATIVES or sentence[at - 1] in ARTICLES:
        return False
    if verb in BE:
        return not (asks or (opens and following in ARTICLES | {"this", "that"})) or is_participle(following)
    return not (opens or asks) or is_plain(following) or is_participle(following) or not following


def _aint(sentence: Sentence, at: int, subject: str) -> str | None:
    """Return the auxiliary in "ain't". "Ain't got no" has none that keeps the meaning."""
    later = sentence.words[at + 1 : at + 5]
    if WORDS["negatives"].intersection(later) or "nothin" in later or subject not in SUBJECTS | SINGULAR:
        return None
    verb = sentence[sentence.after_adverbs(at + (sentence[at + 1] == subject))]
    if verb in VERBS["perfect"] or verb == "seen":
        return "has" if subject in SINGULAR else "have"
    if (is_participle(verb) and verb not in VERBS["adjectival"]) or (is_plain(verb) and not is_adjective(verb)):
        return None
    return "am" if subject == "i" else "is" if subject in SINGULAR else "are"
