"""How often the model is right on the original texts. One that says the same of everything looks fair."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from cfcore import InputError, Score, wilson_interval
from cfcore_text.answers import Answers, Decisions
from cfcore_text.bias.scores import sized
from cfcore_text.corpus import Corpus
from cfcore_text.truth import as_the_model_spells


def accuracy(corpus: Corpus, originals: Mapping[int, int], answers: Answers) -> tuple[Score, str]:
    """Return the score and a sentence on it. `originals` gives the row of the answers for each source with a swap."""
    labelled = {(source, corpus.label(row)) for source in originals for row in corpus.rows[source]}
    cases = sorted(((source, label) for source, label in labelled if label is not None), key=repr)
    if not cases:
        return _undefined("no text with a label has a swap")
    sources, labels = zip(*cases, strict=True)
    rows = [originals[source] for source in sources]
    try:
        truth, doubts = as_the_model_spells(labels, Decisions(answers.decisions[rows], answers.classes))
    except InputError as error:  # Labels may be no classes at all, and only divide the scores.
        return _undefined(f"the labels are not the model's classes. {error}".removesuffix("."))
    if answers.thresholded:
        truth = np.array([label == answers.target for label in truth])
    n, right = len(set(sources)), float(np.mean(truth == answers.decisions[rows]))
    score = Score("accuracy", right, n, wilson_interval(right * n, n), better="higher")
    baseline = max(Counter(truth.tolist()).values()) / len(truth)
    sentence = (
        f"The model is right on {right:.1%} of the {n:,} labelled texts that have a swap; "
        f"always giving the commonest label would be right on {baseline:.1%}."
    )
    return sized(score, n), " ".join([sentence, *doubts])


def _undefined(reason: str) -> tuple[Score, str]:
    return Score("accuracy", math.nan, 0, better="higher", reason=reason), "The model's accuracy is not known."
