"""Load the model that ``hf-generate:NAME`` names, and write answers with a transformers pipeline.

Every `Model` imports this module, so torch and transformers are imported on first use.
"""

import contextlib
import dataclasses
import functools
import hashlib
import json
import reprlib
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from cfcore import InputError, ModelError, ModelLoader, component
from cfcore.toolkit import Count, Size, as_list, describe_error, redact
from cfcore_models.budget import Budget
from cfcore_models.chat.options import Temperature, TopP
from cfcore_models.completions import Completion, seed_for, without_reasoning
from cfcore_models.hugging_face.loader import HuggingFace, bars_only_on_screen, name_or_folder, require_transformers
from cfcore_models.networks.torch_state import eval_mode

#: How many values of each tensor go into the hash that tells two sets of weights apart.
_SAMPLED_WEIGHTS = 1024


@component
class HuggingFaceGenerate(ModelLoader):
    """Loads ``"hf-generate:NAME"``: a language model on the Hugging Face Hub, which it downloads, or in a local folder.

    A sampling parameter that is not given is the model's own, or else the default of transformers.

    max_new_tokens: the most tokens in an answer.
    temperature: the sampling temperature. At 0, the likeliest token is always taken.
    top_p: samples only from the likeliest tokens that together have this probability.
    top_k: samples only from this many of the likeliest tokens. With 0, there is no such limit.
    device: where the model runs, such as "cpu" or "cuda:0". By default, transformers decides.
    """

    _: dataclasses.KW_ONLY
    max_new_tokens: Count = 256
    temperature: Temperature | None = None
    top_p: TopP | None = None
    top_k: Size | None = None
    device: str | None = None

    def load(self, source: str, folder: Path) -> Any:
        require_transformers("hf-generate", source)
        import transformers

        name = name_or_folder(source, folder)
        with bars_only_on_screen(transformers.logging):
            model, loading = transformers.AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(loading["missing_keys"]):  # transformers would fill them with random numbers.
            raise InputError(f"'hf-generate:{source}' is no trained language model: it lacks {missing[0]}.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        sampling = {"temperature": self.temperature, "top_p": self.top_p, "top_k": self.top_k}
        given = {key: value for key, value in sampling.items() if value is not None and self.temperature != 0}
        options = {"max_new_tokens": self.max_new_tokens, "do_sample": self.temperature != 0, **given}
        return transformers.pipeline("text-generation", model=model, tokenizer=tokenizer, device=self.device, **options)

    def revision(self, source: str, folder: Path) -> str | None:
        return HuggingFace().revision(source, folder)


class PipelineWriter:
    """A text-generation pipeline, with the parameters that it was built with.

    A prompt is the user's message if the tokenizer has a chat template, and otherwise a text to continue. Each answer
    is generated alone, so that it depends on no padding and on no other prompt.
    """

    def __init__(self, pipeline: Any) -> None:
        tokenizer, model = pipeline.tokenizer, pipeline.model
        if tokenizer is None or not tokenizer("a test", add_special_tokens=False)["input_ids"]:
            raise InputError("The pipeline has no tokenizer with a vocabulary. Give it the model's own.")
        self._pipeline, self._settings = pipeline, _generation_settings(pipeline)
        name, commit = model.config.name_or_path or type(model).__name__, getattr(model.config, "_commit_hash", None)
        weights = _fingerprint(model, tokenizer)
        self.origin: tuple[str, str | None] = (f"hf-generate:{name}", f"revision:{commit}" if commit else weights)
        parameters = json.dumps(self._settings, sort_keys=True, default=lambda value: type(value).__name__)
        self.identity: Mapping[str, Any] = {
            "name": redact(name),
            "weights": weights,
            "parameters": json.loads(parameters),
        }

    def write(
        self,
        requests: Sequence[tuple[str, int]],
        deliver: Callable[[int, Completion], None],
        *,
        seed: int,
        max_calls: int | None,
    ) -> int:
        """Generate one answer after another. See `Writer.write`."""
        budget = Budget(max_calls)
        with eval_mode(self._pipeline.model):
            for position, (prompt, sample) in enumerate(requests):
                budget.spend()
                try:
                    completion = self._completion(prompt, seed_for(prompt, sample, seed))
                except Exception as error:
                    raise ModelError(
                        f"For the prompt {reprlib.repr(prompt)}, the model raised {describe_error(error)}"
                    ) from error
                deliver(position, completion)
        return budget.spent

    def _completion(self, prompt: str, seed: int) -> Completion:
        """Run the pipeline's steps but the last, which would drop the tokens."""
        from transformers.pipelines.text_generation import Chat

        pipeline, tokenizer = self._pipeline, self._pipeline.tokenizer
        message = Chat([{"role": "user", "content": prompt}]) if tokenizer.chat_template else prompt
        inputs = pipeline.preprocess(message, **pipeline._preprocess_params)
        prompt_tokens = inputs["input_ids"].shape[-1]
        with _own_generator(seed):
            outputs = pipeline.forward(inputs, **pipeline._forward_params)
        tokens = outputs["generated_sequence"][0, 0].tolist()
        before, whole = (
            tokenizer.decode(part, skip_special_tokens=True, clean_up_tokenization_spaces=False)
            for part in (tokens[:prompt_tokens], tokens)
        )
        text, new = whole[len(before) :], tokens[prompt_tokens:]
        return Completion(without_reasoning(text), self._finish_reason(text, new), False, prompt_tokens, len(new))

    def _finish_reason(self, text: str, tokens: list[int]) -> str | None:
        ends, stops = as_list(self._settings.get("eos_token_id", ())), as_list(self._settings.get("stop_strings", ()))
        if any(token in ends for token in tokens) or any(stop in text for stop in stops):
            return "stop"
        return None if "stopping_criteria" in self._settings else "length"


def _generation_settings(pipeline: Any) -> dict[str, Any]:
    """Return what the pipeline generates with. Versions of transformers keep that in different places."""
    own = getattr(pipeline, "_generate_kwargs", {}) | pipeline._preprocess_params | pipeline._forward_params
    configs = pipeline.model.generation_config, getattr(pipeline, "generation_config", None)
    settings = dict(getattr(pipeline, "_generation_defaults", {}))
    for config in filter(None, (*configs, own.pop("generation_config", None))):
        settings |= config.to_diff_dict()
    settings.pop("transformers_version", None)
    return {key: value for key, value in (settings | own).items() if value is not None and not key.startswith("_")}


def _fingerprint(model: Any, tokenizer: Any) -> str:
    """Hash the chat template and a sample of each tensor, since training changes a model but not its name."""
    digest = hashlib.sha256(repr(tokenizer.chat_template).encode())
    for name, tensor in getattr(model, "named_parameters", tuple)():
        if not tensor.is_meta:  # Weights that are offloaded to disk have no values here.
            sample = tensor.detach().flatten()[:: tensor.numel() // _SAMPLED_WEIGHTS + 1]
            digest.update(f"{name} {tensor.dtype}".encode() + sample.float().cpu().numpy().tobytes())
    return f"fingerprint:{digest.hexdigest()}"


def _own_generator(seed: int) -> contextlib.AbstractContextManager[Any]:
    """Make this thread's ``torch.multinomial`` draw from a seeded generator. ``generate`` takes none."""
    torch = import_module("torch")
    generator = functools.cache(lambda device: torch.Generator(device).manual_seed(seed))

    class SeededSampling(torch.overrides.TorchFunctionMode):  # type: ignore[misc,name-defined]
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            kwargs = kwargs or {}
            if function in (torch.multinomial, torch.Tensor.multinomial):
                kwargs = kwargs | {"generator": generator(args[0].device)}
            return function(*args, **kwargs)

    return SeededSampling()
