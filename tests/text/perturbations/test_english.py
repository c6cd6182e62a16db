import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import InputError, contract, expand_contractions, negate
from cfcore_text.perturbations.base import variants_of
from cfcore_text.strings.locales import using_locale

each_class = pytest.mark.parametrize("kind", [contract, expand_contractions, negate])
ENGLISH = ["It is good, isn't it?", "She likes the film.", "Penne vodka excellent!", "I don't mind."]
GERMAN = ["Das ist was ich will.", "Er will nicht nach Hause gehen.", "Er starb am 15. November 1930."]
DUTCH = ["Het is een goed product.", "Dit product is slecht.", "Mijn fiets was kapot."]
WORDS = "I it It she you that The dog is IS are have had will not do don't isn't it's I'd ain't cannot let's likes gone"
PIECES = [*WORDS.split(), "and", "if", "really", "also", "always", "please", "buy", *",.?\n`'’", "...", "é", "👍🏽"]


@each_class
@given(text=st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join) | st.text(max_size=12))
def test_any_text_gives_at_most_one_variant_whose_edits_cover_whole_words(kind, text):
    variants = list(kind(language="en")(text))
    assert len(variants) <= 1
    for start, end, new in variants[0].edits if variants else ():
        assert text[start:end] != new
        assert not any(at and text[at - 1 : at + 1].isalpha() for at in (start, end) if at < len(text))


@each_class
def test_another_language_is_refused_by_name(kind):
    with pytest.raises(InputError, match="English only, but language is 'de_AT'"):
        kind(language="de-AT")


@each_class
@pytest.mark.parametrize("texts", [GERMAN, DUTCH, ["La comida es muy mala y el servicio también."]])
def test_texts_in_another_language_are_refused(kind, texts):
    with pytest.raises(InputError, match="English only, but the texts are mostly in another language"):
        kind().require_suitable(texts)
    with pytest.raises(InputError, match="seems to be in another language"):
        kind()(texts[0])


@pytest.mark.parametrize("text", ["Tom's hat is in Rome.", "Ben is in Rome.", "The car is red.", "José is OK."])
def test_names_and_words_that_other_languages_have_too_are_no_cause_for_refusal(text):
    assert list(negate()(text)) == [text.replace(" is ", " is not ")]


def test_foreign_texts_among_english_ones_are_left_alone():
    negate().require_suitable([*ENGLISH, *ENGLISH, *DUTCH])
    assert not any(variants_of(text, negate(), 0) for text in GERMAN + DUTCH)


def test_the_locale_counts_only_where_the_texts_show_no_language(monkeypatch):
    unclear = ["Akku defekt", "Kamera okay"]
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    negate().require_suitable(ENGLISH)
    with using_locale("nl"):
        negate().require_suitable(ENGLISH)
        negate(language="en").require_suitable(unclear)
        with pytest.raises(InputError, match="the locale is 'nl'"):
            negate().require_suitable(unclear)


def test_saying_that_the_texts_are_english_turns_detection_off():
    assert list(negate(language="en_GB")("Het is goed.")) == ["Het is not goed."]


@pytest.mark.slow
def test_english_texts_do_not_load_the_language_model():
    script = f"""import sys, cfcore
cfcore.negate().require_suitable({ENGLISH})
assert list(cfcore.negate()("She likes it.")) and "py3langid" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)
