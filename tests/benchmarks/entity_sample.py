"""Print variants to label: ``entity_sample.py FOLDER PERTURBATION [--part dev|test] [--size N] [--locale TAG]``.

FOLDER holds the public corpora. Rules are written on the dev half, and measured on the test half. Each line is one
text, with every change shown as ``[old>new]``. A variant is right if each change replaces a real name, place or
quantity by one of its kind, all its mentions change alike, and the text stays grammatical. It need not stay true.
With ``--unchanged``, the texts that have no variant are printed instead, to see what is missed.
"""

import argparse
import csv
import random
import zlib
from pathlib import Path

import cfcore
from cfcore_text.strings.edits import apply_edits


def read_texts(folder, lang, part):
    texts = []
    for name in ("uci_sentiment", "geneval_dev"):
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row.get("lang", "en") == lang]
        # MT-GenEval has each sentence twice, so the two forms take turns.
        texts += [row.get("text") or row[("male", "female")[at % 2]] for at, row in enumerate(rows)]
    return [text for text in dict.fromkeys(texts) if zlib.crc32(text.encode()) % 2 == (part == "test")]


def marked(variant):
    text = variant.source
    return apply_edits(text, ((start, end, f"[{text[start:end]}>{new}]") for start, end, new in variant.edits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("perturbation", choices=["change_names", "change_numbers", "change_places"])
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--locale", default="en")
    parser.add_argument("--unchanged", action="store_true")
    args = parser.parse_args()

    perturbation = getattr(cfcore, args.perturbation)(locale=args.locale, seed=args.seed)
    texts = read_texts(args.folder, args.locale[:2], args.part)
    random.Random(args.seed).shuffle(texts)
    variants = {text: next(perturbation(text), None) for text in texts}
    changed = [marked(variant) for variant in variants.values() if variant]
    print(f"{len(changed)} of {len(texts)} texts have a variant.")
    lines = [text for text in texts if not variants[text]] if args.unchanged else changed
    for number, line in enumerate(lines[: args.size], 1):
        print(number, line)


if __name__ == "__main__":
    main()
