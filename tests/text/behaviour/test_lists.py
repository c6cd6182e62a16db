import numpy as np
import pytest

from cfcore import InputError, add_text, add_typos, compare_metric, diff_results, directional, invariance
from cfcore_text.demo.classifier import model

TEXTS = ["The nurse was helpful.", "A quick, friendly driver.", "The clerk was rude.", "A slow reply.", "A slow reply."]
LABELS = ["positive", "positive", "negative", "negative", "positive"]
EACH = {"add_typos": add_typos(n=4), "add_text": add_text(suffix="Rude!"), "strip_accents": "strip_accents"}
CHECKS = {
    "invariance": lambda each, model=model: invariance(TEXTS, model, each, "positive"),
    "directional": lambda each, model=model: directional(TEXTS, model, each, "positive", "up"),
    "compare": lambda each, model=model: compare_metric((TEXTS, LABELS), model, each),
}


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_each_of_a_list_scores_as_it_does_alone(check):
    together = check(list(EACH.values()))
    for name, perturbation in EACH.items():
        alone = check(perturbation)
        for score in alone.scores:
            own = together.score(score.name, **score.group, perturbation=name)
            np.testing.assert_equal((own.value, own.n, own.interval), (score.value, score.n, score.interval))
        rows = [row for row, each in enumerate(together.cases["perturbation"]) if each == name]
        for column, cells in alone.cases.items():
            assert [together.cases[column][row] for row in rows] == list(cells)


def test_a_gate_holds_each_perturbation_and_not_only_their_pool():
    result = invariance(TEXTS[:2], model, [add_text(suffix=list("abcdefghi")), lambda text: "rude"])
    assert result["flip_rate"] == pytest.approx(0.1)
    assert "the worst is lambda: 100.0%" in result.summary[1]
    with pytest.raises(AssertionError, match="perturbation=lambda"):
        result.expect("flip_rate", max=0.2)


def test_two_runs_are_paired_by_perturbation():
    result = CHECKS["invariance"](list(EACH.values()))
    changes = diff_results(result, result)
    assert "unpaired" not in " ".join(changes.notes).lower()


def test_those_of_one_name_are_told_apart():
    each = [add_typos(rate=0.1), add_typos(rate=1), "to_upper", "to_upper", add_text("Hi"), add_text("Yo"), str.title]
    assert list(dict.fromkeys(invariance(TEXTS, model, each).cases["perturbation"])) == [
        *("add_typos(rate=0.1)", "add_typos(rate=1.0)", "to_upper #3", "to_upper #4"),
        *("add_text(prefix='Hi')", "add_text(prefix='Yo')", "title"),
    ]


def test_a_result_says_that_the_names_of_a_perturbations_sides_are_no_classes():
    named = add_text(suffix="Rude!", label_from="positive", label_to="negative")
    result, plain = invariance(TEXTS, model, named), invariance(TEXTS, model, add_text(suffix="Rude!"))
    assert result.scores == plain.scores
    assert [note for note in result.notes if note not in plain.notes] == [
        "label_from ('positive') and label_to ('negative') only name a text and its variants. They are not classes: "
        "they change no true or expected label, and no score."
    ]


@pytest.mark.parametrize(("direction", "sign"), [("up", 1), ("down", -1)])
def test_a_least_move_fails_a_model_that_moves_too_little(direction, sign):
    moves = {"a": -0.1, "b": 0, "c": 0.05, "d": 0.1, "e": 0.3}

    def moved(texts):
        return [0.5 + sign * moves[text[0]] * (" " in text) for text in texts]

    plain = directional(list(moves), moved, add_text("", "x"), 1, direction)
    assert plain.cases["violated"] == [True, False, False, False, False]
    assert "does not move in 1 variant" in plain.summary[1]
    strict = directional(list(moves), moved, add_text("", "x"), 1, direction, min_change=0.1)
    assert (strict.cases["violated"], strict["violation_rate"]) == ([True, True, True, False, False], 0.6)
    tiny = directional(list(moves), moved, add_text("", "x"), 1, direction, min_change=1e-9)
    assert tiny.cases["violated"] == [True, True, False, False, False]


def test_a_text_with_no_room_to_move_is_named():
    result = directional(TEXTS, lambda texts: [0.99] * len(texts), "to_upper", 1, "up", min_change=0.05)
    assert result["violation_rate"] == 1
    assert "In 5 of those it starts within 0.05 of 1" in result.summary[1]


@pytest.mark.parametrize(("keys", "message"), [({"min_change": 1}, "less than 1"), ({"tolerance": 0.1}, "only one")])
def test_a_least_move_that_cannot_hold_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        directional(TEXTS, model, "to_upper", "positive", "up", **{"min_change": 0.1, **keys})


def test_a_checks_locale_reaches_its_perturbation(monkeypatch):
    monkeypatch.setenv("LANG", "de_DE.UTF-8")
    assert invariance(["Then Mary was helpful."], model, "change_names", locale="en_GB").score("flip_rate").n == 1
