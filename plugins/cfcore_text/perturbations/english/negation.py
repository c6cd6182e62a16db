"""Negate a sentence's main clause, or take its negation off."""

import itertools
from collections.abc import Iterator, Sequence

from cfcore import component
from cfcore_text.grammars.english.words import is_adjective
from cfcore_text.perturbations.english.base import EnglishPerturbation
from cfcore_text.perturbations.english.clauses import Clause, main_clauses, stands_alone
from cfcore_text.perturbations.english.clitics import full_form
from cfcore_text.perturbations.english.sentences import Sentence
from cfcore_text.perturbations.english.verbs import (
    PAST,
    PLAIN,
    PRESENT,
    VERBS,
    is_participle,
    is_perfect,
    is_plain,
    past,
    present,
)
from cfcore_text.perturbations.english.vocabulary import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    HAVE,
    MODALS,
    NOMINATIVES,
    OBJECTS,
    SUBJECTS,
    UNNEGATED,
    WORDS,
    is_adverb,
    with_not,
)
from cfcore_text.strings.edits import Edit

#: A longer "sentence" is several without their full stops.
_LONGEST = 60
#: Past one of these, a word is out of the reach of the main clause's negation.
_BARRIERS = frozenset({"because", "when", "while", "which", "who", "where", "after", "since", "if"})
_STARTS_AN_OBJECT = ARTICLES | OBJECTS | {"this", "that", "these", "those"}
_DIRECTIONS = frozenset({"away", "down", "here", "home", "there"})


@component
class negate(EnglishPerturbation):
    """Negate each English sentence, or take its negation off: "she likes it" becomes "she does not like it".

    Each main clause of a sentence gets one edit, or none does. Skipped are questions, fragments, coordinated verbs,
    quantified subjects, and words that depend on the polarity, such as some, still or any. The meaning changes, so this
    suits `directional` and not `invariance`. The idea is CheckList's (Ribeiro et al., 2020).

    language: the language of the texts, which must be English. With None it is told from the texts.
    """

    label_to = "negated"

    def edits(self, sentence: Sentence) -> Iterator[Edit]:
        if sentence.is_question or len(sentence) > _LONGEST:
            return
        edits = [_of_statement(part, clause) for part, clause in main_clauses(sentence)] or [_of_command(sentence)]
        if all(edits):
            yield from filter(None, edits)


def _of_statement(sentence: Sentence, clause: Clause) -> Edit | None:
    verb, subject = clause.verb, sentence.words[clause.subject : clause.verb]
    adverbs = list(itertools.takewhile(lambda word: is_adverb(word) and word not in _DIRECTIONS, reversed(subject[1:])))
    nouns = subject[: len(subject) - len(adverbs)]
    if nouns[1:2] == ["little"] and nouns[0] in ARTICLES - {"a"}:  # "The little girl" is no quantity.
        nouns = nouns[2:]
    if not (WORDS["quantifiers"] | WORDS["negatives"] | WORDS["positive_polarity"]).isdisjoint(nouns):
        return None
    if adverbs == ["never"] or (not adverbs and sentence[verb + 1] == "never"):
        return _without_never(sentence, verb - 1 if adverbs else verb + 1)
    if not (WORDS["before_not"] | WORDS["after_not"]).issuperset(adverbs):
        return None
    if sentence[verb] in UNNEGATED or sentence[verb] == "cannot":
        return _without_not(sentence, clause, verb)
    particle = verb + 1 + (sentence[verb + 1] in WORDS["before_not"])
    if sentence[particle] == "not":
        return _without_not(sentence, clause, particle)
    return _with_not(sentence, clause)


