"""Files of texts and of outcomes as they are published, and as spreadsheets save them."""

import unicodedata

import openpyxl
import pandas as pd
import pytest

from cfcore import InputError, compare_accuracy, compare_metric, load_texts, run_config
from cfcore.cli import main

SMS = 'ham\t"Ok, see you; later\nspam\tWin a prize, he said\n\tNo label\n'
SMS_TEXTS = ['"Ok, see you; later', "Win a prize, he said", "No label"]
QUEBEC, QUEBEC_APART = (unicodedata.normalize(form, "Québec") for form in ("NFC", "NFD"))


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode())
        return load_texts(tmp_path / name, **options)

    return read


@pytest.fixture
def check(tmp_path):
    def check(content, keys, codec="utf-8"):
        (tmp_path / "a.csv").write_bytes(content.encode(codec))
        (tmp_path / "files_model.py").write_text("def length(texts):\n    return [len(t) % 2 for t in texts]\n")
        (tmp_path / "c.toml").write_text(f'[[checks]]\nname = "a"\n{keys}\n', encoding="utf-8")
        return run_config(tmp_path / "c.toml")["a"]

    return check


FAIRNESS = 'use = "group_fairness"\ndata = "a.csv"\n'
NAMED = FAIRNESS + 'groups = "region"\ny_pred = "pred"'


@pytest.mark.parametrize("name", ["sms.tsv", "sms.txt", "SMSSpamCollection"])
def test_a_table_without_a_header_is_read_by_position_and_only_when_that_is_said(read, name):
    file = read(name, SMS, header=False, text=1, label=0)
    assert (file.texts, file.labels) == (SMS_TEXTS, ["ham", "spam", None])
    for options in ({}, {"text": 1, "label": 0}, {"text": "body"}):
        with pytest.raises(InputError, match="header=False"):
            read(name, SMS, **options)
    with pytest.raises(InputError, match="line 1 could be a header or data"):
        read(name, "y\tGreat\nn\tDull\n", text=1, label=0)
    if name.endswith(".tsv"):
        with pytest.raises(InputError, match="Pick one with 'text': 0, 1"):
            read(name, SMS, header=False)
    else:
        assert read(name, SMS, header=False).texts == SMS.splitlines()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("comment\tGreat film\nquestion\tIs it long?\n", {"text": 1, "label": 0}),
        ("Message\t1\t1\t1\nHello\t0\t0\t0\n", {"text": 0, "label": 1}),
        ("comment\tGreat film\nquestion\tIs it long?\ncomment\tToo long\n", {}),
        ("pos\tcomment\nneg\tBad film\npos\tGreat\n", {}),
    ],
)
def test_one_usual_name_does_not_prove_a_header(read, content, options):
    with pytest.raises(InputError, match="line 1 could be a header or data"):
        read("t.txt", content, **options)


def test_positions_are_those_of_the_file(read, check, tmp_path):
    file = read("t.csv", "id,,text,label,source\n1,,a b,pos,x\n", text=2, label=3)
    assert (file.texts, file.labels) == (["a b"], ["pos"])
    pd.DataFrame([["pos", "Great", "u1"]]).to_excel(tmp_path / "t.xlsx", header=False, index=False, startcol=1)
    file = load_texts(tmp_path / "t.xlsx", header=False, text=2, label=1)
    assert (file.texts, file.labels) == (["Great"], ["pos"])
    content = "id,,y_true,y_pred,sex,region\n1,,1,1,0,n\n2,,0,0,1,s\n"
    result = check(content, FAIRNESS + "y_true = 2\ny_pred = 3\ngroups = 4")
    assert (result["accuracy"], list(result.cases["sex"])) == (1, [0, 1])


def test_a_column_has_one_role(read, check):
    with pytest.raises(InputError, match="'text' and 'label' are both the column '0'"):
        read("t.txt", "Great\nDull\n", header=False, text=0, label=-1)
    with pytest.raises(InputError, match="'y_true' and 'y_pred' are both the column 'pred'"):
        check("region,label,pred\na,1,1\nb,0,1\n", NAMED + "\ny_true = -1")


