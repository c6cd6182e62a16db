"""What every check returns."""

import dataclasses
import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TextIO

import cfcore.gates as gates
from cfcore.components import resolve
from cfcore.errors import InputError, MissingDependencyError, located
from cfcore.parameters import validated
from cfcore.registry import installed_plugins
from cfcore.result.fields import ResultFields
from cfcore.result.redaction import redacted
from cfcore.result.storage import read_result, write_result
from cfcore.scores import Score
from cfcore.wording import suggest

_File = str | PathLike[str] | None
_Names = str | Sequence[str] | None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Result(ResultFields, Mapping[str, float]):
    """What every check returns: scores, the cases behind them, and the record of how they were made.

    As a mapping it holds the values of the ungrouped scores. An undefined one is NaN.
    """

    def __getitem__(self, name: str) -> float:
        return self.score(name).value

    def __iter__(self) -> Iterator[str]:
        return (score.name for score in self.scores if not score.group)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self) or ' '.join(self.summary) or {}})"

    def _repr_html_(self) -> str:
        return str(self.export("notebook"))

    def score(self, name: str, /, **group: Any) -> Score:
        """Return one score in full: ``result.score("sparsity", subset="valid").interval``."""
        for score in self.scores:
            if score.name == name and score.group == group:
                return score
        wanted = Score(name, math.nan, 0, group=group).label
        raise KeyError(f"There is no score {wanted}. {suggest(wanted, (s.label for s in self.scores))}")

    @property
    def passed(self) -> bool:
        """Whether every expectation holds."""
        return all(verdict.passed for verdict in self.verdicts)

    def expect(self, scores: str | Mapping[str, Any] | None = None, /, **keywords: Any) -> None:
        """Raise an AssertionError unless scores keep to their bounds, as under ``expect`` in a config.

        ``expect("validity", min=0.9)``, ``expect(validity={"min": 0.9})`` and a mapping of that form are alike.
        """
        __tracebackhide__ = True
        if isinstance(scores, str):
            expectations = gates.read_expectations({scores: keywords})
        elif scores is not None and keywords:
            raise InputError("expect takes either a mapping or keywords.")
        elif not (expectations := gates.read_expectations(keywords if scores is None else scores)):
            raise InputError('expect needs a bound, such as expect("validity", min=0.9).')
        gates.require_scores(expectations, {score.name for score in self.scores})
        gates.raise_on_failure(gates.judge(self.scores, expectations))

    def report(self, file: TextIO | None = None) -> None:
        """Print the summary, to standard output by default."""
        _format("terminal").print(redacted(self), file)

    def dashboard(self, path: str | PathLike[str] | None = None, open: bool = True) -> Path:
        """Write the report as one offline HTML file, by default a temporary one, and return its path.

        With `open`, it is shown: inline in a notebook, or else in a browser if there is a screen.
        """
        show, page = validated(bool, open, "open"), _format("html")
        file: Path = validated(Path | None, path, "path") or Path(tempfile.mkdtemp(prefix="cfcore-"), page.file_name)
        page.export([self], file)
        if show:
            page.open(file)
        return file

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """Return the cases as CSV in which no cell is a formula, and write them to `path` if one is given."""
        return str(self.export("csv", path))

    def to_markdown(
        self, path: _File = None, *, scores: _Names = None, methods: _Names = None, digits: int | None = None
    ) -> str:
        """Return all tables in Markdown, or one of the chosen `scores`, `methods` and `digits`. Write it to `path`."""
        return str(self.export({"use": "markdown", "scores": scores, "methods": methods, "digits": digits}, path))

    def to_latex(
        self, path: _File = None, *, scores: _Names = None, methods: _Names = None, digits: int | None = None
    ) -> str:
        """Return what `to_markdown` does, in LaTeX for booktabs, and write it to `path` if one is given."""
        return str(self.export({"use": "latex", "scores": scores, "methods": methods, "digits": digits}, path))

    def plot(self, view: str | int | None = None, *, width: float = 3.3, caption: bool = True) -> Any:
        """Return a matplotlib figure, `width` inches wide, of the main view, a view or score by name, or a query."""
        return _format({"use": "pdf", "view": view, "width": width, "caption": caption}).draw(redacted(self))

    def export(self, format: Any, path: str | PathLike[str] | None = None) -> Any:
        """Return the text or bytes that a `ReportFormat`, such as "junit", makes. Write them to `path` if given."""
        return _format(format).export([self], validated(Path | None, path, "path"))

    def save(self, path: str | PathLike[str]) -> Path:
        """Write strict JSON. The file is replaced whole or not at all."""
        return write_result(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Result":
        """Read what `save` wrote. This runs no code and needs no plugin."""
        with located(path):
            return Result(**read_result(Path(path)))

    def to_pandas(self, table: Literal["cases", "scores"] = "cases") -> Any:
        """Return the cases, or the scores, as a DataFrame."""
        if table not in ("cases", "scores"):
            raise InputError(f"There is no table {table!r}. {suggest(table, ('cases', 'scores'))}")
        try:
            import pandas
        except ImportError as error:
            raise MissingDependencyError("to_pandas needs pandas: pip install pandas") from error
        rows = self.cases if table == "cases" else [dataclasses.asdict(score) for score in self.scores]
        return pandas.DataFrame(rows)


def _format(spec: object) -> Any:
    """The contract is looked up too, since it is written in terms of `Result`."""
    return resolve(installed_plugins().built_in_kinds["report_formats"].contract, spec)
