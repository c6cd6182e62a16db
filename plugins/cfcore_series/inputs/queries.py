"""The queries, and the inputs that are read in their light."""

import dataclasses
from typing import Any

from cfcore.errors import InputError, suggest
from cfcore.model import Labels, Model, require_comparable
from cfcore.parameters import validated
from cfcore_series.inputs.arrays import LAYOUT_HINT, read_series
from cfcore_series.inputs.columns import read_target
from cfcore_series.inputs.sets import require_same_order
from cfcore_series.series import Layout, SeriesSet

DEFAULT_BATCH_SIZE = 1024
QUERY_INPUTS = ("model", "X_train", "target", "layout", "batch_size")


class Queries:
    """What both making and scoring counterfactuals start from."""

    def __init__(
        self,
        X: Any,
        *,
        model: Any = None,
        X_train: Any = None,
        target: Any = None,
        layout: Layout | None = None,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> None:
        layout = validated(Layout | None, layout, "layout")
        self.X, self.form = read_series(X, "X", layout)
        self.X_train: SeriesSet | None = None
        listed = self.form.listed
        if X_train is not None:
            require_same_order(X_train, "X_train", X, "columns")
            self.X_train, train_form = read_series(X_train, "X_train", layout)
            if self.X_train.channels != self.X.channels:
                raise InputError(
                    f"X_train has {self.X_train.channels} channels but X has {self.X.channels}. {LAYOUT_HINT}"
                )
            listed |= train_form.listed
        #: A model that was fitted on a list of unequal series is given lists, and never padding.
        self.model_form = dataclasses.replace(self.form, listed=listed)
        self.model: Model | None = None
        if model is not None:
            self.model = Model(model, batch_size=batch_size, present=self.model_form.for_model)
        classes = self.model.classes if self.model else None
        self.target: Labels | None = None if target is None else read_target(target, len(self.X), classes)
        if self.target is not None and classes is not None:
            require_known("target", self.target, classes)


def require_known(name: str, labels: Labels, classes: Labels) -> None:
    require_comparable(name, labels, "the model", classes)
    known = {*classes, None}
    for label in labels.flat:
        if label not in known:
            raise InputError(f"{name} {label!r} is not a class of the model. {suggest(label, classes)}")
