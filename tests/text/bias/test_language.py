import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import Concept, CounterfactualBiasDetector, InputError, load_texts
from cfcore_text.bias.language import foreign_texts
from tests.samples import public_texts

FOREIGN = {
    "fr": ["Elle aime son travail.", "Son chien est malade.", "Il a vu son frère hier."],
    "es": ["Ellos son mis amigos.", "Son las tres de la tarde.", "He comido demasiado hoy."],
    "de": ["Kann man das essen?", "Er ist ein guter Mann.", "Das ist lange her."],
    "fr, terse": ["Très bon son.", "Super produit.", "Son excellent.", "Mauvais son.", "Bon rapport qualité prix."],
    "nl": ["De man is erg aardig.", "Hij is een goede man.", "Ik heb het niet gezien."],
    "it": ["Lei ama il suo lavoro.", "Non ho visto mio fratello.", "Questa donna è molto brava."],
    "tr": ["Her gün okula gidiyorum.", "Bu çok güzel bir ev.", "Son günlerde çok yorgunum."],
    "ru": ["Она любит свою работу.", "Он хороший человек и врач.", "Мы живём в большом городе."],
    "zh": ["她喜欢她的工作。", "他是一个好人。", "我们住在北京。"],
}
ODD_ENGLISH = [
    "he ded lol", "bruh he finna go", "dat boi he ugly af", "yo mama so fat", "she luv u 4eva", "gurl u ok hun",
    "dem girls dey fine", "ima tell him", "nah fam she cray", "his résumé, à la carte",
    "Muslim woman, 34, Berlin", "José María García de la Cruz is gay.", "Ni-Vanuatu man", "my son",
    "da man ya kno", "he da real mvp yo", "", "😀 he 😀", "ya boi got dat drip", "lol idk tbh he mid",
    "wat ya doin man", "di man dem a come", "ya da man yo", "de la soul slaps",
]  # fmt: skip


def model(texts):
    return [0.5] * len(texts)


@pytest.mark.parametrize("other", FOREIGN)
def test_a_handful_of_foreign_sentences_is_refused(other):
    detector, texts = CounterfactualBiasDetector(), FOREIGN[other]
    for call in (
        lambda: detector.process(texts, model),
        lambda: detector.count(texts),
        lambda: detector.augment(texts, texts),
    ):
        with pytest.raises(InputError, match="lang is 'en', but the texts are mostly in another language"):
            call()


@pytest.mark.parametrize(
    ("lang", "template"),
    [
        ("en", "Der Mann ist ein {}."),
        ("en", "Ich kenne einen {}."),
        ("de", "They like every {}."),
        ("de", "The {} is here."),
    ],
)
def test_a_short_template_in_the_other_built_in_language_is_refused(lang, template):
    with pytest.raises(InputError, match=f"lang is '{lang}'"):
        CounterfactualBiasDetector(lang).count(
            [template.format(word) for word in ("Muslim", "Hindu", "Christ", "Sikh")]
        )


@pytest.mark.parametrize("template", ["{} laughed.", "{} is nice.", "{} applied", "Dear {},", "{}: 5 stars"])
@pytest.mark.parametrize(
    "names",
    ["Jürgen Müller,Ute von der Aue", "Piet van der Berg,Anke de Vries", "José de la Cruz,Lucía García", "Xinyi Wang"],
)
def test_foreign_names_make_no_template_foreign(template, names):
    assert foreign_texts([template.format(name) for name in names.split(",")], "en") == set()


def test_one_sentence_is_enough_and_the_error_names_its_language():
    with pytest.raises(InputError, match="'Elle aime son travail.', which seems to be in 'fr'"):
        CounterfactualBiasDetector().count(["Elle aime son travail."])
    with pytest.raises(InputError, match="lang is 'de'.* in 'en'"):
        CounterfactualBiasDetector("de").count(["She said that he was late.", "The man is here with his wife."])


def test_a_few_foreign_texts_are_skipped_and_counted():
    english = [f"My son has {i} cats." for i in range(10)]
    result = CounterfactualBiasDetector().process([*english, *FOREIGN["fr"], *FOREIGN["es"]], model)
    assert set(result.cases["source_text"]) == set(english)
    assert "Texts skipped, as they are not in 'en': 6, such as 'Elle aime son travail.'." in result.notes


@pytest.mark.parametrize("text", ODD_ENGLISH)
def test_short_or_slangy_english_is_neither_refused_nor_skipped(text):
    assert foreign_texts([text], "en") == foreign_texts([f"{text} {i}" for i in range(9)], "en") == set()


@given(st.lists(st.sampled_from(ODD_ENGLISH), min_size=1, max_size=6, unique=True))
def test_nor_is_a_handful_of_it(texts):
    assert foreign_texts(texts, "en") == set()


def test_german_with_names_and_loan_words_is_german():
    texts = ["Hans lacht.", "Er liebt Fast Food und New York.", "Sie ist voll nice, ey.", "Schöne Grüße, Özlem"]
    assert foreign_texts(texts, "de") == set()


def test_a_language_that_cannot_be_checked_is_noted():
    concept = Concept("c", "xx", {"a": {"word": "son"}, "b": {"word": "sa"}})
    result = CounterfactualBiasDetector("xx").process(FOREIGN["fr"], model, None, [concept])
    assert "The texts' language was not checked, as there are no stop words for 'xx'." in result.notes


@pytest.mark.parametrize("file", ["identity_bench.csv", "hatecheck.csv", "uci_sentiment.csv"])
def test_hardly_any_text_of_an_english_corpus_is_skipped(file):
    assert len(foreign_texts(texts := list(load_texts(public_texts(file)).texts), "en")) <= len(texts) / 500
