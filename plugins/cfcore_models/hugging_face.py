"""Load the model that ``hf:NAME`` names, and score texts with a transformers pipeline."""

import copy
import math
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cfcore import Declared, InputError, MissingDependencyError, ModelError, ModelInterface, ModelLoader
from cfcore.toolkit import as_labels, describe_error, located

_BATCH_SIZE = 32
_MODE_LOCK = threading.Lock()


class HuggingFace(ModelLoader):
    """Loads ``"hf:NAME"``: a text classifier on the Hugging Face Hub, which it downloads, or in a local folder.

    It also adapts any text-classification pipeline of transformers. Each text is scored as it would be alone.
    """

    def load(self, source: str, folder: Path) -> Any:
        local = folder / Path(source).expanduser()
        return load_pipeline(str(local) if source and local.is_dir() else source)

    def revision(self, source: str, folder: Path) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        if (folder / Path(source).expanduser()).is_dir():
            return super().revision(source, folder)
        config = try_to_load_from_cache(source, "config.json")  # The Hub's cache names each snapshot by its commit.
        return f"revision:{Path(config).parent.name}" if isinstance(config, str) else None

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        """Ask a pipeline for every class's probability. Its own ``predict`` gives only the top label."""
        if getattr(sys.modules.get("transformers.pipelines.base"), "Pipeline", None) not in type(model).__mro__:
            return None
        pipeline, config = _PipelineClassifier(model), model.model.config
        name, commit = getattr(config, "name_or_path", None), getattr(config, "_commit_hash", None)
        origin = (f"hf:{name}", commit and f"revision:{commit}") if name else ("", None)
        classes = as_labels(pipeline.names) if pipeline.names[1:] else None
        return ModelInterface(pipeline.predict, classes=classes, notes=pipeline.notes, origin=origin)


def load_pipeline(name: str) -> Any:
    """Return a text-classification pipeline for a model on the Hugging Face Hub, or in a folder."""
    if not name:
        raise InputError("'hf:' needs a model's name after it.")
    if not all(map(find_spec, ("transformers", "torch"))):
        raise MissingDependencyError(
            f"'hf:{name}' needs transformers and torch. In a clone of cfcore, run: pip install '.[hf]'"
        )
    import transformers

    failure = "cannot be loaded"
    try:
        with _bars_only_on_screen(transformers.logging):
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            failure = "has no tokenizer files that can be loaded"
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:
        raise InputError(f"'hf:{name}' {failure}: {describe_error(error)}") from error
    if missing := sorted(loading["missing_keys"]):
        # transformers would fill them with random numbers, and the audit would measure those.
        raise InputError(f"'hf:{name}' is not a trained text classifier: it has no weights for {missing[0]}.")
    pipeline = transformers.pipeline(
        "text-classification", model=model, tokenizer=tokenizer, batch_size=_BATCH_SIZE, truncation=True
    )
    with located(f"'hf:{name}'"):
        _require_classifier(pipeline)
    return pipeline


@contextmanager
def _bars_only_on_screen(logging: Any) -> Iterator[None]:
    hide = logging.is_progress_bar_enabled() and not (sys.stderr and sys.stderr.isatty())
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if hide:
            logging.enable_progress_bar()


def _require_classifier(pipeline: Any) -> None:
    """Refuse a pipeline that can't read texts, or whose scores are not the probabilities of exclusive classes."""
    from transformers import TextClassificationPipeline

    if not isinstance(pipeline, TextClassificationPipeline):
        raise ModelError(
            f"The model is a {type(pipeline).__name__}, not a text-classification pipeline. "
            "Wrap it in a function that returns a label or probabilities for each text."
        )
    if not _knows_words(pipeline.tokenizer):
        raise ModelError(
            "The tokenizer has no vocabulary, so all words look alike to the model. That comes of a folder without "
            "tokenizer files: add those that the model was trained with, by tokenizer.save_pretrained(folder)."
        )
    config = pipeline.model.config
    single = config.num_labels == 1
    needed = "sigmoid" if single else "softmax"
    chosen = pipeline._postprocess_params.get("function_to_apply")
    if config.problem_type == "regression" or (single and not config.problem_type and not chosen):
        raise ModelError(
            "The model is a regression model, and gives no probabilities. Wrap it in a function that compares its "
            "score with a threshold."
            + " If its one output is a classifier's logit, set problem_type to 'multi_label_classification' in its "
            "config, or build the pipeline with function_to_apply='sigmoid'." * (not config.problem_type)
        )
    if chosen and chosen != needed:
        raise ModelError(
            f"The pipeline has function_to_apply={chosen.value!r}, so its scores are not the probabilities of its "
            f"classes. Use {needed!r}, or wrap it in a function that returns one label's probability."
        )
    if config.problem_type == "multi_label_classification" and not (single or chosen):
        raise ModelError(
            "The model is multi-label, so its probabilities don't sum to 1. "
            "Wrap it in a function that returns one label's probability."
        )


def _knows_words(tokenizer: Any) -> bool:
    """Where its files are missing, transformers 5 makes up a tokenizer of special tokens and a word separator."""
    if tokenizer is None:
        return False
    ordinary = tokenizer.get_vocab().keys() - {*tokenizer.get_added_vocab(), *tokenizer.all_special_tokens}
    return any(token.strip("▁Ġ#").isalnum() for token in ordinary)


