"""Slow, obvious twins of the fast routines. They share no code with them."""

import itertools
import math

import numpy as np


def dtw(a, b, window=None, channels="independent"):
    a, b = np.atleast_2d(a), np.atleast_2d(b)
    if channels == "independent" and len(a) > 1:
        return sum(dtw(x, y, window) for x, y in zip(a, b, strict=True)) / len(a)
    n, m = a.shape[1], b.shape[1]
    steps = ((a.T[:, None] - b.T[None]) ** 2).sum(axis=2).tolist()
    cost = {(-1, -1): 0.0}
    for i, j in itertools.product(range(n), range(m)):
        if window is None or -window - max(0, n - m) <= j - i <= window + max(0, m - n):
            before = (cost.get(cell, math.inf) for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1)))
            cost[i, j] = steps[i][j] + min(before)
    return math.sqrt(cost[n - 1, m - 1])


def euclidean(a, b):
    return math.dist(np.ravel(a), np.ravel(b))


def lcss(a, b, eps):
    longest = {}
    for (i, x), (j, y) in itertools.product(enumerate(a.T), enumerate(b.T)):
        skipping = max(longest.get((i - 1, j), 0), longest.get((i, j - 1), 0))
        longest[i, j] = longest.get((i - 1, j - 1), 0) + 1 if math.dist(x, y) <= eps else skipping
    return 1 - max(longest.values()) / min(a.shape[1], b.shape[1])


def profile(series, others, window, normalize=False):
    def windows(values):
        found = [values[i : i + window] for i in range(len(values) - window + 1)]
        return [(w - w.mean()) / w.std() for w in found] if normalize else found

    candidates = [w for other in others for w in windows(other)]
    return [min(math.dist(w, candidate) for candidate in candidates) for w in windows(series)]


def robustness(X, X_cf, k, distance):
    ratios = []
    for i in range(len(X)):
        others = sorted((distance(X[i], X[j]), j) for j in range(len(X)) if j != i)
        ratios += [distance(X_cf[i], X_cf[j]) / d for d, j in others[:k] if d > 0]
    return np.percentile(ratios, 95) if ratios else 0.0


def connected(c, train, quantile, min_size, distance):
    if len(train) < 2:
        return False
    rows = range(len(train))
    reach = np.quantile([min(distance(train[i], train[j]) for j in rows if j != i) for i in rows], quantile)
    for start in rows:
        component = {start}
        for _ in rows:
            component |= {j for j in rows for i in component if distance(train[i], train[j]) <= reach}
        if len(component) >= min_size and distance(c, train[start]) <= reach:
            return True
    return False
