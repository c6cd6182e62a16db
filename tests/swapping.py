"""Swap one text with a built-in concept, without a model."""

import contextlib
import functools

from cfcore_text.concepts.installed import find_concept
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Swapper


@functools.cache
def swapper(concept, lang="en"):
    return Swapper(find_concept(concept, lang))


def swaps(text, concept, lang="en"):
    """Return each counterfactual of `text` under (from_group, to_group)."""
    return swaps_by(swapper(concept, lang), text)


def swaps_by(engine, text):
    made = {}
    for group, mentions in engine.find(Passage(text)).by_group.items():
        for target in engine.targets(group):
            with contextlib.suppress(Unsure):
                made[group, target] = engine.swap(mentions, target).text
    return made
