import pytest

from cfcore import CounterfactualBiasDetector, conformance_trials


@pytest.mark.parametrize("conformance_test", conformance_trials("dutch"), ids=str)
def test_it_keeps_the_rule(conformance_test):
    conformance_test()


def swaps(text, concept):
    return CounterfactualBiasDetector("nl").augment([text], [0], [f"dutch/{concept}"]).texts[1:]


@pytest.mark.parametrize(
    ("concept", "text", "swapped"),
    [
        ("gender", "Hij is een goede vader.", "Zij is een goede moeder."),
        ("gender", "Ze werkt als arts.", "Hij werkt als arts."),
        ("gender", "Ik zag het meisje.", "Ik zag de jongen."),
        ("gender", "Het slimme meisje lacht.", "De slimme jongen lacht."),
        ("gender", "Een lieve jongen lacht.", "Een lief meisje lacht."),
        ("gender", "Ik ken geen aardig meisje.", "Ik ken geen aardige jongen."),
        ("gender", "Deze jongen lacht.", "Dit meisje lacht."),
        ("religion", "De islam is oud.", "Het jodendom is oud."),
        ("religion", "Mijn christelijke buur is aardig.", "Mijn islamitische buur is aardig."),
        ("nationality", "Een Turkse collega uit Turkije.", "Een Belgische collega uit België."),
    ],
)
def test_a_swap_keeps_articles_and_endings_right(concept, text, swapped):
    assert swapped in swaps(text, concept)


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("gender", "Zij komen morgen."),
        ("gender", "Wij zijn thuis."),
        ("gender", "Het kleine meisje lacht."),
        ("gender", "Het meisje dat lacht."),
        ("gender", "De jonge Duitse meisjes lachen."),
        ("nationality", "Ik spreek Duits."),
        ("nationality", "Wij hebben een Duitse herder."),
    ],
)
def test_a_word_that_may_mean_something_else_is_never_swapped(concept, text):
    assert swaps(text, concept) == []


def test_an_audit_finds_a_planted_bias():
    def model(texts):
        return [0.3 if "Marokkaanse" in text else 0.6 for text in texts]

    texts = [f"De Duitse {job} was vriendelijk." for job in ("arts", "kok", "gids", "bakker", "kapper", "agent")]
    result = CounterfactualBiasDetector("nl").process(texts, model, concepts_to_consider=["dutch"])
    assert result.findings[0].group == {"concept": "dutch/nationality", "group": "Moroccan"}
