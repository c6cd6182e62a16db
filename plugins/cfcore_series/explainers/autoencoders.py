"""LatentCF's autoencoders: a linear one that is fitted here, and the adapter for a user's."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from cfcore import Declared, Floats, InputError
from cfcore.toolkit import as_array, backend, describe_error, import_object
from cfcore_series.inputs.arrays import canonical
from cfcore_series.series import Form

#: By default, the linear autoencoder keeps this share of the variance, in at most so many coordinates.
_VARIANCE, _LARGEST = 0.999, 128
#: The step of a decoder's finite differences, in standard deviations. It is large enough for float32.
_STEP = 1e-2
_NAMES = (("encode", "decode"), ("encoder", "decoder"), ("transform", "inverse_transform"))


class Autoencoder(Protocol):
    """Maps ``(n, C, steps)`` series to ``(n, d)`` codes and back. The training series' codes have unit variance."""

    steps: int

    def encode(self, series: Floats) -> Floats: ...

    def decode(self, codes: Floats) -> Floats: ...

    def pull_back(self, code: Floats, gradient: Floats) -> Floats:
        """Turn a gradient with respect to one decoded series into one with respect to its code."""


class LinearAutoencoder:
    """The linear autoencoder of least squared error, on standardised channels: their principal components."""

    def __init__(self, sample: Floats, size: int | None) -> None:
        self.steps, self._mean = sample.shape[-1], sample.mean(axis=0)
        varies = np.ptp(sample, axis=0).any(axis=1, keepdims=True)
        units = np.where(varies, sample.std(axis=(0, 2))[:, np.newaxis], 0)
        weights = np.divide(1, units, out=np.zeros_like(units), where=varies)
        left, lengths, axes = np.linalg.svd(((sample - self._mean) * weights).reshape(len(sample), -1), False)
        shares = np.cumsum(np.square(lengths))
        size = size or min(_LARGEST, int(np.searchsorted(shares, _VARIANCE * shares[-1])) + 1)
        size = min(size, int(np.count_nonzero(lengths > 1e-8 * lengths[0])))
        # A component's sign is arbitrary, and would vary with rounding.
        signs = np.where(left[0, :size] < 0, -1, 1)
        deviations = (signs * lengths[:size] / np.sqrt(len(sample)))[:, np.newaxis, np.newaxis]
        axes = axes[:size].reshape(size, *self._mean.shape)
        self._encoder, self._decoder = axes * weights / deviations, axes * units * deviations

    def encode(self, series: Floats) -> Floats:
        return np.tensordot(series - self._mean, self._encoder, ((1, 2), (1, 2)))

    def decode(self, codes: Floats) -> Floats:
        return np.asarray(self._mean + np.tensordot(codes, self._decoder, 1))

    def pull_back(self, code: Floats, gradient: Floats) -> Floats:
        return np.tensordot(self._decoder, gradient, 2)


class Halves(NamedTuple):
    encoder: Callable[[Any], Any]
    decoder: Callable[[Any], Any]
    #: Whether they take each series as one row, as scikit-learn's transformers do.
    flat: bool


def halves_of(source: Any) -> Halves:
    """Find the encoder and the decoder in what a user gave."""
    source = import_object(source) if isinstance(source, str) else source
    if isinstance(source, list | tuple) and len(source) == 2:
        encoder, decoder = (import_object(each) if isinstance(each, str) else each for each in source)
        if callable(encoder) and callable(decoder):
            return Halves(encoder, decoder, flat=False)
    for names in () if isinstance(source, type) else _NAMES:
        if all(callable(getattr(source, name, None)) for name in names):
            return Halves(getattr(source, names[0]), getattr(source, names[1]), flat="transform" in names)
    raise InputError(
        "autoencoder must be an (encoder, decoder) pair, or a fitted object with encode and decode, encoder and "
        f"decoder, or transform and inverse_transform. It is a {type(source).__name__} with none of those."
    )


