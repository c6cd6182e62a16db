"""A byte-order mark decides, else the encoding option, else UTF-8. Nothing is guessed."""

import pytest

from cfcore import Concept, InputError, load_series, load_texts
from cfcore.cli import main

HELLO = "Привет мир"


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.txt", "a\n{}\n"), ("t.csv", "text\n{}\n"), ("t.jsonl", '{{"text": "a"}}\n{{"text": "{}"}}\n')],
)
def test_a_legacy_file_of_texts_is_refused_until_its_encoding_is_named(tmp_path, name, content):
    path = saved(tmp_path, name, content.format(HELLO).encode("cp1251"))
    with pytest.raises(InputError, match=f'{name}: line 2 is not utf-8.*0xcf.*encoding="windows-1252"'):
        load_texts(path)
    assert load_texts(path, encoding="windows-1251").texts[-1] == HELLO


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ts", "@classLabel true\n@data\n1,2:мир\n"),
        ("a.arff", "@attribute t1 real\n@attribute t2 real\n@attribute c {мир}\n@data\n1,2,мир\n"),
        ("a.csv", "t1,t2,label\n1,2,мир\n"),
        ("a.jsonl", '{"t1": 1, "t2": 2, "label": "мир"}\n'),
    ],
)
def test_every_text_format_of_series_takes_an_encoding(tmp_path, name, content):
    path = saved(tmp_path, name, content.encode("cp1251"))
    with pytest.raises(InputError, match="'encoding'"):
        load_series(path)
    assert load_series(path, encoding="cp1251").y.tolist() == ["мир"]


@pytest.mark.parametrize(
    ("label", "codec"),
    [
        *((name, name) for name in ("cp1252", "latin-1", "utf-8-sig", "cp850", "mac_roman", "UTF8", "utf-16-be")),
        ("utf-16", "utf-16-le"),
        ("x-mac-roman", "mac_roman"),
    ],
)
def test_the_names_of_python_and_of_browsers_are_known(tmp_path, label, codec):
    assert load_texts(saved(tmp_path, "t.txt", "Größe\n".encode(codec)), encoding=label).texts == ["Größe"]


@pytest.mark.parametrize("label", ["klingon", "", "hex", "rot13", "unicode_escape", "undefined", "hz-gb-2312x", "\0"])
def test_what_is_no_text_encoding_is_refused(tmp_path, label):
    with pytest.raises(InputError, match="encoding: .* is no text encoding"):
        load_texts(saved(tmp_path, "t.txt", b"a\n"), encoding=label)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_mark_wins_over_the_option(tmp_path, codec):
    assert load_texts(saved(tmp_path, "t.txt", f"\ufeff{HELLO}".encode(codec)), encoding="cp1252").texts == [HELLO]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("codec", "cut"), [("utf-8", b"\xd0"), ("utf-16-le", b"\x3d\xd8")])
@pytest.mark.parametrize("after", ["", "more"])
def test_a_cut_character_is_found_on_its_line(tmp_path, newline, codec, cut, after):
    whole = ("\ufeff" + f"{HELLO}\ufffd{newline}" * 30_000).encode(codec)
    assert load_texts(saved(tmp_path, "t.txt", whole)).texts == [f"{HELLO}\ufffd"] * 30_000
    with pytest.raises(InputError, match="line 30001 is not"):
        load_texts(saved(tmp_path, "t.txt", whole + cut + after.encode(codec)))


def test_utf_16_without_a_mark_is_no_utf_8(tmp_path):
    with pytest.raises(InputError, match="line 1 .*UTF-16 without a byte-order mark.*'encoding'"):
        load_texts(saved(tmp_path, "t.txt", "plain\n".encode("utf-16-le")))


def test_no_option_is_advised_where_a_mark_decides(tmp_path):
    with pytest.raises(InputError, match="line 2 is not utf-8.*byte-order mark says") as raised:
        load_texts(saved(tmp_path, "t.txt", b"\xef\xbb\xbfa\n\xe9 b\n"), encoding="cp1252")
    assert "encoding" not in str(raised.value)
    for codec in ("utf-32-le", "utf-32-be"):
        with pytest.raises(InputError, match=r"UTF-32 is not read. Save the file as UTF-8\.$"):
            load_texts(saved(tmp_path, "t.txt", "\ufeffa\n".encode(codec)))


def test_import_concept_names_its_own_option(tmp_path, capsys):
    assert (
        main(["import-concept", "--lang=de", str(saved(tmp_path, "t.csv", "group,word\na,Bär\n".encode("cp1252")))])
        == 2
    )
    assert "--encoding windows-1252" in " ".join("".join(capsys.readouterr()).split())


def test_a_file_that_has_no_options_must_be_saved_again(tmp_path):
    with pytest.raises(InputError, match=r"line 2 is not utf-8.*Save the file as UTF-8\.$"):
        Concept.load(saved(tmp_path, "a.toml", '[groups.a]\nword = "Bär"\n'.encode("cp1252")))


@pytest.mark.parametrize("name", ["a.xlsx", "a.npy"])
def test_a_binary_format_has_no_encoding(tmp_path, name):
    with pytest.raises(InputError, match="'encoding' does not apply"):
        load_series(saved(tmp_path, name, b""), encoding="utf-8")
