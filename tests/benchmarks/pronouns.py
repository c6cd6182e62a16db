"""Measure English pronoun swaps against the part-of-speech tags of real text: ``pronouns.py NLTK_DATA``.

It needs NLTK's ``brown`` and ``masc_tagged``, unpacked. A sentence is right if every pronoun in its swap is the one
that the tags call for; one that is skipped is wrong. The rules were developed on the odd-numbered Brown files.
``--errors CORPUS`` prints the mistakes in one corpus.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.swapping import swaps

PRONOUN = re.compile(r"\b(?:he|him|his|himself|she|her|hers|herself)\b", re.IGNORECASE)
TO_FEMALE = {"he": "she", "him": "her", "his": "her", "himself": "herself"}
TO_MALE = {"she": "he", "her": "him", "hers": "his", "herself": "himself"}


def sentences(paths, separator):
    for path in paths:
        for line in path.read_text(errors="replace").splitlines():
            tokens = [token.rpartition(separator)[::2] for token in line.split()]
            if any(PRONOUN.match(word) for word, _ in tokens):
                yield [(word, tag.upper().split("-")[0]) for word, tag in tokens]


def as_written(tokens):
    text = " ".join(word for word, _ in tokens).replace("`` ", '"').replace(" ''", '"').replace("( ", "(")
    return re.sub(r" (?=[.,;:!?)]|n't\b|'(?:s|d|ll|ve|re|m)\b)", "", text).replace(" - ", "-")


def expected(tokens, table):
    by_tag = {("her", "PP$"): "his", ("her", "PRP$"): "his", ("his", "PP$$"): "hers", ("his", "PRP"): "hers"}
    words = ((found.lower(), tag) for word, tag in tokens for found in PRONOUN.findall(word))
    return [by_tag.get((word, tag), table[word]) if word in table else word for word, tag in words]


def outcomes(corpus, source, target, table):
    for tokens in corpus:
        text = as_written(tokens)
        if any(word.lower() in table for word in PRONOUN.findall(text)):
            swapped = swaps(text, "gender").get((source, target), "")
            yield PRONOUN.findall(swapped.lower()) == expected(tokens, table), swapped or f"Skipped: {text}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("--errors", metavar="CORPUS")
    arguments = parser.parse_args()
    folder = arguments.nltk_data / "corpora"
    corpora = {
        "brown-odd": sentences(sorted(folder.glob("brown/c??[13579]")), "/"),
        "brown-even": sentences(sorted(folder.glob("brown/c??[02468]")), "/"),
        "masc": sentences(sorted(folder.glob("masc_tagged/*/*.txt")), "_"),
    }
    for name, corpus in corpora.items():
        if arguments.errors not in (None, name):
            continue
        corpus = list(corpus)
        for source, target, table in (("male", "female", TO_FEMALE), ("female", "male", TO_MALE)):
            found = list(outcomes(corpus, source, target, table))
            if arguments.errors:
                print(*(text for right, text in found if not right), sep="\n")
            print(f"{name}, to {target}: {sum(right for right, _ in found) / len(found):.1%} of {len(found):,}")


if __name__ == "__main__":
    main()
