"""What the checks of text models share: loading the model and the texts, and recording a run."""

import dataclasses
from collections.abc import Mapping
from os import PathLike, fspath
from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from cfcore import Check, Context, Model, Provenance, Result, component
from cfcore.toolkit import Count, ModelReference, full_name, located, parameters_of
from cfcore_text.inputs.corpus import Corpus, read_corpus
from cfcore_text.inputs.files import TextFileKeys


def or_instance_of(cls: type) -> pydantic.WrapValidator:
    """Return an annotation that lets Python pass an object where a config can only name one."""
    return pydantic.WrapValidator(lambda value, validate: value if isinstance(value, cls) else validate(value))


if TYPE_CHECKING:
    AnyModel = Any
else:
    #: A config's reference to a model or, from Python, the model itself.
    AnyModel = Annotated[ModelReference, or_instance_of(object)]


@component
class ModelCheck(Check):
    """The base of the checks of a text model. A Python function builds the same class as a config does.

    model: "module:name", a .joblib or .pkl file, "hf:NAME" or a URL; or a table with such a reference under use.
        From Python, the model itself.
    batch_size: the most texts in one call of the model.
    """

    _: dataclasses.KW_ONLY
    model: AnyModel
    batch_size: Count = 1024

    def load_model(self, context: Context) -> Model:
        with located("model"):
            return Model(context.model(self.model), batch_size=self.batch_size)

    def with_provenance(
        self, result: Result, parameters: Mapping[str, Any], seed: int, inputs: Mapping[str, Any], model: Model | None
    ) -> Result:
        """Name a result after the check, and record `parameters` as they are and `inputs` by their hashes."""
        keys = {"use": full_name(self), **parameters_of(self), **parameters}
        provenance = Provenance.record(keys | self.blanks(keys, inputs), seed, inputs, model)
        return dataclasses.replace(result, name=full_name(self), provenance=provenance)

    def blanks(self, keys: Mapping[str, Any], inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Return what the record has in the place of data in memory, which a config must name by a file."""
        return {}


@component
class TextsCheck(TextFileKeys, ModelCheck):
    """The base of the checks that are given texts.

    texts: a list of texts, a data frame or Dataset, or a file: CSV, TSV, xlsx, JSON Lines, Parquet or .txt.
    """

    texts: Any = dataclasses.field(default=None, kw_only=True)

    @property
    def file_name(self) -> str | None:
        return fspath(self.texts) if isinstance(self.texts, str | PathLike) else None

    def blanks(self, keys: Mapping[str, Any], inputs: Mapping[str, Any]) -> dict[str, Any]:
        if self.texts is None or self.file_name is not None:
            return {}
        if (
            isinstance(origin := keys["texts"], Mapping) and "size" in origin
        ):  # How they were generated stays on record.
            return {"texts": {"use": "<fill in: a file of the generated texts, or give a pattern instead>", **origin}}
        labels = " and their labels" * ("labels" in inputs and keys.get("labels") is None)
        return {"texts": f"<fill in: a file of the texts{labels}, such as texts.csv>"}

    def load_corpus(self, context: Context) -> Corpus:
        with located("texts"):
            if self.file_name is not None:
                return read_corpus(self.read_texts(context.path(self.file_name)))
            table = self.read_frame(self.texts)
        return read_corpus(table or self.texts)
