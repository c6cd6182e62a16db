"""The fairness check, from Python and from a config."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from cfcore import Check, Context, DataTable, InputError, Model, Plan, Provenance, Result, component
from cfcore.toolkit import (
    Count,
    DecimalMark,
    Items,
    as_labels,
    cell_number,
    column_labels,
    decimal_mark,
    located,
    missing_marks,
    notes_on_na,
)
from cfcore_text.checks.answers import Decisions, Question, require_known_labels
from cfcore_text.fairness.measure import GAPS, RATES, measure
from cfcore_text.fairness.metrics import AUCS
from cfcore_text.fairness.outcomes import Outcomes, positive_class, read_column, read_scores
from cfcore_text.inputs.files import HEADER_NAMES, Column, TableKeys, find_column, no_usual_name, text_column


def group_fairness(y_true: Any, y_pred: Any, groups: Any, y_score: Any = None, *, pos_label: Any = None) -> Result:
    """Return the rates of each group, and the gaps between them. With `y_score`, also each group's AUCs.

    groups: a value for each row. A mapping or data frame of such columns gives each attribute and the intersections.
    y_score: a number for each row, higher for the positive label.
    pos_label: the positive label. It must be given unless the labels are 0 and 1, -1 and 1, or booleans.
    """
    outcomes = Outcomes.read(y_true, y_pred, groups, y_score, pos_label)
    return _recorded(measure(outcomes), outcomes)


def _recorded(result: Result, outcomes: Outcomes) -> Result:
    inputs = {name: column for name, column in result.cases.items() if name not in ("index", *RATES)}
    provenance = Provenance.record({"use": "group_fairness", "pos_label": outcomes.pos_label}, 0, inputs)
    return dataclasses.replace(result, name="group_fairness", provenance=provenance)


@component
class GroupFairness(TableKeys, Check):
    """Compare a classifier's rates among groups.

    data: a CSV, TSV, xlsx or JSON Lines file. `sheet`, `header` and `encoding` are as for load_texts.
    groups: one or more of its columns. Any column is given by its name, or by its position from 0.
    y_true: the column of true labels, if it doesn't have a usual name.
    y_pred, y_score: the columns of predictions and, optionally, of scores. Or give a model, and its `text`.
    pos_label: the positive label, unless that is 1.
    """

    _: dataclasses.KW_ONLY
    data: str
    groups: Items[Column]
    y_true: Column | None = None
    y_pred: Column | None = None
    y_score: Column | None = None
    model: str | None = None
    pos_label: Any = None
    batch_size: Count = 1024

    example_parameters = (
        {"data": "reviews.csv", "groups": "region", "model": "my_project:sentiment", "pos_label": "positive"},
    )

    def __post_init__(self) -> None:
        if (self.model is None) == (self.y_pred is None):
            raise InputError("give either a model, or y_pred: the column of its predictions.")
        if (self.y_score if self.model else self.text) is not None:
            raise InputError("y_score goes with y_pred, and text with a model.")

    def prepare(self, context: Context) -> Plan:
        with located("data"):
            path = context.path(self.data)
        with located(path):
            roles = {option: getattr(self, option) for option in ("y_true", "y_pred", "y_score", "text")}
            sought = [name for name in self.groups if isinstance(name, str)] or HEADER_NAMES
            file = _File(self.read_table(path, [*self.groups, *roles.values()], sought))
            groups = {file.name("groups", name): file.values("groups", name) for name in self.groups}
            named = {option: file.name(option, given) for option, given in roles.items() if given is not None}
            file.table.require_one_role(named)
            truth, notes = file.truth(self.y_true, beside=[*groups, *named.values()])
            predicted = [] if self.model else file.values("y_pred", self.y_pred)
            notes += notes_on_na({"y_true": truth, "y_pred": predicted, **groups})
            if self.model is None:
                decisions = Decisions(as_labels(predicted), None)
                outcomes = Outcomes(truth, decisions, groups, file.scores(self.y_score), self.pos_label)
                names = [*RATES, *GAPS, *(() if self.y_score is None else AUCS)]
                return Plan(lambda: _recorded(measure(outcomes, notes), outcomes), names)
            texts = list(file.table.columns[text_column(file.table, self.text)])
        with located("model"):
            model = Model(context.model(self.model), batch_size=self.batch_size)
        require_known_labels(truth, model)
        positive = positive_class(
            self.pos_label, list(dict.fromkeys([*truth, *(() if model.classes is None else model.classes)]))
        )
        question = Question(model, positive, option="pos_label", expected=dict.fromkeys(truth))

        def run() -> Result:
            answers = question.ask(texts)
            scores = answers.probabilities.tolist() if answers.graded else None
            outcomes = Outcomes(truth, Decisions(answers.decisions, model.classes), groups, scores, positive)
            said = (
                answers.notes
                if answers.graded
                else ["The model gives labels only, so there are no AUCs.", *model.notes]
            )
            return _recorded(measure(outcomes, notes + said, texts), outcomes)

        return Plan(run, [*RATES, *GAPS, *AUCS])


@dataclasses.dataclass(frozen=True)
class _File:
    """Reads a table's cells as values, and names the line of a faulty one."""

    table: DataTable

    def name(self, option: str, given: Column | None) -> str:
        return str(find_column(self.table, option, given))

    def values(self, option: str, given: Column | None) -> list[Any]:
        name = self.name(option, given)
        marks = missing_marks(cells := self.table.columns[name])
        for row, cell in enumerate(cells):
            if str(cell).strip() in marks:
                raise InputError(
                    f"{self._place(name, row)} is missing, as {cell!r} marks a missing value. "
                    "Give it a value, or leave the row out. If that is a real name, spell it another way."
                )
        return read_column(name, column_labels(cells), self._place)

    def truth(self, given: Column | None, beside: Sequence[str | None]) -> tuple[list[Any], list[str]]:
        """Return the true labels, and a note if their column was found by its name."""
        if given is not None:
            return self.values("y_true", given), []
        free = self.table.without(beside)
        if (name := find_column(free, "y_true", None)) is None:
            raise no_usual_name(free, "labels", "y_true")
        return self.values("y_true", name), [f"The true labels are the column {name!r}."]

    def scores(self, given: Column | None) -> list[float] | None:
        if given is None:
            return None
        cells = self.table.columns[self.name("y_score", given)]
        texts = [cell for cell in cells if isinstance(cell, str)]
        mark = decimal_mark(texts) or ("," if any("," in text for text in texts) else ".")
        return read_scores([_number(cell, mark) for cell in cells], self._place)

    def _place(self, column: str, row: int) -> str:
        return f"line {self.table.lines[row]}: {column}"


def _number(cell: object, mark: DecimalMark) -> object:
    """Read a finite number with its column's decimal mark. Anything else stays as it is, to be refused."""
    number = cell_number(cell, mark) if isinstance(cell, str) else None
    return number if number is not None and math.isfinite(number) else cell
