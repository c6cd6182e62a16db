"""Perturbations made from a user's function, strings or words."""

import itertools
import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore import CfcoreWarning, InputError, PluginError, component
from cfcore.toolkit import Count, Items, as_list, validated
from cfcore_text.concepts.table import fold
from cfcore_text.perturbations.augmenters import Augmenter
from cfcore_text.perturbations.base import SeededPerturbation, as_variants, distinct
from cfcore_text.perturbations.replacing import replace_words
from cfcore_text.perturbations.variant import Variant
from cfcore_text.perturbations.whole_text import add_text

Function = Callable[[str], Any]


@component
class OneToOnePerturbation(SeededPerturbation):
    """Make one variant of a text with your own function.

    The class methods build other perturbations with one variant. After their own arguments they take `label_from` and
    `label_to`. The interface follows text_sensitivity.

    function: takes a text, and returns its variant, or None if it has none.
    label_from, label_to: names that a variant carries for the original text and for itself. They are not classes.
    seed: accepted like that of any perturbation. It does not seed the function.
    """

    function: Function
    label_from: Any = "original"
    label_to: Any = "perturbed"

    def perturb(self, text: str, rng: np.random.Generator) -> list[Variant]:
        given = as_variants(text, self.function(text), "The function", self.label_from, self.label_to)
        if len(variants := list(itertools.islice(given, 2))) > 1:
            raise PluginError("The function gave several texts for one. Use OneToManyPerturbation.")
        return variants

    @classmethod
    def from_function(cls, function: Function, *labels: Any, **options: Any) -> SeededPerturbation:
        """Call the constructor with the same arguments."""
        return cls(function, *labels, **options)

    @classmethod
    def from_string(cls, *strings: Any, **options: Any) -> add_text:
        """Add a `prefix` or a `suffix`, or write a `replacement`: see `add_text`."""
        if (made := add_text(*strings, **options)).count > 1:
            raise InputError("A list of strings gives several variants. Use OneToManyPerturbation.")
        return made

    @classmethod
    def from_dictionary(cls, dictionary: Mapping[str, str], *labels: Any, **options: Any) -> replace_words:
        """Replace each key with its value."""
        made = replace_words(dictionary, *labels, **options)
        if any(len(values) > 1 for values in made.words.values()):
            raise InputError("A list of replacements gives several variants. Use OneToManyPerturbation.")
        return made

    @classmethod
    def from_tuples(cls, tuples: Iterable[tuple[str, str]], *labels: Any, **options: Any) -> replace_words:
        """Swap the words of each pair, both ways at once. A word in several pairs follows its first."""
        partners = _partners(tuples)
        for word, (first, *others) in partners.items():
            if others:
                message = f"{word!r} is in several pairs. It always becomes {first!r}, never {others[0]!r}."
                warnings.warn(message, CfcoreWarning, stacklevel=2)
        return replace_words({word: others[0] for word, others in partners.items()}, *labels, **options)

    @classmethod
    def from_list(cls, words: Iterable[str], *labels: Any, **options: Any) -> replace_words:
        """Replace each word of the list with another of the list, drawn at random."""
        return replace_words(_partners([words]), *labels, **options)

    @classmethod
    def from_nlpaug(
        cls,
        augmenter: Any,
        label_from: Any = "original",
        label_to: Any = "perturbed",
        *,
        seed: int = 0,
        **keywords: Any,
    ) -> Augmenter:
        """Apply an augmenter of nlpaug, seeded and with the text's own spacing. `keywords` go to its ``augment``."""
        if keywords.pop("n", 1) != 1:
            raise InputError("n asks for several variants. Use OneToManyPerturbation.")
        return Augmenter(augmenter, label_from, label_to, 1, keywords, seed=seed)

    from_dict, from_str = from_dictionary, from_string


@component
class OneToManyPerturbation(SeededPerturbation):
    """Make several variants of a text with your own function.

    Repeats and copies of the input are dropped. The class methods build other perturbations with several variants.
    After their own arguments they take `label_from` and `label_to`. The interface follows text_sensitivity.

    function: takes a text, and returns its variants. One that returns a single string is taken to be random, and is
        called `n` times.
    label_from, label_to: names that a variant carries for the original text and for itself. They are not classes.
    n: the most variants of a text.
    seed: accepted like that of any perturbation. It does not seed the function.
    """

    function: Function
    label_from: Any = "original"
    label_to: Any = "perturbed"
    n: Count = 10

    def perturb(self, text: str, rng: np.random.Generator) -> Iterator[Variant]:
        given = self.function(text)
        if isinstance(given, str):
            given = [given, *filter(None, (self.function(text) for _ in range(self.n - 1)))]
        variants = as_variants(text, given, "The function", self.label_from, self.label_to)
        return itertools.islice(distinct(text, variants), self.n)

    @classmethod
    def from_function(cls, function: Function, *labels: Any, **options: Any) -> SeededPerturbation:
        """Call the constructor with the same arguments."""
        return cls(function, *labels, **options)

    @classmethod
    def from_string(cls, *strings: Any, **options: Any) -> add_text:
        """Give a variant for each of a list of prefixes, suffixes or replacements: see `add_text`."""
        return add_text(*strings, **options)

    @classmethod
    def from_dictionary(
        cls,
        dictionary: Mapping[str, Sequence[str]],
        label_from: Any = "original",
        label_to: Any = "perturbed",
        n: int = 10,
        *,
        seed: int = 0,
    ) -> replace_words:
        """Replace each key with one of its values."""
        return replace_words(dictionary, label_from, label_to, n, seed=seed)

    @classmethod
    def from_tuples(cls, tuples: Iterable[Sequence[str]], *labels: Any, **options: Any) -> replace_words:
        """Replace each word with another of any tuple that it is in."""
        return cls.from_dictionary(_partners(tuples), *labels, **options)

    @classmethod
    def from_list(cls, words: Iterable[str], *labels: Any, **options: Any) -> replace_words:
        """Replace each word of the list with another of the list."""
        return cls.from_dictionary(_partners([words]), *labels, **options)

    @classmethod
    def from_nlpaug(
        cls,
        augmenter: Any,
        label_from: Any = "original",
        label_to: Any = "perturbed",
        n: int = 10,
        *,
        seed: int = 0,
        **keywords: Any,
    ) -> Augmenter:
        """Apply an augmenter of nlpaug for up to `n` variants, as `OneToOnePerturbation` does for one."""
        return Augmenter(augmenter, label_from, label_to, n, keywords, seed=seed)

    from_dict, from_str = from_dictionary, from_string


def _partners(groups: Iterable[Iterable[str]]) -> dict[str, list[str]]:
    """Map each word to the others of the groups that it is in."""
    partners: dict[str, dict[str, None]] = {}
    for given in as_list(groups):
        group = validated(Items[str], given, "the words")
        if len(set(map(fold, group))) < 2:
            raise InputError(f"Words are swapped within groups of at least two, but got {reprlib.repr(given)}.")
        for word in group:
            partners.setdefault(word, {}).update(dict.fromkeys(other for other in group if other != word))
    return {word: list(others) for word, others in partners.items()}
