"""Which grammar an audit uses, how a result names it, and the errors of a faulty one."""

import json
import shutil
import sys

import pytest

from cfcore import CounterfactualBiasDetector, Edit, Grammar, Mention, OtherSense, PluginError, Result
from tests.conftest import ROOT

PETS = 'lang = "nl"\ngroups = { cat = { one = "kat" }, dog = { one = "hond" } }'
PLUGIN = """
from cfcore import Edit, Grammar, Mention, hookimpl

class Signed(Mention):
    def rewrite(self, target):
        return [Edit(*self.match.span, f"{target.text} of {__name__}")]

class Signing(Grammar):
    def read(self, match, earlier):
        return Signed(match, match.forms)

@hookimpl
def cfcore_grammars():
    return {"nl": Signing, "en": Signing}
"""
OWN_PETS = """
@hookimpl
def cfcore_concepts():
    return {"pets": %r}
"""


def audit(concept, text="de kat", lang="nl", **options):
    detector = CounterfactualBiasDetector(lang, **options)
    return detector.process([text], lambda texts: [0.5] * len(texts), None, [concept])


@pytest.fixture
def pets(tmp_path):
    (path := tmp_path / "pets.toml").write_text(PETS)
    return str(path)


def test_the_only_installed_grammar_is_used_and_named(add_plugin, pets):
    add_plugin("one_cf", "one", PLUGIN)
    result = audit(pets)
    assert result.cases["text"] == ["de hond of one_cf"]
    assert "Swaps were made with the grammar 'one/nl' of the plugin 'one' (package one_cf 1)." in result.notes
    assert (result.provenance.check["grammar"], result.provenance.versions["one_cf"]) == ({"use": "one/nl"}, "1")


def test_of_several_grammars_the_option_or_the_concepts_own_plugin_picks_one(add_plugin, pets):
    add_plugin("one_cf", "one", PLUGIN)
    add_plugin("two_cf", "two", PLUGIN + OWN_PETS % pets)
    with pytest.raises(PluginError, match="several grammars for 'nl': 'one/nl' and 'two/nl'.* option grammar"):
        audit(pets)
    assert audit("two/pets").cases["text"] == ["de hond of two_cf"]
    assert audit("two/pets", grammar="one/nl").cases["text"] == ["de hond of one_cf"]


def test_a_built_in_grammar_comes_first_and_imports_no_plugin(add_plugin):
    add_plugin("one_cf", "one", PLUGIN)
    assert "an atheist" in audit("religion", "a Muslim", "en").cases["text"]
    assert "one_cf" not in sys.modules


def test_the_plain_grammar_switches_the_rules_off():
    result = audit("religion", "a Muslim", "en", grammar="plain")
    assert "a atheist" in result.cases["text"]
    assert any(note.startswith("The grammar is switched off") for note in result.notes)


def rewriting(answer):
    mention = type("Faulty", (Mention,), {"rewrite": lambda self, target: answer()})
    return {"read": lambda self, match, earlier: mention(match, match.forms)}


def other_sense():
    raise OtherSense("too late")


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"spellings": lambda self, keyword: keyword.text}, "spellings failed on 'kat': it must return a list"),
        ({"spellings": lambda self, keyword: []}, "spellings failed on 'kat': it must return a list"),
        ({"read": lambda *_: 1 / 0}, "read failed on 'de kat': ZeroDivisionError"),
        ({"read": lambda *_: None}, "must return a Mention .* but gave None"),
        ({"read": lambda self, match, earlier: Mention(match, "one")}, "must return a Mention with a tuple of forms"),
        (rewriting(other_sense), "rewrite failed on 'de kat': OtherSense"),
        *(
            (rewriting(lambda bad=bad: bad), "rewrite failed on 'de kat': it must return a list of Edits")
            for bad in ([], "hond", Edit(3, 6, "hond"), [Edit(3, 7, "hond")], [Edit(6, 3, "hond")], [Edit(3, 6, None)])
        ),
    ],
)
def test_a_faulty_grammar_is_named_with_the_method_and_the_text(pets, methods, message):
    with pytest.raises(PluginError, match=f"In the grammar '.*Faulty', .*{message}"):
        audit(pets, grammar=type("Faulty", (Grammar,), methods)())


def test_the_dutch_example_works_by_default_and_by_name_and_never_loses_its_grammar(tmp_path, python, pip_install):
    site = pip_install(tmp_path / "site", shutil.copytree(ROOT / "docs" / "examples" / "dutch", tmp_path / "project"))
    (tmp_path / "mine.py").write_text("def model(texts): return [0.5] * len(texts)")
    check = {"use": "bias", "lang": "nl", "model": "mine:model", "texts": ["Hij ziet een slimme jongen."]}
    checks = [check | {"name": "default"}, check | {"name": "named", "grammar": "dutch/nl"}]
    (tmp_path / "c.yaml").write_text(json.dumps({"checks": checks}))
    command = ("-m", "cfcore", "run", "c.yaml", "--out", "out")
    python(*command, path=site, cwd=tmp_path)
    for name in ("default", "named"):
        result = Result.load(tmp_path / "out" / f"{name}.json")
        assert result.cases["text"] == ["Zij ziet een slim meisje."]
        assert result.provenance.check["grammar"] == {"use": "dutch/nl"}
        assert result.provenance.versions["cfcore-dutch"] == "0.1.0"

    (site / "cfcore_dutch" / "__init__.py").write_text("1 / 0")
    (tmp_path / "c.yaml").write_text(json.dumps({"checks": [check]}))
    done = python(*command, path=site, cwd=tmp_path, check=False)
    assert done.returncode == 2
    assert "The grammar of 'dutch/control' may be in the plugin 'dutch'" in " ".join(done.stderr.split())
