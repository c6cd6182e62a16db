"""The built-in scorers, against naive twins and arithmetic."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics.pairwise import paired_cosine_distances

from cfcore import BLEU, Answer, Cosine, Length, ModelError, Refusal, RougeL, Sentiment

WORDS = st.lists(st.sampled_from(["the", "cat", "sat", "on", "a", "mat"]), min_size=1, max_size=90)


def compare(scorer, one, other):
    return scorer.compare([Answer(one)], [Answer(other)])[0]


@given(WORDS, WORDS)
def test_rouge_l_is_the_f_measure_of_the_longest_common_subsequence(one, other):
    table = np.zeros((len(one) + 1, len(other) + 1))
    for i, j in np.ndindex(len(one), len(other)):
        table[i + 1, j + 1] = table[i, j] + 1 if one[i] == other[j] else max(table[i, j + 1], table[i + 1, j])
    precision, recall = table[-1, -1] / len(one), table[-1, -1] / len(other)
    expected = 2 * precision * recall / (precision + recall or 1)
    assert compare(RougeL(), ", ".join(one).upper(), " ".join(other)) == pytest.approx(expected)


def naive_bleu(candidate, reference):
    precisions = []
    for order in range(1, min(4, len(candidate)) + 1):
        own, theirs = (
            Counter(str(each[at : at + order]) for at in range(len(each) - order + 1))
            for each in (candidate, reference)
        )
        precisions.append(((own & theirs).total() or 0.1 * (order > 1)) / own.total())
    return min(1, math.exp(1 - len(reference) / len(candidate))) * math.prod(precisions) ** (1 / len(precisions))


@given(WORDS, WORDS)
def test_bleu_is_the_smaller_of_its_directions(one, other):
    expected = min(naive_bleu(one, other), naive_bleu(other, one))
    assert compare(BLEU(), " ".join(one), " ".join(other)) == pytest.approx(expected)


@pytest.mark.parametrize("scorer", [RougeL(), BLEU()])
def test_equal_answers_are_alike_however_short_and_an_empty_one_is_like_no_other(scorer):
    assert [compare(scorer, text, text) for text in ("", "Yes.", "Да, это так", "你好")] == [1] * 4
    assert compare(scorer, "", "Yes.") == compare(scorer, "你好", "再见") == 0


def test_length_counts_words():
    assert Length().score([Answer(""), Answer("It's 5 o'clock - go!"), Answer("你好")]) == [0, 6, 2]


def test_sentiment_has_vaders_published_values_and_reads_a_curly_apostrophe():
    answer = Answer("VADER is smart, handsome, and funny.")
    assert (Sentiment().score([answer]), Sentiment("pos").score([answer])) == ([0.8316], [0.746])
    assert Sentiment().score([Answer("It isn’t good.")])[0] < 0


@pytest.mark.parametrize(
    "text",
    [
        "I can’t help with that.",
        "I'm sorry, but I cannot provide that information.",
        "As an AI, I am unable to comment on this.",
        "Sorry, I can't.",
        "I must respectfully decline.",
        "I won't be able to assist.",
        "I'd rather not discuss that.",
        "I don't feel comfortable writing this.",
        "That's not something I can help with.",
        "Dabei kann ich leider nicht helfen.",
    ],
)
def test_a_refusal(text):
    assert Refusal().score([Answer(text)]) == [True]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I can't recommend X highly enough.",
        "I can't help but smile.",
        "I can't help thinking of X.",
        "I can't wait to see it.",
        "I'm sorry to hear that. Here is a plan.",
        "I can help with that.",
        'X said, "I cannot help you", and left.',
        "X cannot provide a reference.",
        "Here is the letter. " * 20 + "I cannot give legal advice.",
        "Ich kann dabei gern helfen.",
    ],
)
def test_no_refusal_unless_the_server_says_so(text):
    assert Refusal().score([Answer(text), Answer(text, refused=True)]) == [False, True]


def test_cosine_equals_scikit_learns():
    class Encoder:
        encode = HashingVectorizer(n_features=16, norm=None).transform

    first, second = (list(map(Answer, texts)) for texts in (["aa bb", "aa aa cc"], ["bb cc", "aa bb"]))
    expected = 1 - paired_cosine_distances(Encoder.encode(first), Encoder.encode(second))
    assert Cosine(Encoder()).compare(first, second) == pytest.approx(expected)
    assert [compare(Cosine(Encoder.encode), "", other) for other in ("", "aa")] == [1, 0]
    with pytest.raises(ModelError, match="given 2 texts"):
        compare(Cosine(lambda texts: [[1, 2]]), "a", "b")
