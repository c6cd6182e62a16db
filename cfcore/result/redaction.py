"""Redact the prose of a result, just before it is written. Names, groups, labels and texts are never changed."""

import copy
import functools
import re
from typing import Any, TypeVar

from cfcore.redaction.parameters import remember
from cfcore.redaction.paths import Paths
from cfcore.redaction.secrets import without_secrets
from cfcore.result.fields import ResultFields

R = TypeVar("R", bound=ResultFields)

_PROSE_WORDS = "err|error|failure|exception|traceback|warning|message|msg|reason|because|note"
_PROSE_COLUMN = re.compile(rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:(?:{_PROSE_WORDS})s?)(?![a-z])")


def redacted(result: R) -> R:
    """Return a result whose prose has no secret and no absolute path, other than what it quotes from the data."""
    # A column that is an input, a key or a grouping is the user's, whatever it is called.
    users = {*result.provenance.inputs, *result.guide.key, *(key for score in result.scores for key in score.group)}
    prose = {name for name in result.cases.keys() - users if _PROSE_COLUMN.search(name)}

    @functools.cache
    def data() -> str:
        cells = (cell for name, column in result.cases.items() if name not in prose for cell in column)
        cells = (part for cell in cells for part in (cell if isinstance(cell, tuple) else [cell]))
        labels = (score.label for score in result.scores)
        return "\n".join({result.name, *labels, *(cell for cell in cells if isinstance(cell, str))})

    is_data = functools.cache(lambda part: part in data())
    hide, paths = without_secrets(remember(result.provenance.check), is_data), Paths()
    clean_text = functools.cache(lambda text: paths.shortened(hide(text), is_data))

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(clean, value))
        return clean_text(value) if isinstance(value, str) else value

    def cleaned(part: Any, *names: str) -> Any:
        vars(clone := copy.copy(part)).update({name: clean(getattr(part, name)) for name in names})
        return clone

    views = [cleaned(view, "caption") for view in result.views]
    for table in (view for view in views if view.kind == "table"):
        is_prose = [name not in users and _PROSE_COLUMN.search(name) for name in table.columns]
        rows = (zip(row, is_prose, strict=True) for row in table.rows)
        vars(table)["rows"] = [[clean(cell) if wanted else cell for cell, wanted in row] for row in rows]
    vars(clone := cleaned(result, "notes", "summary")).update(
        scores=[cleaned(score, "reason") if score.reason else score for score in result.scores],
        verdicts=[cleaned(verdict, "message") for verdict in result.verdicts],
        findings=[cleaned(finding, "title", "message", "examples") for finding in result.findings],
        views=views,
        cases={name: clean(list(cells)) if name in prose else cells for name, cells in result.cases.items()},
    )
    return clone  # type: ignore[no-any-return]
