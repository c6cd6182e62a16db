"""The ``bias`` check of a config."""

from cfcore import Check, Context, Plan, component
from cfcore.toolkit import located
from cfcore_text.bias.audit import Audit
from cfcore_text.bias.settings import Settings
from cfcore_text.concepts.installed import Catalogue
from cfcore_text.inputs.corpus import Corpus, read_corpus
from cfcore_text.inputs.files import TextFileKeys


@component
class Bias(Settings, TextFileKeys, Check):
    """Find bias in a text classifier by swapping the groups that texts mention.

    model: "module:name", a .joblib or .pkl file, or "hf:NAME".
    texts: a CSV, TSV, xlsx, JSON Lines or .txt file, or a list of texts.
    text, label, sheet, header, encoding: how to read the file, as for load_texts.
    concepts: names of concepts or packs, .toml files and folders of them. Without any, all the built-in ones.
    The other keys are the keywords of CounterfactualBiasDetector and its process.
    """

    model: str
    texts: str | tuple[str, ...]
    concepts: tuple[str, ...] | None = None

    example_parameters = (
        {"model": "my_project:sentiment", "texts": "reviews.csv", "concepts": ["gender", "religion"]},
    )

    def __post_init__(self) -> None:
        if not isinstance(self.texts, str):
            self.require_no_file_keys()

    def prepare(self, context: Context) -> Plan:
        with located("texts"):
            corpus = self._corpus(context)
        with located("concepts"):
            catalogue, concepts = Catalogue(self.lang, context), self.concepts or ()
            swappers = catalogue.swappers(concepts, self)
        with located("texts"):
            audit = Audit(corpus, swappers, self, context.seed, list(catalogue.notes(concepts, swappers)))
        with located("model"):
            question = self.question(context.model(self.model))
        return Plan(lambda: audit.run(question), audit.score_names)

    def _corpus(self, context: Context) -> Corpus:
        if not isinstance(self.texts, str):
            return Corpus(self.texts)
        return read_corpus(self.read_texts(context.path(self.texts)))