def test_na_among_codes_is_a_name_and_is_noted(read, check):
    file = read("t.csv", "text,label\na,OK\nb,NA\n")
    assert (file.labels, "NA in the labels was read as a name" in file.notes[0]) == (["OK", "NA"], True)
    assert "NA in region was read as a name" in " ".join(check("region,label,pred\nEU,0,0\nNA,1,1\n", NAMED).notes)


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("t.tsv", "First\t\nSecond\tpos\nThird\tneg\n", {"header": False, "text": 0}, ["First", "Second", "Third"]),
        ("t.tsv", "My data\n\npos\ta\nneg\tb\n", {"header": False, "text": -1}, ["a", "b"]),
        ("t.tsv", "a, b\nc, d\n", {"header": False}, ["a, b", "c, d"]),
        ("t.tsv", "pos;a, b\nneg;c\n", {"header": False, "text": 1}, ["a, b", "c"]),
        ("t.csv", "one two\nthree four\n", {"header": False}, ["one two", "three four"]),
        ("t.csv", "pos,a; b\nneg,c\npos,d; e\n", {"header": False, "text": 1}, ["a; b", "c", "d; e"]),
        ("t.csv", ",text,label\n0,a,pos\n", {"text": 1}, ["a"]),
        ("t.csv", "p,q\na,b\n", {"text": 1, "header": True}, ["b"]),
        ("t.txt", "label\ttext\npos\tGreat film\n", {}, ["Great film"]),
        ("t.txt", "text,label\nGreat film,pos\n", {}, ["Great film"]),
        ("t.txt", "\tIndented\na\tb\nplain\n", {}, ["\tIndented", "a\tb", "plain"]),
        (
            "t.txt",
            "Great film,pos\nBad film,neg\n",
            {"header": False, "text": 0, "label": -1},
            ["Great film", "Bad film"],
        ),
        ("t.txt", "sep=;\ntext;n\na, b;1\n", {}, ["a, b"]),
        ("t.txt", "text, label\na b, 1\n", {}, ["a b"]),
        ("t.txt", "id,text,gold label\n1,a b,1\n", {}, ["a b"]),
        ("t.txt", 'text,label\n"a\nb\nc",1\n', {}, ["a\nb\nc"]),
        ("t.txt", "Well,comment\nbye\n", {}, ["Well,comment", "bye"]),
        ("t.csv", "review,stars\nGreat,5\n", {"text": 0, "label": 1}, ["Great"]),
        ("t.csv", "text,sentiment\ntext,pos\n", {"label": 1}, ["text"]),
        ("t.csv", "sep=,\ntext,label\na; b,1\n", {}, ["a; b"]),
        ("t.csv", '"sep=^"\nlabel^text\n1^a, b\n', {}, ["a, b"]),
        ("t.csv", "sep=,\na,1\n", {"header": False, "text": 0}, ["a"]),
        ("t.csv", "n,text,n\n1,a,2\n", {}, ["a"]),
        ("t.tsv", 'text\n"Fine" he said\n"open\nb\n', {}, ['"Fine" he said', '"open', "b"]),
        ("t.tsv", 'text\tlabel\n"a\t1\nb\t0\t\nc"\t1\n', {}, ['"a', "b", 'c"']),
        ("t.tsv", 'text\tlabel\n"a\nb"\t1\n', {}, ["a\nb"]),
        ("t.csv", f"{QUEBEC_APART}\n{QUEBEC_APART}\n", {"text": QUEBEC}, [QUEBEC_APART]),
    ],
)
def test_a_file_gives_its_texts(read, name, content, options, texts):
    assert read(name, content, **options).texts == texts


def test_quotes_around_several_lines_of_a_single_column_are_asked_about(read):
    with pytest.raises(InputError, match="lines 2 to 4 could be one cell in quotation marks, or a row each.*csv.*txt"):
        read("t.tsv", 'text\n"Open\nmiddle\nshut"\n')
    assert read("t.csv", 'text\n"Open\nmiddle\nshut"\n').texts == ["Open\nmiddle\nshut"]
    assert read("t.txt", '"Open\nmiddle\nshut"\n').texts == ['"Open', "middle", 'shut"']


def test_a_long_table_keeps_every_cell_and_line(read, tmp_path):
    frame = pd.DataFrame({"text": [f"é {n}\nmore" for n in range(1500)], "label": range(1500)})
    file = read("t.csv", frame.to_csv(index=False))
    assert (file.texts, file.labels) == (frame.text.tolist(), frame.label.tolist())
    with pytest.raises(InputError, match="line 3002 has 1 cells"):
        read("t.csv", frame.to_csv(index=False) + "short\n")


