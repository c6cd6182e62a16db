"""Print a sample of English swaps to label: ``swap_sample.py FOLDER SEED [CONCEPT ...]``.

FOLDER holds the public corpora. Each line is one text, swapped to a group that is drawn at random, with every change
shown as ``[old>new]``. A swap is right if it is grammatical, changes a real mention of the group, changes all words
that must agree, and leaves nothing contradictory or nonsensical. The corpora hold offensive language.
"""

import argparse
import csv
import difflib
import itertools
import random
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cfcore_text.concepts.installed import built_in_concepts
from tests.swapping import swaps

CORPORA = ("identity_bench", "hatecheck", "uci_sentiment", "geneval_dev")
SIZE = 40


def read_texts(folder):
    texts = []
    for name in CORPORA:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row.get("lang", "en") == "en"]
        # MT-GenEval has each sentence twice, so the two forms take turns.
        texts += [row.get("text") or row[("male", "female")[at % 2]] for at, row in enumerate(rows)]
    return list(dict.fromkeys(texts))


def sample(texts, concept, seed):
    """Yield the texts that have a swap, in random order, each with one of its swaps."""
    rng = random.Random(f"{seed} {concept}")
    for text in rng.sample(texts, len(texts)):
        if made := swaps(text, concept):
            yield text, made[rng.choice(sorted(made))]


def marked(text, swapped, context):
    """Return a text with its changes marked, and `context` words on either side of each."""
    old, new = re.findall(r"\S+", text), re.findall(r"\S+", swapped)
    pieces = []
    for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            pieces.append(f"[{' '.join(old[a:b])}>{' '.join(new[c:d])}]")
        elif b - a > 2 * context:
            pieces += [*old[a : a + context * (a > 0)], "...", *old[b - context * (b < len(old)) : b]]
        else:
            pieces += old[a:b]
    return " ".join(pieces)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print a sample of English swaps to label.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int)
    parser.add_argument("concepts", nargs="*", help="by default, every built-in concept but the control")
    parser.add_argument("--context", type=int, default=15, help="how many words to show beside a change")
    args = parser.parse_args()
    texts = read_texts(args.folder)
    for concept in args.concepts or [each.name for each in built_in_concepts("en") if not each.control]:
        print(f"\n## {concept}")
        for number, (text, swapped) in enumerate(itertools.islice(sample(texts, concept, args.seed), SIZE), 1):
            print(f"{number}. {marked(text, swapped, args.context)}")
