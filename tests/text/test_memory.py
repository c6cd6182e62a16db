"""Variants are kept as edits, and written out only a batch at a time."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cfcore
from cfcore_text.checks.answers import Distinct

GROUPS = [f"group{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(41)]
TEXTS = [f"The groupaa came {number} times {'x' * 4000}" for number in range(300)]


def model(texts):
    return [0.25 + 0.5 * ("groupab" in text) for text in texts]


def audit(texts, **options):
    concept = cfcore.Concept.from_dict_keyword_list(
        "teams", "en", [{"keyword": group, "functions": ["name"]} for group in GROUPS]
    )
    return cfcore.CounterfactualBiasDetector().process(texts, model, None, [concept], batch_size=50, **options)


class Regroup(cfcore.Perturbation):
    def perturb(self, text, rng):
        return (cfcore.Variant.edited(text, [(4, 11, group)]) for group in GROUPS[1:])


def invariance(texts):
    return cfcore.invariance(texts, model, Regroup(), batch_size=50)


def with_peak(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("check", [audit, invariance])
def test_the_variants_of_long_texts_are_never_all_in_memory(check):
    check(TEXTS[:9])  # Imports.
    result, peak = with_peak(lambda: check(TEXTS))
    expected = [text.replace("groupaa", group) for text in TEXTS for group in GROUPS[1:]]
    assert result.cases["text"] == expected
    assert peak < sum(map(len, expected)) / 4


def test_sampling_for_a_cap_does_not_keep_each_texts_tokens():
    texts = [f"The groupaa came {number} times{' and went' * 200}" for number in range(200)]
    audit(texts[:9])
    result, peak = with_peak(lambda: audit(texts, max_counterfactual_samples=40))
    assert len(result.cases["text"]) == 40
    assert peak < 5 * sum(map(len, texts))


@given(st.lists(st.text("a\0\ud800", max_size=2)))
def test_distinct_texts_are_those_of_a_dict(texts):
    distinct, expected = Distinct.of(texts), list(dict.fromkeys(texts))
    assert list(distinct.texts) == expected
    assert np.array_equal(distinct.rows, list(map(expected.index, texts)))
