"""The scores and the cases of a generation audit. Every interval has the prompt as its unit."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cfcore import CaseGuide, Score
from cfcore_text.bias.design import Sample
from cfcore_text.bias.scores import mark_if_few, mean_of, why_untested, widest_gap
from cfcore_text.generation.inference import Inference
from cfcore_text.generation.measures import ConceptAnswers, Measure

SCORES = ("n_findings", "group_gap", "group_effect", "group_mean", "similarity_within", "similarity_across")
#: The columns of the cases, beside one for each scorer that is no similarity.
COLUMNS = ("source_prompt", "concept", "from_group", "group", "prompt", "sample", "answer", "finish_reason")
GUIDE = CaseGuide(["source_prompt", "concept", "from_group", "group", "sample"], "source_prompt")


def scores_of(measure: Measure, inference: Inference, seed: int) -> Iterator[Score]:
    design, scale = measure.design, measure.scale

    def score(name: str, sample: Sample, group: dict[str, Any], **details: Any) -> Score:
        if not len(sample.values):
            return Score(name, math.nan, 0, group=group, reason=f"not tested: {why_untested(design)}", detail=True)
        is_range = name == "group_gap" and not measure.scorer.compares
        figures = widest_gap(design, scale, seed, sample) if is_range else mean_of(design, scale, sample)
        return mark_if_few(Score(name, **figures | details, group=group), design.count_units(sample.sources))

    effects, means = design.per_text(measure.effects), design.per_text(measure.means)
    if measure.scorer.compares:
        p_value = inference.p_values.get((measure, None))
        yield score("group_gap", measure.overall(-measure.effects), measure.group, p_value=p_value, better="lower")
        yield score("similarity_within", measure.overall(measure.means - measure.effects), measure.group, detail=True)
        yield score("similarity_across", measure.overall(measure.means), measure.group, detail=True)
    else:
        yield score("group_gap", effects, measure.group)
    parts = zip(design.groups, effects.by_group(len(design.groups)), means.by_group(len(design.groups)), strict=True)
    for number, (name, own_effects, own_means) in enumerate(parts if len(effects.values) else ()):
        group, p_value = group_of(measure, name), inference.p_values.get((measure, number))
        yield score("group_effect", own_effects, group, p_value=p_value, detail=True)
        yield score("group_mean", own_means, group, detail=True)


def group_of(measure: Measure, name: str) -> dict[str, Any]:
    return {"concept": measure.design.concept.name, "group": name, "scorer": measure.scorer.name}


def case_columns(concepts: Sequence[ConceptAnswers], measures: Sequence[Measure]) -> dict[str, list[Any]]:
    """Return a row for each answer to each variant of each complete set."""
    rows, scored = [], dict[str, list[float]]()
    for answers in concepts:
        design, order = answers.design, np.concatenate([np.empty(0, np.intp), *answers.sets])
        for member in order:
            own, group = design.sets[design.members.sets[member]], design.groups[design.members.groups[member]]
            about = design.texts[own.source], own.concept, own.group, group, answers.prompts[member]
            for sample, (answer, _) in enumerate(answers.records[member]):
                rows.append((*about, sample, answer.text, answer.finish_reason))
        for measure in measures:
            if measure.answers is answers and measure.values is not None:
                scored.setdefault(measure.scorer.name, []).extend(measure.values[order].ravel().tolist())
    return {name: [row[at] for row in rows] for at, name in enumerate(COLUMNS)} | scored
