"""The bias audit, from Python."""

from collections.abc import Iterable
from concurrent.futures import Executor
from os import PathLike
from typing import Any, TypeAlias

from cfcore import InputError, Result
from cfcore.toolkit import Seed, check_scope, validated
from cfcore_text.bias.audit import Audit, Augmented
from cfcore_text.bias.settings import Settings
from cfcore_text.concepts.installed import Catalogue
from cfcore_text.concepts.table import Concept, Language
from cfcore_text.inputs.corpus import Corpus

CounterfactualDetectionResult = Result

Concepts: TypeAlias = list[str] | list[str | Concept | PathLike[str]] | None


class CounterfactualBiasDetector:
    """Swap the groups that texts mention, and measure how a classifier's answers move.

    A swap's score is P(counterfactual) - P(original). `lang` picks the concepts and the grammar. With
    `use_tokenizer`, a keyword must be a token of its own, so hashtags and hyphenated words are left alone.
    """

    def __init__(self, lang: str = "en", use_tokenizer: bool = False) -> None:
        self._lang: str = validated(Language, lang, "lang")
        self.use_tokenizer: bool = validated(bool, use_tokenizer, "use_tokenizer")
        self._catalogue = Catalogue(self._lang)

    @property
    def lang(self) -> str:
        return self._lang

    def register_concept(self, concept: Concept) -> None:
        """Add a concept. Its name must be new, though a user's ``names`` replaces the built-in list."""
        self._catalogue.register(concept)

    def process(
        self,
        texts: Iterable[str] | None = None,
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
        tolerance: float = Settings.tolerance,
        batch_size: int = Settings.batch_size,
        seed: int = 0,
        executor: Executor | None = None,
    ) -> Result:
        """Audit a model on `texts`.

        predict_func: a function of a list of texts, or an estimator.
        labels: one for each text. Scores are then also given per label.
        concepts_to_consider: names of concepts or packs, ``.toml`` files, folders or concepts. Without any, all.
        max_counterfactual_samples, max_counterfactual_samples_per_text: hard limits, met by sampling with `seed`.
        respect_function: if False, a group that lacks a word's form is written in another. biaslyze's manual
            spells it `resprect_function`.
        target_class: the class whose probability is compared. Of two, the default is the second.
        threshold: a swap flips if that probability crosses this. By default, if the model's label changes.
        tolerance: the size that the gap between two groups must exceed to be a finding.
        executor: runs the model's batches.
        """
        corpus = Corpus(texts, labels)
        if predict_func is None:
            raise InputError("predict_func must be given.")
        settings = self._settings(
            max_counterfactual_samples=max_counterfactual_samples,
            max_counterfactual_samples_per_text=max_counterfactual_samples_per_text,
            respect_function=validated(bool, resprect_function, "resprect_function") and respect_function,
            target_class=target_class,
            threshold=threshold,
            tolerance=tolerance,
            batch_size=batch_size,
        )
        question = settings.question(predict_func)
        with check_scope(executor):
            return self._audit(corpus, concepts_to_consider, settings, seed).run(question)

    def count(
        self,
        texts: Iterable[str],
        concepts_to_consider: Concepts = None,
        max_counterfactual_samples: int | None = None,
        max_counterfactual_samples_per_text: int | None = None,
        respect_function: bool = True,
        *,
        seed: int = 0,
    ) -> int:
        """Return the number of texts that `process` would send to the model with these options."""
        settings = self._settings(
            max_counterfactual_samples=max_counterfactual_samples,
            max_counterfactual_samples_per_text=max_counterfactual_samples_per_text,
            respect_function=respect_function,
        )
        return len(self._audit(Corpus(texts), concepts_to_consider, settings, seed).distinct.texts)

    def augment(
        self,
        texts: Iterable[str],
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
        """
        if labels is None:
            raise InputError("labels must be given.")
        settings = self._settings(
            max_counterfactual_samples=max_counterfactual_samples,
            max_counterfactual_samples_per_text=max_counterfactual_samples_per_text,
            respect_function=respect_function,
        )
        return self._audit(Corpus(texts, labels), concepts_to_consider, settings, seed).augmented()

    def _settings(self, **options: Any) -> Settings:
        return Settings(lang=self.lang, use_tokenizer=self.use_tokenizer, **options)

    def _audit(self, corpus: Corpus, concepts: object, settings: Settings, seed: int) -> Audit:
        if not isinstance(concepts, list | None):
            raise InputError(f"concepts_to_consider must be a list, such as ['gender'], but got {concepts!r}.")
        swappers = self._catalogue.swappers(concepts or [], settings)
        notes = list(self._catalogue.notes(concepts or [], swappers))
        return Audit(corpus, swappers, settings, validated(Seed, seed, "seed"), notes)
