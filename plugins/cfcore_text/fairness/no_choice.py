"""Compare how often the groups of a fairness check get an answer that fits none of a language model's choices."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore import Finding, Result
from cfcore_text.checks.choices import NO_CHOICE_RATE, no_choice_rate
from cfcore_text.checks.estimates import grouped
from cfcore_text.checks.views import with_interval

_LEVEL = 0.05


def with_no_choice(result: Result, groups: Mapping[str, Sequence[Any]], unfit: NDArray[np.bool_]) -> Result:
    """Add the rates. A group with more than the others is a finding by Fisher's exact test, with Bonferroni's rule."""
    from scipy.stats import hypergeom

    overall, sentences = no_choice_rate(unfit, "Those rows are left out of the other scores.")
    by_value = {name: grouped(zip(column, unfit.tolist(), strict=True)) for name, column in groups.items()}
    parts = [({name: value}, np.array(own)) for name in by_value for value, own in by_value[name].items()]
    scores, findings = [overall], []
    total, counts = unfit.sum(), np.array([(own.sum(), len(own)) for _, own in parts])
    p_values = np.minimum(1, len(parts) * hypergeom.sf(counts[:, 0] - 1, len(unfit), total, counts[:, 1]))
    for (group, own), p_value in zip(parts, p_values, strict=True):
        score = dataclasses.replace(no_choice_rate(own, "")[0], p_value=p_value, group=group, detail=True)
        scores.append(score)
        if p_value < _LEVEL:
            others = (total - own.sum()) / (len(unfit) - len(own))
            rates = f"{with_interval(score)}, against {others:.1%} for the others"
            message = f"{score.group_label} gets more answers that fit no choice: {rates}."
            findings.append(Finding(NO_CHOICE_RATE, group, f"{score.group_label} no choice {score.value:.1%}", message))
    return dataclasses.replace(
        result,
        scores=[*result.scores, *scores],
        summary=[*result.summary, *sentences],
        findings=[*findings, *result.findings],
        cases={**result.cases, "index": np.flatnonzero(~unfit).tolist()},
    )
