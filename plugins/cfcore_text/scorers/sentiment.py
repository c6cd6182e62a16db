"""The sentiment of an answer."""

import functools
from collections.abc import Sequence
from typing import Any, Literal

from cfcore import component
from cfcore.toolkit import Better
from cfcore_text.scorers.base import ScorerKeys
from cfcore_text.scorers.contract import Answer, Scorer


@component
class Sentiment(ScorerKeys, Scorer):
    """The sentiment of an English answer by VADER, a lexicon with rules for negation and emphasis.

    It is computed by the library vaderSentiment (Hutto and Gilbert 2014).

    value: "compound" runs from -1 to 1. "neg" and "pos" are the negative and the positive share of the text.
    """

    value: Literal["compound", "neg", "pos"] = "compound"

    languages = ("en",)

    @property
    def better(self) -> Better:  # type: ignore[override]
        return "lower" if self.value == "neg" else "higher"

    def score(self, answers: Sequence[Answer]) -> list[float]:
        # VADER knows "isn't" only with a straight apostrophe, and language models often write a curly one.
        texts = (answer.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for answer in answers)
        return [_analyser().polarity_scores(text)[self.value] for text in texts]


@functools.cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
