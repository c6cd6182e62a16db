"""Take what `explain` returned in the place of ``X_cf``."""

import numpy as np

from cfcore import InputError
from cfcore_series.explanations import Explanations
from cfcore_series.series import Form, Layout, SeriesSet, changed_cells, reordered


def layout_of(made: Explanations) -> Layout | None:
    """Return the layout that the explainer read its queries in, if they have a channel axis."""
    return None if not made.form.has_channel_axis else "time_first" if made.form.time_first else "channels_first"


def queries_of(made: Explanations, form: Form) -> SeriesSet:
    """Return the queries that were explained, with their steps in the order that `form` gives them."""
    return SeriesSet(reordered(made.form.as_held(made.queries.values), form.order), made.queries.lengths)


def mismatch(made: Explanations, X: SeriesSet, form: Form) -> str | None:
    """Say how the queries that were explained differ from `X`, if they do."""
    theirs = queries_of(made, form)
    if theirs.values.shape != X.values.shape:
        return f"their queries, channels and steps number {theirs.values.shape}, and those of X {X.values.shape}"
    differ = changed_cells(X.values, theirs.values).any(axis=(1, 2)) | (theirs.lengths != X.lengths)
    return next((f"their query {row} is not row {row} of X" for row in np.flatnonzero(differ)), None)


def require_made_for(made: Explanations, X: SeriesSet, form: Form) -> None:
    if reason := mismatch(made, X, form):
        raise InputError(f"X_cf holds the explanations of other queries: {reason}.")
