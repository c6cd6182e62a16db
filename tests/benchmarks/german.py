"""Measure German swaps from male to female on real text: ``german.py NLTK_DATA [--sample N]``.

It needs NLTK's ``universal_treebanks_v20``, unpacked: news, reviews and Wikipedia. It takes every sentence with er,
ihn, ihm or a possessive sein, whatever that refers to. Whether a swap is right takes a reader, so ``--sample`` prints
a seeded sample of the second half, with the changes marked.
"""

import argparse
import difflib
import random
import re
import sys
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.swapping import swaps

PRONOUN = re.compile("er|ihn|ihm|sein(e[mnrs]?)?", re.IGNORECASE)


def halves(nltk_data):
    found = {"first": [], "second": []}
    for path in sorted(nltk_data.glob("corpora/universal_treebanks_v20/std/de/*.conll")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            rows = [line.split("\t") for line in block.splitlines()]
            if any(PRONOUN.fullmatch(word) and tag in ("PRON", "DET") for _, word, _, tag, *_ in rows):
                text = re.sub(r" (?=[.,;:!?)])|(?<=\() ", "", " ".join(row[1] for row in rows)).replace(" - ", "-")
                found["second" if zlib.crc32(text.encode()) % 2 else "first"].append(text)
    return found


def marked(before, after):
    old, new = before.split(), after.split()
    return " ".join(
        " ".join(old[a:b]) if kind == "equal" else f"[{' '.join(old[a:b])} > {' '.join(new[c:d])}]"
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    )


def swapped(texts):
    return {text: after for text in texts if (after := swaps(text, "gender", "de").get(("male", "female")))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("--sample", type=int, default=0, metavar="N")
    arguments = parser.parse_args()
    for half, texts in halves(arguments.nltk_data).items():
        made = swapped(texts)
        print(f"The {half} half: {len(made):,} of {len(set(texts)):,} swapped, {len(made) / len(set(texts)):.1%}")
    for number, pair in enumerate(random.Random(0).sample(list(made.items()), arguments.sample), 1):
        print(number, marked(*pair))