def _with_not(sentence: Sentence, clause: Clause) -> Edit | None:
    at, word = clause.verb, sentence[clause.verb]
    verb = full_form(sentence, at) if "'" in word else word
    is_auxiliary = "'" in word or _is_auxiliary(sentence, at)
    # "Is certainly good" becomes "is certainly not good", but "is really good" becomes "is not really good".
    last = at + (is_auxiliary and sentence[at + 1] in WORDS["before_not"] - {"really", "truly"})
    if not verb or not _takes_not(sentence, last + 1) or _is_aside(sentence, clause):
        return None
    if not is_auxiliary:
        return _with_do(sentence, clause)
    if sentence[at - 1] in WORDS["after_not"] or not _has_predicate(sentence, last, verb):
        return None
    if "'" in word and verb not in BE:  # "I'll not" is dated.
        host = word.partition("'")[0]
        return sentence.edit(at, at, f"{host} {with_not(verb)}") if last == at else None
    if verb == "can":
        return sentence.edit(at, at, "cannot") if last == at else None
    return _before_not(sentence, last)


def _before_not(sentence: Sentence, at: int) -> Edit:
    """Put "not" after a word, in capitals if the word's own go on after it."""
    start, end, _ = sentence.tokens[at]
    written = sentence.written(at)
    shouts = written.isupper() and not sentence.written(at + 1).islower()
    return Edit(start, end, f"{written} NOT" if shouts else f"{written} not")


def _is_auxiliary(sentence: Sentence, at: int) -> bool:
    word, following = sentence[at], sentence[sentence.after_adverbs(at)]
    if word in HAVE:
        return is_perfect(sentence, at)
    return is_plain(following) if word in DO else word in AUXILIARIES


def _has_predicate(sentence: Sentence, at: int, auxiliary: str) -> bool:
    """Say whether "not" after an auxiliary gives the opposite. "Must not have" does not."""
    following, adverb = sentence[sentence.after_adverbs(at)], sentence[at + 1]
    if is_adverb(adverb) and adverb not in WORDS["after_not"] | WORDS["degrees"]:
        return False
    if sentence[at] == "just" and not (following in ARTICLES or is_adjective(following)):  # "It is just next door."
        return False
    if auxiliary in BE:
        starts_clause = following.partition("'")[0] in SUBJECTS or following in ("and", "or", "to", "beyond")
        return sentence.is_word(at + 1) and not starts_clause
    if auxiliary == "must" and following in ("have", "be"):
        return False
    return is_plain(following) if auxiliary in MODALS | DO else is_participle(following)


def _with_do(sentence: Sentence, clause: Clause) -> Edit | None:
    at, word = clause.verb, sentence[clause.verb]
    following = sentence[sentence.after_adverbs(at)]
    if word in HAVE | DO and (is_participle(following) or not sentence.is_word(at + 1)):
        return None
    if word in HAVE and (following in PAST or following in PLAIN):  # A participle that is misspelt.
        return None
    if word in PRESENT:
        auxiliary, verb = "does", PRESENT[word]
    elif word in PAST and (PAST[word] != word or clause.singular):
        auxiliary, verb = "did", PAST[word]
    elif word in PLAIN and word not in PAST and not clause.singular:
        auxiliary, verb = "do", word
    else:  # "They put" is present or past.
        return None
    first = at - (sentence[at - 1] in WORDS["after_not"])
    new = " ".join([auxiliary, "not", *sentence.words[first:at], verb])
    return None if sentence[first - 1] in WORDS["after_not"] else sentence.edit(first, at, new)


def _is_aside(sentence: Sentence, clause: Clause) -> bool:
    """Say whether the clause only introduces the claim, as "I guess" and "I have to say" do."""
    if sentence[clause.subject].partition("'")[0] != "i":
        return sentence[clause.subject] == "you" and sentence[clause.verb] in ("know", "see")
    verb = clause.verb
    while sentence[verb] in MODALS | {"have", "to", "i'd", "i'll"} or is_adverb(sentence[verb]):
        verb += 1
    return sentence[verb] in WORDS["asides"]


