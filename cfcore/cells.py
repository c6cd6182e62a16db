"""The form in which labels are compared, however they were spelt."""

import re
import unicodedata

#: "1.000" is left out, as it may be a thousand.
_WHOLE = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,17}))(?:[.,](?:0{1,2}|0{4,}))?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]+)?[eE][-+][01][0-9]")


def composed(text: str) -> str:
    """Return the NFC form of a text, in which accents are joined to their letters."""
    return unicodedata.normalize("NFC", text)


def cell_id(cell: object) -> object:
    """Read "1", "1.0" and "1.0e+00" as 1, and an empty cell as None. "NA" is a name like any other."""
    label = composed(cell.strip()) or None if isinstance(cell, str) else cell
    text = str(label).replace("\u2212", "-")
    if _SCIENTIFIC.fullmatch(text):
        text = str(float(text.replace(",", ".")))
    whole = _WHOLE.fullmatch(text)
    return int(whole[1]) if whole else label
