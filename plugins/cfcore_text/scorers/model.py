"""Score answers with a classifier."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

from cfcore import Context, Floats, Model, component
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.base import AnyModel
from cfcore_text.scorers.base import ScorerKeys, Tolerance
from cfcore_text.scorers.contract import Answer, Scorer


@component
class ModelScorer(ScorerKeys, Scorer):
    """A text model's probability of one class, such as "toxic", or its margin or score.

    model: anything that `Model` takes. In a config, its reference.
    target_class: the class or label to score. Of two classes, the default is the second.
    tolerance: what a gap between groups must exceed to be a finding. The default is 0.02 for a probability, and 0.02
        standard deviations of a margin or a score.
    """

    model: AnyModel
    target_class: Any = None
    tolerance: Tolerance | None = dataclasses.field(default=None, kw_only=True)

    example_parameters = ({"model": "cfcore.testing.samples:sentiment"},)

    def loaded(self, context: Context) -> Self:
        model = context.model(self.model)
        model = model if isinstance(model, Model) else Model(model)
        ScoreQuery(model, self.target_class)  # It refuses a wrong class.
        default = None if model.scale in ("margins", "score") else ScorerKeys.tolerance
        return dataclasses.replace(self, model=model, tolerance=default if self.tolerance is None else self.tolerance)

    def score(self, answers: Sequence[Answer]) -> Floats:
        model = self.loaded(Context()).model
        return ScoreQuery(Model(model, batch_size=model.batch_size), self.target_class).ask([*map(str, answers)]).values
