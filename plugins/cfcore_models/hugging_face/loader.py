"""Load a pipeline from the Hugging Face Hub or a folder, and pick the adapter for its task."""

import dataclasses
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cfcore import Declared, InputError, MissingDependencyError, ModelError, ModelInterface, ModelLoader, component
from cfcore.toolkit import Items, describe_error, located
from cfcore_models.hugging_face.classification import Classifier
from cfcore_models.hugging_face.tokens import require_vocabulary
from cfcore_models.hugging_face.zero_shot import ZeroShotClassifier, require_entailment

_BATCH_SIZE = 32


@component
class HuggingFace(ModelLoader):
    """Loads ``"hf:NAME"``: a text classifier on the Hugging Face Hub, which it downloads, or in a local folder.

    It also adapts any text-classification or zero-shot pipeline of transformers. Each text, or pair of texts, is scored
    as it would be alone. With any of these parameters, an NLI model is loaded as a zero-shot classifier.

    candidate_labels: the classes to choose from.
    hypothesis_template: the sentence that each label is put in, at ``{}``. By default, that of transformers.
    multi_label: whether each label is judged on its own, so that a text may have several or none.
    """

    candidate_labels: Items[str] | None = None
    hypothesis_template: str | None = None
    multi_label: bool | None = None

    def load(self, source: str, folder: Path) -> Any:
        parameters = {name: getattr(self, name) for name in ("candidate_labels", "hypothesis_template", "multi_label")}
        zero_shot = {name: value for name, value in parameters.items() if value is not None}
        return load_pipeline(name_or_folder(source, folder), **zero_shot)

    def revision(self, source: str, folder: Path) -> str | None:
        from huggingface_hub import try_to_load_from_cache

        if (folder / Path(source).expanduser()).is_dir():
            return super().revision(source, folder)
        config = try_to_load_from_cache(source, "config.json")  # The Hub's cache names each snapshot by its commit.
        return f"revision:{Path(config).parent.name}" if isinstance(config, str) else None

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        """Ask a pipeline for every class's score. Its own ``predict`` gives only the top label."""
        if getattr(sys.modules.get("transformers.pipelines.base"), "Pipeline", None) not in type(model).__mro__:
            return None
        from transformers import TextClassificationPipeline, ZeroShotClassificationPipeline

        if not isinstance(model, TextClassificationPipeline | ZeroShotClassificationPipeline):
            raise ModelError(
                f"The model is a {type(model).__name__}, not a text-classification or zero-shot pipeline. "
                "Wrap it in a function that returns a label or probabilities for each text."
            )
        require_vocabulary(model.tokenizer)
        adapter = ZeroShotClassifier if isinstance(model, ZeroShotClassificationPipeline) else Classifier
        name, commit = (getattr(model.model.config, key, None) for key in ("name_or_path", "_commit_hash"))
        origin = (f"hf:{name}", commit and f"revision:{commit}") if name else ("", None)
        return dataclasses.replace(adapter(model, declared).interface(), origin=origin)


def name_or_folder(source: str, folder: Path) -> str:
    """A folder beside the config goes before a model of that name on the Hub."""
    local = folder / Path(source).expanduser()
    return str(local) if source and local.is_dir() else source


def require_transformers(loader: str, name: str) -> None:
    """Refuse the reference ``LOADER:NAME`` if it lacks the name, or the libraries to load it with."""
    if not name:
        raise InputError(f"'{loader}:' needs a model's name after it.")
    if not all(map(find_spec, ("transformers", "torch"))):
        raise MissingDependencyError(
            f"'{loader}:{name}' needs transformers and torch. In a clone of cfcore, run: pip install '.[hf]'"
        )


def load_pipeline(name: str, **zero_shot: Any) -> Any:
    """Return a pipeline for a model on the Hub or in a folder: a zero-shot one if it is given that task's options."""
    require_transformers("hf", name)
    import transformers

    failure = "cannot be loaded"
    try:
        with bars_only_on_screen(transformers.logging):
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
    with located(f"'hf:{name}'"):
        require_vocabulary(tokenizer)
        if zero_shot:
            require_entailment(model.config)
    task, options = (
        ("zero-shot-classification", zero_shot) if zero_shot else ("text-classification", {"truncation": True})
    )
    return transformers.pipeline(task, model=model, tokenizer=tokenizer, batch_size=_BATCH_SIZE, **options)


@contextmanager
def bars_only_on_screen(logging: Any) -> Iterator[None]:
    hide = logging.is_progress_bar_enabled() and not (sys.stderr and sys.stderr.isatty())
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if hide:
            logging.enable_progress_bar()
