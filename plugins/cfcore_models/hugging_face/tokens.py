"""A pipeline's tokenizer, the most tokens that its model reads, and batches that need no padding."""

import copy
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from cfcore import ModelError
from cfcore_models.torch_state import named_modules


def require_vocabulary(tokenizer: Any) -> None:
    if not _knows_words(tokenizer):
        raise ModelError(
            "The tokenizer has no vocabulary, so all words look alike to the model. That comes of a folder without "
            "tokenizer files: add those that the model was trained with, by tokenizer.save_pretrained(folder)."
        )


def _knows_words(tokenizer: Any) -> bool:
    """Where its files are missing, transformers 5 makes up a tokenizer of special tokens and a word separator."""
    if tokenizer is None:
        return False
    ordinary = tokenizer.get_vocab().keys() - {*tokenizer.get_added_vocab(), *tokenizer.all_special_tokens}
    return any(token.strip("▁Ġ#").isalnum() for token in ordinary)


def unpadded_batches(pipeline: Any, tokens: Sequence[list[int]]) -> list[list[int]]:
    """Return the rows of each batch, given the tokens of each row.

    Only rows of equal length share a batch. Nothing is padded, so padding can't reach a score, whichever side it is on
    and however the model pools.
    """
    # transformers refuses a batch where either has no pad token, even if none is needed.
    pads = (getattr(each, "pad_token_id", None) for each in (pipeline.tokenizer, _text_config(pipeline.model)))
    size = 1 if None in pads else pipeline._batch_size or 1
    alike, end = defaultdict(list), pipeline.tokenizer.eos_token_id
    for row, each in enumerate(tokens):
        alike[len(each), each.count(end)].append(row)  # BART and T5 refuse a batch with unequal numbers of end tokens.
    return [rows[start : start + size] for rows in alike.values() for start in range(0, len(rows), size)]


def truncation_note(limit: int | None) -> str:
    return f"Some texts pass the model's limit of {limit} tokens, and it reads only that many."


def with_own_tokenizer(pipeline: Any) -> Any:
    """A tokenizer keeps the options of its last call, and saves them with its files."""
    twin = copy.copy(pipeline)
    twin.tokenizer = copy.deepcopy(pipeline.tokenizer)
    return twin


def token_limit(pipeline: Any, options: dict[str, Any]) -> int | None:
    """Return the length at which texts are cut: that which `options` set, unless the model has fewer positions."""
    config = _text_config(pipeline.model)
    if options.get("truncation") in (False, "do_not_truncate"):
        return None
    relative = not getattr(config, "position_biased_input", True) or any(key.startswith("rope") for key in vars(config))
    if (limit := options.get("max_length")) and relative:  # Such a model can read past its stated positions.
        return int(limit)
    limit = limit or (pipeline.tokenizer.model_max_length if options.get("truncation") else math.inf)
    limit = min(limit, positions(pipeline.model))
    return int(limit) if limit < sys.maxsize else None  # A tokenizer without a limit says 1e30.


def positions(model: Any) -> float:
    """Return the most tokens that a model is built for."""
    names = ("max_position_embeddings", "max_encoder_position_embeddings", "max_seq_len")
    stated = (getattr(_text_config(model), name, None) or 0 for name in names)
    # RoBERTa and its kin number positions from one past the padding index.
    tables = (module for name, module in named_modules(model) if name.endswith("position_embeddings"))
    offsets = (table.padding_idx + 1 for table in tables if getattr(table, "padding_idx", None) is not None)
    return math.inf if (count := max(stated)) <= 0 else count - max(offsets, default=0)


def _text_config(model: Any) -> Any:
    return getattr(model.config, "text_config", None) or model.config
