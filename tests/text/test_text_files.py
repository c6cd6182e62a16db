import pytest

from cfcore import InputError, load_texts

TEXTS = ['Ça va, "bien"; oui', "two\nlines", "NA", "007"]
CSV = 'id,Text,label\n1,"Ça va, ""bien""; oui",1\n2,"two\nlines",0\n3,NA,1.0\n4,007,\n'
SEMICOLONS = 'id;Text;label\n1;"Ça va, ""bien""; oui";1\n2;"two\nlines";0\n3;NA;1,0\n4;007;\n'


def read(tmp_path, content, name="texts.csv", saved_as="utf-8", **options):
    (tmp_path / name).write_bytes(content.encode(saved_as))
    return load_texts(tmp_path / name, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [CSV, CSV.replace("\n", "\r\n"), SEMICOLONS, f"Reviews, 2024\n\n{CSV},,\n\n", f"sep=;\n{SEMICOLONS}"],
    ids=["plain", "crlf", "semicolons", "title and blanks", "excel hint"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, encoding):
    file = read(tmp_path, content, saved_as=encoding, encoding="cp1252" if encoding == "cp1252" else None)
    assert (file.texts, file.labels, file.columns["id"]) == (TEXTS, [1, 0, 1, None], ["1", "2", "3", "4"])


def test_json_lines_tsv_and_plain_text(tmp_path):
    lines = read(tmp_path, '{"review": "a\\nb", "y": "pos"}\n\n{"review": "null"}\n', "t.jsonl")
    assert (lines.texts, lines.labels) == (["a\nb", "null"], ["pos", None])
    assert read(tmp_path, "a\tb\nx, y\t01\n", "t.tsv", text="a", label="B").labels == ["01"]
    assert read(tmp_path, 'text, "one"\n\n two\u2028 \n', "t.txt").texts == ['text, "one"', " two\u2028 "]


def test_a_lone_quotation_mark_in_a_tsv_file_joins_no_rows(tmp_path):
    file = read(tmp_path, 'text\tlabel\n"Open\t1\n"Fine" he said\t0\nshut"\t1\n"a ""b"""\t0\n', "t.tsv")
    assert file.texts == ['"Open', '"Fine" he said', 'shut"', 'a "b"']


def test_an_empty_text_in_a_single_column_is_kept(tmp_path):
    assert read(tmp_path, 'text\na\n""\n\nb\n').texts == ["a", "", "b"]


def test_the_plain_names_win_over_other_usual_ones(tmp_path):
    file = read(tmp_path, "comment,text,target,label\na,b,c,d\n")
    assert (file.texts, file.labels) == (["b"], ["d"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "the file is empty"),
        ("t.csv", "a,b\n1,2\n", "Pick one with 'text': a, b"),
        ("t.csv", "review,comment\n1,2\n", "review and comment could each be the text"),
        ("t.csv", "text,text\n1,2\n", "line 1: two columns are named 'text'"),
        ("t.csv", 'text,label\n"a\nb",1\nwell, yes,0\n', "line 4 has 3 cells, but the header has 2"),
        ("t.csv", "text\nwell, yes\n", "line 2 has 2 cells"),
        ("t.csv", 'text,label\n"open,1\nnext,0\n', "line 2: unexpected end of data"),
        ("t.csv", "He left,1\nfine,review\nShe came,0\n", "no column has a usual name"),
        ("t.jsonl", '{"text": "a"}\n{"text": 7}\n', "line 2: text is 7, not text"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not JSON"),
        ("t.jsonl", '["a"]\n', "line 1 must be an object"),
        ("t.docx", "", "must end in one of .csv"),
    ],
)
def test_an_unclear_file_is_refused_with_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path, content, name)
