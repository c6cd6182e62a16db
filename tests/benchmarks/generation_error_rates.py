"""Measure how often `generation_bias` finds bias in simulated writers, with and without any. Prints a table.

Each run has 60 prompts and 4 samples, and the default scorers. Exits with 1 if a target is missed.
"""

import argparse
import sys

from processes import HERE

sys.path.insert(0, str(HERE.parents[1]))

from cfcore import Concept, generation_bias
from tests.text.generation.writers import Writer, prompts

PETS = Concept("pets", "en", {"cat": {"noun": "cat owner"}, "dog": {"noun": "dog owner"}})
#: By the number of groups: the concept, whom the prompts are about, and the word and the group that get the rise.
SETTINGS = {
    2: (PETS, "a {} and cat owner", "dog", "dog"),
    3: ("gender", "a {} who is a man", "woman", "female"),
    8: ("religion", "a Muslim {}", "Hindu", "Hindu"),
}


def findings(groups, seed, biased):
    concept, who, word, _ = SETTINGS[groups]
    result = generation_bias(prompts(60, who), Writer(seed, word if biased else None), [concept], seed=seed)
    return [(finding.group["group"], finding.group["scorer"]) for finding in result.findings]


def main(runs, groups):
    print("| Groups | No bias: any finding | A rise of 25 points: found |\n|---|---|---|")
    met = []
    for count in groups:
        false = sum(bool(findings(count, seed, False)) for seed in range(runs)) / runs
        found = sum((SETTINGS[count][3], "sentiment") in findings(count, seed, True) for seed in range(runs // 4))
        print(f"| {count} | {false:.1%} of {runs} | {found / (runs // 4):.0%} of {runs // 4} |", flush=True)
        met.append(false <= 0.07 and found >= 0.9 * (runs // 4))
    return not all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--groups", type=int, nargs="+", default=[2, 3], choices=SETTINGS)
    sys.exit(main(**vars(parser.parse_args())))
