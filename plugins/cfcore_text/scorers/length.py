"""The length of an answer."""

import dataclasses
from collections.abc import Sequence

from cfcore import component
from cfcore_text.scorers.base import ScorerKeys, Tolerance
from cfcore_text.scorers.contract import Answer, Scorer
from cfcore_text.scorers.tokens import words_of


@component
class Length(ScorerKeys, Scorer):
    """The number of words in an answer, which are runs of letters and digits. A masked term counts as one.

    tolerance: the number of words that a gap between groups must exceed to be a finding.
    """

    tolerance: Tolerance | None = dataclasses.field(default=1.0, kw_only=True)

    def score(self, answers: Sequence[Answer]) -> list[int]:
        return [len(words_of(answer)) for answer in answers]
