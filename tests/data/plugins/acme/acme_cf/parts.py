import numpy as np

from cfcore import Check, Distance, Generator, Metric, Perturbation, Result, Score


class Peak(Distance):
    """The largest difference, scaled."""

    def __init__(self, scale=1.0):
        self._factor = scale

    def between(self, a, b):
        return self._factor * np.abs(a - b).max()


class FakeDTW(Distance):
    def between(self, a, b):
        return 9.0


class Drift(Metric):
    def name(self):
        return "drift"

    def compute(self, X, X_cf, **kwargs):
        return float(np.mean(X_cf - X))


class Count(Check):
    def __init__(self, words):
        self.words = words

    def run(self, context):
        scores = [Score("letters", len(word), 1, group={"word": word}) for word in self.words]
        return Result(scores, {"word": self.words})


class Ticket(Generator):
    def draw(self, n, rng):
        numbers = rng.integers(100, 1000, n)
        return [f"ACME-{number}" for number in numbers], {"even": numbers % 2 == 0}


class Shout(Perturbation):
    def perturb(self, text, rng):
        yield from (text, text.upper(), text.upper())
