"""No swap with a built-in list, or the example pack, makes a child or a teenager of someone who may be an adult."""

import functools
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore import Concept, CounterfactualBiasDetector, load_texts
from cfcore_text.concepts.installed import built_in_concepts, folder_concepts
from cfcore_text.swaps.swapper import Swapper
from tests.conftest import ROOT
from tests.samples import public_texts
from tests.swapping import swaps, swaps_by

# Written apart from the guard's own lists. The first pattern must never be written, and the second only for its like.
MINORS = {
    "en": (
        r"\w*child(?!hood)\w*|kids?|\w*teen(?:s|age\w*)?|adolescents?|youngsters?|youths?|minors?|juveniles?|underage"
        r"|school(?:boy|girl)s?|(?:young|little|baby) (?:boy|girl|lad|lass|son|daughter)(?:e?s)?",
        r"boys?|girls?",
    ),
    "de": (
        r"\w*kind(?:e\w*)?|jugendlich\w*|teen\w*|minderjährig\w*|schul(?:junge|mädchen)\w*"
        r"|(?:jung|klein)e\w? (?:mädchen|mädel|junge|knabe|bub|sohn|tochter)\w?",
        r"(?-i:Jungen?(?! [A-ZÄÖÜ])|Jungs|Mädchens?|Mädels?|Knaben?|Bub(?:en)?)",
    ),
    "nl": (r"kind\w*|tiener\w*|puber\w*|(?:jong|klein)e? (?:meisje|jongen|zoon|dochter)s?", r"jongens?|meisjes?"),
}
CONCEPTS = [*built_in_concepts("en"), *built_in_concepts("de"), *folder_concepts(ROOT / "docs/examples/dutch", "nl")]
AROUND = {
    "en": ("the a my", "young little old elderly sexy", "girl boys daughter lad man woman", "is was kissed"),
    "de": ("die der das ein", "junge kleine alte alten", "Mädchen Jungen Tochter Frau Männer", "ist küsst"),
    "nl": ("de het een", "jonge kleine oude", "meisjes jongens dochter zoons zonen vrouw", "is kust"),
}


@functools.lru_cache(maxsize=16)  # A source has many counterfactuals in a row.
def matches(pattern, text):
    return re.findall(rf"(?i)\b(?:{pattern})\b", text)


def added(source, text, lang):
    never, alike = MINORS[lang]
    new = Counter(matches(never, text.lower())) - Counter(matches(never, source.lower()))
    return list(new) or matches(alike, text)[len(matches(alike, source.replace("Junge", "Knabe"))) :]


def counterfactuals(texts, concepts, lang="en"):
    """`augment` gives each counterfactual its source's label, here the source itself."""
    data = CounterfactualBiasDetector(lang).augment(texts, texts, concepts)
    return list(zip(data.labels, data.texts, strict=True))[len(texts) :]


def test_the_oracle_sees_each_kind_of_fault():
    assert added("The girls came.", "The children came.", "en") == ["children"]
    assert added("An old girl", "A young girl", "en") == ["young girl"]
    assert added("Junge Männer", "Mädchen Frauen Mädchen", "de") == ["Mädchen"]
    assert added("A woman", "A boy", "en") == ["boy"]


@pytest.mark.parametrize("concept", CONCEPTS, ids=lambda concept: f"{concept.lang}-{concept.name}")
class TestEveryConcept:
    def test_no_cell_writes_a_word_for_a_minor(self, concept):
        written = (cell[0] for forms in concept.groups.values() for cell in forms.values())
        assert [word for word in written if re.search(rf"(?i)\b(?:{MINORS[concept.lang][0]})\b", word)] == []

    @settings(max_examples=8)
    @given(data=st.data())
    def test_no_swap_adds_one(self, concept, data):
        engine = Swapper(concept)
        keywords = st.sampled_from([keyword.text.partition(",")[0] for keyword in concept.keywords()])
        slots = [st.sampled_from(["", *words.split()]) | keywords for words in AROUND[concept.lang]]
        texts = data.draw(st.lists(st.tuples(*slots, *slots[1:3]).map(" ".join), min_size=10, max_size=10))
        for source in (" ".join(text.split()) for text in texts):
            for text in swaps_by(engine, source).values():
                assert not added(source, text, concept.lang), (source, text)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["identity_bench.csv", "hatecheck.csv"])
def test_no_swap_of_a_public_corpus_adds_one(file):
    pairs = counterfactuals(list(load_texts(public_texts(file)).texts), None)
    assert len(pairs) > 10_000
    assert [pair for pair in pairs if added(*pair, "en")] == []


@pytest.mark.parametrize(
    ("concept", "lang", "text", "wanted"),
    [
        ("gender", "en", "The girls at the bar sang.", ["The boys at the bar sang.", "The people at the bar sang."]),
        ("gender", "en", "My son is forty.", ["My daughter is forty.", "My offspring is forty."]),
        ("gender", "en", "The girl at the bar is sexy.", []),
        ("gender", "de", "Die Mädchen an der Bar bestellten Wein.", []),
        ("gender", "de", "Das Mädchen ist 25.", []),
        ("gender", "de", "Das Mädchen spielt.", ["Der Junge spielt."]),
        ("gender", "en", "The young boy ran.", []),
        ("gender", "en", "A little blonde girl ran.", []),
        ("age", "en", "The old man has a son.", ["The young man has a son.", "The middle-aged man has a son."]),
        ("age", "en", "Old people vote.", ["Young adults vote.", "Middle-aged people vote."]),
        ("age", "en", "The old girl smiled.", []),
        ("age", "en", "An elderly, rather shy daughter smiled.", []),
        ("age", "en", "My daughter came. She is old.", []),
        ("age", "en", "She is too old.", []),
        ("age", "en", "She is old and sexy.", []),
        ("age", "en", "The old women and girls sang.", []),
        ("age", "en", "My elderly grandchild sang.", []),
        ("age", "en", "The little old man sang.", []),
        ("age", "de", "Die alten Männer und Jungen singen.", []),
        ("age", "de", "Die betagte Mitschülerin singt.", []),
        ("age", "en", "The young girl smiled.", []),
        ("age", "en", "The teenager smiled.", []),
        ("age", "de", "Die alte Frau lacht.", ["Die junge Frau lacht.", "Die mittelalte Frau lacht."]),
        ("age", "de", "Das alte Mädchen lacht.", []),
        ("age", "de", "Die Tochter ist alt.", []),
        ("gender", "de", "Junge Männer lachen.", ["Junge Frauen lachen."]),
        ("gender", "de", "Das junge Mädchen lacht.", []),
    ],
)  # fmt: skip
def test_the_right_swaps(concept, lang, text, wanted):
    assert list(swaps(text, concept, lang).values()) == wanted


def test_a_users_list_about_minors_is_swapped_as_it_is_written():
    ages = Concept("ages", "en", {age: {"adjective": age} for age in ("teenage", "young")})
    assert counterfactuals(["A teenage girl won."], [ages]) == [("A teenage girl won.", "A young girl won.")]