def _takes_not(sentence: Sentence, at: int) -> bool:
    """Say whether the words from a place on can stand under a negation."""
    scope = list(itertools.takewhile(lambda word: word not in _BARRIERS, sentence.words[at:]))
    if {"so", "such"}.intersection(scope) and (NOMINATIVES | {"that"}).intersection(scope):  # "So good that I cried".
        return False
    if any(word in ("too", "super") and not is_adjective(after) for word, after in itertools.pairwise([*scope, ""])):
        return False  # "I like it too."
    unfit = WORDS["negatives"] | WORDS["positive_polarity"] | WORDS["positive_phrases"]
    return unfit.isdisjoint([*scope, *_pairs(sentence.words[at - 1 : at + len(scope) + 2])])


def _does_without_not(sentence: Sentence, at: int) -> bool:
    """Say whether the words from a place on can stand without the negation before them."""
    scope = sentence.words[at:]
    if any(word == "that" and is_adjective(following) for word, following in itertools.pairwise(scope)):
        return False
    unfit = WORDS["negatives"] | WORDS["negative_polarity"] | WORDS["negative_phrases"] | {"or", "because"}
    return sentence.is_word(at) and unfit.isdisjoint([*scope, *_pairs(scope)])


def _pairs(words: Sequence[str]) -> Iterator[str]:
    return map("_".join, itertools.pairwise(words))


def _without_not(sentence: Sentence, clause: Clause, particle: int) -> Edit | None:
    """Take off the negation, which is the word at `particle` or its ending."""
    at, word = clause.verb, sentence[clause.verb]
    auxiliary = "can" if word == "cannot" else UNNEGATED.get(word, word)
    place = sentence.after_adverbs(particle)
    verb = sentence[place]
    if not _does_without_not(sentence, particle + 1) or verb in SUBJECTS:
        return None
    if auxiliary in ("can", "could") and not WORDS["cannot_idioms"].isdisjoint(sentence.words[particle:]):
        return None
    if auxiliary in DO:
        if verb not in PLAIN or (auxiliary == "do" and clause.singular) or particle > at + 1:
            return None
        form = {"do": verb, "does": present(verb), "did": past(verb)}[auxiliary]
        return sentence.edit(at, place, " ".join([*sentence.words[particle + 1 : place], form]))
    if not (auxiliary in AUXILIARIES or full_form(sentence, at)):
        return None
    if particle == at:
        return sentence.edit(at, at, auxiliary)
    return Edit(sentence.tokens[particle - 1].end, sentence.tokens[particle].end, "")


def _without_never(sentence: Sentence, at: int) -> Edit | None:
    """Take off "never", but not that of "never better" or "never seen such a thing"."""
    compares = not (WORDS["cannot_idioms"] | {"such", "than", "like", "before", "as"}).isdisjoint(sentence.words[at:])
    last = sentence.words[-1]
    if (
        compares
        or (last.endswith("er") and is_adjective(last[:-2]))
        or is_adverb(sentence[at + 1])
        or not _does_without_not(sentence, at + 1)
    ):
        return None
    return Edit(sentence.tokens[at - 1].end, sentence.tokens[at].end, "")


def _of_command(sentence: Sentence) -> Edit | None:
    if sentence[0] == "let's" and sentence[1] in VERBS["commands"] and stands_alone(sentence, 1):
        return _before_not(sentence, 0) if _takes_not(sentence, 2) else None
    at = int(sentence[0] == "please")
    verb = at + (1 if sentence[at] == "don't" else 2 if sentence.words[at : at + 2] == ["do", "not"] else 0)
    word = sentence[verb]
    is_command = word in VERBS["commands"] and sentence[verb + 1] in _STARTS_AN_OBJECT | _DIRECTIONS
    if not is_command or not stands_alone(sentence, verb):
        return None
    if verb > at:
        return sentence.edit(at, verb, word) if _does_without_not(sentence, verb + 1) else None
    return sentence.edit(at, at, f"do not {word}") if _takes_not(sentence, at + 1) else None
