"""The scores of an audit. Every interval has the source text as its unit, or the texts that are swaps of each other."""

import dataclasses
import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from cfcore import Floats, InputError, Score, wilson_interval
from cfcore_text.bias.design import Design, Sample
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.inference import GROUP_SCORES, Inference
from cfcore_text.bias.table import MIN_UNITS
from cfcore_text.checks.answers import Answers, PredictedLabels
from cfcore_text.checks.estimates import grouped, mean_and_interval, share_interval, unit_totals
from cfcore_text.checks.scales import Scale
from cfcore_text.checks.true_labels import match_true_labels
from cfcore_text.inputs.corpus import Corpus

_DRAWS = 1000


def widest_gap(design: Design, scale: Scale, seed: int, effects: Sample) -> dict[str, Any]:
    """Return the fields of ``group_gap``.

    The widest of many gaps is too wide by chance alone. But it errs by no more than the worst error of any gap, so
    the interval reaches as far as that does in 95% of the draws of a multiplier bootstrap, widened as Student's t is.
    """
    from scipy.special import stdtrit

    rng, gaps, errors, blocks = np.random.default_rng(seed), [], [], []
    for family in design.families_of(effects):
        [means], size = family.means, len(family.totals)
        residuals = (family.totals[:, 0] - np.outer(family.counts, means)) / family.counts.sum()
        gaps.append(np.ptp(means))
        errors.append(np.ptp(rng.standard_normal((_DRAWS, size)) @ residuals, axis=1))
        blocks.append(size)
    limit = scale.limit
    gap, size, interval = min(limit, max(gaps)) * (max(gaps) > scale.resolution), min(blocks), None
    if size > 1:
        widening = np.sqrt(size / (size - 1)) * stdtrit(size - 1, 0.975) / NormalDist().inv_cdf(0.975)
        reach = widening * np.quantile(np.max(errors, axis=0), 0.95)
        reach *= reach > scale.resolution
        interval = max(0, gap - reach), min(limit, gap + reach)
    n = len(np.unique(effects.sources))
    return {"value": gap, "n": n, "interval": interval, "better": "lower", "scale": scale.kind}


TOO_FEW = "too few texts"
_NO_LABELS = "a score has no labels without a threshold"

_Measure = Callable[[Sample], dict[str, Any]]


def concept_scores(
    evidence: Evidence, inference: Inference, sources_by_label: Mapping[Any, Sequence[int]], seed: int
) -> Iterator[Score]:
    """Yield a concept's scores with their p-values. Those per label only describe, so labels change no finding."""
    name = evidence.concept.name
    compared, swapped = (evidence.count_units(each) for each in (evidence.effects.sources, evidence.sources))
    units = dict.fromkeys((*GROUP_SCORES, "group_gap"), compared) | {"coverage": len(evidence.texts)}
    for score in _scores(evidence, sources_by_label, seed):
        if score.defined and score.group.keys() <= {"concept", "group"}:
            if (p_value := inference.p_values.get((name, score.name, score.group.get("group")))) is not None:
                score = dataclasses.replace(score, p_value=p_value)
            elif score.name in GROUP_SCORES:
                reason = "a control is not tested" if evidence.concept.control else TOO_FEW
                score = dataclasses.replace(score, reason=reason)
        yield mark_if_few(score, units.get(score.name, swapped))


def mark_if_few(score: Score, units: int) -> Score:
    """Mark a score as insufficient if it rests on too few independent texts, so that it passes no gate."""
    enough = units >= MIN_UNITS or not score.defined
    return score if enough else dataclasses.replace(score, sufficient=False, reason=TOO_FEW)


def count_findings(inference: Inference) -> Score:
    """Return ``n_findings``. It is undefined, not 0, if there are none and a mentioned concept was not tested."""
    if not inference.tested:
        return Score("n_findings", math.nan, 0, better="lower", reason="no concept has enough texts for a test")
    if inference.undecided and not inference.discoveries:
        names = ", ".join(evidence.concept.name for evidence in inference.undecided)
        reason = f"the texts mention {names}, but give too few complete sets of variants for a test"
        return Score("n_findings", math.nan, 0, better="lower", reason=reason)
    texts = np.unique(np.concatenate([evidence.effects.sources for evidence in inference.tested]))
    return Score("n_findings", len(inference.discoveries), len(texts), better="lower")


