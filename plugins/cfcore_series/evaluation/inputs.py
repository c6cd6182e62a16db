"""Every input of an evaluation, validated against the others."""

import copy
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cfcore import Context, InputError, Model
from cfcore.toolkit import Number, Seed, as_array, located, require_comparable, to_python, validated
from cfcore_series.explanation.explanations import Explanations, mismatch
from cfcore_series.inputs.arrays import entries_at
from cfcore_series.inputs.containers import Unpacked
from cfcore_series.inputs.labels import read_label_grid, read_labels, read_numbers, spelt_alike
from cfcore_series.inputs.queries import DEFAULT_BATCH_SIZE, QUERY_INPUTS, Queries
from cfcore_series.inputs.sets import aligned_sets, read_matching_sets, read_sets
from cfcore_series.series import Indices, Mask, natural, reordered

PER_QUERY_INPUTS = ("y", "y_cf", "target", "time_per_instance", "perturbed_inputs", "cf_sets")
PER_TRAINING_INPUTS = ("y_train", "hardness_scores")
STANDARD_INPUTS = frozenset({*QUERY_INPUTS, *PER_QUERY_INPUTS, *PER_TRAINING_INPUTS, "other_models", "atol", "seed"})
_METHODS = ("predict", "predict_proba", "decision_function")

#: What the record of a run has in the place of an array that was passed in memory.
ARRAY_BLANK = "<fill in: a file of this array, such as data.npy or data.npz:NAME>"

Tolerance = Annotated[Number, Field(ge=0, allow_inf_nan=False)]


