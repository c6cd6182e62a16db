"""The data of a result, and their validation."""

import dataclasses
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cfcore.columns import LazyColumn
from cfcore.errors import InputError
from cfcore.parameters import as_list
from cfcore.provenance import Provenance
from cfcore.scores import Finding, Score, Verdict
from cfcore.views import CaseGuide, View, checked


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ResultFields:
    scores: Sequence[Score]
    #: Columns of equal length, with a row per pair or text. Each is a list, or a large `LazyColumn`.
    cases: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    #: What was skipped or assumed.
    notes: Sequence[str] = ()
    provenance: Provenance = dataclasses.field(default_factory=Provenance)
    #: The name of the check, and of its file.
    name: str = "result"
    #: Whether each expectation was met.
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
            notes=as_list(self.notes),
            verdicts=list(self.verdicts),
            summary=as_list(self.summary),
            findings=list(self.findings),
            views=list(map(checked, as_list(self.views))),
            guide=checked(self.guide, CaseGuide),
        )
        lengths = {column: len(values) for column, values in cases.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(f"The columns of cases differ in length: {lengths}.")
        identities = Counter(score.identity for score in self.scores)
        for (name, _), count in identities.items():
            if count > 1:
                raise InputError(f"{count} scores are named {name!r} and have the same group.")


def _plain(value: Any) -> Any:
    """Return a numpy value as a Python one."""
    return value.tolist() if hasattr(value, "tolist") else value


def _plain_column(values: Iterable[Any]) -> Sequence[Any]:
    if isinstance(values, LazyColumn):
        step = 1 + len(values) // 1000
        parts = (part for cell in values[::step] for part in (cell if isinstance(cell, tuple) else [cell]))
        if step * sum(map(sys.getsizeof, parts)) > values._listed_bytes:
            return values
    cells = list(_plain(values))
    return list(map(_plain, cells)) if any(hasattr(kind, "tolist") for kind in set(map(type, cells))) else cells
