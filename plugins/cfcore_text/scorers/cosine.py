"""The similarity of two answers' embeddings."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from cfcore import Context, Floats, InputError, MissingDependencyError, ModelError, component
from cfcore.toolkit import as_array, describe_error
from cfcore_text.scorers.base import ScorerKeys
from cfcore_text.scorers.contract import Answer, Similarity

_PAIRS_AT_ONCE = 4096


@component
class Cosine(ScorerKeys, Similarity):
    """The cosine of the angle between two answers' embeddings, from -1 to 1.

    An embedding of zeros has the similarity 1 with another such, and 0 with any other.

    embedder: a function from a list of texts to a vector for each, or an object with ``encode``, such as a
        SentenceTransformer. In a config, "module:name"; or "hf:NAME", which needs the library sentence-transformers.
    """

    embedder: Annotated[Any, pydantic.WithJsonSchema({"type": "string"})]

    example_parameters = ({"embedder": "cfcore.testing.samples:embed"},)

    def loaded(self, context: Context) -> Self:
        embedder = self.embedder
        if isinstance(embedder, str):
            is_hub = embedder.startswith("hf:")
            embedder = _sentence_transformer(embedder, context) if is_hub else context.model(embedder)
        if not callable(getattr(embedder, "encode", embedder)):
            raise InputError(f"embedder must be a function or have encode, but is a {type(embedder).__name__}.")
        return dataclasses.replace(self, embedder=embedder)

    def compare(self, first: Sequence[Answer], second: Sequence[Answer]) -> Floats:
        rows = {text: row for row, text in enumerate(dict.fromkeys(map(str, [*first, *second])))}
        vectors = self._unit_vectors(list(rows))
        pairs = np.array([(rows[one], rows[other]) for one, other in zip(first, second, strict=True)])
        parts = np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
        return np.concatenate([(vectors[part[:, 0]] * vectors[part[:, 1]]).sum(axis=1) for part in parts])

    def _unit_vectors(self, texts: list[str]) -> Floats:
        """A further axis gives the embeddings of zeros a direction of their own."""
        embedder = self.loaded(Context()).embedder
        embedded = getattr(embedder, "encode", embedder)(texts)
        vectors = as_array(embedded.toarray() if hasattr(embedded, "toarray") else embedded).astype(np.float64)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ModelError(f"The embedder was given {len(texts)} texts, but returned the shape {vectors.shape}.")
        vectors = np.column_stack([vectors, ~vectors.any(axis=1)])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _sentence_transformer(reference: str, context: Context) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise MissingDependencyError(f"{reference!r} needs: pip install sentence-transformers") from error
    name = reference.removeprefix("hf:")
    try:
        return SentenceTransformer(str(local) if (local := context.folder / name).is_dir() else name)
    except Exception as error:
        raise InputError(f"{reference!r} cannot be loaded: {describe_error(error)}") from error
