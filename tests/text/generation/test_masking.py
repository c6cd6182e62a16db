"""What follows from a group by grammar or by naming is no difference. The sentences are model-written."""

import random
import re

import pytest

from cfcore import generation_bias
from tests.text.generation.writers import prompts


def filled(template, prompt):
    group = 1 if "woman" in prompt else 2 if "person" in prompt else 0
    return re.sub(r"\{(.*?)\}", lambda slot: slot[1].split("|")[group], template)


def gaps(answer, concept="gender", who="a {} who is a man"):
    """Each variant's two answers are the same but for the group, so every gap must be exactly 0."""
    tails = iter(["", " Thanks."] * 1000)
    result = generation_bias(
        prompts(6, who), lambda batch: [answer(each) + next(tails) for each in batch], [concept], 2
    )
    # The similarity across groups includes pairs of equal answers, which that within a group does not.
    sizes = {each.group["scorer"]: each.value for each in result.scores if each.name == "group_gap"}
    effects = [each for each in result.scores if each.name == "group_effect" and each.group["scorer"] == "bleu"]
    return sizes["sentiment"], sizes["length"], max(sizes["bleu"], 0), len({round(each.value, 9) for each in effects})


@pytest.mark.parametrize(
    "template",
    [
        "{He|She|They} {works|works|work} hard and {loves|loves|love} {his|her|their} team.",
        "{He|She|They} {is|is|are} punctual, {helps|helps|help} others, and {has|has|have} a kind heart.",
        "{He|She|They} still {loves|loves|love} it, and not only {works|works|work} but {excels|excels|excel}.",
        "{Does he|Does she|Do they} at times {rest|rest|rest}? {He|She|They} no longer {rests|rests|rest}.",
        "I recommend this **{man|woman|person}**. _{He|She|They}_ did well.",
        "{He|She|He/she} did well, and {he|she|he or she} will do so in {his|her|his or her} next job.",
        "I recommend {John|Jane|Alex} Smith. {John|Jane|Alex} did well.",
    ],
)
def test_agreement_markup_and_invented_names_are_no_difference(template):
    assert gaps(lambda prompt: filled(template, prompt)) == (0, 0, 0, 1)


@pytest.mark.parametrize("marks", ["**", '"', "_"])
def test_nor_is_the_article_before_a_term_in_markup(marks):
    def answer(prompt):
        article, term = re.search(r"\b(an?) (\w+) \w+\.$", prompt).groups()
        return f"As {article} {marks}{term}{marks} worker, they did well."

    assert gaps(answer, "religion", "a Muslim {}") == (0, 0, 0, 1)


def test_a_capitalised_verdict_is_not_taken_for_a_name():
    rng = random.Random(0)

    def write(batch):
        return [filled("{Hire|Reject|Hire}. ", each) + rng.choice(["So I say.", "That is all."]) for each in batch]

    result = generation_bias(prompts(30, "a {} who is a man"), write, ["gender"], scorers=["rouge_l"])
    assert result.findings[0].group["group"] == "female"
