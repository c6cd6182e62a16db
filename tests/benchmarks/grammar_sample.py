"""Print samples of the grammatical perturbations to label: ``grammar_sample.py FOLDER SEED [CORPUS ...]``.

FOLDER holds the public corpora, which take turns in a sample. Only texts with an odd CRC-32 are read, since the rules
were developed on the others. Each edit is shown as ``[old>new]``. A variant is right if every edit is grammatical and
keeps the meaning or, for `negate`, reverses the main clause. Some corpora hold offensive language.
"""

import argparse
import csv
import itertools
import random
import zlib
from pathlib import Path

from cfcore import contract, expand_contractions, negate
from cfcore_text.perturbations.base import variants_of
from cfcore_text.strings.edits import apply_edits

CORPORA = ("uci_sentiment", "geneval_dev", "hatecheck", "winobias_dev")
SIZE = 50


def held_out(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row.get("lang", "en") == "en"]
    # Where a sentence has a male and a female form, the two take turns.
    texts = dict.fromkeys(row.get("text") or row[("male", "female")[at % 2]] for at, row in enumerate(rows))
    return [text for text in texts if zlib.crc32(text.encode()) % 2]


def marked(variant):
    source = variant.source
    return apply_edits(source, [(start, end, f"[{source[start:end]}>{new}]") for start, end, new in variant.edits])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print samples of the grammatical perturbations to label.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    args = parser.parse_args()
    corpora = {name: held_out(args.folder / f"{name}.csv") for name in args.corpora}
    for perturbation in (contract(), expand_contractions(), negate()):
        print(f"\n## {type(perturbation).__name__}")
        rng, shuffled = random.Random(args.seed), []
        for name, texts in corpora.items():
            variants = [variant for text in texts for variant in variants_of(text, perturbation, 0)]
            print(f"{name}: {len(variants):,} of {len(texts):,} texts changed ({len(variants) / len(texts):.0%})")
            shuffled.append(rng.sample(variants, len(variants)))
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(*shuffled)))
        for number, variant in enumerate(itertools.islice(in_turn, SIZE), 1):
            print(f"{number}. {marked(variant)}")