class Inputs(Queries):
    """Each standard input is the attribute of its name: validated, or None."""

    def __init__(self, X: Any, X_cf: Any, keywords: Mapping[str, Any]) -> None:
        #: The keywords as they came, without those that were None.
        self.given = given = {name: value for name, value in keywords.items() if value is not None}
        made = X_cf if isinstance(X_cf, Explanations) else None
        if made and made.form.layout:
            given.setdefault("layout", made.form.layout)
        super().__init__(X, **{name: given[name] for name in QUERY_INPUTS if name in given})
        #: Whether the times are those that came with the explanations.
        self._timed_itself = made is not None and "time_per_instance" not in given
        if made:
            if reason := mismatch(made, self.X, self.form):
                raise InputError(f"X_cf holds the explanations of other queries: {reason}.")
            # They are known to be in the order of X, so they take its labels.
            X_cf = Unpacked(made.X_cf, rows=self.row_labels)
            given.setdefault("time_per_instance", made.seconds)
        self.seed: int = validated(Seed, given.get("seed", 0), "seed")
        self.atol: float | None = validated(Tolerance, given["atol"], "atol") if "atol" in given else None
        for names, rows in ((("y", "y_cf"), self.rows), (PER_TRAINING_INPUTS, self.train_rows)):
            given |= {name: rows.aligned(name, given[name]) for name in names if name in given}
        if "time_per_instance" in given and not self._timed_itself:
            given["time_per_instance"] = self.rows.aligned("time_per_instance", given["time_per_instance"])
        if "target" in given:  # For the record.
            given["target"] = to_python(given["target"])
        #: ``(M, K, C, T)``, all NaN where an attempt failed.
        self.attempts = read_sets(X_cf, "X_cf", self, made.form if made else None)
        #: ``(M, K)``: which attempts gave a counterfactual.
        self.found: Mask = ~np.isnan(self.attempts[:, :, 0, 0])
        self._read_labels()
        self._read_numbers()
        self.perturbed_inputs = self.cf_sets = None
        if "perturbed_inputs" in given and "cf_sets" in given:
            both = read_matching_sets(given["perturbed_inputs"], given["cf_sets"], self)
            self.perturbed_inputs, self.cf_sets = both
        self._adapters: dict[int, Model] = {}
        #: Empty if there are none.
        self.other_models = self.adapted(given["other_models"], "other_models") if "other_models" in given else {}

    def adapted(self, models: Any, name: str) -> dict[str, Model]:
        """Return further models by their place in the argument `name`. They are given series as the model is."""
        with located(name):
            several = collected(models)
        entries = several.items() if isinstance(several, dict) else enumerate(several)
        places = {f"{name}[{key!r}]": model for key, model in entries}
        batch_size = self.given.get("batch_size", DEFAULT_BATCH_SIZE)
        for place, model in places.items():
            with located(place):
                if isinstance(model, str | dict):
                    raise InputError(f"pass the model itself. Only a config can load a reference such as {model!r}.")
                if id(model) not in self._adapters:
                    form = self.form_for(Model(model).feature_names)
                    self._adapters[id(model)] = Model(model, batch_size=batch_size, present=form.for_model)
        return {place: self._adapters[id(model)] for place, model in places.items()}

    @property
    def models(self) -> list[Model]:
        """The explained model, and every other of the run."""
        return [*filter(None, [self.model]), *self._adapters.values()]

    def _read_labels(self) -> None:
        given = self.given
        self.y = read_labels(given["y"], "y", len(self.X)) if "y" in given else None
        self.y_cf = read_label_grid(given["y_cf"], "y_cf", self.found, "X") if "y_cf" in given else None
        self.y_train = None
        if "y_train" in given:
            self.y_train = read_labels(given["y_train"], "y_train", self._train_size("y_train"), "X_train")
        known = [] if self.model is None or self.model.classes is None else list(self.model.classes)
        for name in ("target", "y", "y_train", "y_cf"):
            if (labels := getattr(self, name)) is not None:
                setattr(self, name, labels := spelt_alike(labels, known))
                known += labels.ravel().tolist()
        for name, labels in (("y", self.y), ("target", self.target), ("y_train", self.y_train)):
            if labels is not None and self.y_cf is not None:
                require_comparable(name, labels, "y_cf", self.y_cf)

    def _read_numbers(self) -> None:
        given = self.given
        self.time_per_instance = self.hardness_scores = None
        if "time_per_instance" in given:
            self.time_per_instance = read_numbers(given["time_per_instance"], "time_per_instance")
            for row in np.flatnonzero(self.time_per_instance < 0):
                raise InputError(f"time_per_instance row {row} is negative: {self.time_per_instance[row]}.")
        if "hardness_scores" in given:
            self.hardness_scores = read_numbers(given["hardness_scores"], "hardness_scores")
            count, due = len(self.hardness_scores), self._train_size("hardness_scores")
            if count != due:
                raise InputError(f"hardness_scores has {count} values but X_train has {due} rows.")

    def _train_size(self, name: str) -> int:
        if self.X_train is None:
            raise InputError(f"{name} describes the rows of X_train, which was not given.")
        return len(self.X_train)

    def entries(self, name: str, rows: Indices) -> Any:
        """Return a copy of a keyword that has an entry per query, with the entries of `rows`."""
        value = self.given[name]
        if name == "target" and np.isscalar(value):
            return getattr(self, name)[0]
        if name in ("y", "target", "time_per_instance"):
            value = natural(getattr(self, name))
        elif name in PER_QUERY_INPUTS:
            value, order = aligned_sets(self, value, name)
            value = reordered(as_array(value), order) if order else value
        else:
            value = self.rows.aligned(name, value)
        if len(value) != len(self.X):
            if name == "time_per_instance":
                return value
            raise InputError(f"{name} has {len(value)} entries but X has {len(self.X)} rows.")
        return copy.deepcopy(entries_at(value, rows))

    def contents(self) -> dict[str, object]:
        """Return the data by name, for hashing."""
        data: dict[str, object] = {"X": self.X.values, "X_cf": self.attempts}
        data["X_train"] = self.X_train.values if self.X_train else None
        data |= {name: getattr(self, name) for name in (*PER_QUERY_INPUTS, *PER_TRAINING_INPUTS)}
        data |= {name: value for name, value in self.given.items() if name not in STANDARD_INPUTS}
        if self._timed_itself:  # They differ from run to run, though the inputs are the same.
            del data["time_per_instance"]
        return {name: value for name, value in data.items() if value is not None}

    def as_config(self) -> dict[str, object]:
        """Return the keys of the ``evaluate`` check, with a blank for each array and model, as those have no name."""
        arrays = (name for name in self.contents() if name in {"X", "X_cf", *STANDARD_INPUTS})
        keys: dict[str, object] = dict.fromkeys(arrays, ARRAY_BLANK)
        if self._timed_itself:
            keys["X_cf"] = "<fill in: the .npz file that Explanations.save wrote>"
        if self.model:
            keys["model"] = f"<fill in: module:name or a .joblib file of the model, which was {self.model.origin[0]}>"
        if self.other_models:
            keys["other_models"] = ["<fill in: module:name or a .joblib file of the model>"] * len(self.other_models)
        keys |= {name: self.given[name] for name in ("target", "layout", "atol") if name in self.given}
        others = {name: value for name, value in self.given.items() if name not in STANDARD_INPUTS}
        return keys | ({"inputs": references(others)} if others else {})


def references(value: Any) -> Any:
    """Keep the names of files and single values, and put a blank in the place of other data."""
    if isinstance(value, Mapping):
        has_path = isinstance(value.get("path"), str | PathLike)
        return value if has_path else {key: references(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return value
    return ARRAY_BLANK if isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0 else value


def collected(models: Any) -> list[Any] | dict[str, Any]:
    """Return one model or several as a list, and a mapping of them as a dict."""
    # An ensemble can be iterated over too, and gives its members.
    is_model = callable(models) or any(hasattr(models, name) for name in _METHODS)
    is_model |= isinstance(models, dict) and isinstance(models.get("use"), str)
    several: list[Any] | dict[str, Any]
    if is_model or isinstance(models, str) or not isinstance(models, Iterable):
        several = [models]
    else:
        several = {str(name): models[name] for name in models} if isinstance(models, Mapping) else list(models)
    if not several:
        raise InputError("give at least one model.")
    return several


def loaded(models: Any, context: Context) -> list[Any] | dict[str, Any]:
    """Replace a config's references by their models, which the context then records."""
    if isinstance(several := collected(models), dict):
        return {name: context.model(each) for name, each in several.items()}
    return list(map(context.model, several))
