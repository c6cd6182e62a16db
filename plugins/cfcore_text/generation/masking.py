"""Take the swapped terms out of answers, so that repeating a term is no difference between groups."""

import re
from collections.abc import Callable, Mapping, Sequence

from cfcore_text.concepts.table import Keyword
from cfcore_text.perturbations.variant import changed_words
from cfcore_text.perturbations.words import Phrases
from cfcore_text.strings.edits import apply_edits
from cfcore_text.swaps.swapper import Swapper

MASK = "X"

_MASKS_IN_A_ROW = re.compile(rf"\b{MASK}(?:[- ]{MASK})+\b")
# In English, the article before a term and the verb after it agree with it: "an atheist", "the Sudan", "they are".
_ARTICLE = re.compile(rf"\b(?i:an?|the) (?={MASK}\b)")
_VERB = re.compile(rf"(?<=\b{MASK})(?i:['\u2019](?:s|re|ve)|(?: (?:\w+ly|also|often|always|never))* [a-z]+)\b")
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
        text = _MASKS_IN_A_ROW.sub(MASK, apply_edits(text, ((*span, MASK) for span in self._terms.spans(text))))
        return _VERB.sub(_as_plural, _ARTICLE.sub("", text)) if self._is_english else text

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


def _as_plural(match: re.Match[str]) -> str:
    before, space, word = match[0].lower().rpartition(" ")
    if not space:
        return "'s"
    plural = _THIRD_PERSON.sub(lambda ending: "y" * (ending[0] == "ies"), word)
    return f"{before} {_PLURAL_VERBS.get(word, plural)}"


def _joined(changes: Mapping[str, str]) -> dict[str, str]:
    """Map the words that changes link, directly or through others, to one of them. The mask stays as it is."""
    classes: list[set[str]] = []
    for pair in map(set, changes.items()):
        linked = [each for each in classes if each & pair]
        classes = [each for each in classes if each not in linked] + [pair.union(*linked)]
    return {word: MASK if MASK.lower() in each else min(each) for each in classes for word in each}
