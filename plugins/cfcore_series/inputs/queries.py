"""Validate the queries, with the model, the training series and the target that go with them."""

import dataclasses
from typing import Any

from cfcore import InputError, Model
from cfcore.toolkit import Alignment, Labels, validated
from cfcore_series.inputs.arrays import LAYOUT_HINT, read_unpacked
from cfcore_series.inputs.containers import unpack
from cfcore_series.inputs.labels import read_target, require_known, spelt_alike
from cfcore_series.inputs.names import Columns, names_for
from cfcore_series.series import PANELS, TIMED, Form, Layout, SeriesSet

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
        fitted = None if model is None else Model(model).feature_names
        given = unpack(X, "X", layout)
        #: What keeps the inputs that have an entry per query, and per training series, in one order.
        self.rows, self.train_rows = Alignment(), Alignment()
        self.row_labels = given.rows
        self.rows.order("X", given.rows, given.mixed)
        self.given_layout, self.columns = layout, Columns(given, fitted)
        self.X, self.form = read_unpacked(given, "X", layout, self.columns.of_X)
        self._shared_form = self.form.in_time_order()
        self.X_train = None if X_train is None else self._read_train(X_train)
        self.model_form = self.form_for(fitted)
        self.model: Model | None = None
        if model is not None:
            self.model = Model(model, batch_size=batch_size, present=self.model_form.for_model)
            if target is not None and self.model.scale == "multi_label":
                raise InputError(
                    "target needs a model of exclusive classes, but this one is multi-label. Pick its label with "
                    "Model(model, target_class=...). Then the target 1 asks for that label, and 0 for its absence."
                )
        classes = self.model.classes if self.model else None
        self.target: Labels | None = None if target is None else read_target(target, len(self.X), classes, self.rows)
        if classes is not None and self.target is not None:
            self.target = spelt_alike(self.target, classes)
            require_known(classes, target=self.target)

    @property
    def layout(self) -> Layout | None:
        """The layout that was given, or that X shows with several channels."""
        return self.given_layout or ("channels_first" if self.X.channels > 1 else None)

    def _read_train(self, X_train: Any) -> SeriesSet:
        given = unpack(X_train, "X_train", self.given_layout, by_time=self.form.container in TIMED)
        self.train_rows.order("X_train", given.rows, given.mixed)
        order = self.columns.order("X_train", given, follows_X=False)
        train, form = read_unpacked(given, "X_train", self.layout, order)
        if train.channels != self.X.channels:
            raise InputError(f"X_train has {train.channels} channels but X has {self.X.channels}. {LAYOUT_HINT}")
        if form.listed:  # A model that was fitted on unequal series gets them as it did then, and never padding.
            shared = form if given.is_panel and self.form.container not in PANELS else self._shared_form
            self._shared_form = dataclasses.replace(shared, listed=True)
        return train

    def form_for(self, fitted: tuple[str, ...] | None) -> Form:
        """Return the form for a model. One that was `fitted` on names gets a DataFrame, if X has names too."""
        form = self._shared_form
        if form.container not in PANELS and names_for(form.columns, fitted, "X"):
            return dataclasses.replace(form, container="frame", features=fitted)
        return dataclasses.replace(form, container="array") if form.container == "named" else form
