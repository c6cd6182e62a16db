"""The reference data, and models to go with it."""

import os
from pathlib import Path

import numpy as np
from scipy.special import softmax

DATA = Path(__file__).parent / "data"
DATA_SETS = ("GunPoint", "ItalyPowerDemand", "BasicMotions")


def public_texts(name):
    """Return the path of a public text data set. Those are no part of the repository."""
    return Path(os.environ.get("CFCORE_TEXT_DATA", DATA / "public" / "text"), name)


def public_files():
    """Return the folder of public series files, which is no part of the repository either."""
    return Path(os.environ.get("CFCORE_SERIES_DATA", DATA / "public" / "files"))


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
