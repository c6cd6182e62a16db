"""Choose a small form for each column of cases, which `decoding` reads back.

The form follows from the cells alone, so any check gets it. A lazy column is never held in memory whole.
"""

import hashlib
import json
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cfcore.columns import LazyColumn
from cfcore.result.decoding import as_text
from cfcore.result.tags import tag

#: A column stays a plain list, which is easier to read, unless another form saves about this many bytes.
_WORTHWHILE = 4096
#: About the bytes that an edit takes beside its text.
_EDIT_BYTES = 8
#: The rows on which each base is tried.
_SAMPLE = 64
#: Two texts are back in step once this many characters agree.
_ANCHOR = 12
_WINDOW = 1024
_SCALARS = frozenset({str, int, float, bool, type(None)})


def encode_columns(cases: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Columns that repeat most come first, as a source text does. Each later one may be stored as edits of those."""
    bases: dict[str, Sequence[Any]] = {}
    stored: dict[str, Any] = {}
    for name in sorted(cases, key=lambda name: _repeats(cases[name][:_SAMPLE]), reverse=True):
        base = _best_base(cells := cases[name], bases)
        if base is not None and (edits := _as_edits(cells, bases[base])):
            stored[name] = {"base": base, **edits}
        else:
            stored[name], bases[name] = _as_dictionary(cells), cells
    return {name: stored[name] for name in cases}


def _repeats(cells: Sequence[Any]) -> int:
    texts = [text for text in map(as_text, cells) if text]
    return len(texts) - len(set(map(hash, texts)))


def _as_dictionary(cells: Sequence[Any]) -> Sequence[Any] | dict[str, Any]:
    """Return the distinct values with a code for each cell or run of cells; or the cells, if that saves little."""
    known: dict[str | bytes, int] = {}
    codes, firsts, previous, saved = array("q"), array("q"), object(), 0
    for row, cell in enumerate(cells):
        if cell is not previous:
            # As text, 1 differs from 1.0 and True, and NaN equals itself.
            previous, text = cell, repr(cell) if type(cell) in _SCALARS else json.dumps(tag(cell))
            code = known.setdefault(text if len(text) <= 32 else hashlib.sha256(text.encode()).digest(), len(known))
        codes.append(code)
        if code == len(firsts):
            firsts.append(row)
        else:
            saved += len(text) + 1
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    lists: dict[str, Sequence[int]] = {"codes": codes}
    if 2 * len(starts) < len(codes):
        lists = {"codes": np.take(codes, starts).tolist(), "runs": np.diff(starts, append=len(codes)).tolist()}
    cost = sum(map(len, lists.values())) * (len(str(len(known))) + 1)
    return {"values": LazyColumn(cells.__getitem__, firsts), **lists} if saved - cost > _WORTHWHILE else cells


def _best_base(cells: Sequence[Any], bases: Mapping[str, Sequence[Any]]) -> str | None:
    """Name the column that these cells differ least from, if edits of it would save enough."""
    rows = np.random.default_rng(0).permutation(len(cells))[:_SAMPLE].tolist()
    texts = {row: text for row in rows if (text := as_text(cells[row])) is not None}
    length = sum(map(len, texts.values()))

    def saving(name: str) -> float:
        inserted = [len(new) for row in texts for *_, new in _diff(as_text(bases[name][row]) or "", texts[row])]
        saved = length - sum(inserted) - _EDIT_BYTES * (len(texts) + len(inserted))
        # A column that is mostly new text is of more use as a base.
        return saved * len(cells) / len(rows) if 2 * sum(inserted) < length else 0

    savings = {name: saving(name) for name in bases if texts}
    return max((name for name in savings if savings[name] > _WORTHWHILE), key=savings.__getitem__, default=None)


def _as_edits(cells: Sequence[Any], base: Sequence[Any]) -> dict[str, Any] | None:
    """Return None unless the cells, other than None, are all texts or all tuples of texts."""
    tuples = isinstance(next((cell for cell in cells if cell is not None), None), tuple)
    counts: list[int | None] = []
    retain, delete, insert, known = array("q"), array("q"), list[str](), dict[str, str]()
    for source, cell in zip(base, cells, strict=True):
        if (text := as_text(cell)) is None or isinstance(cell, tuple) != tuples:
            if cell is not None:
                return None
            counts.append(None)
            continue
        counts.append(len(edits := list(_diff(as_text(source) or "", text))))
        for kept, dropped, new in edits:
            retain.append(kept)
            delete.append(dropped)
            insert.append(known.setdefault(new, new))
    columns: dict[str, Sequence[Any]] = {"counts": counts, "retain": retain, "delete": delete, "insert": insert}
    return {"tuples": tuples} | {key: _as_dictionary(each) for key, each in columns.items()}


def _diff(source: str, text: str) -> Iterator[tuple[int, int, str]]:
    """Yield edits that make `text` of `source`: the characters to retain, those to delete, and what to insert.

    After a mismatch, it looks twice as far each time for where the two agree again. That takes linear time, where
    the shortest edits would take quadratic.
    """
    from rapidfuzz.distance import Postfix, Prefix

    done = old = new = 0
    while old < len(source) or new < len(text):
        same = Prefix.similarity(source[old : old + _WINDOW], text[new : new + _WINDOW])
        old, new, skip = old + same, new + same, _ANCHOR
        if same == _WINDOW or (old, new) == (len(source), len(text)):
            continue
        while len(anchor := text[new + skip : new + skip + _ANCHOR]) == _ANCHOR:
            if (found := source.find(anchor, old, old + 4 * skip)) >= 0:
                break
            skip *= 2
        else:
            found, skip = len(source), len(text) - new
        same = Postfix.similarity(source[old:found], text[new : new + skip])
        yield old - done, found - same - old, text[new : new + skip - same]
        done, old, new = found - same, found, new + skip
