"""Load the model that ``hf:NAME`` names. Nothing else in cfcore downloads anything."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cfcore import InputError, MissingDependencyError, ModelInterface, ModelLoader
from cfcore.toolkit import as_labels, describe_error, located
from cfcore_models.pipelines import PipelineClassifier, require_classifier

_BATCH_SIZE = 32


class HuggingFace(ModelLoader):
    """Loads ``"hf:NAME"``, a text classifier on the Hugging Face Hub or in a folder. Adapts any such pipeline."""

    def load(self, source: str, folder: Path) -> Any:
        local = folder / Path(source).expanduser()
        return load_pipeline(str(local) if source and local.is_dir() else source)

    def revision(self, source: str, folder: Path) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        if (folder / Path(source).expanduser()).is_dir():
            return super().revision(source, folder)
        config = try_to_load_from_cache(source, "config.json")  # The Hub's cache names each snapshot by its commit.
        return f"revision:{Path(config).parent.name}" if isinstance(config, str) else None

    def adapt(self, model: Any) -> ModelInterface | None:
        """A pipeline has a ``predict`` too, but that gives only the top labels."""
        if getattr(sys.modules.get("transformers.pipelines.base"), "Pipeline", None) not in type(model).__mro__:
            return None
        pipeline, config = PipelineClassifier(model), model.model.config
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
        require_classifier(pipeline)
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