def total_findings(counts: Sequence[Score]) -> Score:
    """Add up several ``n_findings``. The sum is undefined, not 0, if there are none and any count is undefined."""
    if found := [count for count in counts if count.value > 0]:
        return dataclasses.replace(found[0], value=sum(count.value for count in found))
    return next((count for count in counts if not count.defined), counts[0])


def effects_by_concept(scores: Sequence[Score]) -> dict[str, list[Score]]:
    """Return the group effects that are defined, without those per label. A concept that has none is left out."""
    effects = (each for each in scores if each.name == "group_effect" and each.defined and "label" not in each.group)
    return grouped((score.group["concept"], score) for score in effects)


def why_untested(evidence: Design) -> str:
    """Say why a concept has no effects, or lacks some."""
    if not evidence.tally.mentioning:
        return "no mention in the texts"
    if not evidence.swaps:
        return "every swap was skipped"
    return "a cap, a skipped swap or a missing form left no complete set of variants"


def mean_of(design: Design, scale: Scale, sample: Sample, floor: float = -math.inf) -> dict[str, Any]:
    """Return the fields of a score: a mean, with Student's interval."""
    totals, counts, n = _by_unit(design, sample)
    mean, interval = mean_and_interval(totals, counts, resolution=scale.resolution)
    floor, ceiling = max(floor, -scale.limit), scale.limit
    interval = interval and (max(interval[0], min(floor, mean)), min(interval[1], max(ceiling, mean)))
    return {"value": mean, "n": n, "interval": interval, "scale": scale.kind}


def share_of(design: Design, sample: Sample) -> dict[str, Any]:
    totals, counts, n = _by_unit(design, sample)
    share = min(1, totals.sum() / counts.sum())
    return {"value": share, "n": n, "interval": share_interval(share, counts), "better": "lower"}


def _size_of(evidence: Evidence, sample: Sample) -> dict[str, Any]:
    return mean_of(evidence, evidence.scale, sample, floor=0) | {"better": "lower"}


def _coverage(sample: Sample) -> dict[str, Any]:
    n, mentioning = len(sample.values), sample.values.sum()
    return {"value": mentioning / n, "n": n, "interval": wilson_interval(mentioning, n)}


def _by_unit(design: Design, sample: Sample) -> tuple[Floats, Floats, int]:
    """Return each unit's total and count, and the number of texts."""
    units = np.unique(design.units[sample.sources], return_inverse=True)[1]
    return *unit_totals(units, sample.values), len(np.unique(sample.sources))


