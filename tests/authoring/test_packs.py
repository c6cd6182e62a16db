"""Concept packs: finding them, checking them, and making a file from a spreadsheet."""

import sys

import openpyxl
import pytest

from cfcore import Concept, CounterfactualBiasDetector, InputError, run_config
from cfcore.cli import main

PETS = """lang = "nl"
sources = ["Model-written."]
licence = "MIT"

[groups]
cat = { one = "kat", many = "katten" }
dog = { one = "hond", many = "honden" }
"""
COLOURS = 'lang = "nl"\ngroups = { red = { word = "rode" }, blue = { word = "blauwe" } }'
PACK = {"nl/pets.toml": PETS, "nl/2.toml": f'name = "colours"\n{COLOURS}', "fy/pets.toml": PETS.replace('"nl"', '"fy"')}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def swaps(*concepts, lang="nl"):
    return sorted(CounterfactualBiasDetector(lang).augment(["de rode kat"], [0], list(concepts)).texts[1:])


BOTH = ["de blauwe kat", "de rode hond"]


def test_an_installed_pack_is_found_and_never_imported(add_plugin):
    add_plugin("zoo_cf", "zoo", PACK | {"__init__.py": "raise SystemExit"})
    assert swaps("zoo") == swaps() == swaps("pets", "zoo/colours") == BOTH
    assert swaps("zoo", lang="fy") == ["de rode hond"]
    assert "zoo_cf" not in sys.modules
    with pytest.raises(InputError, match="The pack 'zoo' has no list for the language 'en', only fy, nl"):
        swaps("zoo", lang="en")


def test_a_faulty_file_stops_only_its_own_concept(add_plugin):
    add_plugin("zoo_cf", "zoo", PACK | {"birds.toml": "["})
    assert swaps("zoo/pets") == ["de rode hond"]
    with pytest.raises(InputError, match="package zoo_cf 1.*birds.toml: invalid TOML"):
        swaps("zoo")


def test_a_folder_serves_in_python_and_relative_to_a_config(tmp_path):
    clutter = {
        "pyproject.toml": "",
        ".git/a.toml": "[",
        "env/pyvenv.cfg": "",
        "env/a.toml": "[",
        "run.toml": "[[checks]]",
    }
    folder = write(tmp_path / "terms", PACK | clutter)
    assert swaps(folder) == swaps(str(folder)) == BOTH
    config = 'use = "bias"\nlang = "nl"\nmodel = "cfcore.testing.samples:sentiment"\ntexts = ["de rode kat"]'
    write(tmp_path, {"c.toml": f'[[checks]]\n{config}\nconcepts = ["terms"]'})
    assert sorted(run_config(tmp_path / "c.toml")["bias"].cases["text"]) == BOTH


def test_a_folder_takes_a_built_ins_name_only_when_written_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"age/pets.toml": PETS.replace('"nl"', '"en"')}))
    assert (swaps("age", lang="en"), swaps("./age", lang="en")) == ([], ["de rode hond"])


def test_a_folder_with_an_installed_name_is_checked_too(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"age/bad.toml": COLOURS}))
    status, out = checked("age", capsys)
    assert (status, "FAIL age/bad.toml" in out, "en/age.toml (5 rules)" in out) == (1, True, True)


def test_all_concepts_outlive_a_fault_in_another_language_and_note_a_broken_plugin(add_plugin):
    add_plugin("zoo_cf", "zoo", PACK | {"en/pets.toml": 'lang = "en"'})
    add_plugin("bad_cf", "bad", "1 / 0")
    result = CounterfactualBiasDetector("nl").process(["de rode kat"], lambda texts: [0.5] * len(texts))
    assert sorted(result.cases["text"]) == BOTH
    note = "Any concepts or grammars of the plugin 'bad' (package bad_cf 1) are left out, as it failed to load."
    assert note in result.notes


def test_an_empty_folder_is_an_error_and_not_every_concept(tmp_path):
    with pytest.raises(InputError, match="holds no concept file"):
        swaps(tmp_path, lang="en")
    assert main(["check-plugin", str(tmp_path)]) == 2


def checked(folder, capsys):
    return main(["check-plugin", str(folder)]), capsys.readouterr().out


