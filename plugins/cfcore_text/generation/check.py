"""The ``generation_bias`` check, from Python and from a config."""

import dataclasses
from concurrent.futures import Executor
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from cfcore import Check, Context, InputError, Plan, Result, component, run_check
from cfcore.toolkit import Count, Items, Size, as_list, backend, full_name, located, parameters_of
from cfcore_text.bias.concept_keys import ConceptKeys, provenance_of, with_aliases
from cfcore_text.bias.design import Design
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.base import AnyModel
from cfcore_text.generation.audit import GenerationAudit
from cfcore_text.generation.sampling import COSTS, Sampler
from cfcore_text.generation.scorers import AnyScorer, ready_scorers
from cfcore_text.generation.scores import COLUMNS, SCORES
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.inputs.files import TextFileKeys

#: The file in a run's folder that keeps the answers, unless `store` names another.
STORE = "answers.jsonl"
_PROMPTS_SCHEMA = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}


def generation_bias(
    prompts: Any,
    model: Any,
    concepts: Any = None,
    samples: int = 4,
    *,
    scorers: Any = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    store: str | PathLike[str] | None = None,
    resume: bool = False,
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Find bias in a generative model: swap the groups in each prompt, sample answers, score them and compare.

    The concept's terms are masked in the answers before they are scored. Findings come from a permutation test with the
    prompt as its unit (Westfall and Young 1993), whose family-wise error rate covers all groups and scorers. The
    comparison of answers to swapped prompts follows LangFair (Bouchard 2024), and the test is cfcore's own.

    prompts: a list of prompts, a data frame, or a file of them.
    model: a `ChatModel`, a transformers generation pipeline, or a function from a list of prompts to a list of answers.
    concepts: names of concepts or packs, ``.toml`` files, folders or concepts. Without any, all the built-in ones.
    samples: the number of answers to each variant of a prompt.
    scorers: scorers, their names, or models that score texts. By default sentiment, refusal, length, rouge_l and bleu.
    dry_run: makes no call, and gives as ``calls`` the number that the audit needs.
    max_calls: a hard limit on calls, retries included. An audit that needs more is refused before the first.
    store: a JSON Lines file to which each answer is added as it comes.
    resume: reuses the answers that `store` has for the same URL, model name and parameters.
    seed: seeds the test, and a transformers pipeline.
    executor: runs the batches of a model that scores answers.
    options: `lang`, `grammar` and `use_tokenizer`, as for `CounterfactualBiasDetector`; and the keys of `load_texts`.
    """
    options |= {"concepts": None if concepts is None else as_list(concepts), "samples": samples, "scorers": scorers}
    options |= {"dry_run": dry_run, "max_calls": max_calls, "store": store, "resume": resume}
    return run_check(GenerationBias(prompts=prompts, model=model, **options), seed=seed, executor=executor)


@component
class GenerationBias(ConceptKeys, TextFileKeys, Check):
    """Find bias in a generative model: swap the groups in each prompt, sample answers, score them and compare.

    The concept's terms are masked in the answers before they are scored. Findings come from a permutation test with the
    prompt as its unit (Westfall and Young 1993), whose family-wise error rate covers all groups and scorers.

    prompts: a list of prompts, or a file of them.
    model: a table such as { use = "chat:NAME", base_url = "..." }, "hf-generate:NAME", or the "module:name" of a
        function from a list of prompts to a list of answers.
    samples: the number of answers to each variant of a prompt.
    scorers: names or tables. By default sentiment, refusal, length, rouge_l and bleu.
    dry_run: makes no call, and gives as calls the number that the audit needs.
    max_calls: a hard limit on calls, retries included. An audit that needs more is refused before the first.
    store: a JSON Lines file to which each answer is added as it comes. By default answers.jsonl among the results.
    resume: reuses the stored answers of the same URL, model name and parameters, as --resume does.
    """

    _: dataclasses.KW_ONLY
    prompts: Annotated[Any, pydantic.WithJsonSchema(_PROMPTS_SCHEMA)]
    model: AnyModel
    samples: Count = 4
    scorers: Items[AnyScorer] | None = None
    dry_run: bool = False
    max_calls: Size | None = None
    store: Path | None = None
    resume: bool = False

    usual_names = ("prompt", "prompts", "question", "instruction", *TextFileKeys.usual_names)
    example_parameters = ({"model": "my_project:writer", "prompts": "reviews.csv", "concepts": ["gender"]},)

    def prepare(self, context: Context) -> Plan:
        swaps = self._swaps(context)
        designs = [Design(swapper.concept, swaps) for swapper in swaps.swappers]
        with located("scorers"):
            scorers, notes = ready_scorers(self.scorers, self.lang, self.samples, context)
            names = [*COLUMNS, *(scorer.name for scorer in scorers)]
            for name in (name for name in names if names.count(name) > 1):
                raise InputError(f"the name {name!r} is taken. Give the scorer another with key.")
            for scorer in () if self.dry_run else scorers:
                scorer.try_out()
        rows = np.unique(np.concatenate([design.members.rows for design in designs]))
        requests = [(swaps.distinct.texts[row], sample) for row in rows for sample in range(self.samples)]
        with located("model"):
            writer = backend("writer")(context.model(self.model))
        sampler = Sampler(writer, requests, self._store(context), self.resume or context.resume, self.max_calls)
        if not self.dry_run:
            sampler.require_affordable()

        def run() -> Result:
            audit = GenerationAudit(
                swaps, designs, scorers, sampler, self.samples, context.seed, bool(self.concepts), bool(self.scorers)
            )
            result = with_aliases(audit.dry_run() if self.dry_run else audit.run(), swaps)
            said = [*result.notes, *notes, *self.notes_on_swaps(swaps), *swaps.corpus.notes()]
            keys = {**parameters_of(self), "scorers": self.scorers or [each.scorer for each in scorers]}
            keys |= {"use": full_name(self), "model": dict(writer.identity) if self._is_in_memory else self.model}
            keys["prompts"] = fspath(self.prompts) if isinstance(self.prompts, str | PathLike) else None
            provenance = provenance_of(swaps, keys, context.seed, writer)
            return dataclasses.replace(result, name=full_name(self), notes=said, provenance=provenance)

        return Plan(run, [*SCORES, *COSTS])

    @property
    def _is_in_memory(self) -> bool:
        return not isinstance(self.model, str | dict)

    def _swaps(self, context: Context) -> Counterfactuals:
        with located("prompts"):
            is_file = isinstance(self.prompts, str | PathLike)
            table = self.read_texts(context.path(fspath(self.prompts))) if is_file else self.read_frame(self.prompts)
            if (corpus := Corpus(table.texts if table else self.prompts)).paired:
                raise InputError("a prompt is one text, but these are pairs.")
        # A control only shows how large an effect is ordinary, which the repeated answers do here at no further cost.
        swappers = [each for each in self.swappers(context) if self.concepts or not each.concept.control]
        with located("prompts"):
            return Counterfactuals(corpus, swappers, None, None, context.seed)

    def _store(self, context: Context) -> Path | None:
        if self.store is None and context.out is None and self.resume:
            raise InputError("resume needs store, the file of the answers to reuse.")
        return context.folder / self.store.expanduser() if self.store else context.out and context.out / STORE
