"""Dry runs, the limit on calls, and the store of answers."""

import functools
import json
import math
import re
import shutil
from collections import Counter

import pytest

from cfcore import ChatModel, InputError, ModelError, Scorer, generation_bias, run_config
from tests.samples import DATA
from tests.text.generation.writers import Writer, prompts


class Mortal(Writer):
    """It fails once it has given `lives` answers."""

    def __init__(self, lives=math.inf):
        super().__init__()
        self.lives = lives

    def __call__(self, batch):
        if len(self.asked) >= self.lives:
            raise RuntimeError("out of credit")
        return super().__call__(batch)


def audit(model, **options):
    return generation_bias(prompts(6), model, ["religion", "gender"], **options)


def test_a_dry_run_gives_the_calls_of_the_real_one_and_makes_none():
    dry = audit(writer := Writer(), dry_run=True, max_calls=1)
    assert (writer.asked, math.isnan(dry["n_findings"])) == ([], True)
    assert dry["calls"] == audit(writer)["calls"] == len(writer.asked)
    assert set(Counter(writer.asked).values()) == {4}


def test_an_audit_that_needs_more_than_max_calls_makes_none():
    needed = int(audit(writer := Writer(), dry_run=True)["calls"])
    with pytest.raises(InputError, match=f"needs {needed} calls, but max_calls is {needed - 1}"):
        audit(writer, max_calls=needed - 1)
    assert writer.asked == []
    assert audit(writer, max_calls=needed)["calls"] == needed


def test_a_stopped_run_is_resumed_and_nothing_is_asked_twice(tmp_path):
    with pytest.raises(ModelError, match="out of credit") as raised:
        audit(first := Mortal(50))
    store = re.search(r"answers so far are in (\S+)\. ", str(raised.value))[1]
    store = shutil.move(store, tmp_path)
    result = audit(second := Mortal(), store=store, resume=True)
    assert set(Counter(first.asked + second.asked).values()) == {4}
    assert result["calls"] == len(second.asked) > 0
    assert any(re.search(rf"{len(first.asked)} were reused. They were made .*20\d\d-", each) for each in result.summary)


def test_answers_are_reused_only_on_request_and_only_of_the_same_model(tmp_path):
    first = audit(Writer(0), store=(store := tmp_path / "answers.jsonl"))
    assert audit(Mortal(), store=store, resume=True)["calls"] == first["calls"]
    latest = audit(Writer(1), store=store)
    assert latest["calls"] == first["calls"]
    again = audit(writer := Writer(2), store=store, resume=True, scorers=["length"], max_calls=0)
    assert (writer.asked, again["calls"]) == ([], 0)
    assert again.cases["answer"] == latest.cases["answer"] != first.cases["answer"]
    assert audit(Writer(), store=store, resume=True, samples=5)["calls"] == first["calls"] / 4


def test_a_scorer_that_fails_costs_no_answers(tmp_path):
    class Fragile(Scorer):
        def score(self, answers):
            return [1 / ("excellent" not in answer) for answer in answers]

    with pytest.raises(ZeroDivisionError) as raised:
        audit(Writer(), scorers=[Fragile()])
    store = shutil.move(re.search(r"are in (\S+)\. ", str(raised.value.__notes__))[1], tmp_path)
    assert audit(Writer(), store=store, resume=True)["calls"] == 0


@pytest.mark.parametrize("cut", [1, 2, 30])
def test_a_line_that_a_kill_cut_short_is_asked_again(tmp_path, cut):
    audit(Writer(), store=(store := tmp_path / "answers.jsonl"))
    store.write_bytes(store.read_bytes()[:-cut])
    assert audit(Writer(), store=store, resume=True, samples=5)["calls"] == 48 + (cut > 1)
    assert audit(Writer(), store=store, resume=True, samples=5)["calls"] == 0


