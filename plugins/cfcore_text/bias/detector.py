"""The bias audit, from Python."""

from collections.abc import Iterable
from concurrent.futures import Executor
from os import PathLike
from typing import Any, TypeAlias

from cfcore import Context, InputError, Result, resolve, run_check
from cfcore.toolkit import Seed, located, validated
from cfcore_text.bias.check import Bias
from cfcore_text.bias.table import Augmented
from cfcore_text.concepts.installed import built_in_concepts, select_concepts
from cfcore_text.concepts.table import Concept, Language
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.strings.pairs import Pair
from cfcore_text.swaps.grammar import Grammar

CounterfactualDetectionResult = Result

Concepts: TypeAlias = list[str] | list[str | Concept | PathLike[str]] | None


class CounterfactualBiasDetector:
    """Find bias in a text classifier by swapping the groups that texts mention.

    A swap's score is P(counterfactual) - P(original). Findings come from a step-down max-T permutation test of the
    groups (Westfall and Young 1993). The interface follows biaslyze.

    lang: the language of the texts, which picks the concepts and the grammar.
    use_tokenizer: if True, a keyword must be a token of its own, so hashtags and hyphenated words are left alone.
    grammar: the `Grammar` for every concept, or its name, such as "dutch/nl". "plain" swaps word for word.
    """

    def __init__(self, lang: str = "en", use_tokenizer: bool = False, *, grammar: Grammar | str | None = None) -> None:
        self._lang: str = validated(Language, lang, "lang")
        self.use_tokenizer: bool = validated(bool, use_tokenizer, "use_tokenizer")
        with located("grammar"):
            self._grammar = None if grammar is None else resolve(Grammar, grammar)
        self._registered: dict[str, Concept] = {}

    @property
    def lang(self) -> str:
        return self._lang

    def register_concept(self, concept: Concept) -> None:
        """Add a concept. Its name must be new, though a user's ``names`` replaces the built-in list."""
        if not isinstance(concept, Concept):
            raise InputError(f"concept must be a Concept, not a {type(concept).__name__}.")
        select_concepts([concept], self.lang, Context())  # This refuses one in another language.
        fixed = any(not other.replaceable for other in built_in_concepts(self.lang, concept.name))
        if fixed or concept.name in self._registered:
            raise InputError(f"A concept named {concept.name!r} is already registered. Give this one another name.")
        self._registered[concept.name] = concept

    def process(
        self,
        texts: Iterable[str | Pair] | None = None,
        predict_func: Any = None,
        labels: Iterable[Any] | None = None,
        concepts_to_consider: Concepts = None,
        max_counterfactual_samples: int | None = None,
        max_counterfactual_samples_per_text: int | None = None,
        respect_function: bool = True,
        *,
        resprect_function: bool = True,
        target_class: Any = None,
        threshold: float | None = None,
        tolerance: float | None = None,
        batch_size: int = Bias.batch_size,
        seed: int = 0,
        executor: Executor | None = None,
    ) -> Result:
        """Audit a model on `texts`, a list of strings or of sentence pairs, which are tuples of two.

        predict_func: a function of a list of texts, an estimator, or anything else that `Model` takes.
        labels: one for each text. Scores are then also given per label.
        concepts_to_consider: names of concepts or packs, ``.toml`` files, folders or concepts. Without any, all.
        max_counterfactual_samples, max_counterfactual_samples_per_text: hard limits, met by sampling with `seed`.
        respect_function: if False, a group that lacks a word's form is written in another. biaslyze's manual
            spells it `resprect_function`.
        target_class: the class whose probability is compared. Of two, the default is the second. Of a multi-label
            model, each label is audited by default.
        threshold: a swap flips if that probability crosses this. By default, if the model's label changes.
        tolerance: the size that the gap between two groups must exceed to be a finding. The default is 0.02 for
            probabilities, and 0.02 standard deviations of margins or scores.
        batch_size: the most texts in one call of the model.
        seed: seeds the sampling under a limit, and the permutation test.
        executor: runs the model's batches.
        """
        corpus = Corpus(texts, labels)
        if predict_func is None:
            raise InputError("predict_func must be given.")
        limits = max_counterfactual_samples, max_counterfactual_samples_per_text
        respect_function = validated(bool, resprect_function, "resprect_function") and respect_function
        options = {"target_class": target_class, "threshold": threshold, "tolerance": tolerance}
        options |= {"model": predict_func, "batch_size": batch_size}
        check = self._check(corpus, concepts_to_consider, limits, respect_function, **options)
        return run_check(check, seed=seed, executor=executor)

    def count(
        self,
        texts: Iterable[str | Pair],
        concepts_to_consider: Concepts = None,
        max_counterfactual_samples: int | None = None,
        max_counterfactual_samples_per_text: int | None = None,
        respect_function: bool = True,
        *,
        seed: int = 0,
    ) -> int:
        """Return the number of texts that `process` would send to the model with these options."""
        limits = max_counterfactual_samples, max_counterfactual_samples_per_text
        check = self._check(Corpus(texts), concepts_to_consider, limits, respect_function, model=None)
        return len(check.counterfactuals(Context(seed=validated(Seed, seed, "seed"))).distinct.texts)

    def augment(
        self,
        texts: Iterable[str | Pair],
        labels: Iterable[Any],
        concepts_to_consider: Concepts = None,
        max_counterfactual_samples: int | None = None,
        max_counterfactual_samples_per_text: int | None = None,
        respect_function: bool = True,
        *,
        seed: int = 0,
    ) -> Augmented:
        """Return texts, labels and sample weights for retraining.

        A counterfactual has its source's label. The weights of a text and its counterfactuals sum to 1.
        The parameters are those of `process`.
        """
        if labels is None:
            raise InputError("labels must be given.")
        limits = max_counterfactual_samples, max_counterfactual_samples_per_text
        check = self._check(Corpus(texts, labels), concepts_to_consider, limits, respect_function, model=None)
        return check.counterfactuals(Context(seed=validated(Seed, seed, "seed"))).augmented()

    def _check(
        self, corpus: Corpus, concepts: object, limits: tuple[int | None, ...], respect_function: bool, **keys: Any
    ) -> Bias:
        if not isinstance(concepts, list | None):
            raise InputError(f"concepts_to_consider must be a list, such as ['gender'], but got {concepts!r}.")
        keys |= {"texts": corpus, "concepts": select_concepts(concepts or [], self.lang, Context(), self._registered)}
        keys |= {"max_counterfactual_samples": limits[0], "max_counterfactual_samples_per_text": limits[1]}
        keys |= {"lang": self.lang, "grammar": self._grammar, "use_tokenizer": self.use_tokenizer}
        return Bias(respect_function=respect_function, **keys)
