"""The LatentCF explainer, which follows the gradient of the prediction in an autoencoder's latent space."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cfcore import Floats, InputError, Use, component, named
from cfcore.toolkit import Count
from cfcore_series.contracts import Distance, Task
from cfcore_series.explainers.autoencoders import Autoencoder, LinearAutoencoder, UserAutoencoder, halves_of
from cfcore_series.explainers.descent import Descent, EncodedSpace, MarginExplainer
from cfcore_series.explainers.lead import Feedback
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.time_axis import stretched, unstretched_gradient
from cfcore_series.series import SeriesSet

#: The most training series that an autoencoder is fitted on, or that give its codes their scale.
_SAMPLE = 500


@component
class LatentCF(MarginExplainer):
    """Move the query's code in an autoencoder's latent space until the class changes (Wang et al. 2021).

    This is the paper's LatentCF++. Adam minimises (tau - P)², where P is the probability that the decoded series has
    the wanted class, against its strongest rival. Each latent coordinate is measured in its standard deviation. The
    counterfactual is a decoded series, so all mutable cells change. If the descent from the query fails, it starts
    again on the line to a donor's code, halfway to the decision boundary, and so does each further counterfactual. If
    that fails too, it returns the first valid point of that line.

    autoencoder: a fitted one, or "module:name" of it. It is an (encoder, decoder) pair, or an object with encoder and
        decoder, encode and decode, or transform and inverse_transform. The last gets each series as one flat row, and
        the others get them in the layout of X. The default is a linear one, fitted on the training series.
    latent_size: that of the default autoencoder. By default, enough for 99.9% of the variance, and at most 128.
    tau: the probability that the loss aims at. The descent stops as soon as the class changes.
    learning_rate: that of the first step, in standard deviations. It grows faster if there are fewer steps.
    restarts: how many donors it may start from, if the descent from the query fails.
    max_iter: the most steps of one descent. The default is 100, or 16 if gradients are estimated.
    temperature: divides the log-odds. By default it is their size at the query, so that it doesn't matter how confident
        the model is. With 1 and two classes, P is the model's own probability.
    estimate_gradients: estimates them even for a model that has its own.
    distance: the distance by which the nearest donors are found.
    """

    autoencoder: Any = None
    latent_size: Count | None = None
    _: dataclasses.KW_ONLY
    distance: Use[Distance] = named("euclidean")

    def __post_init__(self) -> None:
        if self.autoencoder is not None:
            if self.latent_size is not None:
                raise InputError("latent_size is for the default autoencoder, so it has no use with your own.")
            halves_of(self.autoencoder)

    def fit(self, task: Task) -> Callable[[Search], Iterable[Floats]]:
        feedback, train = self.feedback(task), SeriesSet.from_padded(task.X_train)
        rows, steps = np.sort(np.random.default_rng(task.seed).permutation(len(train))[:_SAMPLE]), train.lengths.max()
        sample = np.array([stretched(one, int(steps)) for one in train[rows].trimmed()])
        autoencoder: Autoencoder = (
            LinearAutoencoder(sample, self.latent_size)
            if self.autoencoder is None
            else UserAutoencoder(self.autoencoder, sample, task.layout)
        )
        return functools.partial(self._counterfactuals, feedback, autoencoder)

    def _counterfactuals(self, feedback: Feedback, autoencoder: Autoencoder, search: Search) -> Iterable[Floats]:
        space = _Codes(search, self.distance, autoencoder)
        return Descent(self, search, feedback, space, np.zeros(1)).counterfactuals()


class _Codes(EncodedSpace):
    """A point is a code. Series of another length than the autoencoder's are resampled."""

    def __init__(self, search: Search, distance: Distance, autoencoder: Autoencoder) -> None:
        super().__init__(search, distance)
        self._search, self._autoencoder = search, autoencoder

    def series(self, points: Floats) -> Floats:
        decoded = np.array([stretched(one, self._search.steps) for one in self._autoencoder.decode(points)])
        return np.where(self._search.mutable, decoded, self._search.x)

    def point(self, series: Floats) -> Floats:
        return np.asarray(self._autoencoder.encode(stretched(series, self._autoencoder.steps)[np.newaxis])[0])

    def pull_back(self, point: Floats, gradient: Floats) -> Floats:
        gradient = unstretched_gradient(gradient * self._search.mutable, self._autoencoder.steps)
        return self._autoencoder.pull_back(point, gradient)
