"""Count a language model's answers that fit none of its choices."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cfcore import Model, Result, Score, wilson_interval
from cfcore_text.checks.views import how_often

NO_CHOICE_RATE = "no_choice_rate"


def with_no_choice_rate(scores: Sequence[str], model: Model) -> Sequence[str]:
    """Return the names of a check's scores for this model."""
    return [*scores, NO_CHOICE_RATE] if model.scale == "choices" else scores


def no_choice_rate(unfit: NDArray[np.bool_], fate: str) -> tuple[Score, list[str]]:
    """Return the share of the answers that are `unfit`; and, if any is, a sentence that ends with their `fate`."""
    hits, n = int(unfit.sum()), len(unfit)
    score = Score(NO_CHOICE_RATE, hits / (n or 1), n, wilson_interval(hits, n) if n else None, better="lower")
    return score, [f"The answer fits no choice for {how_often(unfit, 'text', score)}. {fate}"] if hits else []


def counting_no_choice(result: Result, model: Model, unfit: NDArray[np.bool_], fate: str) -> Result:
    """Add the rate and the sentence to a result, if its model is one that makes choices."""
    if model.scale != "choices":
        return result
    score, sentences = no_choice_rate(unfit, fate)
    return dataclasses.replace(result, scores=[*result.scores, score], summary=[*result.summary, *sentences])
