import pickle
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import InputError, OneToManyPerturbation, OneToOnePerturbation, Result, invariance
from cfcore_text.perturbations.augmenters import respaced

TEXT = ' Well,  it\'s a "fine" e-mail (really): $3.50...\nSee http://a.b/c, naïve café हिन्दी '


@pytest.fixture
def chars():
    return pytest.importorskip("nlpaug.augmenter.char")


@pytest.mark.parametrize("action", ["substitute", "swap", "insert", "delete"])
def test_only_the_augmenters_changes_are_edits(chars, action):
    augmenter = chars.RandomCharAug(action, aug_word_max=1)
    variants = list(OneToManyPerturbation.from_nlpaug(augmenter, "clean", "typo", 20)(TEXT))
    assert len(set(variants)) > 10
    for variant in variants:
        assert re.findall(r"\s+", variant) == re.findall(r"\s+", TEXT)
        assert sum(old != new for old, new in zip(TEXT.split(), variant.split(), strict=True)) == 1
        assert (variant.label_from, variant.label_to) == ("clean", "typo")


def test_a_text_that_nlpaug_only_respaces_has_no_variant(chars):
    augmenter = chars.KeyboardAug(min_char=50)
    assert augmenter.augment(TEXT) != [TEXT]
    assert [list(OneToOnePerturbation.from_nlpaug(augmenter)(text)) for text in (TEXT, "", " ")] == [[], [], []]


@pytest.mark.parametrize(
    ("source", "augmented", "expected"),
    [
        ("It's (good).", "It ' s (go od ).", "It's (go od)."),
        ('hello "x"', 'hell" " x "', 'hell" "x"'),
        ("very good, isn't it", "very, isn ' t it", "very, isn't it"),
        ("(good day)", "(day )", "(day)"),
        ("one two\nthree", "one three", "one\nthree"),
        ("(good)\nday", "(good fine ) day", "(good fine)\nday"),
        ("(good)", "(fine good )", "(fine good)"),
        ("good\nday", "good fine day", "good fine\nday"),
        ("an e-mail", "an e mail -", "an e mail-"),
        ("any one, two", "anyone, two", "anyone, two"),
    ],
)
def test_spacing_is_restored_around_changed_words(source, augmented, expected):
    assert respaced(source, augmented) == expected


@settings(max_examples=150, deadline=None, derandomize=True)
@given(*[st.text("ab,( \n", max_size=12)] * 2)
def test_respacing_changes_only_whitespace(source, text):
    assert "".join(respaced(source, text).split()) == "".join(text.split())
    assert respaced(source, " ".join(re.findall(r"\w+|\S", source))) == source


class Drawing:
    def augment(self, text, fail=False):
        drawn = f"{text} {random.getrandbits(30)} {np.random.randint(2**30)}"  # noqa: NPY002
        if fail:
            raise RuntimeError(drawn)
        return drawn


def global_states():
    return pickle.dumps([random.getstate(), np.random.get_state()])  # noqa: NPY002


def test_the_seed_decides_and_global_state_is_left_as_it_was():
    before = global_states()
    first, other = (list(OneToManyPerturbation.from_nlpaug(Drawing(), n=3, seed=seed)("a")) for seed in (0, 1))
    with pytest.raises(RuntimeError):
        OneToOnePerturbation.from_nlpaug(Drawing(), fail=True)("a")
    assert global_states() == before
    assert len({number for variant in first + other for number in variant.split()[1:]}) == 12
    assert list(OneToOnePerturbation.from_nlpaug(Drawing())("a")) == first[:1]


@pytest.mark.slow
@pytest.mark.usefixtures("chars")
def test_every_process_gives_the_same_variants(python, monkeypatch):
    """nlpaug keeps its misspellings in the order of a set."""
    code = (
        "import cfcore, nlpaug.augmenter.char as char, nlpaug.augmenter.word as word, nlpaug.flow as flow\n"
        "both = flow.Sequential([word.SpellingAug(), char.KeyboardAug()])\n"
        "print(*cfcore.OneToManyPerturbation.from_nlpaug(both)('The quick brown fox jumps'), sep='\\n')"
    )
    outputs = set()
    for hash_seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        outputs.add(python("-c", code).stdout)
    assert [len(output.splitlines()) for output in outputs] == [10]


def test_a_check_shrinks_and_saves_an_augmenters_failures(chars, tmp_path):
    flow = pytest.importorskip("nlpaug.flow").Sequential([chars.RandomCharAug("swap", aug_word_p=1)])
    perturbation = pickle.loads(pickle.dumps(OneToManyPerturbation.from_nlpaug(flow, n=3)))
    result = invariance(["It's truly (great)."], lambda texts: ["great" in text for text in texts], perturbation)
    shrunk = [text for text in Result.load(result.save(tmp_path / "r.json")).cases["shrunk_text"] if text]
    assert shrunk
    assert all(re.fullmatch(r"It's truly \([great]{5}\)\.", text) for text in shrunk)


@pytest.mark.parametrize(
    ("augmenter", "keywords", "message"),
    [(Drawing, {}, "an object with a method"), (str.upper, {}, "method augment"), (Drawing(), {"n": 2}, "OneToMany")],
)
def test_bad_arguments_are_refused(augmenter, keywords, message):
    with pytest.raises(InputError, match=message):
        OneToOnePerturbation.from_nlpaug(augmenter, **keywords)
