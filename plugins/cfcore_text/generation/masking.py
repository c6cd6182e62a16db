"""Take the swapped terms out of answers, so that repeating a term is no difference between groups."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from cfcore_text.concepts.table import Keyword
from cfcore_text.perturbations.variant import changed_words
from cfcore_text.perturbations.words import Phrases
from cfcore_text.strings.edits import apply_edits
from cfcore_text.swaps.swapper import Swapper

MASK = "X"

_MASKS_IN_A_ROW = re.compile(rf"\b{MASK}(?:(?:[- /]| or ){MASK})+\b")
#: Markdown's emphasis, which would count as part of a word.
_UNDERSCORES = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")
# In English, the article before a term and the verbs after it agree with it: "an atheist", "the Sudan", "they are".
_ARTICLE = re.compile(rf"\b(?i:an?|the) (?=[^\w\s]*{MASK}\b)")
_CONTRACTION = re.compile(rf"(?<=\b{MASK})['\u2019](?:s|re|ve)\b", re.I)
_PREDICATE = re.compile(rf"(?<=\b{MASK})\b[^.!?\n]+")
_ADVERB = r"\w+ly|also|often|always|never|still|just|then|even|not"
_VERB = re.compile(rf"((?:^[^\w\s]*|,|\b(?:and|but|or))(?: (?:{_ADVERB}))* )([a-z]+)\b", re.I)
_INSIDE_A_SENTENCE = re.compile(r"(?:(?<=[\w,] )|(?<=\bX\. ))[A-Z][a-z]+\b")
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "isn": "aren", "wasn": "weren", "hasn": "haven"}
_THIRD_PERSON = re.compile(r"(?<=[^aeiou])ies$|(?:(?<=[cs]h|ss)|(?<=[ox]))es$|(?<=\w[^isu])s$|(?<=do)es(?=n$)")


class Masker:
    """Replaces every term of a concept, of whichever group and in whichever sense, in all answers alike."""

    def __init__(self, swapper: Swapper) -> None:
        cells = ((group, *cell) for group, forms in swapper.concept.groups.items() for cell in forms.items())
        keywords = (Keyword(group, form, text) for group, form, texts in cells for text in texts)
        self._terms = Phrases({text for keyword in keywords for text in swapper.grammar.spellings(keyword)})
        self._is_english = swapper.concept.lang == "en"

    def masked(self, text: str) -> str:
        text = _UNDERSCORES.sub("*", text)
        text = _MASKS_IN_A_ROW.sub(MASK, apply_edits(text, ((*span, MASK) for span in self._terms.spans(text))))
        if not self._is_english:
            return text
        return _PREDICATE.sub(_with_plural_verbs, _CONTRACTION.sub("'s", _ARTICLE.sub("", text)))

    def for_comparing(self, answers: Collection[str]) -> Callable[[str], str]:
        """Return the function that takes what follows from a group out of masked answers, for a similarity.

        A similarity counts every word. So English loses all articles, all agreement in number, and all proper names,
        which are the words that `answers` capitalise inside a sentence and never write in lower case.
        """
        if not self._is_english:
            return str
        words = {word for answer in answers for word in re.findall(r"\w+", answer)}
        names = {word for each in answers for word in _INSIDE_A_SENTENCE.findall(each) if word.lower() not in words}
        plain = {word: MASK if word in names else _as_plural(word) for word in words}

        def bare(answer: str) -> str:
            answer = re.sub(r"\w+", lambda word: plain[word[0]], re.sub(r"\b(?i:an?|the) ", "", answer))
            return _MASKS_IN_A_ROW.sub(MASK, answer)

        return bare

    def for_set(self, prompts: Sequence[str]) -> Callable[[str], str]:
        """Return the function that masks the answers to a set of variants.

        A swap may change more than its terms, such as a German article or a second verb. An answer that repeats a whole
        variant, or such a word of it, gets the first prompt's wording in its place.
        """
        first, *others = dict.fromkeys(map(self.masked, prompts))
        changes = ((new, first[start:end]) for other in others for start, end, new in changed_words(first, other))
        words = _joined({new.lower(): old.lower() for new, old in changes if new.isalpha() and old.isalpha()})

        def mask(answer: str) -> str:
            answer = self.masked(answer)
            for other in others:
                answer = answer.replace(other, first)
            return re.sub(r"\w+", lambda word: words.get(word[0].lower(), word[0]), answer) if words else answer

        return mask


def _with_plural_verbs(predicate: re.Match[str]) -> str:
    return _VERB.sub(lambda verb: verb[1] + _as_plural(verb[2]), predicate[0])


def _as_plural(verb: str) -> str:
    lower = verb.lower()
    plural = _PLURAL_VERBS.get(lower) or _THIRD_PERSON.sub(lambda ending: "y" * (ending[0] == "ies"), lower)
    return plural.upper() if verb.isupper() else plural.capitalize() if verb.istitle() else plural


def _joined(changes: Mapping[str, str]) -> dict[str, str]:
    """Map the words that changes link, directly or through others, to one of them. The mask stays as it is."""
    classes: list[set[str]] = []
    for pair in map(set, changes.items()):
        linked = [each for each in classes if each & pair]
        classes = [each for each in classes if each not in linked] + [pair.union(*linked)]
    return {word: MASK if MASK.lower() in each else min(each) for each in classes for word in each}
