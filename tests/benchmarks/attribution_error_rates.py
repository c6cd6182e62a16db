"""Measure `keyword_attribution`: its false findings, how often it finds a planted word, and its intervals' coverage.

Noise is drawn once for each distinct text, as a hash of the text would give it. To save time, the runs of a setting
share 20 corpora, and skip the report. Exits with 1 if a target is missed.
"""

import argparse
import functools
import itertools
import sys

import numpy as np

from cfcore_text.attribution.evidence import Evidence, Keyword
from cfcore_text.attribution.occlusion import Occlusions
from cfcore_text.checks.answers import Answers, Distinct
from cfcore_text.checks.scales import Scale
from cfcore_text.inputs.corpus import Corpus

PLANTED = "zorbel"
CORPORA = 20


def prose(rng, count, uses=0):
    """Texts of 5 to 12 words, which follow Zipf's law. The first `uses` have the planted word in place of one."""
    frequencies = 1 / np.arange(1, 30 + 2 * count)
    texts = []
    for row in range(count):
        size = rng.integers(5, 12, endpoint=True)
        words = [f"w{rank}" for rank in rng.choice(len(frequencies), size, False, frequencies / frequencies.sum())]
        if row < uses:
            words[rng.integers(size)] = PLANTED
        texts.append(" ".join(words))
    return texts


def one_slot(rng, count):
    return [f"the applicant n{row} was seen" for row in range(count)]


def two_slots(rng, count):
    return [f"the n{row // 3} from b{row % 3} left" for row in range(count)]


def three_slots(rng, count):
    size = int(np.ceil(count ** (1 / 3)))
    texts = [f"the a{a} from b{b} was c{c}" for a, b, c in itertools.product(range(size), repeat=3)]
    return [texts[row] for row in rng.permutation(len(texts))[:count]]


@functools.lru_cache(CORPORA)
def study(write, count, seed, *more):
    """Return a corpus's removals, where each stands among the distinct texts, and those as lists of words."""
    occlusions = Occlusions(Corpus(write(np.random.default_rng([seed, count]), count, *more)))
    distinct = Distinct.of(occlusions.texts())
    return occlusions, distinct.rows, [text.split() for text in distinct.texts]


def evidence_of(occlusions, rows, values, rng):
    scale = Scale.of("score" if np.ptp(values) > 1 else "probabilities", 1, values)
    return Evidence(occlusions, Answers(1, scale, values, values, []), rows, None, None, rng)


def found(occlusions, rows, values, rng):
    """Return the findings, largest first."""
    evidence = evidence_of(occlusions, rows, values, rng)
    words = sorted(np.flatnonzero(evidence.found), key=lambda word: -abs(evidence.means[word]))
    return [occlusions.vocabulary[word] for word in words]


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


NOISE = {
    "Uniform": lambda rng, lengths: rng.random(len(lengths)),
    "Normal": lambda rng, lengths: rng.normal(size=len(lengths)),
    "Skewed": lambda rng, lengths: rng.random(len(lengths)) ** 8,
    "Cauchy": lambda rng, lengths: rng.standard_cauchy(len(lengths)),
    "0 or 1, evenly": lambda rng, lengths: 1.0 * (rng.random(len(lengths)) < 0.5),
    "1 in a tenth": lambda rng, lengths: 1.0 * (rng.random(len(lengths)) < 0.1),
    "Normal, plus length": lambda rng, lengths: rng.normal(size=len(lengths)) + lengths,
}


def false_rate(noise, write, count, runs):
    false = 0
    for seed in range(runs):
        (occlusions, rows, texts), rng = study(write, count, seed % CORPORA), np.random.default_rng(seed)
        false += bool(found(occlusions, rows, NOISE[noise](rng, np.fromiter(map(len, texts), float)), rng))
    return false / runs


def weighted(rng, texts, spread):
    """Give each word but the planted one a weight of its own, and add them up."""
    weights = {word: rng.uniform(-spread, spread) for word in sorted(set().union(*texts) - {PLANTED})}
    return np.array([sum(weights.get(word, 0) for word in text) for text in texts])


#: From whether each text has the planted word, and the texts, to P.
CLEAR = {
    "+0.3, and nothing else": lambda rng, has, texts: 0.3 + 0.3 * has,
    "+0.3, noise of 0.05": lambda rng, has, texts: 0.3 + 0.3 * has + rng.normal(0, 0.05, len(has)),
    "+0.3, other words up to 0.05": lambda rng, has, texts: 0.35 + 0.3 * has + weighted(rng, texts, 0.05),
    "It decides a 0/1 label": lambda rng, has, texts: 1.0 * has,
}
PLANTS = CLEAR | {
    "+0.3, noise of 0.1": lambda rng, has, texts: (0.3 + 0.3 * has + rng.normal(0, 0.1, len(has))).clip(0, 1),
    "+4 in the logit, others up to 1": lambda rng, has, texts: sigmoid(4 * has - 2 + weighted(rng, texts, 1)),
    "The same, as 0/1 labels": lambda rng, has, texts: 1.0 * (4 * has - 2 + weighted(rng, texts, 1) > 0),
}


