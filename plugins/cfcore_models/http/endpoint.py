"""Turn a batch of inputs into requests, and their replies into a model's output."""

import functools
import json
from typing import Any

import numpy as np

from cfcore import Declared, InputError, ModelError, ModelInterface, ModelUnavailableError
from cfcore_models.http.answers import AnswerReader, require_one_shape
from cfcore_models.http.credentials import require_plain_body
from cfcore_models.http.options import HTTPOptions
from cfcore_models.http.transport import Request, Transport

CONTROL_TEXT = "This is a test."


class Endpoint:
    """A URL that answers lists of inputs. It can be pickled, and the copy has connections of its own."""

    def __init__(self, url: str, options: HTTPOptions) -> None:
        if options.wrap_texts and options.input_fields:
            raise InputError("wrap_texts sends lists and input_fields sends objects. Give only one of them.")
        self._options, self._transport = options, Transport(url, options)
        #: An input that the server has answered, in a list.
        self._answered: list[Any] = []
        try:
            json.dumps(self._body([]), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"body: {error}") from None
        require_plain_body(options.body)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_answered": []}  # It is the user's data.

    def interface(self, declared: Declared) -> ModelInterface:
        reader = AnswerReader(self._options, declared.classes)
        return ModelInterface(functools.partial(self._predict, reader), origin=(self._transport.url, None))

    def _predict(self, reader: AnswerReader, batch: Any) -> list[Any]:
        def request(inputs: list[Any]) -> Request[list[Any]]:
            return Request(self._body(inputs), functools.partial(reader.read, len(inputs)))

        inputs, size = _as_json(batch), self._options.request_size
        requests = [request(inputs[start : start + size]) for start in range(0, len(inputs), size)]
        control = request(known := self._answered or [_stand_in(inputs[0])])
        try:
            replies = self._transport.post(requests, control)
        except ModelError:
            if (count := min(size, len(inputs))) > 1:
                self._require_size(request(known * count), control, count)
            raise
        require_one_shape(answers := [answer for reply in replies for answer in reply])
        self._answered = inputs[:1]
        return answers

    def _require_size(self, full: Request[Any], control: Request[Any], count: int) -> None:
        """A server that takes only smaller requests must not seem to crash on the inputs."""
        try:
            self._transport.post([full], control)
        except ModelError as error:
            message = f"The server answers one input, but not {count:,} copies of it. Lower request_size. {error}"
            raise ModelUnavailableError(message) from None

    def _body(self, inputs: list[Any]) -> dict[str, Any]:
        options = self._options
        return _with_value(options.body or {}, options.input_key.split("."), list(map(self._formatted, inputs)))

    def _formatted(self, item: Any) -> Any:
        if not (fields := self._options.input_fields):
            return [item] if self._options.wrap_texts and isinstance(item, str) else item
        parts = [item] if len(fields) == 1 or not isinstance(item, list) else item
        if len(parts) != len(fields):
            raise ModelUnavailableError(f"input_fields has {len(fields)} names, but an input's length is {len(parts)}.")
        return dict(zip(fields, parts, strict=True))


def _as_json(value: Any) -> Any:
    """Return texts, pairs, arrays and frames as nested lists."""
    if getattr(getattr(value, "index", None), "nlevels", 1) > 1:
        raise ModelUnavailableError("A pandas panel has no form in JSON. Pass the series as an array.")
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return _as_json(array.tolist()) if array.dtype.hasobject else array.tolist()
    return list(map(_as_json, value)) if isinstance(value, list | tuple) else value


def _stand_in(item: Any) -> Any:
    """Return an input of the same form that a working server should answer. A series stands for itself."""
    if isinstance(item, list):
        return list(map(_stand_in, item))
    return CONTROL_TEXT if isinstance(item, str) else item


def _with_value(table: dict[str, Any], path: list[str], value: Any) -> dict[str, Any]:
    key, *rest = path
    if key in table and not (rest and isinstance(table[key], dict)):
        raise InputError(f"it has the field {key!r}, which input_key needs for the inputs.")
    return table | {key: _with_value(table.get(key, {}), rest, value) if rest else value}
