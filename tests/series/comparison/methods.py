"""A data set, a method and a metric whose scores can be worked out by hand."""

import numpy as np

from cfcore import Explainer, Metric

LOG = []


def is_positive(X):
    return 1 / (1 + np.exp(-np.reshape(np.asarray(X), (len(X), -1)).sum(axis=1)))


def data_set(seed=0, n=8, **keys):
    """Series of 10 steps that the model calls negative, the first ones least surely."""
    X = -np.linspace(0.1, 0.4, n)[:, np.newaxis] * np.random.default_rng(seed).uniform(0.99, 1, (n, 10))
    return {"X": X, "X_train": np.r_[X, -X], "model": is_positive} | keys


def spiked(X, width=1, height=9.0):
    """Return what `Spike` makes of `X`."""
    return X + (np.arange(10) < width) * height / width


class Spike(Explainer):
    """Raises the first `width` steps by `height` in all, which solves the queries whose sum is above -height."""

    def __init__(self, width=1, height=9.0, crash_below=-np.inf):
        self.width, self.height, self.crash_below = width, height, crash_below

    def explain(self, X, model, X_train, *, target=None, seed=0):
        LOG.append(X.sum())
        if X.sum() < self.crash_below:
            raise RuntimeError("too deep")
        return spiked(X, self.width, self.height)


def by_method(result, name, **group):
    return {
        score.group["method"]: score.value
        for score in result.scores
        if score.name == name and score.group.keys() == {"method", *group} and group.items() <= score.group.items()
    }


class Width(Metric):
    def __init__(self, better):
        self.better = better

    def name(self):
        return "width"

    def compute(self, X, X_cf):
        return (X_cf != X).sum(axis=1)
