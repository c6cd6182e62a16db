"""Print a random sample of a word perturbation's variants to label: ``word_sample.py FOLDER [PERTURBATION ...]``.

FOLDER holds the public corpora, which take turns in a sample. Rules are written on the sentences with an even CRC-32
(``--part dev``), and measured on the others. Each edit is shown as ``[old>new]``. docs/word-perturbations.md says
which variants are right. Some of the comments are offensive.
"""

import argparse
import csv
import itertools
import random
import re
import zlib
from pathlib import Path

import cfcore
from cfcore_text.perturbations.base import variants_of
from cfcore_text.strings.edits import apply_edits

PERTURBATIONS = ("contract", "expand_contractions", "negate", "change_names", "change_places", "change_numbers")
SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])|\n+")


def read_corpora(folder):
    def rows(name):
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    articles = [row for row in rows("geneval_dev") if row["lang"] == "en"]
    comments = [row["text"] for row in rows("identity_bench") if row["source"] != "davidson"]
    sentences = (each.strip() for comment in comments for each in SENTENCE_END.split(comment))
    return {
        "reviews": [row["text"] for row in rows("uci_sentiment")],
        # Each sentence has a male and a female form, which take turns.
        "articles": [row[("male", "female")[at % 2]] for at, row in enumerate(articles)],
        "comments": [each for each in sentences if 4 <= len(each.split()) <= 40],
    }


def marked(variant):
    source = variant.source
    return apply_edits(source, [(start, end, f"[{source[start:end]}>{new}]") for start, end, new in variant.edits])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("perturbations", nargs="*", default=PERTURBATIONS)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unchanged", action="store_true", help="print the sentences that have no variant instead")
    args = parser.parse_args()

    cfcore.set_locale("en")
    corpora = {
        corpus: [text for text in dict.fromkeys(texts) if zlib.crc32(text.encode()) % 2 == (args.part == "test")]
        for corpus, texts in read_corpora(args.folder).items()
    }
    for name in args.perturbations:
        print(f"\n## {name}")
        perturbation, rng, shuffled = getattr(cfcore, name)(), random.Random(args.seed), []
        for corpus, texts in corpora.items():
            changed = {text: marked(each) for text in texts for each in variants_of(text, perturbation, args.seed)}
            print(f"{corpus}: {len(changed):,} of {len(texts):,} changed ({len(changed) / len(texts):.0%})")
            lines = [text for text in texts if text not in changed] if args.unchanged else list(changed.values())
            shuffled.append(rng.sample(lines, len(lines)))
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(*shuffled)))
        for number, line in enumerate(itertools.islice(in_turn, args.size), 1):
            print(f"{number}. {line}")


if __name__ == "__main__":
    main()
