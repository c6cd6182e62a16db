import pytest

from cfcore import InputError, RandomMonth, get_locale, run_config, set_locale


@pytest.mark.parametrize(
    ("tag", "name"),
    [("nl", "nl"), ("pt-BR", "pt_BR"), ("PT_br", "pt_BR"), ("jp", "ja"), ("br", "pt_BR"), ("zh-hant-tw", "zh_Hant_TW")],
)
def test_tags_are_read_in_any_spelling(tag, name):
    set_locale(tag)
    assert get_locale() == name


@pytest.mark.parametrize("tag", ["xx", "dutch", "", 3, "../en"])
def test_a_bad_tag_is_refused_and_changes_nothing(tag):
    with pytest.raises(InputError, match="locale"):
        set_locale(tag)
    assert get_locale() == "en"


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({"LANG": "nl_NL.UTF-8"}, "nl_NL"),
        ({"LANG": "nl_NL.UTF-8", "LC_ALL": "de_DE@euro"}, "de_DE"),
        ({"LANG": "sr_RS.UTF-8@latin"}, "sr_Latn_RS"),
        ({"LANG": "POSIX"}, "en"),
        ({"LANG": ""}, "en"),
    ],
)
def test_the_default_is_the_locale_of_the_process(monkeypatch, variables, name):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert get_locale() == name


def test_a_generator_keeps_the_locale_that_it_was_made_in():
    set_locale("de")
    months = RandomMonth()
    set_locale("nl")
    assert "März" in months.generate_list(200)


def test_a_config_overrides_the_locale_and_each_result_records_it(tmp_path):
    check = 'use = "mean_score"\nmodel = "cfcore_text.demo.classifier:model"\npattern = "{month}"\nn = 200\n'
    config = tmp_path / "c.toml"
    config.write_text(f'locale = "de"\n[[checks]]\n{check}[[checks]]\nname = "own"\nlocale = "jp"\n{check}')
    set_locale("nl")
    german, japanese = run_config(config).values()
    assert ("März" in german.cases["text"], german.provenance.check["locale"]) == (True, "de")
    assert ("3月" in japanese.cases["text"], japanese.provenance.check["locale"]) == (True, "ja")
    assert get_locale() == "nl"
