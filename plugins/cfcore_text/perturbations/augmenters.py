"""Use an augmenter of nlpaug as a perturbation. nlpaug itself is never imported."""

import copy
import difflib
import itertools
import random
import re
import reprlib
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pydantic

from cfcore import InputError, component
from cfcore.toolkit import Count, as_list
from cfcore_text.perturbations.base import SeededPerturbation, as_variants, distinct
from cfcore_text.perturbations.variant import Variant

#: An augmenter may be a large model, so it gets only this many more tries after a variant that repeats.
_PATIENCE = 10
#: A token as nlpaug sees it. Unlike `regex`, `re` takes a combining mark for no part of a word.
_TOKEN = re.compile(r"(\w+|\S)")
_TWO_LETTERS = re.compile(r"\w\w")
_GLOBAL_STATE = threading.RLock()


@component
class Augmenter(SeededPerturbation):
    """Make variants with an augmenter of nlpaug, seeded and with the text's own spacing.

    This is the class behind `from_nlpaug`, whose interface follows text_sensitivity.

    augmenter: an object with a method ``augment(text)``.
    label_from, label_to: names that a variant carries for the original text and for itself. They are not classes.
    n: the most variants of a text.
    arguments: further keywords for ``augment``.
    """

    augmenter: Any
    label_from: Any = "original"
    label_to: Any = "perturbed"
    n: Count = 1
    arguments: Mapping[str, Any] = pydantic.Field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.augmenter, type) or not callable(getattr(self.augmenter, "augment", None)):
            given = reprlib.repr(self.augmenter)
            raise InputError(f"augmenter must be an object with a method augment, such as KeyboardAug(), not {given}.")

    def perturb(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        return itertools.islice(distinct(text, self._attempts(text, rng), _PATIENCE), self.n)

    def _attempts(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        augmenter = _with_ordered_choices(self.augmenter)
        while True:
            with _seeded_globally(int(rng.integers(2**32))):
                given = as_list(augmenter.augment(text, **self.arguments))
            # One that gives all combinations has them in a list of their own.
            made = [each.text for item in given for each in as_variants(text, item, "The augmenter")]
            for each in made or [text]:
                yield Variant.of(text, respaced(text, each), self.label_from, self.label_to)


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Seed the global generators, which are all that nlpaug draws from, and then put their states back."""
    with _GLOBAL_STATE, ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            generators = [
                torch.default_generator,
                *(torch.cuda.default_generators if torch.cuda.is_initialized() else ()),
            ]
            for generator in generators:
                stack.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


def _with_ordered_choices(augmenter: Any) -> Any:
    """Return a copy that sorts the words it picks from. Some augmenters have them in a set's order, which varies."""
    if not any(cls.__module__.startswith("nlpaug.") for cls in type(augmenter).__mro__):
        return augmenter

    def sample(items: Any, *arguments: Any, **keywords: Any) -> Any:
        are_words = isinstance(items, list) and all(isinstance(item, str) for item in items)
        return augmenter.sample(sorted(items) if are_words else items, *arguments, **keywords)

    twin = copy.copy(augmenter)
    twin.sample = sample
    if isinstance(twin, list):  # A flow of augmenters.
        twin[:] = map(_with_ordered_choices, twin)
    return twin


def respaced(source: str, text: str) -> str:
    """Return `text` with the spacing of `source`, except within and between the words that changed.

    nlpaug splits a text into tokens and joins them by its own rules, so that "it's" becomes "it ' s". A model may
    well fail on that, and the augmenter would get the blame.
    """
    old_parts, new_parts = _TOKEN.split(source), _TOKEN.split(text)
    # A gap has the index of the token after it.
    old, old_gaps, new, gaps = old_parts[1::2], old_parts[::2], new_parts[1::2], new_parts[::2]
    if _has_same_layout(old, text):
        characters = iter("".join(new))
        return re.sub(r"\S", lambda _: next(characters), source)

    def restore(at: int, gap: str) -> None:
        joins_words = 0 < at < len(new) and not gap and _TWO_LETTERS.match(new[at - 1][-1] + new[at][0])
        gaps[at] = " " if joins_words else gap

    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for change, first, last, begin, end in steps:
        if last - first == end - begin:
            for offset in range(change == "equal", last - first + (change != "equal")):
                restore(begin + offset, old_gaps[first + offset])
        elif change == "replace":
            restore(begin, old_gaps[first])
            restore(end, old_gaps[last])
        elif change == "delete":
            restore(begin, min(old_gaps[first], old_gaps[last], key=lambda gap: (bool(gap), gap == " ")))
        elif old_gaps[first]:  # Inserted where there was a space, which one side must keep.
            gaps[end if gaps[end] or not gaps[begin] else begin] = old_gaps[first]
        else:  # Inserted beside a punctuation mark, which stays attached.
            restore(end if end < len(new) and not new[end][0].isalnum() else begin, "")
    gaps[0], gaps[-1] = old_gaps[0], old_gaps[-1]
    return "".join(itertools.chain(*zip(gaps, [*new, ""], strict=True)))


def _has_same_layout(tokens: list[str], text: str) -> bool:
    """Say whether characters were replaced one for one. Their positions then align them, even if they are marks."""
    ends = list(itertools.accumulate(map(len, tokens)))
    breaks = list(itertools.accumulate(map(len, text.split())))
    between_words = {
        end
        for end, (before, after) in zip(ends, itertools.pairwise(tokens), strict=False)
        if _TWO_LETTERS.match(before[-1] + after[0])
    }
    return ends[-1:] == breaks[-1:] and between_words <= set(breaks) <= set(ends)