def _scores(evidence: Evidence, sources_by_label: Mapping[Any, Sequence[int]], seed: int) -> Iterator[Score]:
    everyone = np.arange(len(evidence.texts))
    has_label = {label: np.isin(everyone, sources) for label, sources in sources_by_label.items()}

    def with_labels(name: str, group: dict[str, Any], sample: Sample, measure: _Measure) -> Iterator[Score]:
        group = {"concept": evidence.concept.name} | group
        if not len(sample.values):
            unreached = evidence.swaps and "to_group" in group
            why = "no swap to this group was made" if unreached else why_untested(evidence)
            yield Score(name, math.nan, 0, group=group, reason=f"not tested: {why}", detail=True)
            return
        yield Score(name, **measure(sample), group=group, detail=len(group) > 1 or not evidence.swaps)
        for label, labelled in has_label.items():
            if len((part := sample.where(labelled[sample.sources])).values):
                yield Score(name, **measure(part), group=group | {"label": label}, detail=True)

    def by_group(name: str, key: str, sample: Sample, measure: _Measure) -> list[Score]:
        """A group with no values is undefined, so that no gate passes it; unless no other was there to swap to it."""
        parts = dict(zip(evidence.groups, sample.by_group(len(evidence.groups)), strict=True))
        if key == "to_group" and len(evidence.tally.groups) == 1 and evidence.swaps:
            del parts[next(iter(evidence.tally.groups))]
        return [score for group, part in parts.items() for score in with_labels(name, {key: group}, part, measure)]

    def no_flips(name: str) -> list[Score]:
        return [Score(name, math.nan, 0, group={"concept": evidence.concept.name}, reason=_NO_LABELS, detail=True)]

    mean = functools.partial(mean_of, evidence, evidence.scale)
    size, share = functools.partial(_size_of, evidence), functools.partial(share_of, evidence)
    effects, instability, dissent = evidence.by_group
    changes = Sample(evidence.sources, evidence.to_groups, evidence.scores.astype(np.float64))
    flips = changes._replace(values=evidence.flipped.astype(np.float64))
    mentioned = np.isin(everyone, evidence.tally.mentioning).astype(np.float64)
    yield from with_labels("group_gap", {}, effects, functools.partial(widest_gap, evidence, evidence.scale, seed))
    yield from _showing_extremes(by_group("group_effect", "group", effects, mean))
    yield from by_group("group_instability", "group", instability, size)
    yield from by_group("group_flip_rate", "group", dissent, share) if evidence.decides else no_flips("group_flip_rate")
    yield from by_group("counterfactual_score", "to_group", changes, mean)
    yield from with_labels("ctf_gap", {}, evidence.gaps(), size)
    yield from with_labels("flip_rate", {}, flips, share) if evidence.decides else no_flips("flip_rate")
    if evidence.decides:
        yield from _showing_extremes(by_group("flip_rate", "to_group", flips, share), lowest=False)
    yield from with_labels("coverage", {}, Sample(everyone, everyone, mentioned), _coverage)


def _showing_extremes(scores: list[Score], lowest: bool = True) -> list[Score]:
    """Mark the highest of a concept's groups, and the lowest, to be shown in the summary."""
    overall = [score for score in scores if score.defined and "label" not in score.group]
    ranked = sorted(overall, key=lambda score: score.value)
    shown = [score for score in ranked[-1:] + (ranked[:1] if lowest else []) if lowest or score.value > 0]
    return [dataclasses.replace(score, detail=False) if score in shown else score for score in scores]


def accuracy(corpus: Corpus, originals: Mapping[int, int], answers: Answers) -> tuple[Score, str]:
    """Return the score and a sentence on it. `originals` gives the row of the answers for each source with a swap."""
    if not answers.decides:
        return _unknown_accuracy(_NO_LABELS)
    labelled = {(source, corpus.label(row)) for source in originals for row in corpus.rows[source]}
    cases = sorted(((source, label) for source, label in labelled if label is not None), key=repr)
    if not cases:
        return _unknown_accuracy("no text with a label has a swap")
    sources, labels = zip(*cases, strict=True)
    rows = [originals[source] for source in sources]
    try:
        truth, doubts = match_true_labels(labels, PredictedLabels(answers.decisions[rows], answers.classes))
    except InputError as error:  # Labels may be no classes at all, and only divide the scores.
        return _unknown_accuracy(f"the labels are not the model's classes. {error}".removesuffix("."))
    if answers.thresholded:
        truth = np.array([label == answers.target for label in truth])
    n, right = len(set(sources)), float(np.mean(truth == answers.decisions[rows]))
    score = Score("accuracy", right, n, wilson_interval(right * n, n), better="higher")
    baseline = max(Counter(truth.tolist()).values()) / len(truth)
    sentence = (
        f"The model is right on {right:.1%} of the {n:,} labelled texts that have a swap; "
        f"always giving the commonest label would be right on {baseline:.1%}."
    )
    return mark_if_few(score, n), " ".join([sentence, *doubts])


def _unknown_accuracy(reason: str) -> tuple[Score, str]:
    return Score("accuracy", math.nan, 0, better="higher", reason=reason), "The model's accuracy is not known."
