import pytest

from cfcore import InputError, OneToOnePerturbation, add_typos, apply_perturbation, invariance, to_upper


@pytest.mark.parametrize("perturbation", [to_upper(), to_upper, "to_upper", {"use": "to_upper"}, str.upper])
def test_each_variant_has_its_row_and_its_sources_label(perturbation):
    texts, columns = apply_perturbation((["a b", "LOUD", "c", "a b"], [1, 0, 0, 2]), perturbation)
    assert texts == ["A B", "C", "A B"]
    assert (columns["row"], columns["label"]) == ([0, 2, 3], [1, 0, 2])
    assert columns["source_text"] == [variant.source for variant in texts] == ["a b", "c", "a b"]


def test_the_variants_are_those_that_a_check_tests():
    sources = ["The soup was cold.", "A friendly driver."]
    result = invariance(sources, lambda texts: [0] * len(texts), add_typos(n=4), seed=7)
    assert apply_perturbation(sources, add_typos(n=4), seed=7)[0] == list(result.cases["text"])
    assert apply_perturbation(sources, add_typos(n=4))[0] != list(result.cases["text"])


def test_pairs_stay_pairs():
    texts, columns = apply_perturbation([("a", "b")], to_upper)
    assert (list(texts), columns["source_text"]) == ([("A", "B")], [("a", "b")])


def test_instancelib_goes_in_and_comes_out():
    environment = pytest.importorskip("instancelib.environment.text").TextEnvironment
    env = environment.from_data(["x", "y"], [5, 6], ["he is", "it is"], [["x"], ["y"]], [])
    swap = OneToOnePerturbation.from_dict({"he": "she"}, "male", "female")
    texts, columns = apply_perturbation(env, swap)
    provider, labels = texts.to_instancelib()
    assert (list(provider.all_data()), labels["label_to"].get_labels(0)) == (["she is"], {"female"})
    assert (columns["label_from"], columns["label"]) == (["male"], ["x"])
    assert apply_perturbation(env.dataset, swap)[0] == texts


@pytest.mark.parametrize(
    ("dataset", "perturbation", "message"),
    [("a text", to_upper, "single str"), (["a", None], to_upper, r"texts\[1\]"), (["a"], "to_uper", "to_upper")],
)
def test_bad_input_is_named(dataset, perturbation, message):
    with pytest.raises(InputError, match=message):
        apply_perturbation(dataset, perturbation)


def test_texts_that_a_perturbation_is_not_made_for_are_refused():
    with pytest.raises(InputError, match="English only"):
        apply_perturbation(["Das ist nicht gut, und ich mag es nicht."], "negate")


@pytest.mark.parametrize("text", ["one", ("one", "two")])
def test_pairs_and_compositions_keep_the_names_of_the_two_sides(text):
    _, columns = apply_perturbation([text], {"use": "compose", "perturbations": ["to_upper", "repeat_k_times"]})
    assert (columns["label_from"], columns["label_to"]) == (["not_upper"], ["repeated"])
