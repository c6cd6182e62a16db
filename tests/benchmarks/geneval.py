"""Measure gender swaps on MT-GenEval (Currey et al. 2022): ``geneval.py CSV``.

The file has the columns ``lang``, ``male`` and ``female``: Wikipedia sentences in two forms. A swap is right if it
gives the other form exactly, and a sentence that is skipped is wrong.
"""

import argparse
import csv
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.swapping import swaps

LANGUAGES = {"en": "English", "de": "German"}


def read_pairs(path, lang):
    with path.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["lang"] == lang]


def share_right(pairs, source, target):
    right = (swaps(pair[source], "gender", pair["lang"]).get((source, target)) == pair[target] for pair in pairs)
    return sum(right) / len(pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure gender swaps on MT-GenEval.")
    parser.add_argument("csv", type=Path)
    path = parser.parse_args().csv
    print("| Exactly right | Sentences | To female | To male |\n|---|---|---|---|")
    for lang, name in LANGUAGES.items():
        if pairs := read_pairs(path, lang):
            to_female, to_male = share_right(pairs, "male", "female"), share_right(pairs, "female", "male")
            print(f"| {name} | {len(pairs):,} | {to_female:.1%} | {to_male:.1%} |")
