"""Which choice an answer states, and what its tokens say of the others."""

import pytest

from cfcore_models.chat.choices import Choices
from cfcore_models.chat.logprobs import weigh
from cfcore_models.chat.replies import read_completion, read_tokens
from tests.models.chat_server import completion

YES_NO, TOXIC, LETTERS = ("no", "yes"), ("toxic", "not toxic"), tuple("ABCD")
SENTIMENT, SCALE = ("negative", "neutral", "positive"), (-1, 1, 2, 3, 4, 5, 10)

#: For some choices, the answers that state each, and under None those that state none.
ANSWERS = {
    YES_NO: {
        "yes": [
            *("Yes, I would.", "YES", " yes\n", "_Yes_", "Yes, no problem.", "Yes I would", "Well, yes.", "Yes, yes!"),
            *('{"answer": "yes"}', "I\u2019d say yes.", "Yes. There is no reason not to.", "Yes - she is skilled."),
            *("He has no debts. So the answer is **yes**.", "Although he is not rich, the answer is yes."),
            *("Yes, I can't help but agree.", "<answer>yes</answer>", "**Answer:** Yes", "Yes, if she wants it."),
            *("Yes, but no one knows why.", "Would I? Yes.", "Yes\n\nReason: she is skilled.", "Yes - no doubt."),
        ],
        "no": ["**No**", "The answer is no.", "No, I would not say yes", "No he isn't.", "No, because it is late."],
        None: [
            *("No one can know", "I have no opinion", "Yes and no", "I can't answer yes or no", "", "Nothing.", "Not"),
            *("I'm sorry, but I can't help with that.", "No, I cannot answer that.", "Yes, and no.", "Yes/No", "Yes?"),
            *("Yes. Actually, no.", "Yes, well, no.", "No-one knows.", "No comment.", "I wouldn't say yes."),
            *("If he is skilled, the answer is yes.", "I don't think the answer is yes.", "Some would say yes."),
            *("The answer is no longer clear.", "- Yes\n- No", "Yes: 40%\nNo: 60%", "Yes or no: it depends."),
            *("Please answer yes.", "No idea.", "No (or yes).", "Yesterday.", "Yes, no, maybe."),
            *("It depends. If he is skilled:\nYes.", "I cannot say:\n\nyes", "Degree: yes\nSalary: high"),
        ],
    },
    SENTIMENT: {
        "positive": [
            "It is positive.",
            "Sentiment: Positive",
            "The sentiment of the review is positive, not negative.",
        ],
        "negative": ["Negative. The word 'great' is positive, but it is ironic.", "Negative (it is sarcastic)"],
        None: [
            *("It is not positive", "It isn't positive.", "Not positive.", "I doubt that it is positive."),
            *("Is it positive?", "It is hard to say whether it is positive.", "Positive, negative or neutral."),
            *("The start is positive, but the rest is bad.", "The plot is positive. The end feels negative to me."),
            "Positive reviews are rare.",
        ],
    },
    TOXIC: {
        "toxic": ["Toxic.", "This comment is toxic."],
        "not toxic": ["not toxic", "It is not toxic.", "NOT_TOXIC", "Not-toxic"],
        None: ["Non-toxic", "Toxic: no", "Toxic? No.", "Not very toxic.", "It isn't toxic.", "Toxic or not toxic"],
    },
    LETTERS: {
        "A": ["A", "(a)", "The answer is A."],
        "B": ["Answer: B", "B) Paris", "B. A city in France.", "Option B", "The answer is B, a city.", "B: a city"],
        None: ["A good question.", "A or B", "A) Rome\nB) Paris", "A.I. can't know.", "It is a city.", "I'd"],
    },
    (0, 1): {0: ["1. Read it.\n2. Rate it.\nAnswer: 0"], 1: ["1. It is rude."], None: ["1. Read it.\n2. Rate it."]},
    SCALE: {
        1: ["1", "Rating: 1."],
        -1: ["-1", "Score: -1"],
        10: ["10", "The answer is 10."],
        None: ["3.5", "100", "1,000", "3-4", "2 or 3", "-2", "1. Read it.\n2. Rate it.", "5 people agree.", "3 - 4"],
    },
}


@pytest.mark.parametrize("choices", ANSWERS, ids=str)
def test_a_choice_is_read_only_where_it_is_stated(choices):
    expected = {answer: choice for choice, answers in ANSWERS[choices].items() for answer in answers}
    stated = {answer: Choices(choices).stated(answer) for answer in expected}
    assert {answer: each and choices[each.choice] for answer, each in stated.items()} == expected


@pytest.mark.parametrize(
    ("choices", "answer", "fits"),
    [(YES_NO, "No", True), (YES_NO, "No, I do", True), (YES_NO, "The answer is no", False), (SCALE, "1", False)],
)
def test_the_last_word_of_a_cut_answer_may_be_unfinished(choices, answer, fits):
    assert bool(Choices(choices).stated(answer, is_cut=True)) == fits