@pytest.mark.parametrize("mark", ["NA", "N/A", "#N/A", "NaN", "nan", "null", "<NA>", "#DIV/0!", "#NAME?", "#WERT!"])
def test_a_marker_is_a_missing_label_but_a_text(read, check, mark):
    file = read("t.csv", f"text,label\n{mark},{mark}\na,None\nb,none\nc,Na\n")
    assert (file.texts[0], file.labels) == (mark, [None, "None", "none", "Na"])
    for row in (f"{mark},1,1", f"Asia,{mark},1", f"Asia,1,{mark}"):
        with pytest.raises(InputError, match="line 3: .* marks a missing value"):
            check(f"region,label,pred\nAsia,0,0\n{row}\n", NAMED)


def test_a_workbook_has_error_cells_and_escaped_carriage_returns(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "label"], ["a_x000D_\nb", "#DIV/0!"], ["file_x2024_c", 1]):
        book.active.append(row)
    assert book.active["B2"].data_type == "e"
    book.save(tmp_path / "t.xlsx")
    file = load_texts(tmp_path / "t.xlsx")
    assert (file.texts, file.labels) == (["a\r\nb", "file_x2024_c"], [None, 1])


def test_both_unicode_forms_are_one_group(check):
    result = check(f"region,label,pred\n{QUEBEC},1,1\n{QUEBEC_APART},0,1\nb,1,0\n", NAMED)
    assert list(result.cases["region"]) == [QUEBEC, QUEBEC, "b"]


def test_a_label_matches_the_models_class_in_either_form_and_missing_ones_are_counted(read):
    file = read("t.csv", f"text,label\nthe cat,{QUEBEC}\nthe dog,{QUEBEC}\nthe cow,NA\n")
    result = compare_metric(file, lambda texts: [QUEBEC_APART] * len(texts), str.upper)
    assert result["accuracy_original"] == 1
    assert "Texts skipped, as they have no label: 1." in result.notes


def test_a_repeated_name_matters_only_if_it_is_used_and_its_columns_differ(check):
    content = "region,n,label,pred,n,pred\na,1,1,1,2,{}\nb,1,0,1,2,1\n"
    assert list(check(content.format(1), NAMED).cases["region"]) == ["a", "b"]
    with pytest.raises(InputError, match="line 1: two columns are named 'pred'"):
        check(content.format(0), NAMED)


def test_configs_take_positions_a_header_and_an_encoding(check):
    keys = '\nheader = false\nencoding = "windows-1251"\n'
    result = check("1,мир,1\n0,мир,1\n1,b,0\n", FAIRNESS + "y_true = 0\ngroups = 1\ny_pred = 2" + keys, "cp1251")
    assert list(result.cases["1"]) == ["мир", "мир", "b"]
    keys += 'model = "files_model:length"\ntexts = "a.csv"\ntext = 0\nlabel = 1\n'
    for use in ('use = "bias"\nconcepts = ["gender"]', 'use = "invariance"\nperturbation = "to_upper"'):
        result = check("He said that it is the мир,1\nShe is in the house,0\n", use + keys, "cp1251")
        assert "He said that it is the мир" in str([list(column) for column in result.cases.values()])


def test_the_files_that_macos_leaves_beside_results_and_concepts_are_ignored(check, tmp_path):
    (tmp_path / "out").mkdir()
    check("region,label,pred\na,1,1\nb,0,1\n", NAMED).save(tmp_path / "out/a.json")
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/pets.toml").write_text('lang = "en"\n[groups.a]\nword = "cat"\n[groups.b]\nword = "house"\n')
    for name in ("out/._a.json", "pack/._pets.toml", "._c.toml", "._files_model.py"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X\xb0")
    assert main(["report", str(tmp_path / "out")]) == 0
    keys = 'use = "bias"\nmodel = "files_model:length"\ntexts = "a.csv"\nconcepts = ["pack/"]'
    assert "This is the house" in str([list(each) for each in check("text\nThis is the cat\n", keys).cases.values()])


def test_a_check_says_when_na_was_read_as_a_code(read):
    file = read("t.csv", "text,label\na,EU\nb,NA\n")
    result = compare_accuracy(file, lambda texts: ["EU"] * len(texts), "to_upper")
    assert any("NA" in note for note in result.notes)
