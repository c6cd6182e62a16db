"""What every check returns."""

from __future__ import annotations

import dataclasses
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TextIO, TypeAlias

from cfcore.columns import LazyColumn
from cfcore.errors import InputError, MissingDependencyError, suggest
from cfcore.files import write_atomically
from cfcore.parameters import listed, validated
from cfcore.provenance import Provenance
from cfcore.views import CaseGuide, View, checked

Better: TypeAlias = Literal["higher", "lower"] | None

#: A lazy column becomes a list if that takes about this many bytes, or fewer.
_LISTED = 2**25


@dataclasses.dataclass(frozen=True)
class Score:
    """One number, and how far to trust it."""

    name: str
    #: NaN if the score is undefined. With n = 0 it is NaN, whatever was given.
    value: float
    #: How many independent units (queries, source texts) it rests on.
    n: int
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    better: Better = None
    #: Which cases it covers. Empty for the overall score.
    group: dict[str, Any] = dataclasses.field(default_factory=dict)
    #: Why it is undefined, or has no p-value.
    reason: str | None = None
    #: False if an expectation skips it unless ``where`` picks it, as for a score that holds by construction.
    gated: bool = True
    #: True for one of many breakdowns, which a summary leaves out.
    detail: bool = False
    #: False if it rests on too few units for any expectation to pass. `reason` says so.
    sufficient: bool = True

    def __post_init__(self) -> None:
        if self.better not in ("higher", "lower", None):
            raise InputError(f"{self.name}: better must be 'higher', 'lower' or None, not {self.better!r}.")
        plain = {
            "value": float(self.value),
            "n": int(self.n),
            "interval": None if self.interval is None else tuple(map(float, self.interval)),
            "p_value": None if self.p_value is None else float(self.p_value),
            "group": {key: _plain(value) for key, value in self.group.items()},
        }
        vars(self).update(plain)
        if not self.n:
            vars(self).update(value=math.nan, interval=None, p_value=None)

    @property
    def defined(self) -> bool:
        """Whether it has a value: one that rests on some cases, and is not NaN."""
        return self.n > 0 and not math.isnan(self.value)

    @property
    def headline(self) -> bool:
        """Whether a summary shows it."""
        return self.gated and not (self.detail or self.name.startswith("_"))

    @property
    def identity(self) -> tuple[str, str]:
        """What no other score of a result has."""
        return self.name, repr(sorted(self.group.items()))

    @property
    def group_label(self) -> str:
        return _group_label(self.group)

    @property
    def label(self) -> str:
        """The name, with the group if there is one."""
        return _label(self.name, self.group)


@dataclasses.dataclass(frozen=True)
class Verdict:
    """Whether one score met one expectation."""

    score: str
    group: dict[str, Any]
    passed: bool
    message: str

    @property
    def label(self) -> str:
        return _label(self.score, self.group)


