"""Read the ``.ts`` format of aeon and sktime. Shapes come from the data, as headers are often wrong."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cfcore import Expected, Floats, InputError, Reader, component
from cfcore.toolkit import is_word, located, read_lines
from cfcore_series.readers.cells import parse_labels, read_listed
from cfcore_series.readers.series_file import Column, SeriesFile, stack_cases

_PAIR = re.compile(r"\([^(),]*,([^(),]*)\)")
_LABEL_HEADER = re.compile(r"@\s*(class|target)_?labels?\s+(true|false)", re.IGNORECASE)
_DATA = re.compile(r"@\s*data\b", re.IGNORECASE)


@component
class Ts(Reader):
    """Reads the ``.ts`` format of aeon, sktime and the UEA archive.

    label: -1 if each line ends in a label, or False if none does. By default, the header says.
    encoding: that of a file which is not UTF-8 and has no byte-order mark.
    """

    label: Column | None = None
    encoding: str | None = None

    gives = "series"

    def read(self, path: Path, expected: Expected) -> SeriesFile:
        if self.label is not False and self.label not in (None, -1):
            raise InputError("the label of a .ts file comes last, so 'label' must be -1 or false.")
        declared: set[tuple[str, str]] = set()
        classes: list[str] = []
        cases: dict[int, list[Floats]] = {}
        #: Each line's last field, if it may be a label. Headers can still follow.
        tails: dict[int, str] = {}
        in_data = False
        for line, text in enumerate(map(str.strip, read_lines(path, self.encoding)), 1):
            if text.startswith("@"):
                in_data |= bool(_DATA.match(text))
                declared |= {(kind.lower(), said.lower()) for kind, said in _LABEL_HEADER.findall(text)}
                classes += text.split()[2:] if _LABEL_HEADER.match(text) else []
            elif text and not text.startswith(("#", "%")) and (in_data or not _is_title(text)):
                with located(f"line {line}"):
                    fields = _fields(text)
                    if len(fields) > 1 and "," not in fields[-1]:
                        tails[line] = fields.pop().strip()
                    cases[line] = [read_listed(field) for field in fields]
        if not _is_labelled(cases, tails, {said for _, said in declared}, self):
            for line, tail in tails.items():
                cases[line] += [_read_tail(line, tail)] if tail else []
            return SeriesFile(stack_cases(cases))
        for line in cases:
            if not tails.get(line):
                raise InputError(f"line {line} has no label after its last colon. If none has, set 'label' to false.")
        if ("target", "true") in declared and ("class", "true") not in declared:
            return SeriesFile(stack_cases(cases), np.concatenate([_read_tail(*tail) for tail in tails.items()]))
        return SeriesFile(stack_cases(cases), parse_labels(list(tails.values()), classes))


def _is_title(text: str) -> bool:
    """Say whether a line above ``@data`` is prose. One that starts with a number is a case, wherever it stands."""
    return text[0].isalpha() and is_word(re.split("[,:]", text, maxsplit=1)[0])


def _fields(text: str) -> list[str]:
    """Split a case at its colons, after dropping time stamps, which may hold colons too."""
    return (_PAIR.sub(r"\1", text) if text.startswith(("(", ":")) else text).split(":")


def _is_labelled(cases: Mapping[int, Sequence[Floats]], tails: Mapping[int, str], said: set[str], options: Ts) -> bool:
    if options.label is not None:
        return options.label is not False
    if "true" in said or not any(tails.values()):
        return "true" in said
    # A single value after longer channels, in every case, is a label; so is a word.
    line = next(iter(tails))
    longer = any(len(channel) > 1 for channels in cases.values() for channel in channels)
    looks_labelled = any(map(is_word, tails.values())) or (longer and len(tails) == len(cases))
    if looks_labelled == bool(said):
        raise InputError(
            f"line {line}: {reprlib.repr(tails[line])} could be a label or a channel, and no header says "
            "'@classLabel true'. Set 'label' to -1 or false."
        )
    return looks_labelled


def _read_tail(line: int, tail: str) -> Floats:
    with located(f"line {line}"):
        return read_listed(tail)
