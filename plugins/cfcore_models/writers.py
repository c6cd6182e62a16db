"""Find how to ask a generative model for answers."""

import functools
import hashlib
import inspect
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

from cfcore import Declared, InputError, Model, ModelError, ModelUnavailableError
from cfcore.toolkit import counted, describe_error
from cfcore_models.budget import Budget
from cfcore_models.completions import Completion, Writer
from cfcore_models.hugging_face.generation import PipelineWriter

_BATCH_SIZE = 16
_KINDS = (
    "Give a ChatModel without choices, a transformers text-generation pipeline, "
    "or a function from a list of prompts to a list of answers."
)


def as_writer(model: Any) -> Writer:
    """Return the `Writer` of a `ChatModel`, a text-generation pipeline, or a function from prompts to answers.

    A `Model` around a `ChatModel` or a function is looked through. Anything else raises an `InputError`.
    """
    source = model._source if isinstance(model, Model) else model
    if _is_instance(source, "cfcore_models.chat.client", "ChatClient"):
        if source.options.choices:
            raise InputError("The ChatModel has choices, which make it a classifier. Leave them out to get answers.")
        client: Writer = source
        return client
    if _is_instance(source, "transformers.pipelines.text_generation", "TextGenerationPipeline"):
        return PipelineWriter(source)
    if isinstance(model, Model) and model.declared != Declared():
        raise InputError(f"The model's outputs are declared as a classifier's, so it writes no answers. {_KINDS}")
    if (
        not callable(source)
        or isinstance(source, type)
        or any(hasattr(source, name) for name in ("predict", "forward"))
    ):
        raise InputError(f"The model is a {type(model).__name__}, which writes no answers. {_KINDS}")
    if getattr(source, "__name__", None) in ("predict_proba", "decision_function") or _is_classifiers_method(source):
        raise InputError(f"The model is a classifier's method, which writes no answers. {_KINDS}")
    return FunctionWriter(source, min(model.batch_size, _BATCH_SIZE) if isinstance(model, Model) else _BATCH_SIZE)


def _is_instance(value: object, module: str, name: str) -> bool:
    """Test for a class without importing its module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_classifiers_method(function: object) -> bool:
    """Its labels may be texts, which would pass for answers."""
    return any(hasattr(getattr(function, "__self__", None), name) for name in ("classes_", "predict_proba"))


class FunctionWriter:
    """A function from a list of prompts to a list of answers. Each prompt counts as a call.

    The function gets no seed. Its identity is its name, and hashes of its own source and of a partial's numbers and
    strings. That covers neither what it calls nor other values that it uses.

    batch_size: the most prompts in one list. It is small, so that a run that stops loses few answers.
    """

    def __init__(self, function: Callable[[list[str]], Any], batch_size: int) -> None:
        self._function, self._batch_size = function, batch_size
        inner: Any = function.func if isinstance(function, functools.partial) else function
        named = inner if hasattr(inner, "__qualname__") else type(inner)
        name = f"{getattr(named, '__module__', None)}:{named.__qualname__}"
        self.origin: tuple[str, str | None] = (name, None)
        self.identity: Mapping[str, Any] = {"function": name, "source": _source_hash(named)}
        if isinstance(function, functools.partial):
            given = [*enumerate(function.args), *sorted(function.keywords.items())]
            plain = [each for each in given if isinstance(each[1], str | int | float | None)]
            self.identity = {**self.identity, "arguments": hashlib.sha256(ascii(plain).encode()).hexdigest()}

    def write(
        self,
        requests: Sequence[tuple[str, int]],
        deliver: Callable[[int, Completion], None],
        *,
        seed: int,
        max_calls: int | None,
    ) -> int:
        """Call the function with one batch after another. See `Writer.write`."""
        budget = Budget(max_calls)
        while (start := budget.spent) < len(requests):
            count = budget.spend(min(self._batch_size, len(requests) - start))
            answers = self._answers([prompt for prompt, _ in requests[start : start + count]])
            for position, answer in enumerate(answers, start):
                deliver(position, Completion(str(answer)))
        return budget.spent

    def _answers(self, prompts: list[str]) -> list[str]:
        try:
            given = self._function(list(prompts))
            is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)
            answers = list(given) if is_list else None
        except ModelUnavailableError:
            raise
        except Exception as error:
            raise ModelError(f"The model raised {describe_error(error)}") from error
        if answers is None:
            raise ModelError(f"The model returned a {type(given).__name__}. It must return a list of answers.")
        if len(answers) != len(prompts):
            raise ModelError(
                f"The model returned {counted(len(answers), 'answer')} for {counted(len(prompts), 'prompt')}."
            )
        for prompt, answer in zip(prompts, answers, strict=True):
            if not isinstance(answer, str):
                raise ModelError(
                    f"The model returned a {type(answer).__name__} for the prompt {reprlib.repr(prompt)}. "
                    "Each answer must be a text."
                )
        return answers


def _source_hash(function: Any) -> str | None:
    try:
        return f"sha256:{hashlib.sha256(inspect.getsource(function).encode()).hexdigest()}"
    except (OSError, TypeError):
        return None