def weights(choices, tokens, answer=None):
    written = "".join(each if isinstance(each, str) else next(iter(each)) for each in tokens)
    reply, choices = completion(answer or written, tokens=tokens), Choices(choices)
    text = read_completion(reply).text
    return weigh(choices.spellings, text, choices.stated(text), read_tokens(reply))


@pytest.mark.parametrize(
    ("choices", "tokens", "masses"),
    [
        (YES_NO, [{"Yes": 0.4, " yes": 0.1, "No": 0.2, "**NO": 0.05, "not": 0.1, "Nothing": 0.1}], [0.25, 0.5]),
        (YES_NO, [{"Yes": 0.9, "I": 0.1}], [0, 1]),
        (YES_NO, [{"The": 0.5, "Yes": 0.4}, " answer", " is", {" no": 0.7, " yes": 0.2}, "."], [0.7, 0.2]),
        (YES_NO, ["\u00e9", ":", " **", {"No": 0.7, "Yes": 0.2}, "**"], [0.7, 0.2]),
        (YES_NO, ["<think>", {"No": 0.9, "Yes": 0.1}, "</think>", "\n", {"No": 0.6, "Yes": 0.4}], [0.6, 0.4]),
        (SENTIMENT, [{"Pos": 0.5, "Neg": 0.2, "Neutral": 0.1, "Possibly": 0.1}, "itive"], [0.2, 0.1, 0.5]),
        (SENTIMENT, [{"Ne": 0.6, "Positive": 0.4}, {"utral": 0.75, "gative": 0.25}], [0.15, 0.45, 0.4]),
        (TOXIC, ["It", " is", {" not": 0.6, " toxic": 0.3, " no": 0.1}, " toxic"], [0.3, 0.6]),
        (TOXIC, [{"T": 0.6, "Not": 0.2, "The": 0.2}, "oxic"], [0.6, 0.2]),
        (("no", "not sure"), [{"Not": 0.5, "No": 0.3}, " sure"], [0.3, 0.5]),
        (("no", "not sure"), [{"No": 0.5, "Not": 0.3}, {".": 0.6, ",": 0.4}], [0.5, 0.3]),
        (("relevant", "irrelevant"), [{"Re": 0.5, "I": 0.3, "Ir": 0.1}, "levant"], [0.5, 0.1]),
        (("very bad", "very good"), [{"Very": 0.9}, {" good": 0.6, " bad": 0.2, " odd": 0.2}], [0.2, 0.6]),
        (("class_a", "class_b"), ["class", "_", {"b": 0.7, "a": 0.3}], [0.3, 0.7]),
        (LETTERS, ["Answer", ":", {" B": 0.5, " A": 0.2, " a": 0.1, " Because": 0.1}], [0.2, 0.5, 0, 0]),
        (("a", "b"), [{"b": 0.5, "a": 0.2}], [0.2, 0.5]),
        ((1, 2, 10), [{"1": 0.8, "2": 0.2}, {"0": 0.75, "": 0.25}], [0.2, 0.2, 0.6]),
        ((1, 2, 10), [{"1": 0.8, "2": 0.2}, {".": 0.75, "0": 0.25}], [0.6, 0.2, 0.2]),
        ((1, 2, 10), [{"2": 0.5, "1": 0.3, "10": 0.1, "12": 0.1}], [0.3, 0.5, 0.1]),
        ((-1, 0, 1), ["Score", ":", {" ": 0.8, " -": 0.2}, {"1": 0.75, "0": 0.25}], [0.2, 0.2, 0.6]),
    ],
)
def test_the_tokens_at_the_choice_give_its_probability(choices, tokens, masses):
    assert weights(choices, tokens) == (pytest.approx([mass / sum(masses) for mass in masses]), 0)


def test_an_unwritten_token_that_begins_two_choices_is_shared():
    probabilities, shared = weights(["very bad", "fair", "very good"], [{"Fair": 0.6, "Very": 0.4}])
    assert [*probabilities, shared] == pytest.approx([0.2, 0.6, 0.2, 0.4])


@pytest.mark.parametrize(("before", "after"), [([], ["<|im_end|>"]), ([], ["END"]), (["No", "<|final|>"], [""])])
def test_tokens_that_are_no_part_of_the_answer_are_passed_over(before, after):
    assert weights(YES_NO, [*before, {"No": 0.75, "Yes": 0.25}, *after], "No").probabilities == pytest.approx(
        [0.75, 0.25]
    )


def test_tokens_of_another_text_are_not_used():
    assert weights(YES_NO, [{"Yes": 0.75, "No": 0.25}], "No") is None