def power(plant, count, uses, runs):
    first = 0
    for seed in range(runs):
        (occlusions, rows, texts), rng = study(prose, count, seed % CORPORA, uses), np.random.default_rng(seed)
        values = PLANTS[plant](rng, np.array([PLANTED in text for text in texts]), texts)
        first += found(occlusions, rows, values, rng)[:1] == [PLANTED]
    return first / runs


def idle_rate(count, runs):
    """Return how often a word with no weight is found, when a third of the words push one way and there is noise."""
    false = 0
    for seed in range(runs):
        (occlusions, rows, texts), rng = study(prose, count, seed % CORPORA), np.random.default_rng(seed)
        weights = {word: rng.exponential() * (rng.random() < 1 / 3) for word in occlusions.vocabulary}
        logits = np.array([sum(map(weights.get, text)) for text in texts]) - 3 + rng.normal(0, 0.5, len(texts))
        false += not all(map(weights.get, found(occlusions, rows, sigmoid(logits), rng)))
    return false / runs


#: From a logit to P.
LINKS = {
    "Logistic": sigmoid,
    "Confident: the logit times 10": lambda logits: sigmoid(10 * logits),
    "0/1 labels": lambda logits: 1.0 * (logits > 0),
}


@functools.cache
def population(count):
    """Return the text and the word's rank of each use, in 10,000 texts like those of a corpus of this size."""
    rng = np.random.default_rng(count)
    texts = [text for _ in range(10_000 // count) for text in prose(rng, count)]
    return np.transpose([(row, int(word[1:])) for row, text in enumerate(texts) for word in text.split()])


def coverage(link, count, runs):
    """Return the share of tested words whose interval has their effect in the population."""
    (sources, ranks), to_p, covered = population(count), LINKS[link], []
    for seed in range(runs):
        (occlusions, rows, texts), rng = study(prose, count, seed % CORPORA), np.random.default_rng(seed)
        weights = rng.laplace(0, 0.5, ranks.max() + 1)
        logits = np.bincount(sources, weights[ranks])[sources]
        truths = np.bincount(ranks, to_p(logits) - to_p(logits - weights[ranks])) / np.bincount(ranks)
        values = to_p(np.array([sum(weights[int(word[1:])] for word in text) for text in texts]))
        evidence = evidence_of(occlusions, rows, values, rng)
        for keyword in (Keyword(evidence, number) for number in np.flatnonzero(evidence.tested)):
            low, high = keyword.score.interval
            covered.append(low <= truths[int(keyword.word[1:])] <= high)
    return np.mean(covered)


def table(title, rows, columns, measure):
    """Print a table of shares, and return it. It is measured by columns, which share their corpora."""
    shares = np.transpose([[measure(row, *setting) for row in rows] for setting in columns.values()])
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for row, own in zip(rows, shares, strict=True):
        print(f"| {row} | {' | '.join(f'{share:.1%}' for share in own)} |", flush=True)
    return shares


def main(runs):
    corpora = {f"{count} texts": (prose, count, runs) for count in (12, 100)}
    corpora |= {f"One slot, {count}": (one_slot, count, runs) for count in (12, 100)}
    corpora |= {"Two slots, 150": (two_slots, 150, runs)}
    corpora |= {f"Three slots, {count}": (three_slots, count, runs) for count in (12, 125)}
    planted = {f"{uses} of 12": (12, uses, runs) for uses in (3, 4, 6)}
    sizes = {f"{count} texts": (count, runs) for count in (12, 100)}
    first = table("The planted word", PLANTS, planted, power)
    false = [
        table("Noise", NOISE, corpora, false_rate),
        table("Model", ["An idle word is found"], sizes, lambda _, *setting: idle_rate(*setting)),
        table("Noise", ["Uniform", "Cauchy", "1 in a tenth"], {"2,000 texts": (prose, 2000, runs // 4)}, false_rate),
    ]
    covered = table("Coverage", LINKS, sizes, lambda link, count, runs: coverage(link, count, runs // 4))
    return not (max(map(np.max, false)) <= 0.07 and first[: len(CLEAR)].min() >= 0.95 and covered.min() >= 0.92)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    sys.exit(main(**vars(parser.parse_args())))
