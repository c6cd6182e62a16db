"""The reference data, and models to go with it."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

DATA = Path(__file__).parent / "data"
PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA_SETS = ("GunPoint", "ItalyPowerDemand", "BasicMotions")


def public_folder(variable, name):
    """Return the folder of public data that `variable` names, or else the folder `name` in ``../shared/data``.

    These data are no part of the repository, so the test skips on a machine that has neither. Otherwise nothing is
    checked here, and a test whose file is missing fails.
    """
    if folder := os.environ.get(variable):
        return Path(folder)
    if not PUBLIC_DATA.is_dir():
        pytest.skip(f"The public data are absent: {PUBLIC_DATA} does not exist, and {variable} is not set.")
    return PUBLIC_DATA / name


def public_texts(name):
    return public_folder("CFCORE_TEXT_DATA", "text") / name


def public_files():
    return public_folder("CFCORE_SERIES_DATA", "files")


class Linear:
    """softmax(flat(X) @ coef.T + intercept). It logs each call as (method, rows)."""

    def __init__(self, coef, intercept, classes):
        self.coef, self.intercept, self.classes_ = np.array(coef), np.array(intercept), np.array(classes)
        self.calls = []

    def _scores(self, X, method):
        self.calls.append((method, len(X)))
        return np.reshape(X, (len(X), -1)) @ self.coef.T + self.intercept

    def predict_proba(self, X):
        return softmax(self._scores(X, "predict_proba"), axis=1)

    def predict(self, X):
        return self.classes_[self._scores(X, "predict").argmax(axis=1)]


def load(name):
    with np.load(DATA / "series" / f"{name}.npz") as file:
        data = dict(file)
    return data | {"model": Linear(data["coef"], data["intercept"], data["classes"])}


def first_is_positive(X):
    """A model of labels only, for series of any length and layout."""
    return [int(np.ravel(series)[0] > 0) for series in X]


def walks(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=-1)