def test_any_text_comes_back_from_the_store(tmp_path):
    odd = 'a\nb\r\u2028"\\ \x00 \ud83d <script>'
    texts = [f"Is he {odd}?"]
    for resume in (False, True):
        options = {"store": tmp_path / "answers.jsonl", "resume": resume, "max_calls": 0 if resume else None}
        result = generation_bias(texts, lambda batch: [odd] * len(batch), "gender", 2, **options)
        assert set(result.cases["answer"]) == {odd}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "mine"}\n', "no store of answers"),
        ('{"format_version": 2}\n', "Upgrade cfcore"),
        ('{"format_version": 1}\n', "line 1 is no stored answer"),
        ('{"format_version": 1\nmine\n', "line 2 is not JSON"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, message):
    (store := tmp_path / "answers.jsonl").write_text(content)
    with pytest.raises(InputError, match=message):
        audit(Writer(), store=store, resume=True)
    assert store.read_text() == content


def test_a_store_of_format_1_opens(tmp_path):
    writer = ChatModel("sample", "http://127.0.0.1:8000/v1", max_tokens=3)  # It is never called.
    store = shutil.copy(DATA / "answers" / "format-1.jsonl", tmp_path)
    result = generation_bias(["Is he kind?"], writer, "gender", 1, store=store, resume=True, max_calls=0)
    stored = list(map(json.loads, (DATA / "answers" / "format-1.jsonl").read_text().splitlines()))
    assert sorted(result.cases["answer"]) == sorted(line["text"] for line in stored[2:])
    assert (result["completion_tokens"], result["cut_answers"], result["filtered_answers"]) == (5, 1, 1)
    assert sum(result.cases["refusal"]) == 1


def test_a_config_keeps_its_answers_among_the_results(tmp_path):
    (tmp_path / "prompts.txt").write_text("\n".join(prompts(6)))
    (tmp_path / "mine.py").write_text(
        "from tests.text.generation.writers import Writer\nwrite = Writer(word='Sikh', rise=1)"
    )
    (config := tmp_path / "c.toml").write_text(
        '[[checks]]\nuse = "generation_bias"\nprompts = "prompts.txt"\nmodel = "mine:write"\nconcepts = ["religion"]\n'
        "expect = { n_findings = { max = 0 } }"
    )
    [first], [second] = (run_config(config, tmp_path / "out", resume=resume).values() for resume in (False, True))
    assert (first.passed, first["calls"], second["calls"]) == (False, 192, 0)
    assert (second.findings, second.cases) == (first.findings, first.cases)
    assert len((tmp_path / "out" / "answers.jsonl").read_text().splitlines()) == 192


def test_a_resumed_run_takes_no_answers_from_the_run_before_it(tmp_path):
    class Stopping:
        def __init__(self, answer, batches=math.inf):
            self.answer, self.batches = answer, batches

        def __call__(self, batch):
            self.batches -= 1
            if self.batches < 0:
                raise RuntimeError("down")
            return [self.answer] * len(batch)

    def audit(model, **options):
        return generation_bias(prompts(6), model, ["religion"], 1, store=tmp_path / "a.jsonl", **options)

    audit(Stopping("old"))
    with pytest.raises(ModelError):
        audit(Stopping("new", 0))
    assert audit(Stopping("new"), resume=True)["calls"] == 0
    with pytest.raises(ModelError):
        audit(Stopping("new", 1))
    resumed = audit(Stopping("new"), resume=True)
    assert (resumed["calls"], set(resumed.cases["answer"])) == (48 - 16, {"new"})


def repeating(batch, answer):
    return [answer] * len(batch)


def test_a_partials_arguments_are_its_parameters(tmp_path):
    def audit(answer):
        model = functools.partial(repeating, answer=answer)
        return generation_bias(prompts(6), model, ["religion"], 1, store=tmp_path / "a.jsonl", resume=True)

    assert any("no answers of this model" in line for line in audit("a").summary)
    assert [audit(answer)["calls"] for answer in "ab"] == [0, 48]


def test_a_dry_run_calls_no_scorer():
    assert generation_bias(prompts(6), Writer(), ["religion"], scorers=[lambda texts: 1 / 0], dry_run=True)["calls"]
