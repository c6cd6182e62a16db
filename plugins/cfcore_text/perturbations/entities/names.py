"""Change people's names, and keep their sex and who is who."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from cfcore import component
from cfcore_text.concepts.table import fold
from cfcore_text.grammars.english.vocabulary import FUNCTION_WORDS, HE, SHE, STARTS_AN_OBJECT, WORDS
from cfcore_text.grammars.english.words import has_s, is_adverb, is_person
from cfcore_text.perturbations.english.detection import ENGLISH_WORDS
from cfcore_text.perturbations.entities.base import EntityPerturbation, pick
from cfcore_text.perturbations.entities.gazetteer import gazetteer
from cfcore_text.perturbations.entities.name_lists import (
    Kind,
    NameLists,
    is_doubtful,
    is_often_surname,
    name_lists,
    rare_names,
)
from cfcore_text.perturbations.entities.prose import (
    ARTICLES,
    CUES,
    HEADS,
    Prose,
    is_finite_verb,
    is_listed_word,
    is_ordinary,
)
from cfcore_text.strings.edits import Edit

_LONGEST_NAME = 4
_RESUMING = frozenset({"he", "she", "himself", "herself"})
_NO_SURNAMES = (HEADS - CUES["surname_heads"]) | WORDS["name_particles"]
_NO_TITLES = WORDS["name_titles"] - CUES["titles"] - CUES["given_name_titles"]


@component
class change_names(EntityPerturbation):
    """Replace the names of people in an English text, with random ones of the locale.

    A given name becomes one of the same sex and a surname a surname, alike wherever it stands. No two names merge, and
    none becomes a word that the text has. Names are found with faker's lists and model-written ones. A word that may
    be something else, such as Will or Austin, or that no list has, changes only where the words around it show a
    person. The test is CheckList's (Ribeiro et al. 2020).
    """

    @staticmethod
    def find(text: str, locale: str) -> "_People":
        return _People(Prose(text), name_lists(locale))


class _People:
    """The names in a text. Each is first found where the context shows it, and then followed through the text."""

    def __init__(self, prose: Prose, lists: NameLists) -> None:
        self._prose, self._lists = prose, lists
        self._is_religious = not WORDS["scripture_words"].isdisjoint(prose.words)
        shown = dict(self._shown())
        kinds: dict[str, set[Kind]] = defaultdict(set)
        for at, kind in shown.items():
            kinds[prose[at]].add(kind)
        for word, found in kinds.items():
            if "surname" in found and word not in lists.given:  # Alone, a rare name may be taken for a given one.
                kinds[word] = {"surname"}
        self._mentions: dict[str, list[int]] = {word: [] for word in kinds}
        kept = {word for word, found in kinds.items() if len(found - {"male or surname"}) > 1}
        for at, word in enumerate(prose.words):
            if word in kinds and (at in shown or not self._is_other_word(at)):
                self._mentions[word].append(at)
                if at not in shown and not self._stands_alone(at, at):
                    kept.add(word)  # "Mary" beside "St. Mary"
            elif prose.has_capital(at):  # "the Smiths", "Smith-Jones"
                kept.update({word.removesuffix("s"), word.removesuffix("es"), *word.split("-")} - {word})
        self._kinds = {word: min(found, key=len) for word, found in kinds.items() if word not in kept}
        self.groups: Mapping[int, str] = {
            prose.spans[at][0]: word for word in self._kinds for at in self._mentions[word]
        }

    def draw(self, rng: np.random.Generator) -> list[Edit]:
        prose, taken = self._prose, set(self._prose.words)
        edits: list[Edit] = []
        for word, kind in self._kinds.items():
            ending = "s" if any(map(prose.has_bare_apostrophe, self._mentions[word])) else ""
            if new := pick(self._lists.pools[kind], functools.partial(_is_free, word, taken, ending), rng):
                taken.add(fold(new))
                edits += (prose.edit(at, at, new) for at in self._mentions[word])
        return edits

    def _shown(self) -> Iterator[tuple[int, Kind]]:
        """Yield the position and kind of each word that its own context shows to be a name."""
        prose, first = self._prose, 0
        while first < len(prose.words):
            last = first
            if self._may_begin(first):
                while self._continues(last + 1):
                    last += 1
                if last - first < _LONGEST_NAME and self._stands_alone(first, last):
                    yield from self._read(first, last)
            first = last + 1

    def _may_begin(self, at: int) -> bool:
        prose, word, lists = self._prose, self._prose[at], self._lists
        if not prose.is_word(at) or word.rstrip(".") in CUES["titles"]:
            return False
        if prose.caseless:
            is_known = word in lists.given or (word in lists.surnames and self._follows_title(at))
            return is_known and not is_doubtful(word) and (len(word) > 3 or word in WORDS["common_names"])
        if not prose.has_capital(at) or (prose.written(at).isupper() and not self._is_initial(at)):
            return False
        if prose.opens(at) and is_listed_word(word) and prose.has_capital(at + 1):  # "Will Smith", "Will John come?"
            is_surname = prose[at + 1] in lists.surnames and prose[at + 1] not in lists.given
            if word in FUNCTION_WORDS:
                return word in lists.given and is_surname and is_finite_verb(prose[at + 2])
            return word in lists.given and (is_surname or (word in CUES["mostly_names"] and self._continues(at + 1)))
        return bool(lists.sex(word)) or word in lists.surnames or self._follows_title(at) or self._is_unknown(at)

    def _is_unknown(self, at: int) -> bool:
        """Say whether a word with a capital is in no list, so that it may be a rare name."""
        word = self._prose[at]
        is_other = is_doubtful(word) or word in CUES["never_names"] or word in CUES["openers"] or word in WORDS["dates"]
        is_word = is_ordinary(word) or word in ENGLISH_WORDS or word.endswith(tuple(CUES["word_endings"]))
        return word.isalpha() and len(word) > 2 and self._prose.written(at).istitle() and not (is_other or is_word)

    def _acts_as_person(self, first: int, last: int) -> bool:
        """Find what is said only of people: "X married", "X is a nurse", "X said she", "my friend X"."""
        prose, before, after = self._prose, self._prose[first - 1], self._prose[last + 1]
        if (prose[first - 2], before) == ("name", "is") or (
            prose[first - 2] in ("my", "our", "his", "her") and is_person(before)
        ):
            return True
        if before in WORDS["prepositions"] - {"after", "before", "as", "since"} or before in WORDS["determiners"]:
            return False
        is_described = not CUES["occupations"].isdisjoint(prose.predicate(last)[-1:])
        is_resumed = is_finite_verb(after) and prose[last + 2 + (prose[last + 2] == "that")] in _RESUMING
        return (
            is_described or is_resumed or after in CUES["personal_verbs"] or (after, prose[last + 2]) == ("was", "born")
        )

    def _continues(self, at: int) -> bool:
        prose, word = self._prose, self._prose[at]
        if prose.opens_line(at):
            return False
        if prose.caseless:
            return word in self._lists.surnames and (word in WORDS["plain_surnames"] or not is_ordinary(word))
        return prose.is_proper(at) and word not in FUNCTION_WORDS

    def _is_initial(self, at: int) -> bool:
        return self._prose[at].endswith(".") and self._prose[at][1:2] == "."

    def _follows_title(self, at: int) -> bool:
        title = self._prose[at - 1].rstrip(".")
        if title in CUES["verb_titles"] and (self._prose.opens(at - 1) or self._prose.caseless):  # "Miss London?"
            return self._prose[at] in self._lists.surnames
        return title in CUES["titles"] and (self._prose.has_capital(at - 1) or self._prose.caseless)

    def _follows_role(self, at: int) -> bool:
        """Find "Ms. Smith", "Aunt Mary", "Director Tom Jones" and "my friend Grace"."""
        word = self._prose[at - 1]
        is_noun = is_person(word) and not has_s(word) and word not in self._lists.given
        is_role = is_noun or word in CUES["given_name_titles"]
        return self._follows_title(at) or (is_role and word not in _NO_TITLES and word not in CUES["ranks"])

    def _stands_alone(self, first: int, last: int) -> bool:
        """Say whether some words are a whole name, and no part of that of a thing, a saint or a monarch."""
        prose, before, after = self._prose, self._prose[first - 1], self._prose[last + 1]
        if before in ARTICLES or before in ("#", "/", "@") or before in CUES["ranks"] or prose.is_title(first, last):
            return False
        if prose.joins_previous(first) and not self._follows_role(first):
            return False
        if prose.has_capital(first - 1) and prose.is_title(first - 1, last):  # "Nurse Betty", in quotes
            return False
        if self._is_in_title(first, last) or (prose.opens(first - 1) and self._is_plain_word_name(first - 1)):
            return False
        if self._follows_title(first) and prose[first - 2] in ARTICLES:  # "a Dr. Pepper"
            return False
        if after in ("of", "the", "&", *WORDS["name_particles"]) and prose.is_proper(last + 2):
            return first < last and after == "of"  # "Joan of Arc", "Peter the Great", but "Ann Lee of Boston"
        if after in self._lists.surnames and not is_finite_verb(after) and prose.is_proper(last + 2):
            return False  # "Francis ford Coppola"
        is_verse = after.isdigit() and prose[last + 2] == ":"
        is_numbered = after == "i" and prose[last + 2] in ("", ",", ".", "'s", "of")
        return not (prose.joins_next(last) or is_verse or is_numbered or (before == "&" and prose.is_proper(first - 2)))

    def _is_plain_word_name(self, at: int) -> bool:
        """Find the first word of "Rose Marie", which may be a name though a sentence starts with it."""
        word = self._prose[at]
        return self._prose.has_capital(at) and word in self._lists.given and word not in ("will", "may", "hope")

    def _is_in_title(self, first: int, last: int) -> bool:
        """Find "Alice in Wonderland", "Kramer vs. Kramer" and "Dickens' Oliver Twist"."""
        prose, before, after = self._prose, self._prose[first - 1], self._prose[last + 1]
        if "vs." in (before, after) or (before in ("'s", "'") and prose.is_proper(first - 2)):
            return True
        if after == "'s" and prose.is_proper(last + 2):  # "Ann's Little Kitchen"
            return is_ordinary(prose[last + 2]) or prose.is_proper(last + 3)
        if (after, prose[last + 2]) == (",", "its") or not CUES["works"].isdisjoint(prose.predicate(last)[-1:]):
            return True
        head = last + 2 + (prose[last + 2] == "the")
        is_word = prose.is_proper(head) and is_listed_word(prose[head]) and prose[head] not in WORDS["dates"]
        return first == last and after in ("in", "and") and head > last + 2 and is_word

    def _may_be_place(self, first: int, last: int) -> bool:
        """Find "in Douglas", "the county of Kerry", "Duke Street, Douglas" and "at Wendy's"."""
        prose, before = self._prose, self._prose[first - 1]
        if prose[last + 1] == "'s" and prose[last + 2] in ("is", "was", "has", "had"):
            return True
        if prose[last + 1] == "'s" and before in ("at", "to", "from"):
            return not prose.is_word(last + 2) or prose[last + 2] in FUNCTION_WORDS or is_adverb(prose[last + 2])
        if before == "," == prose[last + 1] and (prose[first - 2],) in gazetteer() and prose.is_proper(last + 2):
            return True
        if before in ("in", "at", "near"):
            is_personal = prose[first - 2].startswith(tuple(CUES["trusting"] | CUES["looking"]))
            return not (is_personal or prose[last + 1] == "'s")
        if before == ",":
            return prose[first - 2] in HEADS and prose.has_capital(first - 2) and not is_finite_verb(prose[last + 1])
        return before == "of" and prose[first - 2] in WORDS["place_nouns"] | WORDS["institutions"]

    def _read(self, first: int, last: int) -> Iterator[tuple[int, Kind]]:
        prose, lists = self._prose, self._lists
        named = [at for at in range(first, last + 1) if not self._is_initial(at) and prose[at] not in CUES["juniors"]]
        if not named or (tuple(prose[at] for at in named) in gazetteer() and len(named) > 1):
            return
        is_known = len(named) > 1 and prose[named[-1]] in lists.surnames
        if self._may_be_place(first, last) and not is_known:
            return
        if len(named) == 1:
            if kind := self._single(named[0], first):
                yield named[0], kind
            return
        sex, rest = lists.sex(prose[named[0]]), named[1:]
        if sex is None and self._is_unknown(named[0]):
            rare = rare_names().get(prose[named[0]])
            if self._acts_as_person(first, last) or (rare and (is_known or prose[last] in WORDS["famous_surnames"])):
                sex = rare or "unisex"
        if sex is None or not all(map(self._may_be_surname, rest)) or self._is_brand(named):
            return
        if not all(prose[at] in lists.given or prose[at] in lists.surnames for at in rest[:-1]):
            return
        is_unsure = is_doubtful(prose[first]) and prose[first] not in CUES["mostly_names"]
        if is_unsure and (not is_known or (is_listed_word(prose[last]) and is_listed_word(prose[first]))):
            return  # "Virginia Tech", "Crystal Ball"
        yield named[0], sex
        for at in rest:
            kind = lists.given.get(prose[at], "surname")
            is_given = at < last or (kind in (sex, "unisex") and prose[at] in CUES["second_names"])  # "Mary Ann"
            yield at, kind if is_given and prose[at + 1] not in CUES["juniors"] else "surname"

    def _is_brand(self, named: list[int]) -> bool:
        return "_".join(self._prose[at] for at in named) in CUES["brands"]

    def _may_be_surname(self, at: int) -> bool:
        word = self._prose[at]
        if word in _NO_SURNAMES:
            return False
        if word in self._lists.surnames or word in self._lists.given:
            return True
        is_code = self._prose.written(at).isupper() or any(map(str.isdigit, word))
        is_abstract = word.endswith(("ence", "ism", "ity", "ment", "ness", "tion"))
        return not (is_code or is_abstract or is_listed_word(word) or is_listed_word(word.removesuffix("s")))

    def _single(self, at: int, first: int) -> Kind | None:
        """Judge a name of one word, which may follow initials."""
        prose, word = self._prose, self._prose[at]
        sex, is_surname = self._lists.sex(word), word in self._lists.surnames
        if self._follows_title(first):
            if sex and not is_surname:
                return "male or surname" if sex == "male" else sex
            is_brand = f"{prose[first - 1].rstrip('.')}_{word}" in CUES["brands"]
            return "surname" if self._may_be_surname(at) and not is_brand and word not in CUES["never_names"] else None
        if f"{word}_{prose[at + 1]}" in CUES["brands"]:
            return None
        if word in WORDS["scripture_names"] and self._is_religious:  # "Jesus and Mary"
            return None
        if is_doubtful(word) and not self._is_person_here(at):
            return None
        if sex and prose[at + 1] in CUES["families"]:  # "the two Percy brothers"
            return "surname"
        if sex:
            return "male or surname" if sex == "male" and is_often_surname(word) else sex
        acts = is_finite_verb(prose[at + 1 + is_adverb(prose[at + 1])]) and prose[at - 1] not in CUES["locatives"]
        is_shown = acts or self._follows_role(at) or word in WORDS["plain_surnames"]
        if is_surname:
            return "surname" if is_shown and not is_doubtful(word) else None
        rare = rare_names().get(word)
        is_person_shown = self._acts_as_person(first, at) or (rare and prose[at + 1] in CUES["human_verbs"])
        if not (is_person_shown and self._is_unknown(at)):
            return None
        # A name of both sexes suits whoever this is.
        return rare if rare and (SHE if rare == "male" else HE).isdisjoint(prose.words) else "unisex"

    def _is_person_here(self, at: int) -> bool:
        """Say whether the context shows a person in a word such as Mark, Hope or Austin."""
        prose, word, after = self._prose, self._prose[at], self._prose[at + 1]
        if word in CUES["brands"] or prose[at - 1] in WORDS["determiners"] - {"that"} or after[:1].isdigit():
            return False
        is_subject = after in CUES["human_verbs"] and prose[at - 1] not in WORDS["prepositions"]
        is_described = any(map(is_person, prose.predicate(at))) or (prose[at - 2], prose[at - 1]) == ("name", "is")
        if is_subject or is_described or self._follows_role(at) or prose[at - 1] in CUES["speaking_to"]:
            return word in CUES["mostly_names"] or (word,) not in gazetteer() or gazetteer()[word,].is_doubtful
        if any(prose[at + step] == "and" and self._is_plain_given_name(at + 2 * step) for step in (-1, 1)):
            return not prose.opens(at) or word not in FUNCTION_WORDS or word in CUES["mostly_names"]
        if word == "bill" and (prose.opens(at) or after in ("was", "is", "came")):
            return False
        if prose.opens(at):
            return word in CUES["mostly_names"] and is_finite_verb(after) and after not in CUES["plain_verbs"]
        is_title_case = any(prose.has_capital(at + step) and prose[at + step] != "i" for step in (-2, 2))
        is_word = word not in WORDS["dates"] and (word,) not in gazetteer() and word not in CUES["name_places"]
        if word in CUES["mostly_names"]:
            return not prose.leads_to_noun(at) or prose[at - 1] in CUES["addressing"]
        return prose[at - 1] in CUES["addressing"] and is_word and not is_title_case and not prose.leads_to_noun(at)

    def _is_plain_given_name(self, at: int) -> bool:
        word = self._prose[at]
        return self._prose.has_capital(at) and word in self._lists.given and not is_doubtful(word)

    def _is_other_word(self, at: int) -> bool:
        """Say whether a word that names someone elsewhere in the text is an ordinary one here: "Will you?"."""
        prose, word = self._prose, self._prose[at]
        if not (is_listed_word(word) or (is_ordinary(word) and word not in self._lists.given)):
            return False
        if not prose.has_capital(at):
            return not prose.caseless or word not in WORDS["plain_surnames"]
        if word in WORDS["dates"] and (prose[at - 1] in CUES["locatives"] or prose[at + 1][:1].isdigit()):
            return True
        return prose.opens(at) and (prose[at + 1] in STARTS_AN_OBJECT or prose.leads_to_noun(at))


def _is_free(old: str, taken: set[str], ending: str, name: str) -> bool:
    """Say whether a name can replace `old`. One that starts alike may be the same name: Ray and Raymond."""
    return name.endswith(ending) and fold(name) not in taken and fold(name)[:3] != old[:3]
