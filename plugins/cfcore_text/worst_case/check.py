"""The ``worst_case`` check: whether a few edits of a perturbation can change a text's label."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Annotated, Any

import numpy as np
import pydantic

from cfcore import InputError, Model, Plan, Result, component, run_check
from cfcore.toolkit import Count, Integer
from cfcore_text.behaviour.base import LabelledTextsCheck
from cfcore_text.behaviour.perturbation_set import OneOrMore, PerturbationSet
from cfcore_text.behaviour.sample import Sample
from cfcore_text.behaviour.shrinking import Failure
from cfcore_text.checks.answers import as_classifier, no_choice
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.lockstep import Search, run_in_step
from cfcore_text.checks.true_labels import match_true_labels, require_known_labels
from cfcore_text.worst_case.edit_space import EditSpace
from cfcore_text.worst_case.leads import Leads
from cfcore_text.worst_case.search import Answer, EditSearch
from cfcore_text.worst_case.summary import SCORES, SCORES_WITH_LABELS, Attack, Attacks

#: The default budget, in texts that are tried.
QUERIES = 120
#: The most edits that may be asked for. Proving that none of a flip's edits is needless takes up to half its square.
MAX_EDITS = 10

_SEARCHES_AT_ONCE = 512
#: Enough of a text's edits to draw, for each text that may be tried.
_EDITS_PER_QUERY = 3


def worst_case(
    texts: Any,
    model: Any,
    perturbation: Any = "add_typos",
    max_edits: int = 3,
    *,
    labels: Sequence[Any] | None = None,
    budget: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Measure `worst_case_flip_rate`: the share of texts whose label a search can change with a few edits.

    For each text, it searches the edits of a perturbation for the fewest that change the label, guided by the model's
    probabilities if it has any. Each flip is confirmed, and needs every one of its edits. The rate is a lower bound:
    finding no flip is no proof that there is none. This is a black-box attack, like DeepWordBug (Gao et al. 2018).

    texts: the texts; or, with their labels, a ``(texts, labels)`` pair or what `load_texts` returns.
    model: a function of a list of texts, or an estimator.
    perturbation: a perturbation, its name, or a function from one text to another. Or a list, to test one by one.
    max_edits: the most edits of one text, up to 10.
    labels: the true label of each text. Texts that the model already gets wrong are then counted apart.
    budget: the most model rows for one text and perturbation. The default pays for trying 120 texts.
    seed: seeds everything random.
    executor: runs the model's batches.
    options: `target_class`, as for `invariance`; `batch_size` and `locale`.
    """
    keys = {"perturbation": perturbation, "max_edits": max_edits, "labels": labels, "budget": budget}
    return run_check(WorstCase(texts=texts, model=model, **keys, **options), seed=seed, executor=executor)


@component
class WorstCase(LabelledTextsCheck):
    """Measure worst_case_flip_rate: the share of texts whose label a search can change with a few edits.

    Each flip is confirmed, and needs every one of its edits. The rate is a lower bound: finding no flip is no proof
    that there is none. With true labels, texts that the model already gets wrong are counted apart. This is a black-box
    attack, like DeepWordBug (Gao et al. 2018).

    perturbation: a perturbation, its name or, from Python, a function from one text to another. Or a list of them,
        which are tested one by one.
    max_edits: the most edits of one text, up to 10.
    budget: the most model rows for one text and perturbation. The default pays for trying 120 texts.
    target_class: of a multi-label model, the one label to test. Without it, a change in any label is a flip.
    """

    _: dataclasses.KW_ONLY
    perturbation: OneOrMore = "add_typos"
    max_edits: Annotated[Integer, pydantic.Field(ge=1, le=MAX_EDITS)] = 3
    budget: Count | None = None
    target_class: Any = None

    example_parameters = ({"model": "my_project:sentiment", "texts": "reviews.csv", "perturbation": "add_typos"},)

    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        corpus = sample.corpus
        truth = list(map(corpus.label, corpus.labelled_rows()))
        model = as_classifier(model, self.target_class, exclusive=bool(truth))
        if truth:
            require_known_labels(truth, model)
        if model.stochastic:
            raise InputError("worst_case needs a model that repeats its answers: a search would take noise for flips.")
        if self.budget is not None and self.budget < (least := self._least_queries * model.rows_per_input):
            raise InputError(f"budget: {self.budget} model rows can't confirm {self.max_edits} edits. Give {least}.")
        perturbations = PerturbationSet(self.perturbation, corpus)
        scores = with_no_choice_rate(SCORES_WITH_LABELS if truth else SCORES, model)
        return Plan(lambda: self._measure(sample, perturbations, model, seed), scores)

    @property
    def _least_queries(self) -> int:
        """The source, a flip of the largest size, the subsets that pruning it may take, and its confirmation."""
        return 2 + self.max_edits * (self.max_edits + 1) // 2

    def _measure(self, sample: Sample, perturbations: PerturbationSet, model: Model, seed: int) -> Result:
        corpus, labelled = sample.corpus, sample.corpus.labelled_rows()
        given = list(map(corpus.label, labelled))
        leads = Leads(model, corpus.sources, list(dict.fromkeys(given)))
        predictions = leads.predicted.labels[sample.sources]
        wrong, notes = no_choice(predictions), [*corpus.origin(), *sample.notes(), *perturbations.notes()]
        truth: list[Any] = [None] * len(predictions)
        if labelled:
            matched, doubts = match_true_labels(given, leads.predicted)
            wrong[labelled] |= matched != predictions[labelled]
            notes += doubts
            for row, label in zip(labelled, matched, strict=True):
                truth[row] = label
        cost = model.rows_per_input if leads.graded else 1
        queries = QUERIES if self.budget is None else self.budget // cost
        tasks = [(int(source), m) for source in np.unique(sample.sources[~wrong]) for m in range(len(perturbations))]

        def search(task: int) -> Search[Answer, Attack | None]:
            source, member = tasks[task]
            draw = functools.partial(perturbations.variants, member, text := corpus.sources[source])
            space = EditSpace.sampled(text, lambda n: draw(seed + (n << 32)), _EDITS_PER_QUERY * queries)
            if not space.sites:
                return None
            searching = EditSearch(space, leads.start[source], self.max_edits, queries - 1, _rng(text, seed))
            subset, answer, tried = yield from searching.run(graded=leads.graded)
            return Attack(Failure(text, space.edits(subset)), len(subset), answer.label, cost * tried)

        def answer(owners: list[int], texts: list[str]) -> list[Answer]:
            return leads.ask([tasks[task][0] for task in owners], texts)

        attacks = run_in_step(search, len(tasks), answer, _SEARCHES_AT_ONCE, "searching")
        found = {task: attack for task, attack in zip(tasks, attacks, strict=True) if attack}
        if not leads.graded:
            notes.append("The model gives labels only. With its probabilities, the search would find more flips.")
        outcome = Attacks(sample, perturbations, predictions, truth, wrong, found, self.max_edits, cost * queries, cost)
        fate = "Such a text counts as already wrong, and such an answer to an edit as a flip."
        return counting_no_choice(outcome.result(notes), model, no_choice(predictions), fate)


def _rng(text: str, seed: int) -> np.random.Generator:
    """A text's search depends on no other text."""
    return np.random.default_rng([seed, *hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()])