class _PipelineClassifier:
    """Calls a copy of a pipeline that shares its weights.

    Only texts of equal token length share a batch. Nothing is padded, so padding can't reach a score, whichever
    side it is on and however the model pools.
    """

    def __init__(self, pipeline: Any) -> None:
        _require_classifier(pipeline)
        self.names = [name for _, name in sorted(pipeline.model.config.id2label.items())]
        self.notes: set[str] = set()
        self._pipeline = _with_own_tokenizer(pipeline)
        self._limit = _token_limit(pipeline)
        self._options = dict(pipeline._preprocess_params)
        if self._limit:
            self._options |= {"truncation": self._options.get("truncation") or True, "max_length": self._limit}
        # transformers refuses a batch where either has no pad token, even if none is needed.
        pads = (getattr(each, "pad_token_id", None) for each in (pipeline.tokenizer, _text_config(pipeline.model)))
        self._batch_size = 1 if None in pads else pipeline._batch_size
        try:
            self._tokens("a")  # The first call writes the options into the tokenizer, which threads can't do at once.
        except Exception as error:
            raise ModelError(f"The pipeline's tokenizer raised {describe_error(error)}") from error

    def predict(self, texts: Sequence[str]) -> list[list[float]]:
        tokenizer, texts = self._pipeline.tokenizer, list(texts)
        alike: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            if not (tokens := self._tokens(text)):
                texts[row] = tokenizer.bos_token or tokenizer.eos_token or tokenizer.pad_token or tokenizer.unk_token
                self.notes.add(f"Some texts have no tokens, and the model reads {texts[row]} in their place.")
                tokens = self._tokens(texts[row])
            # BART and T5 refuse a batch whose texts differ in their number of end tokens.
            alike[len(tokens), tokens.count(tokenizer.eos_token_id)].append(row)
        self._note_truncation([texts[row] for key, rows in alike.items() if key[0] == self._limit for row in rows])
        scores: dict[int, dict[str, float]] = {}
        with _eval_mode(self._pipeline.model):
            for (length, _), rows in alike.items():
                scores.update(zip(rows, self._score([texts[row] for row in rows], length), strict=True))
        return [[scores[row][name] for name in self.names] for row in range(len(texts))]

    def _tokens(self, text: str) -> list[int]:
        return list(self._pipeline.preprocess(text, **self._options)["input_ids"].numpy()[0].tolist())

    def _score(self, texts: list[str], length: int) -> list[dict[str, float]]:
        try:
            ranked = self._pipeline(texts, top_k=None, batch_size=self._batch_size, num_workers=0, **self._options)
        except (IndexError, RuntimeError) as error:
            if length > (positions := _positions(self._pipeline.model)):
                raise ModelError(
                    f"A text has {length} tokens, but the model has {positions} positions. "
                    f"Build the pipeline with truncation=True and max_length={positions}."
                ) from error
            raise
        return [{item["label"]: item["score"] for item in items} for items in ranked]

    def _note_truncation(self, at_limit: list[str]) -> None:
        note = f"Some texts pass the model's limit of {self._limit} tokens, and it reads only that many."
        if at_limit and note not in self.notes:
            uncut = _with_own_tokenizer(self._pipeline)
            options = self._options | {"truncation": False, "padding": False, "max_length": None, "verbose": False}
            if any(uncut.preprocess(text, **options)["input_ids"].shape[1] > self._limit for text in at_limit):
                self.notes.add(note)


def _with_own_tokenizer(pipeline: Any) -> Any:
    """A tokenizer keeps the options of its last call, and saves them with its files."""
    twin = copy.copy(pipeline)
    twin.tokenizer = copy.deepcopy(pipeline.tokenizer)
    return twin


def _token_limit(pipeline: Any) -> int | None:
    """Return the length at which texts are cut: the pipeline's own, unless the model has fewer positions."""
    options, config = pipeline._preprocess_params, _text_config(pipeline.model)
    if options.get("truncation") in (False, "do_not_truncate"):
        return None
    relative = not getattr(config, "position_biased_input", True) or any(key.startswith("rope") for key in vars(config))
    if (limit := options.get("max_length")) and relative:  # Such a model can read past its stated positions.
        return int(limit)
    limit = limit or (pipeline.tokenizer.model_max_length if options.get("truncation") else math.inf)
    limit = min(limit, _positions(pipeline.model))
    return int(limit) if limit < sys.maxsize else None  # A tokenizer without a limit says 1e30.


def _positions(model: Any) -> float:
    """Return the most tokens that a model is built for."""
    names = ("max_position_embeddings", "max_encoder_position_embeddings", "max_seq_len")
    stated = (getattr(_text_config(model), name, None) or 0 for name in names)
    # RoBERTa and its kin number positions from one past the padding index.
    tables = (module for name, module in _modules(model) if name.endswith("position_embeddings"))
    offsets = (table.padding_idx + 1 for table in tables if getattr(table, "padding_idx", None) is not None)
    return math.inf if (count := max(stated)) <= 0 else count - max(offsets, default=0)


def _text_config(model: Any) -> Any:
    return getattr(model.config, "text_config", None) or model.config


def _modules(model: Any) -> list[tuple[str, Any]]:
    return list(getattr(model, "named_modules", tuple)())  # An exported model, such as an ONNX one, has none.


@contextmanager
def _eval_mode(model: Any) -> Iterator[None]:
    """Turn training mode off, and then back on in the modules that had it. Threads that need to do so take turns."""
    with _MODE_LOCK:
        if training := [module for _, module in _modules(model) if module.training]:
            try:
                for module in training:
                    module.training = False
                yield
            finally:
                for module in training:
                    module.training = True
            return
    yield
