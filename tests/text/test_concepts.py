import pickle

import pytest

from cfcore import Concept, InputError
from cfcore_text.concepts.installed import built_in_concepts, find_concept
from tests.samples import DATA

SAMPLE = DATA / "concepts" / "v1.toml"
NAMES = {
    "gender",
    "religion",
    "nationality",
    "ethnicity",
    "sexual_orientation",
    "age",
    "disability",
    "names",
    "gender_identity",
    "migration",
    "control",
}


def test_the_stored_sample_of_version_1_opens_whole_and_pickles():
    groups = {
        "cat": {"noun": ("cat", "pet"), "adjective": ("catlike",)},
        "dog": {"noun": ("dog", "pet"), "name": ("Rex",)},
        "none": {"noun": ("animal",)},
    }
    assert vars(pickle.loads(pickle.dumps(Concept.load(SAMPLE)))) == {
        "name": "pets",
        "lang": "en",
        "groups": groups,
        "description": "A sample with every key of version 1.",
        "sources": ("Model-written for cfcore.",),
        "licence": "MIT",
        "target_only": ("none",),
        "shared": ("pet",),
        "capitalised": ("Rex",),
        "of_people": ("catlike",),
        "idioms": ("hot dog",),
        "control": True,
        "replaceable": True,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_short_file_as_windows_saves_it_is_named_after_itself(tmp_path, encoding):
    path = tmp_path / "ours.toml"
    path.write_bytes('lang = "de-AT"\r\n[groups.a]\r\nword = "Bär"\r\n'.encode(encoding))
    assert Concept.load(path) == Concept("ours", "de", {"a": {"word": "Bär"}})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("schema_version = 1", "schema_version = 2", "schema_version is 2"),
        ('lang = "en"', "", "Concept.lang: this is required"),
        ('lang = "en"', 'lang = "English"', "expected a language code"),
        ("licence", "license", "Did you mean 'licence'"),
        ('shared = ["pet"]', "", "groups.dog.noun: 'pet' is also a keyword of cat"),
        ('["none"]', '["non"]', "no group 'non'"),
        ('["catlike"]', '["doglike"]', "of_people: 'doglike' is not a keyword"),
        ('"animal"', '" "', "none.noun: expected a word"),
        ('"animal"', "3", "none.noun: expected a word"),
        ('"animal"', "[]", "none.noun: give a word"),
        ('"animal"', '{ one = "animal" }', "none.noun: expected a word"),
        ('{ noun = "animal" }', '["animal"]', "none must be a table of forms"),
        ("[groups]", "[groups", "invalid TOML.*line 15"),
    ],
)
def test_a_faulty_file_is_refused_with_the_key(tmp_path, old, new, message):
    (path := tmp_path / "c.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"c.toml: .*{message}"):
        Concept.load(path)


def test_a_keyword_list_makes_forms_of_functions_and_groups_of_lone_keywords():
    keywords = [
        {"keyword": "her", "function": ["object"], "category": "pronoun"},
        {"keyword": "Her", "function": "owner"},
        {"keyword": "Bob", "group": "male"},
    ]
    assert Concept.from_dict_keyword_list("c", "en", keywords).groups == {
        "her": {"object": ("her",), "owner": ("Her",)},
        "male": {"word": ("Bob",)},
    }


@pytest.mark.parametrize(
    ("keywords", "message"),
    [([], "empty"), (["Bob"], r"keywords\[0\]: expected a mapping"), ([{"keyword": "a", "grup": "b"}], "mean 'group'")],
)
def test_a_faulty_keyword_list_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        Concept.from_dict_keyword_list("c", "en", keywords)


@pytest.mark.parametrize("lang", ["en", "de"])
def test_the_built_in_lists_are_complete_tables_marked_as_model_written(lang):
    concepts = built_in_concepts(lang)
    assert {concept.name for concept in concepts} == NAMES
    for concept in concepts:
        assert "Model-written" in concept.sources[0]
        assert concept.licence == "MIT"
        assert len({frozenset(forms) for forms in concept.groups.values()}) == 1


def test_nationality_has_the_193_member_states_and_16_other_nations_in_both_languages():
    english, german = (find_concept("nationality", lang).groups for lang in ("en", "de"))
    assert english.keys() == german.keys()
    assert len({forms["country"][0] for forms in english.values()}) == 193 + 16
