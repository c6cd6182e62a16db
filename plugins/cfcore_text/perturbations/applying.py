"""Perturb a whole data set, without a model."""

from typing import Any

from cfcore.toolkit import Seed, located, validated
from cfcore_text.behaviour.perturbation_set import PerturbationSet
from cfcore_text.inputs.corpus import read_corpus
from cfcore_text.inputs.texts import StoredRows, Texts, refuse_too_many
from cfcore_text.perturbations.specs import AnyPerturbation
from cfcore_text.perturbations.variant import Variant


def apply_perturbation(dataset: Any, perturbation: Any, *, seed: int = 0) -> tuple[Texts, dict[str, list[Any]]]:
    """Return the variants of all texts, and a dict of columns with a value for each variant.

    The columns are `row` (the source's position in `dataset`), `source_text`, `label_from`, `label_to` and, if the
    texts have true labels, the source's `label`. A text that stays unchanged has no variant. The variants are those
    that a check with the same seed tests. The interface follows text_sensitivity.

    dataset: texts or sentence pairs, ``(texts, labels)``, a table, or an environment or a provider of instancelib.
    perturbation: an instance, a class, a name, a mapping with ``use``, or a function.
    seed: with the perturbation's own seed and a text, it determines that text's variants.
    """
    perturbation, seed = validated(AnyPerturbation, perturbation, "perturbation"), validated(Seed, seed, "seed")
    with located("dataset"):
        corpus = read_corpus(dataset)
    perturbations = PerturbationSet(perturbation, corpus)
    made: dict[str, list[Variant]] = {}
    rows: list[int] = []
    for row, text in enumerate(corpus.texts):
        if text not in made:
            made[text] = perturbations.variants(0, text, seed)
        rows += [row] * len(made[text])
        refuse_too_many(len(rows))
    variants = [variant for text in corpus.texts for variant in made[text]]
    columns: dict[str, list[Any]] = {
        "row": rows,
        "source_text": corpus.as_given(corpus.texts[row] for row in rows),
        "label_from": [variant.label_from for variant in variants],
        "label_to": [variant.label_to for variant in variants],
    }
    if corpus.labels is not None:
        columns["label"] = list(map(corpus.label, rows))
    stored = StoredRows(corpus.as_given(variants), {"label_to": list(columns["label_to"])})
    return Texts(stored, seed=seed), columns
