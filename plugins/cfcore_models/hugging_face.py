"""Load the model that ``hf:NAME`` names. Nothing else in cfcore downloads anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cfcore.errors import InputError, MissingDependencyError, located, summarise
from cfcore.progress import on_screen

_BATCH_SIZE = 32


def load_pipeline(name: str) -> Any:
    """Return a text-classification pipeline for a model on the Hugging Face Hub, or in a folder."""
    if not name:
        raise InputError("'hf:' needs a model's name after it.")
    if not all(map(find_spec, ("transformers", "torch"))):
        raise MissingDependencyError(
            f"'hf:{name}' needs transformers and torch. In a clone of cfcore, run: pip install '.[hf]'"
        )
    import transformers

    from cfcore.model.pipelines import require_classifier

    failure = "cannot be loaded"
    try:
        with _bars_only_on_screen(transformers.logging):
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            failure = "has no tokenizer files that can be loaded"
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:
        raise InputError(f"'hf:{name}' {failure}: {summarise(error)}") from error
    if missing := sorted(loading["missing_keys"]):
        # transformers would fill them with random numbers, and the audit would measure those.
        raise InputError(f"'hf:{name}' is not a trained text classifier: it has no weights for {missing[0]}.")
    pipeline = transformers.pipeline(
        "text-classification", model=model, tokenizer=tokenizer, batch_size=_BATCH_SIZE, truncation=True
    )
    with located(f"'hf:{name}'"):
        require_classifier(pipeline)
    return pipeline


def cached_revision(name: str) -> str | None:
    """Return the commit of a Hub model that was just loaded. The Hub's cache names each snapshot by it."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return f"revision:{Path(config).parent.name}" if isinstance(config, str) else None


@contextmanager
def _bars_only_on_screen(logging: Any) -> Iterator[None]:
    hide = logging.is_progress_bar_enabled() and not on_screen()
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if hide:
            logging.enable_progress_bar()
