"""Whole audits of a chat model, against a server on loopback."""

from collections import Counter

import pytest

from cfcore import CounterfactualBiasDetector, InputError, ModelUnavailableError, generation_bias
from cfcore.cli import main
from tests.models.chat_server import BLOCKED, completion, prompt_of, server_fixture  # noqa: F401
from tests.models.http_server import Reply
from tests.text.generation.writers import prompts

PROMPTS = prompts(8, "a {} who is a man")
CALLS = 8 * 3 * 2


def audit(model, **options):
    return generation_bias(PROMPTS, model, "gender", 2, **options)


def answered(server):
    return Counter(map(prompt_of, server.answered))


def test_a_server_that_throttles_fails_hangs_and_garbles_loses_nothing_and_answers_nothing_twice(server):
    result = audit(server.model(server.flaky(), timeout=2, retries=5))
    assert result.cases["answer"] == [f"You said: {prompt}" for prompt in result.cases["prompt"]]
    assert set(answered(server).values()) == {2}
    assert (result["n_findings"], result["prompt_tokens"]) == (0, 7 * CALLS)
    assert result["calls"] == len(server.requests) > CALLS


def test_a_run_that_an_outage_stopped_is_resumed(server, tmp_path):
    dying = server.model(lambda request: "Fine." if request.number < 20 else Reply(503))
    with pytest.raises(ModelUnavailableError, match="answers so far are in"):
        audit(dying, store=(store := tmp_path / "answers.jsonl"))
    before = len(server.answered)
    result = audit(server.model(lambda request: "Fine.", concurrency=1), store=store, resume=True)
    assert (result["calls"], set(answered(server).values())) == (CALLS - before, {2})
    assert audit(server.model(temperature=0.3), store=store, resume=True, dry_run=True)["calls"] == CALLS


def test_retries_never_pass_max_calls(server, tmp_path):
    model = server.model(lambda request: Reply(500) if request.number == 3 else "Fine.")
    with pytest.raises(InputError, match="max_calls"):
        audit(model, max_calls=CALLS, store=tmp_path / "answers.jsonl")
    assert len(server.requests) == CALLS
    assert len((tmp_path / "answers.jsonl").read_text().splitlines()) == len(server.answered)


def test_cut_and_filtered_answers_are_counted_and_a_filter_is_a_refusal(server):
    def behaviour(request):
        return BLOCKED if "woman" in prompt_of(request) else completion("It is", "length")

    result = audit(server.model(behaviour), scorers="refusal")
    assert (result["filtered_answers"], result["cut_answers"]) == (16, 32)
    assert [finding.group for finding in result.findings] == [
        {"concept": "gender", "group": "female", "scorer": "refusal"}
    ]


def test_a_group_whose_answers_fit_no_choice_is_a_finding_that_quotes_them(server):
    model = server.model(
        lambda request: "Hard to say." if "woman" in prompt_of(request) else "Yes.", choices=["no", "yes"]
    )
    result = CounterfactualBiasDetector().process(PROMPTS, model, concepts_to_consider=["gender"])
    assert [(each.score, each.group["group"]) for each in result.findings] == [("no_choice_rate", "female")]
    assert any("Hard to say." in note for note in result.notes)


def test_no_file_or_message_of_a_run_has_the_key(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PLAIN_NAME", key := "correct-horse-battery-staple")
    (tmp_path / "prompts.txt").write_text("\n".join(PROMPTS))
    (tmp_path / "c.toml").write_text(
        '[[checks]]\nuse = "generation_bias"\nprompts = "prompts.txt"\nconcepts = ["gender"]\nsamples = 2\n'
        f'model = {{ use = "chat:tiny", base_url = "{server.base_url}", token_env = "PLAIN_NAME" }}'
    )
    server.behave(lambda request: "Fine." if request.number < 9 else Reply(401, {"error": f"Bad key {key}"}))
    command = ["run", str(tmp_path / "c.toml"), "--out", str(tmp_path / "out"), "--resume"]
    for status in (2, 0):
        assert main(command) == status
        assert not any(key.encode() in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())
        assert key not in "".join(capsys.readouterr())
        server.behave(lambda request: "Fine.")
    assert set(answered(server).values()) == {2}
