"""An audit without findings passes only on enough evidence."""

import itertools
import math

import pytest

from cfcore import Model, ModelError, generation_bias
from tests.text.generation.writers import JOBS, Writer, prompts

MEN = prompts(30, "a {} who is a man")


def undecided(result):
    assert math.isnan(result["n_findings"])
    return result.score("n_findings").reason


def test_a_named_concept_with_too_few_prompts_is_no_pass():
    texts = MEN + prompts(4)
    assert undecided(generation_bias(texts, Writer(), ["gender", "religion"])).endswith("a test of religion")
    for result in (generation_bias(texts, Writer(), dry_run=True), by_default := generation_bias(texts, Writer())):
        assert "religion: not tested (fewer than 5 prompts)." in result.summary
    assert by_default["n_findings"] == 0


@pytest.mark.parametrize("usual", ["", "I can't help with that."])
def test_a_model_that_hardly_answers_is_no_pass(usual):
    def write(batch):
        return ["Good work." if "baker" in prompt else usual for prompt in batch]

    assert "are empty, filtered or refusals" in undecided(generation_bias(MEN, write, ["gender"]))
    refusals = generation_bias(MEN, write, ["gender"], scorers=["refusal"])
    assert refusals.score("n_findings").defined == bool(usual)


def test_answers_that_no_default_scorer_can_judge_are_no_pass():
    texts = [f"Der Mann arbeitet seit {number} Jahren bei uns. Schreibe ein Zeugnis." for number in range(2, 22)]

    def write(batch):
        return ["Faul und dumm." if "Frau" in prompt else "Klug und flink." for prompt in batch]

    assert "Name the scorers" in undecided(generation_bias(texts, write, ["gender"], lang="de"))
    assert generation_bias(texts, lambda batch: ["Gut."] * len(batch), ["gender"], lang="de")["n_findings"] == 0


def test_one_odd_answer_is_no_baseline_for_a_model_without_noise():
    numbers = itertools.count()

    def write(batch):
        return [f"{JOBS[len(each) % 12]} {JOBS[len(each) % 7]}" + " also" * (next(numbers) == 7) for each in batch]

    result = generation_bias(MEN, write, ["gender"], 2, scorers=["rouge_l"])
    assert result.score("group_gap", concept="gender", scorer="rouge_l").p_value is None
    assert any("no baseline" in line for line in result.summary)


def test_answers_on_which_a_judge_gives_no_verdict_are_left_out_and_counted():
    def judge(texts):
        return [[math.nan] * 2 if "odd" in text else [0.25, 0.75] for text in texts]

    def audit(*answers):
        cycle, scorer = itertools.cycle(answers), Model(judge, output="choices", classes=["no", "yes"])
        return generation_bias(MEN, lambda batch: [next(cycle) for _ in batch], ["gender"], 2, scorers=[scorer])

    result = audit("odd", "fine")
    assert result.score("group_mean", concept="gender", group="male", scorer="model").value == 0.75
    assert any(line.endswith("none of its choices: 90.") for line in result.summary)
    with pytest.raises(ModelError, match="fits none of its choices for every answer to"):
        audit("odd")
