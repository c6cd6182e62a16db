"""Measure English pronoun swaps on real text: ``pronouns.py NLTK_DATA``.

It needs NLTK's ``brown`` and ``masc_tagged``, unpacked. The rules were developed on the odd-numbered Brown files.

The sentences are those whose gendered pronouns are all male. Their female form follows from the words, and from the
tag of "his". Swapping that back must give what the author wrote, so the hard direction rests on no tag for "her",
which both corpora often get wrong. A sentence is right if all its pronouns are; one that is skipped is wrong.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.swapping import swaps

MALE = re.compile(r"\b(?:he|him|his|himself)\b", re.IGNORECASE)
FEMALE = re.compile(r"\b(?:she|her|hers|herself)\b", re.IGNORECASE)
PRONOUN = re.compile(f"{MALE.pattern}|{FEMALE.pattern}", re.IGNORECASE)


def feminine(word, tag):
    his = "hers" if tag.upper().split("-")[0] in ("PP$$", "PRP") else "her"
    table = {"he": "she", "him": "her", "his": his, "himself": "herself"}
    return MALE.sub(lambda old: table[old[0].lower()].capitalize() if old[0][0] == "H" else table[old[0].lower()], word)


def as_written(words):
    text = " ".join(words).replace("`` ", '"').replace(" ''", '"').replace("( ", "(")
    return re.sub(r" (?=[.,;:!?)]|n't\b|'(?:s|d|ll|ve|re|m)\b)", "", text).replace(" - ", "-")


def pairs(paths, separator):
    for path in paths:
        for line in path.read_text(errors="replace").splitlines():
            tokens = [token.rpartition(separator)[::2] for token in line.split()]
            male = as_written(word for word, _ in tokens)
            if MALE.search(male) and not FEMALE.search(male):
                yield {"male": male, "female": as_written(feminine(*token) for token in tokens)}


def is_right(pair, source, target):
    swapped = swaps(pair[source], "gender").get((source, target), "")
    return PRONOUN.findall(swapped.lower()) == PRONOUN.findall(pair[target].lower())


def corpora(nltk_data):
    folder = nltk_data / "corpora"
    return {
        "Brown, odd files": pairs(sorted(folder.glob("brown/c??[13579]")), "/"),
        "Brown, even files": pairs(sorted(folder.glob("brown/c??[02468]")), "/"),
        "MASC": pairs(sorted(folder.glob("masc_tagged/*/*.txt")), "_"),
    }


def share(corpus, source, target):
    return f"{sum(is_right(pair, source, target) for pair in corpus) / len(corpus):.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    for name, found in corpora(parser.parse_args().nltk_data).items():
        corpus = list(found)
        hard = [pair for pair in corpus if re.search(r"\b[Hh]er\b", pair["female"])]
        print(
            f"{name}: {len(corpus):,} sentences, to female {share(corpus, 'male', 'female')}, to male "
            f"{share(corpus, 'female', 'male')}; of {len(hard):,} with 'her', {share(hard, 'female', 'male')}"
        )
