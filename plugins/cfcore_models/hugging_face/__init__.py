"""Load the model that ``hf:NAME`` names, and score texts with a pipeline of transformers."""

from cfcore_models.hugging_face.loader import HuggingFace, load_pipeline

__all__ = ["HuggingFace", "load_pipeline"]
