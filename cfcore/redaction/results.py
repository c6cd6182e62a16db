"""Redact a whole result, just before it is written in any form."""

import copy
import functools
import re
from typing import TYPE_CHECKING, Any

from cfcore.redaction.paths import Paths
from cfcore.redaction.records import kept_apart, texts_in, with_changes
from cfcore.redaction.secrets import Secrets

if TYPE_CHECKING:
    from cfcore.result import Result

_USERS_COLUMN = re.compile(r"(\w+_)?(text|label|group|edit)s?(_\w+)?", re.IGNORECASE)
_MESSAGE_COLUMN = re.compile(r"(\w+_)?(error|failure|exception|reason|note|warning|traceback)s?(_message)?")


def redacted(result: "Result") -> "Result":
    """Return a result without secrets and absolute paths. The user's texts, labels and groups stay as they are.

    A message may quote those, so what it shares with the cases stays too.
    """
    secrets, paths = Secrets(), Paths()
    columns = {name: _texts(cells) for name, cells in result.cases.items() if isinstance(cells, list)}
    users = {name for name in columns if name in result.provenance.inputs or _USERS_COLUMN.fullmatch(name)}
    messages = {name for name in columns.keys() - users if _MESSAGE_COLUMN.fullmatch(name)}
    # Any other column may hold the user's data too, so it loses only what certainly isn't that.
    in_cells = {
        text: paths.out_of_data(secrets.out_of_data(text))
        for name, texts in columns.items()
        if name not in users | messages
        for text in texts
    }
    keys = {*result.cases, *(key for score in result.scores for key in score.group)}

    @functools.cache
    def data() -> str:
        own = (text for name in users for text in columns[name])
        return "\n".join([*own, *(old for old, new in in_cells.items() if old == new)])

    @functools.cache
    def is_quoted(part: str) -> bool:
        return ("=" in part and part.partition("=")[0] in keys) or part in data()

    def cleaned(message: str) -> str:
        return paths.out_of_message(secrets.out_of_message(message, is_quoted), is_quoted)

    parts = {name: value for name, value in vars(result).items() if name not in ("cases", "provenance")}
    changes = kept_apart(in_cells | {text: cleaned(text) for text in texts_in([parts, list(result.cases)])})
    cases = {}
    for name, cells in result.cases.items():
        own = {} if name in users else {text: cleaned(text) for text in columns[name]} if name in messages else changes
        is_changed = any(own.get(text, text) != text for text in columns.get(name, ())) if own else False
        cases[changes.get(name, name)] = with_changes(cells, own) if is_changed else cells
    parts = {name: with_changes(value, changes) for name, value in parts.items()}
    vars(clone := copy.copy(result)).update(parts, cases=cases)
    return clone


def _texts(cells: list[Any]) -> list[str]:
    return list(dict.fromkeys(cells)) if set(map(type, cells)) == {str} else texts_in(cells)