class UserAutoencoder:
    """Calls a user's autoencoder in their layout. A torch or Keras decoder gives exact gradients."""

    def __init__(self, source: Any, sample: Floats, layout: str) -> None:
        halves, self.steps = halves_of(source), sample.shape[-1]
        self._encoder, self._decoder = _Half(halves.encoder, "encoder"), _Half(halves.decoder, "decoder")
        self._form, self._flat = Form(layout != "flat", layout == "time_first", listed=False), halves.flat
        self._series_shape = self._form.orient(sample).shape[1:]
        codes = self._encoder(self._laid_out(sample))
        self._code_shape, codes = codes.shape[1:], codes.reshape(len(codes), -1)
        if not (varies := np.ptp(codes, axis=0) > 0).any():
            raise InputError("The autoencoder gives every training series the same code.")
        self._units = np.where(varies, codes.std(axis=0), codes.std(axis=0)[varies].mean())
        self.decode(codes[:1] / self._units)

    def encode(self, series: Floats) -> Floats:
        return np.asarray(self._encoder(self._laid_out(series)).reshape(len(series), -1) / self._units)

    def decode(self, codes: Floats) -> Floats:
        decoded = self._decoder(self._raw(codes))
        shape, wanted = decoded.shape[1:], self._series_shape
        if shape != (np.prod(wanted),) and [n for n in shape if n > 1] != [n for n in wanted if n > 1]:
            raise InputError(f"The autoencoder's decoder gives series of shape {shape}, but those of X have {wanted}.")
        return canonical(decoded.reshape(len(codes), *wanted), self._form)

    def pull_back(self, code: Floats, gradient: Floats) -> Floats:
        if self._decoder.has_gradients:
            weights = self._form.orient(gradient).reshape(1, -1)
            return np.asarray(self._decoder.pull_back(self._raw(code[np.newaxis]), weights).ravel() * self._units)
        steps = _STEP * np.eye(len(code))
        return np.tensordot(self.decode(code + steps) - self.decode(code - steps), gradient, 2) / (2 * _STEP)

    def _laid_out(self, series: Floats) -> Floats:
        oriented = self._form.orient(series)
        return oriented.reshape(len(series), -1).copy() if self._flat else oriented.copy()

    def _raw(self, codes: Floats) -> Floats:
        return np.reshape(codes * self._units, (len(codes), *self._code_shape))


class _Half:
    """An encoder or a decoder. A network is called as a model is: in evaluation mode, on its device, in its dtype."""

    def __init__(self, function: Callable[[Any], Any], name: str) -> None:
        self._function, self._name, self._shape = function, name, (-1,)
        network = self._flattened()
        self._network = None if network is None else backend("model_interface")(network, Declared(output="margins"))
        self.has_gradients = network is not None

    def __call__(self, batch: Floats) -> Floats:
        with self._blamed():
            output = self._network.predict(batch).reshape(-1, *self._shape) if self._network else self._function(batch)
            values = as_array(output).astype(np.float64)
        if values.shape[:1] != batch.shape[:1] or not np.isfinite(values).all():
            raise InputError(f"The autoencoder's {self._name} must give finite numbers, with a row for each input.")
        return values

    def pull_back(self, batch: Floats, weights: Floats) -> Floats:
        assert self._network
        with self._blamed():
            return np.asarray(self._network.vjp(batch)[1](weights), dtype=np.float64)

    def _flattened(self) -> Any:
        """Return a network that gives the function's output as rows, if it is torch's or Keras's."""
        owner = getattr(self._function, "__self__", self._function)
        keras, torch = sys.modules.get("keras"), sys.modules.get("torch")

        def rows(batch: Any) -> Any:
            output = self._function(batch)
            if not hasattr(output, "shape"):
                raise InputError(f"it gave a {type(output).__name__}, not one tensor. Of a VAE, give the mean.")
            self._shape = tuple(output.shape[1:])
            return output

        if keras and isinstance(owner, keras.Layer):
            members = {"call": lambda _, batch: keras.ops.reshape(rows(batch), (keras.ops.shape(batch)[0], -1))}
            network = type("Rows", (keras.Model,), members)()
        elif torch and isinstance(owner, torch.nn.Module):
            network = type("Rows", (torch.nn.Module,), {"forward": lambda _, batch: rows(batch).flatten(1)})()
        else:
            return None
        network.owner = owner  # Its weights and its mode are then the network's.
        return network

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"The autoencoder's {self._name} raised {describe_error(error)}") from error
