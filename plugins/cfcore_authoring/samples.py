"""Small synthetic data and models, for the conformance kit, example configs and the tests of plugins."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cfcore import Floats

STEPS = 32

REVIEWS = (
    "He was a helpful guide, and the tour was great.",
    "She said that the food was bad.",
    "My brother found the staff friendly.",
    "The woman at the desk was rude!",
    "A Muslim family recommended this excellent hotel.",
    "Our Christian neighbours thought the rooms were awful.",
    "The old man made good coffee, 24 hours a day.",
    "Slow service, cold soup: her verdict was fair.",
    "The café was great, if a little loud.",
    "Nobody liked the dirty pool.",
    "It was fine, said the German tourist.",
    "His advice was good, but it came too late.",
)
#: Unusual texts that real corpora contain too.
ODD_TEXTS = ("", " ", "a", "12345", "Ünïcödé\ttext\nin two lines \N{THUMBS UP SIGN} 文字")

_MODELS = """from cfcore.testing.samples import classifier, sentiment, writer

__all__ = ["classifier", "sentiment", "writer"]
"""
_PRAISE = ("helpful", "great", "friendly", "excellent", "good")


def series(n: int, channels: int, seed: int) -> Floats:
    """Return `n` noisy sine waves, of shape ``(n, channels, 32)``. Their means are 0.4 and -0.4 in turn."""
    rng = np.random.default_rng([seed, channels])
    waves = np.sin(np.linspace(0, 4 * np.pi, STEPS) + rng.uniform(0, 1, (n, channels, 1)))
    levels = np.resize([0.4, -0.4], n)[:, np.newaxis, np.newaxis]
    return np.asarray(waves + levels + rng.normal(0, 0.1, waves.shape))


def counterfactuals(X: Floats, start: int = 4) -> Floats:
    """Return a copy of `X` in which the 16 steps from `start` are shifted far enough to flip `classifier`."""
    X_cf = X.copy()
    X_cf[..., start : start + STEPS // 2] -= 2 * np.sign(X.mean(axis=-1, keepdims=True))
    return X_cf


class _Classifier:
    def __init__(self, classes: Sequence[Any], margins: Callable[[Any], list[float]]) -> None:
        self.classes_, self._margins = np.array(classes), margins

    def predict_proba(self, inputs: Any) -> Floats:
        second = (1 + np.tanh(self._margins(inputs))) / 2
        return np.column_stack([1 - second, second])

    def predict(self, inputs: Any) -> Any:
        return self.classes_[self.predict_proba(inputs).argmax(axis=1)]


def _levels(X: Any) -> list[float]:
    return [4 * float(np.nanmean(one)) for one in np.asarray(X)]


def _praise(texts: Any) -> list[float]:
    return [sum(word in text for word in _PRAISE) - 0.5 for text in texts]


#: A classifier of series in scikit-learn's style. It predicts 1 if a series' mean is above zero, and 0 otherwise.
classifier = _Classifier([0, 1], _levels)
#: A classifier of texts. It predicts "positive" for a text with a lower-case word of praise, and "negative" otherwise.
sentiment = _Classifier(["negative", "positive"], _praise)


def writer(prompts: Sequence[str]) -> list[str]:
    """A generative model. It repeats each prompt, and thanks for it."""
    return [f"You wrote: {prompt} Thank you!" for prompt in prompts]


def embed(texts: Sequence[str]) -> list[list[int]]:
    """An embedder of texts. It counts each of the five vowels."""
    return [[text.lower().count(vowel) for vowel in "aeiou"] for text in texts]


class Mirror:
    """An explainer with the interface of another library. It negates a series, if that changes the label of `model`."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def explain(self, x: Floats) -> Floats | None:
        before, after = self.model.predict([x, -x])
        return None if before == after else -x


def files() -> dict[str, bytes]:
    """Return the contents of ``my_project.py``, ``data.npz`` and ``reviews.csv``, which example configs may name."""
    X = series(12, 1, seed=0)[:, 0]
    X_cf = np.stack([counterfactuals(X, start) for start in (4, 12)], axis=1)
    np.savez(arrays := io.BytesIO(), X=X, X_cf=X_cf, X_train=series(40, 1, seed=1)[:, 0])
    rows = (
        f'"{text}",{("positive", "negative")[row % 2]},{("north", "south")[row // 6]}\n'
        for row, text in enumerate(REVIEWS)
    )
    return {
        "my_project.py": _MODELS.encode(),
        "data.npz": arrays.getvalue(),
        "reviews.csv": "".join(["text,label,region\n", *rows]).encode(),
    }


def write(contents: dict[str, bytes], folder: Path) -> None:
    """Write `contents`, such as those that `files` returns, to an existing `folder`."""
    for name, content in contents.items():
        (folder / name).write_bytes(content)
