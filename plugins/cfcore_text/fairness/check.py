"""The fairness check, from Python and from a config."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from cfcore import Context, DataTable, InputError, ModelError, Plan, Result, component, run_check
from cfcore.toolkit import (
    Alignment,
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
from cfcore_text.checks.answers import PredictedLabels, ScoreQuery, as_classifier
from cfcore_text.checks.base import AnyModel, ModelCheck, or_instance_of
from cfcore_text.checks.choices import with_no_choice_rate
from cfcore_text.checks.true_labels import require_known_labels
from cfcore_text.fairness.aucs import AUCS
from cfcore_text.fairness.measure import GAPS, RATES, measure
from cfcore_text.fairness.no_choice import with_no_choice
from cfcore_text.fairness.outcomes import Outcomes, positive_class, read_column, read_groups, read_scores
from cfcore_text.inputs.files import HEADER_NAMES, Column, TableKeys, find_column, no_usual_name


def group_fairness(y_true: Any, y_pred: Any, groups: Any, y_score: Any = None, *, pos_label: Any = None) -> Result:
    """Compare a classifier's selection rate and error rates among groups.

    The rates come from each group's confusion matrix. The gaps are demographic parity and equalized odds, as in
    fairlearn, predictive parity, and those of Dixon et al. (2018). With scores, each group also gets the AUCs of Borkan
    et al. (2019).

    y_true, y_pred: the true and the predicted label of each row. Columns with a pandas index are aligned by it.
    groups: a value for each row. A mapping or data frame of such columns gives each attribute and the intersections.
    y_score: a number for each row, higher for the positive label.
    pos_label: the positive label. It must be given unless the labels are 0 and 1, -1 and 1, or booleans.
    """
    rows = Alignment()
    truth = read_column("y_true", rows.aligned("y_true", y_true))
    predicted = PredictedLabels(as_labels(read_column("y_pred", rows.aligned("y_pred", y_pred))), None)
    columns = read_groups(groups, rows)
    scores = None if y_score is None else read_scores(rows.aligned("y_score", y_score))
    outcomes: Any = Outcomes(truth, predicted, columns, scores, pos_label)
    names: Any = {"y_true": "y_true", "y_pred": "y_pred", "y_score": None if scores is None else "y_score"}
    return run_check(GroupFairness(data=outcomes, groups=list(columns), **names))


@component
class GroupFairness(TableKeys, ModelCheck):
    """Compare a classifier's selection rate and error rates among groups.

    The rates come from each group's confusion matrix. The gaps are demographic parity and equalized odds, as in
    fairlearn, predictive parity, and those of Dixon et al. (2018). With scores, each group also gets the AUCs of Borkan
    et al. (2019).

    data: a CSV, TSV, xlsx, JSON Lines or Parquet file. Its columns are given by name, or by position from 0.
    groups: one or more columns of sensitive attributes.
    y_true: the column of true labels, if it doesn't have a usual name.
    y_pred, y_score: the columns of stored predictions and, optionally, of scores.
    model: the model to ask about the column `text`, in place of stored predictions.
    target_class: of a multi-label model, the one label to test. Its classes are then 1 (given) and 0.
    pos_label: the positive label. It must be given unless the labels are 0 and 1, -1 and 1, or booleans.
    """

    _: dataclasses.KW_ONLY
    data: Annotated[str, or_instance_of(Outcomes)]
    groups: Items[Column]
    y_true: Column | None = None
    y_pred: Column | None = None
    y_score: Column | None = None
    model: AnyModel | None = None
    target_class: Any = None
    pos_label: Any = None

    example_parameters = (
        {"data": "reviews.csv", "groups": "region", "model": "my_project:sentiment", "pos_label": "positive"},
    )

    def __post_init__(self) -> None:
        if (self.model is None) == (self.y_pred is None):
            raise InputError("give either a model, or y_pred: the column of its predictions.")
        if (self.text if self.model is None else self.y_score) is not None:
            raise InputError("y_score goes with y_pred, and text with a model.")
        if self.model is None and self.target_class is not None:
            raise InputError("target_class goes with a multi-label model. For the positive label, use pos_label.")

    def prepare(self, context: Context) -> Plan:
        data: object = self.data
        if isinstance(data, Outcomes):
            return Plan(lambda: self._measure(data))
        with located("data"):
            path = context.path(self.data)
        with located(path):
            roles = {option: getattr(self, option) for option in ("y_true", "y_pred", "y_score")}
            sought = [name for name in self.groups if isinstance(name, str)] or HEADER_NAMES
            file = _File(self.read_table(path, [*self.groups, *roles.values(), *self.text_columns], sought))
            groups = {file.name("groups", name): file.values("groups", name) for name in self.groups}
            named = {option: file.name(option, given) for option, given in roles.items() if given is not None}
            texts, text_roles = ([], {}) if self.model is None else self.texts_in(file.table)
            file.table.require_one_role(named := named | text_roles)
            truth, notes = file.truth(self.y_true, beside=[*groups, *named.values()])
            predicted = file.values("y_pred", self.y_pred) if self.model is None else []
            notes += notes_on_na({"y_true": truth, "y_pred": predicted, **groups})
            if self.model is None:
                decisions = PredictedLabels(as_labels(predicted), None)
                outcomes = Outcomes(truth, decisions, groups, file.scores(self.y_score), self.pos_label)
                names = [*RATES, *GAPS, *(() if self.y_score is None else AUCS)]
                return Plan(lambda: self._measure(outcomes, notes), names)
        model = as_classifier(self.load_model(context), self.target_class)
        require_known_labels(truth, model)
        declared = () if model.classes is None else model.classes
        positive = positive_class(self.pos_label, list(dict.fromkeys([*truth, *declared])))
        query = ScoreQuery(model, positive, option="pos_label", expected=dict.fromkeys(truth), binary_target=True)

        def run() -> Result:
            answers = query.ask(texts)
            if answers.unfit.all():
                raise ModelError(f"No answer fits one of the model's choices. {' '.join(model.notes)}".strip())

            def answered(column: Iterable[Any]) -> list[Any]:
                return list(itertools.compress(column, ~answers.unfit))

            scores = answered(answers.values.tolist()) if answers.graded else None
            decisions = PredictedLabels(answers.decisions[~answers.unfit], model.classes)
            kept = {name: answered(column) for name, column in groups.items()}
            no_aucs = "The model gives labels only, so there are no AUCs."
            said = answers.notes if answers.graded else [no_aucs, *model.notes]
            outcomes = Outcomes(answered(truth), decisions, kept, scores, positive)
            result = self._measure(outcomes, notes + said, answered(texts))
            return with_no_choice(result, groups, answers.unfit) if model.scale == "choices" else result

        return Plan(run, with_no_choice_rate([*RATES, *GAPS, *AUCS], model))

    def blanks(self, keys: Mapping[str, Any], inputs: Mapping[str, Any]) -> dict[str, Any]:
        return {} if isinstance(self.data, str) else {"data": "<fill in: a CSV file with the columns named below>"}

    def _measure(self, outcomes: Outcomes, notes: Sequence[str] = (), texts: Sequence[str] | None = None) -> Result:
        result = measure(outcomes, notes, texts)
        inputs = {name: column for name, column in result.cases.items() if name not in ("index", *RATES)}
        return self.with_provenance(result, {"pos_label": outcomes.pos_label}, 0, inputs, None)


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