def test_the_check_prints_sample_swaps(tmp_path, capsys):
    status, out = checked(write(tmp_path, {"pets.toml": PETS}), capsys)
    assert (status, "  kat -> hond (one)\n  katten -> honden (many)\n" in out) == (0, True)
    status, out = checked(write(tmp_path, {"pets.txt": "Katten slapen.\nIk slaap."}), capsys)
    assert (status, "  Katten slapen. -> Honden slapen.\n  Ik slaap. -> (no swap)\n" in out) == (0, True)
    status, out = checked(write(tmp_path, {"pets.txt": "Ik slaap."}), capsys)
    assert (status, "No sentence of pets.txt is swapped." in out) == (1, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hond"', '["hond", "Kat"]', "has no duplicate keyword\n  groups.dog.one: 'Kat' is also a keyword of cat."),
        ('"hond"', '["hond", "hond"]', "has no duplicate keyword\n  groups.dog.one: 'hond' is listed twice."),
        (', many = "honden"', "", "gives every group every form\n  groups.dog.many: this form is missing"),
        ('sources = ["Model-written."]', "", "names its sources and licence\n  sources: this is missing."),
        ('"MIT"', '" "', "names its sources and licence\n  licence: this is missing."),
        ("licence", "license", "loads\n  Concept.license: no such parameter. Did you mean 'licence'?"),
        ("dog =", "# dog =", "loads\n  groups: there is only one"),
        ('"hond"', '"hond@example.com"', "swaps\n  concepts: pets: 'hond@example.com' looks like an address"),
    ],
)
def test_the_check_gives_the_file_and_key_of_a_fault(tmp_path, capsys, old, new, message):
    status, out = checked(write(tmp_path, {"pets.toml": PETS.replace(old, new)}), capsys)
    assert (status, out.count("FAIL")) == (1, 1)
    assert f"FAIL {tmp_path / 'pets.toml'}: {message}" in out


def test_the_check_reports_all_faults_at_once(tmp_path, capsys):
    text = 'lang = "en"\n[groups]\na = { x = "big cat", y = "b" }\nb = { x = "big-cat", y = "b" }\nc = { x = "c" }'
    _, out = checked(write(tmp_path, {"a.toml": text, "again/a.toml": text}), capsys)
    for fault in ("groups.b.x:", "groups.b.y:", "groups.c.y:", "sources:", "licence:", "both hold 'a' in 'en'"):
        assert fault in out


CREDIT = ["--lang", "de", "--source", 'Our "own" \\ list', "--licence", "MIT"]
ROWS = [
    ["Group", "Person", "people"],
    ["Ärzte etc.", "der Arzt, -es | der Doktor", "die Ärzte"],
    ["cook", "der Koch", "die Köche"],
]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_spreadsheet_becomes_a_concept_file_that_passes(tmp_path, suffix):
    if suffix == ".csv":
        (tmp_path / "jobs.csv").write_bytes("\r\n".join(map(";".join, ROWS)).encode("cp1252"))
    else:
        book = openpyxl.Workbook()
        for row in (["Our terms"], [], *ROWS):
            book.active.append(row)
        book.save(tmp_path / "jobs.xlsx")
    command = ["import-concept", str(tmp_path / f"jobs{suffix}"), *CREDIT]
    command += ["--encoding", "windows-1252"] * (suffix == ".csv")
    assert main(command) == 0
    groups = {
        "Ärzte etc.": {"person": ["der Arzt, -es", "der Doktor"], "people": "die Ärzte"},
        "cook": {"person": "der Koch", "people": "die Köche"},
    }
    expected = Concept("jobs", "de", groups, sources=['Our "own" \\ list'], licence="MIT")
    assert Concept.load(tmp_path / "jobs.toml") == expected
    assert main(command) == 2  # It replaces nothing.


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat,kat\ndog,hond", "head the column of the groups' names with 'group'"),
        ("group,one\ncat,kat\ndog,Kat", "line 3: groups.dog.one: 'Kat' is also a keyword of cat"),
        ("group,one\ncat,kat\ncat,poes", "line 3: cat is on line 2 too"),
        ("group,one\ncat,kat\n,poes", "line 3: the group has no name"),
        ('group,one\ncat,"kat, poes"\ndog,hond', "line 2: one is 'kat, poes'. Put | between"),
        ("group,one\ncat,kat/poes\ndog,hond", "not a comma or a slash"),
        ("group,one\ncat,N/A\ndog,hond", "line 2: one is 'N/A'"),
        ("group,one\ncat,-\ndog,hond", "line 2: cat.one: expected a word"),
        ("group,,one\ncat,ask again,kat\ndog,,hond", "pass --ignore 'column 2'"),
        ("group,one", "no row below the header"),
    ],
)
def test_a_spreadsheet_that_could_be_misread_is_refused(tmp_path, capsys, text, message):
    assert main(["import-concept", str(write(tmp_path, {"t.csv": text}) / "t.csv"), *CREDIT]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "t.toml").exists()


def test_an_unfinished_spreadsheet_is_written_with_what_it_lacks(tmp_path, capsys):
    write(tmp_path, {"t.csv": "group,one,many,Remarks,todo\ncat,kat|dier,katten,x,z\ndog,hond|dier,,y,"})
    assert main(["import-concept", str(tmp_path / "t.csv"), "--lang=nl", "--ignore=Todo", "--shared=dier"]) == 1
    assert "groups.dog.many: this form is missing" in capsys.readouterr().out
    assert Concept.load(tmp_path / "t.toml").groups["dog"] == {"one": ("hond", "dier")}