@dataclasses.dataclass(frozen=True)
class Finding:
    """Something that a reader must know about one score, in plain words."""

    score: str
    group: dict[str, Any]
    #: A few words that stand for it in a long list.
    title: str
    message: str
    #: Lines that show it, such as a text and its counterfactual.
    examples: list[str] = dataclasses.field(default_factory=list)
    #: True if the evidence is thin. Reports say so beside it. No built-in check gives such a finding.
    weak: bool = False


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Result(Mapping[str, float]):
    """Scores, the cases behind them, and how they were made.

    As a mapping it holds the values of the ungrouped scores. An undefined one is NaN.
    """

    scores: Sequence[Score]
    #: Columns of equal length, with a row per pair or text. Each is a list, or a large `LazyColumn`.
    cases: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    #: What was skipped or assumed.
    notes: Sequence[str] = ()
    provenance: Provenance = dataclasses.field(default_factory=Provenance)
    name: str = "result"
    verdicts: Sequence[Verdict] = ()
    #: The sentences that a report opens with.
    summary: Sequence[str] = ()
    #: Most important first.
    findings: Sequence[Finding] = ()
    #: What a report draws. Without any, it draws the scores and the columns of numbers.
    views: Sequence[View] = ()
    guide: CaseGuide = dataclasses.field(default_factory=CaseGuide)

    def __post_init__(self) -> None:
        cases = {str(column): _plain_column(values) for column, values in self.cases.items()}
        vars(self).update(
            scores=list(self.scores),
            cases=cases,
            notes=listed(self.notes),
            verdicts=list(self.verdicts),
            summary=listed(self.summary),
            findings=list(self.findings),
            views=list(map(checked, listed(self.views))),
            guide=checked(self.guide, CaseGuide),
        )
        lengths = {column: len(values) for column, values in cases.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(f"The columns of cases differ in length: {lengths}.")
        identities = Counter(score.identity for score in self.scores)
        for (name, _), count in identities.items():
            if count > 1:
                raise InputError(f"{count} scores are named {name!r} and have the same group.")

    def __getitem__(self, name: str) -> float:
        return self.score(name).value

    def __iter__(self) -> Iterator[str]:
        return (score.name for score in self.scores if not score.group)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self) or ' '.join(self.summary) or {}})"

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
        import cfcore.gates as gates

        __tracebackhide__ = True
        if isinstance(scores, str):
            expectations = gates.read_expectations({scores: keywords})
        elif scores is not None and keywords:
            raise InputError("expect takes either a mapping or keywords.")
        elif not (expectations := gates.read_expectations(keywords if scores is None else scores)):
            raise InputError('expect needs a bound, such as expect("validity", min=0.9).')
        gates.require_scores(expectations, {score.name for score in self.scores})
        gates.enforce(gates.judge(self, expectations))

    def report(self, file: TextIO | None = None) -> None:
        """Print the summary."""
        from cfcore.report.terminal import print_result

        print_result(self, file)

    def dashboard(self, path: str | PathLike[str] | None = None, open: bool = True) -> Path:
        """Write the report as one offline HTML file, by default a temporary one, and return its path.

        With `open`, it is shown: inline in a notebook, or else in a browser if there is a screen.
        """
        from cfcore.report.page import dashboard

        return dashboard(self, validated(Path | None, path, "path"), validated(bool, open, "open"))

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """Return the cases as CSV in which no cell is a formula, and write them to `path` if one is given."""
        return self._export("csv", path)

    def to_markdown(self, path: str | PathLike[str] | None = None) -> str:
        """Return the result's tables and its scores in Markdown, and write them to `path` if one is given."""
        return self._export("markdown", path)

    def to_latex(self, path: str | PathLike[str] | None = None) -> str:
        """Return the result's tables and its scores in LaTeX for booktabs, and write them to `path` if one is given."""
        return self._export("latex", path)

    def _export(self, form: str, path: str | PathLike[str] | None) -> str:
        from cfcore.report.exports import EXPORTS

        text = EXPORTS[form](self)
        if path is not None:
            write_atomically(validated(Path, path, "path"), text)
        return text

    def save(self, path: str | PathLike[str]) -> Path:
        """Write strict JSON. The file is replaced whole or not at all."""
        from cfcore.result_file import write_result

        return write_result(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Result:
        """Read what `save` wrote. This runs no code and needs no plugin."""
        from cfcore.result_file import read_result

        return read_result(Path(path))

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


def _group_label(group: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in group.items())


def _label(name: str, group: Mapping[str, Any]) -> str:
    return f"{name} [{_group_label(group)}]" if group else name


def _plain(value: Any) -> Any:
    """Return a numpy value as a Python one."""
    return value.tolist() if hasattr(value, "tolist") else value


def _plain_column(values: Iterable[Any]) -> Sequence[Any]:
    if isinstance(values, LazyColumn):
        step = 1 + len(values) // 1000
        if step * sum(map(sys.getsizeof, values[::step])) > _LISTED:
            return values
    cells = list(_plain(values))
    return list(map(_plain, cells)) if any(hasattr(kind, "tolist") for kind in set(map(type, cells))) else cells
