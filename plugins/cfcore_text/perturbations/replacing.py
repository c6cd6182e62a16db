"""Replace words from a table."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pydantic

from cfcore import component
from cfcore.toolkit import Count, Items
from cfcore_text.concepts.table import fold
from cfcore_text.perturbations.base import EditingPerturbation
from cfcore_text.perturbations.words import Phrases
from cfcore_text.strings.edits import Edit
from cfcore_text.strings.pairs import SEPARATOR
from cfcore_text.strings.spelling import capitalise

_Phrase = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]
_NEARBY = 40
_SENTENCE_END = re.compile(r"(?<!\.\w)[.!?](?!\w)|\n\n|" + SEPARATOR)


@component
class replace_words(EditingPerturbation):
    """Replace words and phrases from a table, all at once.

    A key matches whole words in any case, and its replacement takes the case of the text. A key in capitals, such as
    US, matches only itself. Each variant picks one replacement for all uses of a key. This is the class behind
    `from_dictionary` of `OneToOnePerturbation`, whose interface follows text_sensitivity.

    words: maps each word or phrase to its replacement, or to a list of them.
    label_from, label_to: names that a variant carries for the original text and for itself. They are not classes.
    n: the most variants of a text. If there are more combinations, they are drawn at random.
    """

    words: Annotated[Mapping[_Phrase, Items[str]], pydantic.Field(min_length=1)]
    label_from: Any = "original"
    label_to: Any = "perturbed"
    n: Count = 1

    example_parameters = ({"words": {"good": ["fine", "nice"]}},)
    spans_pair = True

    def proposals(self, text: str, rng: np.random.Generator) -> Iterator[list[Edit]]:
        found = [(start, end, key) for start, end in self._phrases.spans(text) if (key := self._key(text[start:end]))]
        choices = {key: self.words[key] for _, _, key in found}
        for picks in self._combinations(list(choices.values()), rng):
            chosen = dict(zip(choices, picks, strict=True))
            edits = (Edit(start, end, _in_case(text, start, end, key, chosen[key])) for start, end, key in found)
            yield [edit for edit in edits if edit.text != text[edit.start : edit.end]]

    def _combinations(self, choices: list[Sequence[str]], rng: np.random.Generator) -> Iterator[Sequence[str]]:
        """Return every combination if there are at most `n`, and else an endless stream of random ones."""
        if math.prod(map(len, choices)) <= self.n:
            return itertools.product(*choices)
        return ([each[int(rng.integers(len(each)))] for each in choices] for _ in itertools.count())

    def _key(self, written: str) -> str | None:
        """Return the key of `words` that a spelling in the text stands for, if there is one."""
        if written in self.words:
            return written
        key = self._by_folded.get(fold(written), "")
        return key if written.isupper() or ("ß" in key) == ("ß" in written) else None  # Only capitals write SS for it.

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        """Of keys that differ only in case, the lower-case one stands for other spellings. US never stands for us."""
        keys = (key for key in self.words if not (key.isupper() and len(key) > 1))
        return {fold(key): key for key in sorted(keys, key=str.islower)}

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(self.words)


def _in_case(text: str, start: int, end: int, key: str, new: str) -> str:
    """Return `new` in the case that the writer chose, judged by how the text's spelling differs from the key's."""
    written = text[start:end]
    before = _SENTENCE_END.split(text[max(0, start - _NEARBY) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _NEARBY])[0]
    if len(written) == 1 and written.isupper() and (before + after).isupper():  # One capital alone doesn't tell.
        return new.upper()
    opens_sentence = not any(map(str.isalnum, before))
    if written == key and key[0].isupper() and opens_sentence and new.partition(" ")[0].islower():
        return capitalise(new)
    if written == key:
        return new
    if written.isupper() and len(written) > 1:
        return new.upper()
    if written.islower():
        return new if key.islower() else new.lower()
    if written.istitle() and " " in written:
        return " ".join(map(capitalise, new.split(" ")))
    return capitalise(new) if written[0].isupper() and not key[0].isupper() else new
